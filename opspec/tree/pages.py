"""From the PATHs on a command line to trees and their pages."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from opspec.errors import OpspecError, did_you_mean
from opspec.files import display_path
from opspec.tree.listing import INPUT_SUFFIXES, PAGE_SUFFIXES, list_folder, tracked_despite_ignores
from opspec.tree.patterns import Patterns
from opspec.tree.root import Roots
from opspec.tree.settings import Settings, load_settings


class Tree(Struct, frozen=True):
    """The part of one tree that the PATHs cover. Its lists are sorted, and relative to the root, with `/`."""

    root: Path
    settings: Settings
    pages: list[str]  # Every Markdown file, whether or not it describes an operator.
    other_files: list[str]  # What else has a wanted suffix, and files named outright that are not Markdown.
    unreadable: list[str]  # Folders that could not be listed.

    def path(self, page: str) -> str:
        """The absolute path of a page."""
        return f"{self.root}/{page}"


def is_page(path: str | Path) -> bool:
    return str(path).lower().endswith(PAGE_SUFFIXES)


def find_trees(
    paths: Iterable[str | Path], *, cache: bool = True, suffixes: tuple[str, ...] = INPUT_SUFFIXES
) -> list[Tree]:
    """The pages under some PATHs, by tree.

    `.gitignore` hides what lies in a folder, but not a file that is named outright. The `exclude` setting hides
    both, because pre-commit names every file.
    """
    finder = _Finder(cache, suffixes)
    for path in map(os.path.abspath, map(str, paths)):
        try:
            mode = os.stat(path).st_mode  # noqa: PTH116 - pre-commit names a thousand files, and Path is slow
        except FileNotFoundError:
            raise _missing(Path(path)) from None
        except OSError as error:
            raise OpspecError(f"{display_path(path)}: {error.strerror}") from None
        if stat.S_ISDIR(mode):
            finder.add_folder(Path(path))
        else:
            finder.add_file(path)
    return [found.as_tree() for found in finder.trees.values()]


def _missing(path: Path) -> OpspecError:
    siblings = [child.name for child in path.parent.iterdir()] if path.parent.is_dir() else []
    return OpspecError(f"{display_path(path)}: no such file or folder{did_you_mean(path.name, siblings)}")


class _Found:
    """What has been found of one tree so far."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = load_settings(root)
        self.excluded = Patterns(self.settings.exclude)
        self.files: set[str] = set()
        self.unreadable: set[str] = set()

    def prefix_of(self, folder: str) -> str:
        """What goes before a name in an absolute folder to make it relative to the root."""
        below = folder.removeprefix(str(self.root)).replace(os.sep, "/").strip("/")
        return f"{below}/" if below else ""

    def holds_file(self, path: Path) -> bool:
        """False for a link that leaves the tree: a contributor's link must not publish a file of this machine."""
        target = Path(os.path.realpath(path))
        return target.is_relative_to(self.root.resolve()) and target.is_file()

    def as_tree(self) -> Tree:
        files, unreadable = (
            sorted(path for path in paths if not self.excluded.matches(path)) for paths in (self.files, self.unreadable)
        )
        pages = [path for path in files if is_page(path)]
        return Tree(self.root, self.settings, pages, [path for path in files if not is_page(path)], unreadable)


class _Finder:
    def __init__(self, cache: bool, suffixes: tuple[str, ...]) -> None:
        self.trees: dict[Path, _Found] = {}
        self._cache = cache
        self._suffixes = suffixes
        self._roots = Roots()

    def add_file(self, path: str) -> None:
        folder, name = os.path.split(path)
        tree = self._tree_of(folder)
        tree.files.add(tree.prefix_of(folder) + name)

    def add_folder(self, folder: Path) -> None:
        tree = self._tree_of(str(folder))
        prefix = tree.prefix_of(str(folder))
        listing = list_folder(folder, tree.root, self._suffixes, cache=self._cache)
        doubtful = listing.links + tracked_despite_ignores(folder, tree.root, listing, cache=self._cache)
        files = listing.files + [path for path in doubtful if tree.holds_file(folder / path)]
        tree.files.update(prefix + path for path in files)
        tree.unreadable.update(prefix + path for path in listing.unreadable)
        for inner in sorted(listing.inner_roots):
            if not tree.excluded.matches(prefix + inner):
                self.add_folder(folder / inner)

    def _tree_of(self, folder: str) -> _Found:
        root = self._roots.of(folder)
        if root not in self.trees:
            self.trees[root] = _Found(root)
        return self.trees[root]
