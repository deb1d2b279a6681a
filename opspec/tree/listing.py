"""Walk a folder for pages and spec files, as git would see it.

A full operator tree has ten folders for each page, and reading them all takes longer than linting cached pages;
git's own listing is no quicker once it looks for untracked files. So a listing is cached with the change time of
every folder and ignore file that it saw, and stands while none of them has changed.
"""

import os
import time
from pathlib import Path

from msgspec import Struct

from opspec.errors import OpspecError
from opspec.files import read_bytes
from opspec.tree.cache import Cache, digest
from opspec.tree.patterns import Patterns, steps_to
from opspec.tree.root import GIT_FOLDER, SETTINGS_FILE, checkout_of, git_folders

PAGE_SUFFIXES = (".md", ".markdown")
SPEC_FILE_SUFFIXES = (".spec.yaml", ".spec.yml", ".spec.json", ".spec.jsonl")
INPUT_SUFFIXES = PAGE_SUFFIXES + SPEC_FILE_SUFFIXES

_IGNORE_FILE = ".gitignore"
_NEVER_ENTERED = frozenset({GIT_FOLDER, "node_modules"})
_VIRTUAL_ENVIRONMENT_MARKER = "pyvenv.cfg"
# A change just after the walk can get the same time as one just before it. Some file systems count in 2 s.
SETTLING_NANOSECONDS = 2 * 10**9

_Ignores = tuple[tuple[int, Patterns], ...]  # Innermost first, each with the length of its folder's path.


class Listing(Struct):
    """What lies under a folder. Paths are relative to it."""

    suffixes: tuple[str, ...]
    files: list[str] = []
    links: list[str] = []  # Links with one of the suffixes.
    ignored: list[str] = []  # Files, and folders with a final `/`.
    inner_roots: list[str] = []  # Trees of their own, which were not entered.
    unreadable: list[str] = []
    watched: list[str] = []
    change_times: list[int] = []


def list_folder(folder: Path, root: Path, suffixes: tuple[str, ...], *, cache: bool = True) -> Listing:
    """The files with these suffixes under an absolute folder in the tree at `root`."""
    prefix = os.path.join(folder, "")  # noqa: PTH118 - the final separator matters
    outer_files = _outer_ignore_files(folder, root)
    key = repr(outer_files).encode()
    store = Cache("listing", root, Listing, enabled=cache)
    name = repr((prefix, suffixes))
    listing = store.get(name, key)
    if listing is None or _change_times(prefix, listing.watched) != listing.change_times:
        started = time.time_ns()
        listing = _walk(prefix, outer_files, suffixes)
        listing.change_times = _change_times(prefix, listing.watched) if cache else []
        if _has_settled(listing.change_times, started):
            store.put(name, key, listing)
            store.save()
    return listing


def tracked_despite_ignores(folder: Path, root: Path, listing: Listing, *, cache: bool = True) -> list[str]:
    """Files that git tracks although a pattern covers them, such as those of an operator called `log`."""
    checkout = checkout_of(folder) if listing.ignored else None
    if checkout is None:
        return []
    index_time = _change_times(str(git_folders(checkout)[0]), ["index"])
    store = Cache("tracked", root, list[str], enabled=cache and _has_settled(index_time, time.time_ns()))
    key = digest(repr((index_time, listing.ignored)).encode())
    name = repr((folder, listing.suffixes))
    tracked = store.get(name, key)
    if tracked is None:
        tracked = _tracked_files(folder, tuple(listing.ignored), listing.suffixes)
        store.put(name, key, tracked)
        store.save()
    return tracked


def _tracked_files(folder: Path, prefixes: tuple[str, ...], suffixes: tuple[str, ...]) -> list[str]:
    from opspec.tree.git import git

    try:
        tracked = os.fsdecode(git(folder, "ls-files", "-z", "--", *(f":(icase)*{end}" for end in suffixes)))
    except OpspecError:
        return []
    return [path for path in tracked.split("\0") if path.startswith(prefixes)]


def _has_settled(change_times: list[int], now: int) -> bool:
    return bool(change_times) and max(change_times) < now - SETTLING_NANOSECONDS


def _outer_ignore_files(folder: Path, root: Path) -> list[tuple[str, str]]:
    """The ignore files that reach a folder from above, innermost first, each with the folder that it speaks for."""
    top = checkout_of(folder) or root
    candidates = [(above / _IGNORE_FILE, above) for above in folder.parents if above.is_relative_to(top)]
    candidates.append((git_folders(top)[1] / "info" / "exclude", top))
    return [(str(file), os.path.join(base, "")) for file, base in candidates if file.is_file()]  # noqa: PTH118


def _change_times(prefix: str, paths: list[str]) -> list[int]:
    """Empty if anything is gone. Unlike the modification time, the change time cannot be set back by a copy."""
    stat = os.stat
    try:
        if stat not in os.supports_dir_fd:  # Windows cannot open a folder, and its `st_ctime` is the time of creation.
            return [stat(Path(prefix, path)).st_mtime_ns for path in paths]
        folder = os.open(prefix, os.O_RDONLY)
        try:
            return [stat(path, dir_fd=folder).st_ctime_ns for path in paths]
        finally:
            os.close(folder)
    except OSError:
        return []


def _read_patterns(file: str) -> Patterns:
    return Patterns(os.fsdecode(read_bytes(file)).removeprefix("\ufeff").replace("\r\n", "\n").split("\n"))


def _is_ignored(path: str, ignores: _Ignores) -> bool:
    for base_length, patterns in ignores:
        verdict = patterns.verdict(path[base_length:].replace(os.sep, "/"))
        if verdict is not None:
            return verdict
    return False


def _walk(prefix: str, outer_files: list[tuple[str, str]], suffixes: tuple[str, ...]) -> Listing:
    listing = Listing(suffixes, watched=[file for file, _ in outer_files])
    outer = tuple((len(base), _read_patterns(file)) for file, base in outer_files)
    # Whoever names an ignored folder wants what is in it.
    named_ignored = any(_is_ignored(step, outer) for step in steps_to(prefix.replace(os.sep, "/")))
    pending = [("", () if named_ignored else outer)]
    while pending:
        pending += _visit(prefix, *pending.pop(), listing)
    return listing


def _visit(prefix: str, folder: str, ignores: _Ignores, listing: Listing) -> list[tuple[str, _Ignores]]:
    """Add one folder's files to the listing, and return its subfolders."""
    listing.watched.append(folder or os.curdir)
    try:
        with os.scandir(prefix + folder) as scan:
            entries = {entry.name: entry for entry in scan}
    except OSError:
        listing.unreadable.append(folder)
        return []
    if folder and _VIRTUAL_ENVIRONMENT_MARKER in entries:
        return []
    if folder and (SETTINGS_FILE in entries or GIT_FOLDER in entries):
        listing.inner_roots.append(folder)
        return []
    if _IGNORE_FILE in entries and entries[_IGNORE_FILE].is_file(follow_symlinks=False):
        listing.watched.append(folder + _IGNORE_FILE)
        ignores = ((len(prefix + folder), _read_patterns(prefix + folder + _IGNORE_FILE)), *ignores)
    subfolders = []
    for name, entry in entries.items():
        if entry.is_dir(follow_symlinks=False):
            if name in _NEVER_ENTERED:
                continue
            path = f"{folder}{name}/"
        elif name.lower().endswith(listing.suffixes):
            path = folder + name
        else:
            continue
        if _is_ignored(prefix + path, ignores):
            listing.ignored.append(path)
        elif path.endswith("/"):
            subfolders.append((path, ignores))
        elif entry.is_file(follow_symlinks=False):
            listing.files.append(path)
        elif entry.is_symlink():
            listing.links.append(path)
    return subfolders
