"""The columns of a parameter table, and the other tables of a page."""
