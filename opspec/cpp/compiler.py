"""Running the host's C++ compiler."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from opspec.errors import OpspecError

# As in upstream's cmake/dependencies.cmake, where ops-math also makes them errors. Older Clang lacks one of them.
UPSTREAM_WARNINGS = tuple(
    f"-W{name}"
    for name in ("all", "extra", "shadow", "format=2", "format-signedness", "error", "no-unknown-warning-option")
)
_SHOWN_LINES = 20


def find_compiler() -> list[str]:
    """`$CXX`, which may carry options, or else the host's."""
    command = shlex.split(os.environ.get("CXX", "")) or list(filter(shutil.which, ("c++", "g++", "clang++")))[:1]
    if not command or not shutil.which(command[0]):
        missing = f"the compiler {command[0]!r} was not found" if command else "no C++ compiler was found"
        raise OpspecError(f"{missing}; install one, as with `apt-get install g++`, or set CXX")
    return command


def compile_cpp(arguments: Sequence[str | Path]) -> None:
    """Raises `OpspecError` with the start of what the compiler said."""
    command = find_compiler()
    done = subprocess.run([*command, "-std=c++17", *arguments], capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()[:_SHOWN_LINES]
        raise OpspecError("\n".join([f"{command[0]} failed with status {done.returncode}", *said]))
