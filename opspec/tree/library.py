"""The specs of a tree by page and name, each read when it is first asked for."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from opspec.errors import OpspecError, did_you_mean
from opspec.files import display_path
from opspec.spec.lookup import pick_spec
from opspec.spec.model import OpSpec
from opspec.tree.loader import Loaded, load_file, load_specs

# After this many pages, one read of the whole tree, cached and in parallel, is the quicker way to the rest.
_PAGES_READ_SINGLY = 64


class Library:
    def __init__(self, root: Path, load: Callable[[list[Path]], Loaded] = load_specs) -> None:
        if not root.is_dir():
            raise OpspecError(f"{display_path(root)}: no such folder")
        self._root = root
        self._load = load
        self._read_singly: dict[str, list[OpSpec]] = {}

    def find(self, doc: str | None, name: str) -> OpSpec:
        """`doc` is a page or a spec file, relative to the root. Without it, the name must be unique in the tree."""
        if doc is None:
            return pick_spec(self._all, name, "the tree")
        return pick_spec(self._page(doc), name, doc)

    @cached_property
    def _all(self) -> list[OpSpec]:
        return self._load([self._root]).specs

    @cached_property
    def _by_page(self) -> dict[str, list[OpSpec]]:
        pages: dict[str, list[OpSpec]] = {}
        for spec in self._all:
            pages.setdefault(spec.doc, []).append(spec)
        return pages

    def _page(self, doc: str) -> list[OpSpec]:
        file = self._root / doc.replace("\\", "/")
        if not os.path.isfile(file):  # noqa: PTH113 - unlike Path.is_file, it raises for no name
            return self._from_spec_files(doc)
        path = display_path(file)
        if path not in self._read_singly:
            if len(self._read_singly) >= _PAGES_READ_SINGLY and path in self._by_page:
                return self._by_page[path]
            self._read_singly[path] = load_file(file)
        return self._read_singly[path]

    def _from_spec_files(self, doc: str) -> list[OpSpec]:
        """A folder of spec files stands in for the pages that they were made from."""
        if doc in self._by_page and not Path(doc).is_file():
            return self._by_page[doc]
        hint = did_you_mean(doc, (display_path(page, self._root) for page in self._by_page))
        raise OpspecError(f"{doc}: no such page under {display_path(self._root)}{hint}")
