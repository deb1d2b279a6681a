"""The author's text as safe HTML."""
