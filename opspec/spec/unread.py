"""Unread clauses as lists show them. A clause such as `128` makes sense only with what stands over it."""

from opspec.spec.model import Statement

_LONGEST_SCENARIO = 80


def short_scenario(clause: Statement) -> str:
    """On one line. A long one keeps both ends: the section, and the nearest condition."""
    text, half = " ".join(clause.scenario.split()), _LONGEST_SCENARIO // 2
    return text if len(text) <= _LONGEST_SCENARIO else f"{text[:half]}…{text[-half:]}"


def with_context(text: str, clause: Statement) -> str:
    """Such as `TEXT [for key; on ascend910b; under 全量化]`."""
    parts = {"for": clause.param, "on": ", ".join(clause.products), "under": short_scenario(clause)}
    context = "; ".join(f"{word} {value}" for word, value in parts.items() if value)
    return f"{text} [{context}]" if context else text


def in_context(clause: Statement) -> str:
    return with_context(clause.text, clause)
