"""Findings about a name: its place, and the hint that goes with it."""

from collections.abc import Iterable
from typing import Protocol

from opspec.document.nodes import Span
from opspec.errors import did_you_mean


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def start(self) -> int: ...


def name_span(named: Named) -> Span:
    return Span(named.start, named.start + len(named.name))


def closest_hint(name: str, known: Iterable[str]) -> str:
    return did_you_mean(name[:100], known).removeprefix("; ").replace("'", "`")
