"""What a language must supply for rules to be put into it."""

from typing import NamedTuple


class Verb(NamedTuple):
    demanded: str  # must be
    forbidden: str  # must not be
    stated: str  # is
    denied: str  # is not


class Phrasebook(NamedTuple):
    """Templates for `str.format`. A built-in's template has the built-in's name."""

    verbs: dict[str, Verb]
    claims: dict[str, str]  # Each names one verb as a field, such as `{be}`.
    values: dict[str, str]
    links: dict[str, str]  # What joins claims, or the items of a list.
