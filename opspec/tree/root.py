"""Where the tree that holds a path begins."""

import os
from pathlib import Path

SETTINGS_FILE = ".opspec.yaml"
GIT_FOLDER = ".git"
_OPERATOR_LIST = "docs/zh/op_list.md"


def absolute(path: str | Path) -> Path:
    """The path from `/`, without `..`. Links stay unresolved, so it prints the way the user typed it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def find_root(path: str | Path) -> Path:
    """The nearest folder with settings or a git checkout.

    A plain copy of a tree has neither, and is known by its operator list. Failing that, the root is the current
    folder if it holds the path, or else the path's own folder.
    """
    start = absolute(path)
    folder = start if start.is_dir() else start.parent
    ancestors = [folder, *folder.parents]
    for markers in ((SETTINGS_FILE, GIT_FOLDER), (_OPERATOR_LIST,)):
        for ancestor in ancestors:
            if any(os.path.lexists(f"{ancestor}/{marker}") for marker in markers):
                return ancestor
    return Path.cwd() if Path.cwd() in ancestors else folder
