"""Operator pages as the single source of specs, argument checks, tests and reference docs."""
