"""The file that lists the cases which an implementation is known to fail."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec import Struct

from opspec.datafile import Mistake, convert, field_name, located, parse_yaml, require_version
from opspec.errors import OpspecError
from opspec.files import display_path, read_text

KNOWN_FAILURES_VERSION = 1


class KnownFailure(Struct, frozen=True, forbid_unknown_fields=True):
    case: str  # A case's id, with `*` and `?` as wildcards.
    reason: str | None = None

    def covers(self, case_id: str) -> bool:
        return case_id == self.case or fnmatchcase(case_id, self.case)


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    version: int = KNOWN_FAILURES_VERSION
    failures: tuple[KnownFailure, ...] | None = None


def load_known_failures(path: Path) -> tuple[KnownFailure, ...]:
    text, name = read_text(path), display_path(path)
    documents = [document for document in parse_yaml(text, name, values_as_text=True) if document is not None]
    if len(documents) > 1:
        raise OpspecError(f"{name}: holds several YAML documents; remove the `---` between them")
    data = _tidied(documents[0]) if documents else {}
    try:
        if isinstance(data, dict):
            data["version"] = require_version(data, "version", KNOWN_FAILURES_VERSION)
        return convert(data, _File).failures or ()
    except Mistake as mistake:
        raise located(mistake, text, name) from None


def _tidied(data: Any) -> Any:
    """With keys in any letter case, and without empty list items."""
    if isinstance(data, list):
        return [_tidied(item) for item in data if item is not None]
    return {field_name(key): _tidied(value) for key, value in data.items()} if isinstance(data, dict) else data
