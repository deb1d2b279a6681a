"""Find the header of an aclnn wrapper, which a tree does not always keep in the folder of the API's page."""

import re
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from opspec.sources.find import OperatorSources, header_for
from opspec.sources.header import FIRST_PHASE
from opspec.sources.model import Prototype
from opspec.sources.preprocessor import read_source
from opspec.spec.model import OpSpec, Param
from opspec.tree.root import find_root

_HEADERS = ("*/*/op_api/*.h", "*/*/op_host/op_api/*.h")
_FIRST_PHASES = re.compile(rf"\baclnn\w+{FIRST_PHASE}\b")


def wrapper_of(page: Path, api: str) -> Prototype | None:
    if own := header_for(page, api):
        return own
    folders = _folders_by_function(find_root(page)).get(api + FIRST_PHASE, ())
    return next(filter(None, (OperatorSources(folder).prototype(api + FIRST_PHASE) for folder in folders)), None)


def bare_type(ctype: str | None) -> str:
    return re.sub(r"\bconst\b|\s", "", ctype or "")


def c_params(spec: OpSpec) -> tuple[Param, ...] | None:
    """The page's parameters, with the header's names as `ir_name` and its types. None if the two do not agree."""
    header = wrapper_of(Path(spec.doc), spec.name)
    if header is None:
        return spec.params

    def pointee(ctype: str | None) -> str:
        """A number fits any type of number; a pointer must be the same."""
        return bare_type(ctype) if ctype and "*" in ctype else ""

    declared = header.params[:-2]  # The last two are the workspace size and the executor.
    if [pointee(param.ctype) for param in spec.params] != [pointee(param.ctype) for param in declared]:
        return None
    pairs = zip(spec.params, declared, strict=True)
    return tuple(replace(param, ctype=each.ctype, ir_name=each.name) for param, each in pairs)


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
