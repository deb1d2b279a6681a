"""A page's text as located sections, lists and tables. Start at `opspec.document.parse.parse_document`."""
