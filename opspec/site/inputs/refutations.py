"""The refuted rules of a saved audit report, as `opspec audit --format jsonl` prints it."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from opspec.errors import OpspecError
from opspec.files import MEGABYTE, display_path, read_data_text

_MAX_SIZE = 256 * MEGABYTE


class Refutation(Struct, frozen=True):
    """A call of the tree that is expected to succeed, and breaks a rule."""

    api: str
    rule: str
    products: tuple[str, ...]
    path: str  # Of the call, from the published folder; empty if it lies outside the tree.
    line: int


class _Source(Struct, frozen=True):
    path: str
    line: int


class _Finding(Struct, frozen=True):
    doc: str
    api: str
    kind: str
    rule: str | None
    source: _Source
    products: tuple[str, ...] = ()


def read_refutations(report: Path, root: Path, folder: Path) -> dict[str, list[Refutation]]:
    """By page. `root` is the tree's, and `folder` is the part of it that is published."""
    findings = list(_findings(report))
    prefix = _prefix(report, {finding.doc for finding in findings}, root)
    inside = folder.relative_to(root).as_posix()

    def from_folder(path: str) -> str:
        from_root = posixpath.normpath(path.removeprefix(prefix))
        is_of_tree = path.startswith(prefix) and from_root.split("/")[0] not in ("..", "")
        return posixpath.relpath(f"/{from_root}", f"/{inside}") if is_of_tree else ""

    found: defaultdict[str, list[Refutation]] = defaultdict(list)
    for each in findings:
        if each.kind == "refuted" and each.rule:
            source = from_folder(each.source.path), each.source.line
            found[from_folder(each.doc)].append(Refutation(each.api, each.rule, each.products, *source))
    return dict(found)


def _findings(report: Path) -> Iterator[_Finding]:
    decoder = msgspec.json.Decoder(_Finding)
    for number, line in enumerate(read_data_text(report, _MAX_SIZE).split("\n"), 1):
        try:
            if line.strip():
                yield decoder.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            advice = "save the report with `opspec audit --format jsonl`"
            raise OpspecError(f"{display_path(report)}:{number}: not a finding ({error}); {advice}") from None


def _prefix(report: Path, docs: Collection[str], root: Path) -> str:
    """What stands before the tree's own paths: a report's are relative to the folder where the audit was run."""
    pages: Counter[str] = Counter()
    for doc in docs:
        parts = doc.split("/")
        for cut in range(len(parts)):
            if parts[cut] not in ("..", "") and os.path.isfile(root.joinpath(*parts[cut:])):  # noqa: PTH113 - never raises
                pages["".join(f"{part}/" for part in parts[:cut])] += 1
    if docs and not pages:
        advice = "audit this tree, from its root or a folder outside it"
        raise OpspecError(f"{display_path(report)}: names no page of {display_path(root)}; {advice}")
    return min(pages, key=lambda prefix: (-pages[prefix], len(prefix)), default="")
