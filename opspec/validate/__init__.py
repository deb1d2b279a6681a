"""Spec and call to verdict."""
