"""What rules may learn about files other than their page.

Each question and a stamp of its answer is kept with the page's findings, which are reused only while every stamp
still holds. So a rule that looks at the disk in any other way must call `watch`.
"""

import os
import posixpath
import stat
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Literal, TypeVar, cast

from opspec.errors import OpspecError
from opspec.files import read_bytes, read_text, relative_path
from opspec.tree.cache import digest

T = TypeVar("T")
Kind = Literal["file", "folder", "missing"]
Stamps = dict[str, str]  # By question: a letter for its kind, then the path.

_KIND, _CONTENT, _LISTING, _PAGES = "k", "c", "l", "p"
# File times are coarse, so a file that has just changed could change again without showing it.
_SETTLED_NANOSECONDS = 2_000_000_000


class Disk:
    """One run's view of a tree. Each question is put to the file system once."""

    def __init__(self, root: str, list_pages: Callable[[], Sequence[str]]) -> None:
        self.root = root
        self._list_pages = list_pages
        self._stamps: Stamps = {}
        self._memo: dict[Hashable, object] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = compute()
        return cast(T, self._memo[key])

    def pages(self) -> Sequence[str]:
        return self.once(_PAGES, self._list_pages)

    def listing(self, folder: str) -> list[str]:
        return self.once((_LISTING, folder), lambda: _listing(f"{self.root}/{folder}"))

    def stamp(self, question: str) -> str:
        stamp = self._stamps.get(question)
        if stamp is None:
            stamp = self._stamps[question] = self._take_stamp(question[0], question[1:])
        return stamp

    def content_stamp(self, path: str) -> str:
        return self.stamp(_CONTENT + path)

    def still_holds(self, stamps: Stamps) -> bool:
        return all(self.stamp(question) == stamp for question, stamp in stamps.items())

    def _take_stamp(self, about: str, path: str) -> str:
        if about in (_PAGES, _LISTING):
            names = self.pages() if about == _PAGES else self.listing(path)
            return _fingerprint(os.fsencode("\0".join(names)))
        try:
            status = os.stat(f"{self.root}/{path}")  # noqa: PTH116 - thousands of calls on a warm run
        except (OSError, ValueError):
            return "missing"
        if stat.S_ISDIR(status.st_mode):
            return "folder"
        return "file" if about == _KIND or not stat.S_ISREG(status.st_mode) else self._version(path, status)

    def _version(self, path: str, status: os.stat_result) -> str:
        if time.time_ns() - max(status.st_ctime_ns, status.st_mtime_ns) > _SETTLED_NANOSECONDS:
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        try:
            return _fingerprint(read_bytes(f"{self.root}/{path}"))
        except OpspecError:
            return "unreadable"


class Files:
    """The rest of the tree, as one page's rules see it. Paths are relative to the root, with `/`."""

    def __init__(self, disk: Disk) -> None:
        self.root = disk.root
        self.stamps: Stamps = {}
        self._disk = disk

    def kind(self, path: str) -> Kind:
        return cast(Kind, self._ask(_KIND + path))

    def text(self, path: str) -> str | None:
        """None if it is no file or cannot be read."""
        if self._ask(_CONTENT + path) in ("missing", "folder", "file"):
            return None
        try:
            return read_text(f"{self.root}/{path}")
        except OpspecError:
            return None

    def listing(self, folder: str) -> list[str]:
        """The sorted names in a folder; empty if there is none."""
        self._ask(_LISTING + folder)
        return self._disk.listing(folder)

    def pages(self) -> Sequence[str]:
        """Every Markdown file of the tree, whichever are being linted."""
        self._ask(_PAGES)
        return self._disk.pages()

    def watch(self, path: str | os.PathLike[str]) -> None:
        """Depend on a file, or on all that is under a folder. The path may be absolute, and need not exist."""
        relative = relative_path(os.path.join(self.root, path), self.root)  # noqa: PTH118
        if self._ask(_CONTENT + relative) == "folder" and not os.path.islink(f"{self.root}/{relative}"):  # noqa: PTH114
            for name in self.listing(relative):
                self.watch(posixpath.join(relative, name))

    def shared(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(files, *arguments)`, worked out once for all the pages that ask."""

        def recorded() -> tuple[T, Stamps]:
            files = Files(self._disk)
            return compute(files, *arguments), files.stamps

        value, stamps = self._disk.once((compute, arguments), recorded)
        self.stamps.update(stamps)
        return value

    def _ask(self, question: str) -> str:
        stamp = self.stamps[question] = self._disk.stamp(question)
        return stamp


def _listing(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208
    except (OSError, ValueError):
        return []


def _fingerprint(data: bytes) -> str:
    return digest(data).hex()
