"""Operator trees on disk: finding pages, settings, the cache, worker processes, and loading specs."""
