"""Tables among the notes and constraints of a page, read as rules."""
