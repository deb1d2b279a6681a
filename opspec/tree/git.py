"""Asking git."""

import os
import subprocess
from pathlib import Path

from opspec.errors import OpspecError
from opspec.tree.root import absolute, checkout_of

_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def git(folder: Path, *words: str, stdin: bytes = b"") -> bytes:
    """The output of one git command, run in `folder`."""
    # A checkout's own configuration may name a file-system monitor, which is a program that git would start.
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *words]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False, env=_environment(folder))
    except OSError as error:
        raise OpspecError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise OpspecError(f"git {words[0]}: {complaint.removeprefix('fatal: ')}")
    return done.stdout


def _environment(folder: Path) -> dict[str, str]:
    """Git tells a hook where the repository is, in variables that hold only in the folder where the hook starts."""
    environment = dict(os.environ)
    started_in = checkout_of(Path.cwd())
    if checkout_of(folder.resolve()) != started_in:
        return {name: value for name, value in environment.items() if name not in _LOCATIONS}
    if "GIT_DIR" in environment:
        # With GIT_DIR alone, as in a linked worktree, git would take `folder` for the top of the checkout.
        environment.setdefault("GIT_WORK_TREE", str(started_in or os.curdir))
        environment |= {name: str(absolute(environment[name])) for name in ("GIT_DIR", "GIT_WORK_TREE")}
    return environment
