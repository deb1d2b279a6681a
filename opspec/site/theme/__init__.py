"""The MkDocs theme: the templates of a manual and of the reference."""
