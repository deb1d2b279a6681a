"""A page with a merge conflict is not read: it holds two versions, and the markers cut its tables short."""

import re

from opspec.document.limits import LimitError
from opspec.document.masking import FENCE
from opspec.files import CONFLICT_ADVICE, conflict_markers

# Anywhere but under a table's row, this line underlines a heading.
_DIVIDER_IN_TABLE = re.compile(r"(?:\||</t[rd]>) *\n(?=={7} *$)", re.MULTILINE)
_OPERATOR_HEADING = re.compile(r"^#+ *(?:产品支持情况|函数原型|参数说明)", re.MULTILINE)


class ConflictError(LimitError):
    """The page can be parsed, but what it says is not known."""


def refuse_conflicts(text: str, masked: str) -> None:
    """Raises `ConflictError` at the first marker. A guide may show markers in a listing; an operator's page may not."""
    offsets = conflict_markers(text)
    if "\n=======" in text:
        offsets += [row.end() for row in _DIVIDER_IN_TABLE.finditer(text)]
    if offsets and not _OPERATOR_HEADING.search(masked):
        offsets = [offset for offset in offsets if masked[offset] != FENCE]
    if offsets:
        raise ConflictError(CONFLICT_ADVICE, text.count("\n", 0, min(offsets)) + 1)
