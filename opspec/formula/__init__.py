"""From the formula of a page to a NumPy reference. `pages.program_for` is the way in."""
