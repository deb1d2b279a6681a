"""Compiling and running small C++ programs against the stand-ins for CANN."""

import subprocess
from pathlib import Path

from checks.cpp_headers import STANDINS
from opspec.cpp.compiler import UPSTREAM_WARNINGS, compile_cpp
from opspec.cpp.runtime import runtime_files
from opspec.files import write_if_changed

PROGRAMS = Path(__file__).with_name("programs")


def run_program(name, headers, folder, *options):
    """Builds `programs/NAME` with the headers. The program's own expectations decide whether it succeeds."""
    for file, text in (runtime_files() | {header.name: header.text for header in headers}).items():
        write_if_changed(folder / file, text, root=folder)
    program = folder / "program"
    compile_cpp([*UPSTREAM_WARNINGS, *options, "-I", folder, "-I", STANDINS, PROGRAMS / name, "-o", program])
    return subprocess.run([program], capture_output=True, text=True, check=False)
