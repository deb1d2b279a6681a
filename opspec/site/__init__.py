"""The reference site: a MkDocs plugin, its theme, and a build that needs no configuration."""
