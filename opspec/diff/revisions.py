"""The specs of the pages that differ between two git revisions, or between one and the working tree."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from opspec.catalog.products import Products
from opspec.catalog.spellings import Form
from opspec.errors import OpspecError
from opspec.files import MAX_FILE_SIZE, MEGABYTE, decode, display_path, read_bytes
from opspec.spec.model import OpSpec, Statement
from opspec.tree.git import git
from opspec.tree.loader import specs_of_text
from opspec.tree.pages import is_page
from opspec.tree.patterns import Patterns
from opspec.tree.root import SETTINGS_FILE
from opspec.tree.settings import Settings, parse_settings
from opspec.tree.workers import Track, tracked_map

_REGULAR_FILE = "100"  # How the git mode of a file starts; links and submodules have others.


class Versions(Struct):
    """The specs of every changed page, before and after."""

    old: list[OpSpec] = []
    new: list[OpSpec] = []
    errors: list[str] = []


class _Side:
    """The files of one commit, or of the working tree if that is None. Paths are relative to the checkout."""

    def __init__(self, top: Path, commit: str | None) -> None:
        self._top = top
        self._commit = commit
        self._blobs = dict(self._list_blobs(commit)) if commit else {}
        self._settings: dict[PurePosixPath, tuple[PurePosixPath, Products, Patterns]] = {}

    def _list_blobs(self, commit: str) -> Iterator[tuple[str, str]]:
        for entry in _names(git(self._top, "ls-tree", "-r", "-z", commit)):
            about, _, path = entry.partition("\t")
            if about.startswith(_REGULAR_FILE):
                yield path, about.split()[2]

    def has(self, path: str) -> bool:
        if self._commit:
            return path in self._blobs
        return (self._top / path).is_file() and not (self._top / path).is_symlink()

    def held(self, path: str) -> bool:
        """Whether the commit has such a file or folder."""
        return path in self._blobs or any(file.startswith(f"{path}/") for file in self._blobs)

    def read(self, paths: list[str]) -> dict[str, bytes | OpspecError]:
        """The content of those files that exist, or what keeps one from being read."""
        paths = [path for path in paths if self.has(path)]
        return self._read_blobs(paths) if self._commit else {path: self._read_file(path) for path in paths}

    def _read_file(self, path: str) -> bytes | OpspecError:
        try:
            return read_bytes(self._top / path)
        except OpspecError as error:
            return error

    def _read_blobs(self, paths: list[str]) -> dict[str, bytes | OpspecError]:
        def ask(option: str, wanted: list[str]) -> bytes:
            return git(self._top, "cat-file", option, stdin="".join(f"{self._blobs[p]}\n" for p in wanted).encode())

        sizes = dict(zip(paths, map(int, ask("--batch-check=%(objectsize)", paths).split()), strict=True))
        small = [path for path in paths if sizes[path] <= MAX_FILE_SIZE]
        stream, position = ask("--batch", small), 0
        found: dict[str, bytes | OpspecError] = {
            path: OpspecError(f"{path}: larger than the limit of {MAX_FILE_SIZE // MEGABYTE} MB") for path in paths
        }
        for path in small:
            start = stream.index(b"\n", position) + 1
            found[path] = stream[start : start + sizes[path]]
            position = start + sizes[path] + 1
        return found

    def tree_of(self, folder: PurePosixPath) -> tuple[PurePosixPath, Products, Patterns]:
        """The root, products and exclusions that held for a folder then: a change may rename a product."""
        if folder not in self._settings:
            file = str(folder / SETTINGS_FILE)
            if folder.name and not self.has(file):
                return self.tree_of(folder.parent)
            data = self.read([file]).get(file, b"")
            if isinstance(data, OpspecError):
                raise data
            name = f"{self._commit[:9]}:{file}" if self._commit else display_path(self._top / file)
            settings = parse_settings(decode(data, name).removeprefix("\ufeff"), name) if data else Settings()
            self._settings[folder] = folder, settings.catalog, Patterns(settings.exclude)
        return self._settings[folder]


class _Version(Struct):
    """One side of one page, ready for a worker."""

    is_old: bool
    file: Path
    path_in_tree: str
    content: bytes | OpspecError
    products: Products


def changed_specs(old: str, new: str | None, paths: Sequence[Path], track: Track | None = None) -> Versions:
    """The specs of the pages under `paths` that differ from `old` to `new`; None is the working tree."""
    top, limits = _checkout(paths)
    commits = _commits(top, old, new)
    pages = _changed_pages(top, *commits, limits)
    sides = [_Side(top, commit) for commit in commits]
    for path, limit in zip(paths, limits, strict=True):
        # A mistyped path would otherwise pass a CI check for ever, as "no change".
        if not path.exists() and not any(side.held(limit) for side in sides):
            raise OpspecError(f"{display_path(path)}: no such file or folder, now or in the revisions compared")
    work = []
    for side in sides:
        for page, content in side.read([page for page in pages if not _is_excluded(page, sides)]).items():
            root, products, _ = side.tree_of(PurePosixPath(page).parent)
            work.append(_Version(side is sides[0], top / page, _below(page, root), content, products))
    read = list(zip(work, tracked_map(_specs_of, work, track), strict=True))
    # Half of a comparison would show an unreadable page as removed.
    unreadable = {version.file: result for version, result in read if isinstance(result, str)}
    versions = Versions(errors=list(unreadable.values()))
    for version, result in read:
        if version.file not in unreadable and not isinstance(result, str):
            (versions.old if version.is_old else versions.new).extend(result)
    return versions


def _specs_of(version: _Version) -> list[OpSpec] | str:
    if isinstance(version.content, OpspecError):
        return str(version.content)
    try:
        specs = specs_of_text(decode(version.content, version.file), version.path_in_tree, version.products).specs
    except OpspecError as error:
        return str(error)
    doc = display_path(version.file)
    return [replace(spec, doc=doc, statements=_unread_clauses(spec, version.products)) for spec in specs]


def _unread_clauses(spec: OpSpec, products: Products) -> tuple[Statement, ...]:
    """With ids for product names, which only this side's settings know, so that a rename changes no clause."""
    unread = (statement for statement in spec.statements if statement.status == "unread")
    return tuple(replace(statement, text=_with_ids(statement.text, products)) for statement in unread)


def _with_ids(text: str, products: Products) -> str:
    for mention in reversed(products.find_names(text)):
        if mention.form is Form.FULL:
            text = text[: mention.start] + "、".join(mention.ids) + text[mention.end :]
    return text


def _is_excluded(page: str, sides: list[_Side]) -> bool:
    trees = (side.tree_of(PurePosixPath(page).parent) for side in sides)
    return any(excluded.matches(_below(page, root)) for root, _, excluded in trees)


def _below(page: str, root: PurePosixPath) -> str:
    return str(PurePosixPath(page).relative_to(root))


def _checkout(paths: Sequence[Path]) -> tuple[Path, list[str]]:
    """The checkout that holds the paths, and the paths relative to it. They may exist in history alone."""
    resolved = [path.resolve() for path in paths]
    folder = next(above for above in (resolved[0], *resolved[0].parents) if above.is_dir())
    try:
        top = Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n"))
    except OpspecError as error:
        raise OpspecError(f"`opspec diff` reads revisions from a git checkout; {error}") from None
    for path in resolved:
        if not path.is_relative_to(top):
            raise OpspecError(f"{display_path(path)} is outside the checkout {display_path(top)}")
    return top, [path.relative_to(top).as_posix() for path in resolved]


def _commits(top: Path, old: str, new: str | None) -> tuple[str, str | None]:
    """The two commits meant; `A..B` and `A...B` are read as `git diff` reads them."""
    if new is None and ".." in old:
        first, dots, second = old.partition("..." if "..." in old else "..")
        first, second = _commit(top, first or "HEAD"), _commit(top, second or "HEAD")
        return (_common_ancestor(top, first, second) if dots == "..." else first), second
    return _commit(top, old), None if new is None else _commit(top, new)


def _commit(top: Path, revision: str) -> str:
    try:
        return git(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except OpspecError:
        hint = "; give a path with --path" if os.path.exists(revision) else ""  # noqa: PTH110 - never raises
        raise OpspecError(f"git knows no revision {revision!r}{hint}") from None


def _common_ancestor(top: Path, first: str, second: str) -> str:
    try:
        return git(top, "merge-base", first, second).decode().strip()
    except OpspecError:
        raise OpspecError("the two revisions share no commit; a shallow clone may need more history") from None


def _changed_pages(top: Path, old: str, new: str | None, limits: list[str]) -> list[str]:
    specs = [f":(literal){limit}" for limit in limits]
    changed = git(top, "diff", "--name-only", "--no-renames", "-z", old, *([new] if new else []), "--", *specs)
    if new is None:
        changed += git(top, "ls-files", "--others", "--exclude-standard", "-z", "--", *specs)
    return sorted({path for path in _names(changed) if is_page(path)})


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
