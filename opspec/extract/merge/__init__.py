"""From all the claims of a page to its rules and statements."""
