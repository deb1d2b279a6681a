"""Intervals, implication and contradiction. A yes is a proof; a no only means that none was found."""

from opspec.logic.questions import always_passes, conflict, entails, no_call_passes, possible_values

__all__ = ["always_passes", "conflict", "entails", "no_call_passes", "possible_values"]
