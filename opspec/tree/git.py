"""Asking git."""

import subprocess
from pathlib import Path

from opspec.errors import OpspecError


def git(folder: Path, *words: str, stdin: bytes = b"") -> bytes:
    """The output of one git command, run in `folder`."""
    # A checkout's own configuration may name a file-system monitor, which is a program that git would start.
    command = ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *words]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise OpspecError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise OpspecError(f"git {words[0]}: {complaint.removeprefix('fatal: ')}")
    return done.stdout
