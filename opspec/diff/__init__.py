"""What a change to pages does to their specs."""
