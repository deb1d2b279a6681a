"""Find the header of an aclnn wrapper, which a tree does not always keep in the folder of the API's page."""

import re
from functools import lru_cache
from pathlib import Path

from opspec.sources.find import OperatorSources, header_for
from opspec.sources.header import FIRST_PHASE
from opspec.sources.model import Prototype
from opspec.sources.preprocessor import read_source
from opspec.tree.root import find_root

_HEADERS = ("*/*/op_api/*.h", "*/*/op_host/op_api/*.h")
_FIRST_PHASES = re.compile(rf"\baclnn\w+{FIRST_PHASE}\b")


def wrapper_of(page: Path, api: str) -> Prototype | None:
    if own := header_for(page, api):
        return own
    folders = _folders_by_function(find_root(page)).get(api + FIRST_PHASE, ())
    return next(filter(None, (OperatorSources(folder).prototype(api + FIRST_PHASE) for folder in folders)), None)


def tree_has_wrappers(page: Path) -> bool:
    """False for a copy of the pages alone."""
    return bool(_folders_by_function(find_root(page)))


@lru_cache(maxsize=4)
def _folders_by_function(root: Path) -> dict[str, list[Path]]:
    folders: dict[str, list[Path]] = {}
    for header in sorted(path for pattern in _HEADERS for path in root.glob(pattern)):
        operator = root.joinpath(*header.relative_to(root).parts[:2])
        for function in set(_FIRST_PHASES.findall(read_source(header) or "")):
            folders.setdefault(function, []).append(operator)
    return folders
