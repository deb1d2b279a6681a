"""The findings that a tree has accepted for now, so that only new ones fail.

An entry holds no line number, and so survives moved lines. It knows a finding by its rule, its message and the
marked text, with a checksum of the text around it to tell equal findings apart.
"""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from pathlib import Path

import msgspec

from opspec.errors import OpspecError
from opspec.files import MEGABYTE, display_path, read_data_text
from opspec.lint.finding import Finding
from opspec.tree.pages import Tree

BASELINE_FILE = ".opspec-baseline.json"
BASELINE_VERSION = 1
MAX_BASELINE_SIZE = 64 * MEGABYTE


class Entry(msgspec.Struct, frozen=True, gc=False, order=True):
    rule: str
    text: str
    message: str
    context: int


Baseline = dict[str, list[Entry]]  # By page.


class _Header(msgspec.Struct):
    version: int


class _File(_Header):
    pages: Baseline


# Each pass pairs off what the earlier ones left: an untouched finding, then one on an edited line, then one whose
# message or marked text has changed.
_LIKENESSES: tuple[Callable[[Entry], Hashable], ...] = (
    lambda entry: entry,
    lambda entry: (entry.rule, entry.text, entry.message),
    lambda entry: (entry.rule, entry.text, entry.context),
    lambda entry: (entry.rule, entry.message),
)


def load_baseline(file: Path) -> Baseline:
    text = read_data_text(file, MAX_BASELINE_SIZE)
    try:
        version = msgspec.json.decode(text, type=_Header).version
        if version > BASELINE_VERSION:
            raise OpspecError(f"{display_path(file)}: baseline version {version} needs a newer opspec")
        return msgspec.json.decode(text, type=_File).pages
    except (msgspec.DecodeError, RecursionError) as error:
        advice = "fix it, or delete it and run `opspec lint --write-baseline`"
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


def updated(baseline: Baseline, findings: Iterable[Finding], tree: Tree, rules: set[str]) -> Baseline:
    """The baseline with these findings in place of its entries for the pages and rules that were checked."""
    pages = set(tree.pages)
    result = {
        page: [entry for entry in entries if page not in pages or entry.rule not in rules]
        for page, entries in baseline.items()
        if os.path.lexists(tree.path(page))
    }
    for finding in findings:
        result.setdefault(finding.path, []).append(_entry(finding))
    return result


def new_findings(findings: Iterable[Finding], baseline: Baseline) -> list[Finding]:
    """Those that the baseline does not account for. `findings` are ordered by page."""
    return [
        finding
        for page, on_page in groupby(findings, lambda finding: finding.path)
        for finding in _unmatched(list(on_page), baseline.get(page, ()))
    ]


def _unmatched(findings: list[Finding], accepted: Sequence[Entry]) -> list[Finding]:
    entries = [_entry(finding) for finding in findings]
    if sorted(entries) == accepted:
        return []
    places = list(range(len(findings)))
    for likeness in _LIKENESSES:
        found = [likeness(entries[place]) for place in places]
        known = [likeness(entry) for entry in accepted]
        places = [places[index] for index in _surplus(found, known)]
        accepted = [accepted[index] for index in _surplus(known, found)]
    return [findings[place] for place in places]


def _surplus(keys: list[Hashable], others: list[Hashable]) -> list[int]:
    """The indexes of the keys that are left when each of `others` has cancelled one equal key."""
    available = Counter(others)
    left = []
    for index, key in enumerate(keys):
        available[key] -= 1
        if available[key] < 0:
            left.append(index)
    return left


def _entry(finding: Finding) -> Entry:
    return Entry(finding.rule, finding.text, finding.message, zlib.crc32("".join(finding.excerpt.split()).encode()))
