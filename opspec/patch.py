"""Changes to a file as a unified diff."""

import re
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # `splitlines` also cuts at characters that git does not.


def diff_lines(path: str, before: str, after: str) -> list[str]:
    """The lines of a patch that `git apply` takes."""
    lines = list(hunk_lines(before, after))
    return lines and [*file_lines(path, is_new=not before), *lines]


def file_lines(path: str, *, is_new: bool = False) -> tuple[str, str]:
    path += "\t" * (" " in path)  # Tells patch(1) where the name ends.
    return "--- /dev/null\n" if is_new else f"--- a/{path}\n", f"+++ b/{path}\n"


def hunk_lines(before: str, after: str) -> Iterator[str]:
    for line in islice(unified_diff(_LINE.findall(before), _LINE.findall(after)), 2, None):
        yield from [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]
