"""From tokens to syntax trees. Nothing here knows what a page's names mean."""
