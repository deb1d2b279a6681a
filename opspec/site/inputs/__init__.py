"""What a site is built from: the pages of a tree, their specs and findings, and a saved audit report."""
