"""Findings in a baseline. An entry holds no line number, and so survives moved lines."""

from collections.abc import Iterable

from msgspec.structs import replace

from opspec.audit.finding import KINDS, Finding, Report
from opspec.tree.baseline import Baseline, Entry, replaced
from opspec.tree.pages import Tree

BASELINE_FILE = ".opspec-audit-baseline.json"


def updated(baseline: Baseline, reports: Iterable[Report], tree: Tree, has_formulas: bool = False) -> Baseline:
    """The baseline with these findings in place of its entries for the tree's pages."""
    entries = ((report.doc, _entry(report, finding)) for report in reports for finding in report.findings)
    return replaced(baseline, entries, tree, {kind for kind in KINDS if has_formulas or kind != "formula-differs"})


def without_accepted(report: Report, baseline: Baseline) -> Report:
    accepted = set(baseline.get(report.doc, ()))
    return replace(report, findings=tuple(each for each in report.findings if _entry(report, each) not in accepted))


def _entry(report: Report, finding: Finding) -> Entry:
    return Entry(finding.kind, report.api, finding.key, 0)
