"""Where the tree that holds a path begins."""

import os
from pathlib import Path

SETTINGS_FILE = ".opspec.yaml"
GIT_FOLDER = ".git"
_OPERATOR_LIST = "docs/zh/op_list.md"


def absolute(path: str | Path) -> Path:
    """The path from `/`, without `..`. Links stay unresolved, so it prints the way the user typed it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def find_root(path: str | Path, unmarked: Path | None = None) -> Path:
    """The root of the tree that holds a file or folder. `unmarked` is the answer if nothing marks one."""
    start = absolute(path)
    return Roots().of(str(start if start.is_dir() else start.parent), unmarked)


def checkout_of(folder: Path) -> Path | None:
    """The top of the git checkout that holds an absolute folder."""
    return next((above for above in (folder, *folder.parents) if (above / GIT_FOLDER).exists()), None)


def git_folders(checkout: Path) -> tuple[Path, Path]:
    """Where git keeps a checkout's index, and where it keeps what all worktrees share."""

    def follow(pointer: Path, prefix: bytes) -> Path:
        return pointer.parent / os.fsdecode(pointer.read_bytes().removeprefix(prefix).strip())

    own = checkout / GIT_FOLDER
    if own.is_file():  # A linked worktree, or a submodule.
        own = follow(own, b"gitdir:")
    return own, follow(own / "commondir", b"") if (own / "commondir").is_file() else own


class Roots:
    """Finds the roots for many folders, looking into each of their ancestors only once."""

    def __init__(self) -> None:
        self._marked: dict[tuple[str, tuple[str, ...]], Path | None] = {}

    def of(self, folder: str, unmarked: Path | None = None) -> Path:
        """The nearest folder, from an absolute one up, that has settings or is a git checkout.

        A plain copy of a tree is neither, and is known by its operator list. Failing that, the root is the current
        folder if it holds this one, or else this one.
        """
        marked = self._nearest(folder, (SETTINGS_FILE, GIT_FOLDER)) or self._nearest(folder, (_OPERATOR_LIST,))
        return marked or unmarked or (Path.cwd() if Path(folder).is_relative_to(Path.cwd()) else Path(folder))

    def _nearest(self, folder: str, markers: tuple[str, ...]) -> Path | None:
        if (folder, markers) not in self._marked:
            parent = os.path.dirname(folder)  # noqa: PTH120 - pre-commit names a thousand files, and Path is slow
            if any(os.access(f"{folder}/{marker}", os.F_OK) for marker in markers):
                self._marked[folder, markers] = Path(folder)
            else:
                self._marked[folder, markers] = self._nearest(parent, markers) if parent != folder else None
        return self._marked[folder, markers]
