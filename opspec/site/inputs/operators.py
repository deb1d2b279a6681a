"""Groups a tree's pages by the operator that they belong to."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from opspec.spec.model import OpSpec

_DOC_FOLDERS = ("docs", "doc")


class Operator(Struct, frozen=True):
    folder: str  # Empty if the published tree is this one operator.
    pages: list[str]  # The README first, if there is one.

    @property
    def category(self) -> str:
        return posixpath.dirname(self.folder)

    def is_readme(self, page: str) -> bool:
        folder, name = posixpath.split(page)
        return folder == self.folder and name.lower() == "readme.md"


def operators_by_page(pages: Iterable[str], specs: Mapping[str, Sequence[OpSpec]]) -> dict[str, Operator]:
    """An operator is a folder with a spec. A page belongs to the nearest one above it; the rest are guides."""
    folders = {_home(page) for page in specs}
    members: defaultdict[str, list[str]] = defaultdict(list)
    for page in pages:
        folder = _home(page)
        while folder not in folders and "/" in folder:
            folder = posixpath.dirname(folder)
        if folder in folders:
            members[folder].append(page)
    operators = [Operator(folder, members[folder]) for folder in sorted(members)]
    for operator in operators:
        ranks = {page: (not operator.is_readme(page), page not in specs, page) for page in operator.pages}
        operator.pages.sort(key=ranks.__getitem__)
    return {page: operator for operator in operators for page in operator.pages}


def page_label(page: str, operator: Operator, specs: Sequence[OpSpec]) -> str:
    """What a page is called among the other pages of its operator."""
    if specs:
        return " & ".join(spec.name for spec in specs)
    if operator.is_readme(page) and operator.folder:
        return "".join(word[:1].upper() + word[1:] for word in posixpath.basename(operator.folder).split("_"))
    inside = posixpath.splitext(page.removeprefix(f"{operator.folder}/"))[0]
    return inside.removeprefix("docs/")


def _home(page: str) -> str:
    folder = posixpath.dirname(page)
    return posixpath.dirname(folder) if posixpath.basename(folder) in _DOC_FOLDERS else folder
