"""Everything that the site is built from: a folder's pages, their specs and their lint findings."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.lint.engine import lint_tree
from opspec.site.health import Fault
from opspec.site.links import Repository
from opspec.spec.model import OpSpec
from opspec.tree.loader import load_specs
from opspec.tree.pages import Tree, find_trees
from opspec.tree.root import GIT_FOLDER, absolute, find_root
from opspec.tree.settings import Settings, load_settings

# Wraps the results of a long job, given their number and a label, to show progress.
Progress = Callable[..., Iterable[Any]]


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


def read_source(path: Path, *, cache: bool, progress: Progress) -> Source:
    folder = require_folder(path)
    trees = find_trees([folder], cache=cache)
    pages = sorted(_inside(folder, tree, page) for tree in trees for page in tree.pages)
    if not pages:
        raise OpspecError(f"{display_path(folder)}: holds no Markdown pages")
    specs: defaultdict[str, list[OpSpec]] = defaultdict(list)
    listed = set(pages)
    for spec in load_specs([folder], base=folder, cache=cache, track=partial(progress, label="reading")).specs:
        if spec.doc in listed and spec not in specs[spec.doc]:  # Spec files in the folder are not published.
            specs[spec.doc].append(spec)
    faults = [
        Fault(_inside(folder, tree, finding.path), finding.rule, finding.severity)
        for tree in trees
        for finding in lint_tree(tree, cache=cache, track=partial(progress, label="linting")).findings
    ]
    problems = [
        f"{display_path(tree.path(each))}: cannot read the folder" for tree in trees for each in tree.unreadable
    ]
    return Source(folder, load_settings(find_root(folder)), pages, dict(specs), faults, problems)


def _inside(folder: Path, tree: Tree, page: str) -> str:
    return Path(tree.path(page)).relative_to(folder).as_posix()
