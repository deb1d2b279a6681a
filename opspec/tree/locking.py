"""Runs that read a folder's files and write them back take turns, so that none undoes another's change."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from opspec.files import display_path
from opspec.tree.pages import Tree
from opspec.tree.settings import load_settings

Notify = Callable[[str], None]


@contextmanager
def locked(folders: Iterable[Path], notify: Notify | None = None) -> Iterator[None]:
    """The lock is on the folder itself, so it leaves no file behind and ends with the process."""
    with ExitStack() as held:
        # Always in the same order, so that two runs cannot wait for each other.
        for folder in sorted({os.path.realpath(folder) for folder in folders}):
            with suppress(OSError):  # Some network file systems have no locks.
                _lock(folder, held, notify)
        yield


@contextmanager
def locked_trees(trees: list[Tree], notify: Notify) -> Iterator[list[Tree]]:
    """The trees, with their settings as the run before has left them."""
    with locked([tree.root for tree in trees], notify):
        yield [replace(tree, settings=load_settings(tree.root)) for tree in trees]


def _lock(folder: str, held: ExitStack, notify: Notify | None) -> None:
    if sys.platform == "win32":  # It cannot lock a folder.
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    held.callback(os.close, handle)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if notify:
            notify(f"Waiting for another run that is changing {display_path(folder)}")
        fcntl.flock(handle, fcntl.LOCK_EX)
    held.callback(fcntl.flock, handle, fcntl.LOCK_UN)  # Closing is not enough: forked workers share the handle.
