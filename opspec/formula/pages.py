"""The way in: a spec's program, from the page that the spec came from."""

from functools import lru_cache
from pathlib import Path

from opspec.document.limits import LimitError
from opspec.document.parse import parse_document
from opspec.files import read_exact_text
from opspec.formula.compiler import compile_formula
from opspec.formula.nodes import Unread
from opspec.formula.passages import Section, read_section
from opspec.formula.program import Program
from opspec.spec.model import OpSpec


def program_for(spec: OpSpec) -> Program | None:
    """None if there is no formula, or no page beside a spec file. Raises `Unread`."""
    return program_in(read_exact_text(spec.doc), spec) if Path(spec.doc).is_file() else None


def program_in(text: str, spec: OpSpec) -> Program | None:
    try:
        section = _section(text, spec.doc) if "$" in text or "opspec" in text.lower() else None
    except LimitError as error:
        raise Unread(str(error), error.line) from None
    return compile_formula(section, spec) if section and section.has_formula else None


@lru_cache(maxsize=1)  # The APIs of a page come one after the other.
def _section(text: str, path: str) -> Section:
    return read_section(parse_document(text), path)
