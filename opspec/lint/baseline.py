"""Lint findings in a baseline.

An entry holds no line number, and so survives moved lines. It knows a finding by its rule, its message and the
marked text, with a checksum of the text around it to tell equal findings apart.
"""

import zlib
from collections.abc import Iterable
from itertools import groupby

from opspec.lint.finding import Finding
from opspec.tree.baseline import Baseline, Entry, Likeness, replaced, unmatched
from opspec.tree.pages import Tree

BASELINE_FILE = ".opspec-baseline.json"

# Each pass pairs off what the earlier ones left: an untouched finding, then one on an edited line, then one whose
# message or marked text has changed.
_LIKENESSES: tuple[Likeness, ...] = (
    lambda entry: entry,
    lambda entry: (entry.rule, entry.text, entry.message),
    lambda entry: (entry.rule, entry.text, entry.context),
    lambda entry: (entry.rule, entry.message),
)


def updated(baseline: Baseline, findings: Iterable[Finding], tree: Tree, rules: set[str]) -> Baseline:
    """The baseline with these findings in place of its entries for the pages and rules that were checked."""
    return replaced(baseline, ((finding.path, _entry(finding)) for finding in findings), tree, rules)


def new_findings(findings: Iterable[Finding], baseline: Baseline) -> list[Finding]:
    """Those that the baseline does not account for. `findings` are ordered by page."""
    new = []
    for page, group in groupby(findings, lambda finding: finding.path):
        on_page = list(group)
        new += [on_page[at] for at in unmatched(list(map(_entry, on_page)), baseline.get(page, ()), _LIKENESSES)]
    return new


def _entry(finding: Finding) -> Entry:
    return Entry(finding.rule, finding.text, finding.message, zlib.crc32("".join(finding.excerpt.split()).encode()))
