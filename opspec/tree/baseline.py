"""The file of the findings that a tree has accepted for now, so that only new ones fail."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path

import msgspec

from opspec.errors import OpspecError
from opspec.files import MEGABYTE, display_path, read_data_text
from opspec.tree.pages import Tree

BASELINE_VERSION = 1
MAX_BASELINE_SIZE = 64 * MEGABYTE


class Entry(msgspec.Struct, frozen=True, gc=False, order=True):
    rule: str
    text: str
    message: str
    context: int


Baseline = dict[str, list[Entry]]  # By page.
Likeness = Callable[[Entry], Hashable]


class _Header(msgspec.Struct):
    version: int


class _File(_Header):
    pages: Baseline


def load_baseline(file: Path, command: str = "lint") -> Baseline:
    text = read_data_text(file, MAX_BASELINE_SIZE)
    try:
        version = msgspec.json.decode(text, type=_Header).version
        if version > BASELINE_VERSION:
            raise OpspecError(f"{display_path(file)}: baseline version {version} needs a newer opspec")
        return msgspec.json.decode(text, type=_File).pages
    except (msgspec.DecodeError, RecursionError) as error:
        advice = f"fix it, or delete it and run `opspec {command} --write-baseline`"
        raise OpspecError(f"{display_path(file)}: not a baseline ({error}); {advice}") from None


def dump_baseline(baseline: Baseline) -> bytes:
    """JSON with one entry a line, in a fixed order, so that git merges changes to it."""
    encode = msgspec.json.encode
    pages = [
        b"  %s: [\n%s\n  ]" % (encode(path), b",\n".join(b"    " + encode(entry) for entry in sorted(entries)))
        for path, entries in sorted(baseline.items())
        if entries
    ]
    return b'{"version": %d, "pages": {\n%s\n}}\n' % (BASELINE_VERSION, b",\n".join(pages))


def replaced(baseline: Baseline, found: Iterable[tuple[str, Entry]], tree: Tree, rules: set[str]) -> Baseline:
    """The baseline with these entries in place of its own for the pages and rules that were checked."""
    pages = set(tree.pages)
    result = {
        page: [entry for entry in entries if page not in pages or entry.rule not in rules]
        for page, entries in baseline.items()
        if os.path.lexists(tree.path(page))
    }
    for page, entry in found:
        result.setdefault(page, []).append(entry)
    return result


def unmatched(entries: list[Entry], accepted: Sequence[Entry], likenesses: Sequence[Likeness]) -> list[int]:
    """The positions of the entries that are left when each likeness in turn has paired off what it can."""
    if sorted(entries) == accepted:
        return []
    places = list(range(len(entries)))
    for likeness in likenesses:
        found = [likeness(entries[place]) for place in places]
        known = [likeness(entry) for entry in accepted]
        places = [places[index] for index in _surplus(found, known)]
        accepted = [accepted[index] for index in _surplus(known, found)]
    return places


def _surplus(keys: list[Hashable], others: list[Hashable]) -> list[int]:
    """The indexes of the keys that are left when each of `others` has cancelled one equal key."""
    available = Counter(others)
    left = []
    for index, key in enumerate(keys):
        available[key] -= 1
        if available[key] < 0:
            left.append(index)
    return left
