"""The `opspec` command: picks a command from the table, runs it, and turns failures into exit codes.

Only built-in modules are imported before the command is known, which keeps `opspec --help` instant.
"""

import gc
import io
import os
import sys

CLEAN = 0
FINDINGS = 1
BAD_INPUT = 2
INTERRUPTED = 130


def run_program() -> int:
    """`main`, in a process that ends with it."""
    _restart_in_utf8_mode()
    # Nearly all that a run makes lives to its end, so frequent collections, and the one at exit, would find nothing.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


def main(argv: list[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    _prepare_streams()
    status = CLEAN
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()  # The reader has seen enough, as in `opspec lint | head`.
    except KeyboardInterrupt:
        print("opspec: interrupted", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"opspec: {place}{error.strerror or error}", file=sys.stderr)
        if not error.filename:
            _discard_output()
        return BAD_INPUT
    return status


def _run(words: list[str]) -> int:
    from opspec.cli.table import find_command, overview

    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    name = find_command(words)
    if name is None:
        return overview(words)
    from opspec.cli.dispatch import run_command

    return run_command(name, words[len(name.split()) :])


def _restart_in_utf8_mode() -> None:
    """Under a strict C locale Python cannot name a Chinese file, and only a new interpreter can change that."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


def _prepare_streams() -> None:
    """A closed stream stands for an empty one. Pages are Chinese, so output is UTF-8 whatever the locale says."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115 - open for as long as the process
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _discard_output() -> None:
    """Keep the interpreter from failing again when it flushes a standard output that takes no more."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
