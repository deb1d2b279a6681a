"""A fault as it is reported and cached."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning"]
Safety = Literal["safe", "unsafe"]


class Finding(Struct, frozen=True, gc=False, array_like=True):
    path: str  # Relative to the root of the tree.
    line: int
    column: int  # In characters, from 1.
    end_line: int
    end_column: int  # Just past the fault.
    rule: str
    severity: Severity
    message: str
    hint: str
    fix: Safety | None
    related: str | None
    text: str  # What is marked, as far as it stands on the first line.
    excerpt: str  # The line, cut to fit a terminal.
    caret: int  # Terminal cells in the excerpt before the marked text.
    caret_width: int
    other_lines: tuple[int, ...] = ()


class Outcome(Struct, frozen=True, gc=False, array_like=True):
    """One page's findings, and the stamps of the other files that they rest on."""

    findings: list[Finding]
    stamps: dict[str, str]
    gathered: bytes = b""  # See `lint_tree`.
