"""Each kind of page of the reference."""
