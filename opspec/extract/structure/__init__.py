"""From a document to outlines: which part of a page says what, and about which parameter."""
