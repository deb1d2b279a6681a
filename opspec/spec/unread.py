"""Unread clauses as lists show them. A clause such as `128` makes sense only with what stands over it."""

from opspec.spec.model import Statement

_LONGEST_SCENARIO = 80


def short_scenario(clause: Statement) -> str:
    """On one line. A long one keeps both ends: the section, and the nearest condition."""
    text, half = " ".join(clause.scenario.split()), _LONGEST_SCENARIO // 2
    return text if len(text) <= _LONGEST_SCENARIO else f"{text[:half]}…{text[-half:]}"


def context_of(clause: Statement) -> str:
    """Such as `for key; on ascend910b; under 全量化`. Empty if the clause stands alone."""
    parts = {"for": clause.param, "on": ", ".join(clause.products), "under": short_scenario(clause)}
    return "; ".join(f"{word} {value}" for word, value in parts.items() if value)


def in_context(clause: Statement) -> str:
    context = context_of(clause)
    return f"{clause.text} [{context}]" if context else clause.text
