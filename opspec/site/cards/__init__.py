"""What opspec read from a page, as the card above the text shows it."""
