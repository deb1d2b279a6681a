"""Everything that the site is built from: a folder's pages, their specs and their lint findings."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.lint.engine import lint_tree
from opspec.lint.page import Page
from opspec.site.health import Fault
from opspec.site.links import Repository
from opspec.spec.model import OpSpec
from opspec.tree.pages import Tree, find_trees
from opspec.tree.root import GIT_FOLDER, absolute, find_root
from opspec.tree.settings import Settings, load_settings

# Wraps the results of a long job, given their number and a label, to show progress.
Progress = Callable[..., Iterable[Any]]

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_SPECS = msgspec.json.Decoder(list[OpSpec])


class Source(Struct, frozen=True):
    """Paths are relative to `folder`, which may be a whole tree or a part of one."""

    folder: Path
    settings: Settings
    pages: list[str]
    specs: dict[str, list[OpSpec]]
    faults: list[Fault]
    problems: list[str]

    def repository(self, url: str | None) -> Repository | None:
        """`url` is the address of the git checkout that holds the folder or, outside any, of its tree."""
        above = (self.folder, *self.folder.parents)
        top = next((each for each in above if (each / GIT_FOLDER).exists()), None) or find_root(self.folder)
        return Repository(url, self.folder.relative_to(top).as_posix()) if url else None


def require_folder(path: Path) -> Path:
    if not path.is_dir():
        reason = "not a folder; a site is built from a tree or a part of one" if path.exists() else "no such folder"
        raise OpspecError(f"{display_path(path)}: {reason}")
    return absolute(path)


def visible_trees(folder: Path, *, cache: bool = True) -> list[Tree]:
    """Without the pages in hidden folders, such as pull request templates, which are not meant for readers."""
    return [
        replace(tree, pages=[page for page in tree.pages if "/." not in f"/{_inside(folder, tree, page)}"])
        for tree in find_trees([folder], cache=cache)
    ]


def read_source(path: Path, *, cache: bool, progress: Progress) -> Source:
    folder = require_folder(path)
    found = visible_trees(folder, cache=cache)
    misnamed = [tree.path(page) for tree in found for page in tree.pages if _NOT_UTF8.search(page)]
    trees = [replace(tree, pages=[page for page in tree.pages if not _NOT_UTF8.search(page)]) for tree in found]
    pages = sorted(_inside(folder, tree, page) for tree in trees for page in tree.pages)
    if not pages:
        raise OpspecError(f"{display_path(folder)}: holds no Markdown pages")
    problems = [f"{display_path(path)}: left out, because its name is not UTF-8" for path in misnamed]
    source = Source(folder, load_settings(find_root(folder)), pages, {}, [], problems)
    for tree in trees:
        # The linter parses every page anyway, so the specs are taken from it rather than read a second time.
        report = lint_tree(tree, cache=cache, track=partial(progress, label="reading"), gather=_packed_specs)
        inside = {page: _inside(folder, tree, page) for page in tree.pages}
        for page, packed in report.gathered.items():
            if specs := _SPECS.decode(packed):
                source.specs[inside[page]] = [replace(spec, doc=inside[page]) for spec in specs]
        source.faults.extend(Fault(inside[each.path], each.rule, each.severity) for each in report.findings)
        source.problems.extend(report.errors)
    return source


def _packed_specs(page: Page) -> bytes:
    return msgspec.json.encode(page.specs)


def _inside(folder: Path, tree: Tree, page: str) -> str:
    return Path(tree.path(page)).relative_to(folder).as_posix()
