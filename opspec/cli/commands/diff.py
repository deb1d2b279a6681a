"""`opspec diff`: what a change in git does to the specs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from opspec.cli import BAD_INPUT, CLEAN, FINDINGS
from opspec.cli.options import add_format
from opspec.cli.output import counted, inert, note, one_line, print_json_lines, progress, styled, warn
from opspec.diff.changes import SpecChanges
from opspec.diff.compare import compare, pair_specs
from opspec.diff.report import call_json, markdown, records, sentence
from opspec.diff.revisions import changed_specs
from opspec.tree.workers import parallel_map


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "old",
        nargs="?",
        default="HEAD",
        metavar="REV",
        help="the old revision, or a range such as main...HEAD (default: HEAD)",
    )
    parser.add_argument("new", nargs="?", metavar="REV", help="the new revision (default: the working tree)")
    parser.add_argument(
        "--path",
        dest="paths",
        action="append",
        type=Path,
        metavar="PATH",
        help="look only at the pages here (repeatable; default: the current folder)",
    )
    add_format(parser, "text", "jsonl", "markdown")
    parser.add_argument("--fail-on-breaking", action="store_true", help="exit 1 if a change is breaking")


def run(args: Namespace) -> int:
    versions = changed_specs(args.old, args.new, args.paths or [Path()], partial(progress, label="Reading pages"))
    for error in versions.errors:
        warn(error)
    pairs = pair_specs(versions.old, versions.new)
    compared = list(progress(parallel_map(compare, pairs), len(pairs), "Comparing specs"))
    changed = [spec for spec in compared if spec.changes]
    if args.format == "markdown":
        print(*markdown(changed, _summary(compared)), sep="\n")
    else:
        if args.format == "jsonl":
            print_json_lines(record for spec in changed for record in records(spec))
        else:
            print(*(f"{line}\n" for spec in changed for line in _text(spec)), sep="", end="", flush=True)
        note(_summary(compared))
    if versions.errors:
        return BAD_INPUT
    is_breaking = any(change.breaking for spec in changed for change in spec.changes)
    return FINDINGS if is_breaking and args.fail_on_breaking else CLEAN


def _text(spec: SpecChanges) -> Iterator[str]:
    yield f"{styled(one_line(spec.api), 'bold')}  {inert(spec.doc)}"
    for change in spec.changes:
        mark = styled("breaking", "red") if change.breaking else " " * len("breaking")
        place = styled(f"  (line {change.line})", "dim") if change.line else ""
        yield f"  {mark}  {one_line(sentence(change))}{place}"
        if change.witness:
            yield styled(f"{'':12}now rejected: {inert(call_json(change.witness))}", "dim")
    yield ""


def _summary(specs: list[SpecChanges]) -> str:
    changes = [change for spec in specs for change in spec.changes]
    summary = "No spec changed"
    if changes:
        where = counted(sum(bool(spec.changes) for spec in specs), "spec")
        summary = f"{counted(len(changes), 'change')} in {where}, {sum(one.breaking for one in changes):,} breaking"
    if unread := sum(spec.unread for spec in specs):
        summary += f"; not compared: {counted(unread, 'unread clause')} that changed"
    return summary
