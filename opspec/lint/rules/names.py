"""Places for the names that a page's layout records."""

from typing import Protocol

from opspec.document.nodes import Span


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def start(self) -> int: ...


def name_span(named: Named) -> Span:
    return Span(named.start, named.start + len(named.name))
