"""The health page: how much of each category is read as rules, and what the linter finds there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from opspec.site.links import HEALTH, relative_url
from opspec.site.pages.page import BuiltPage, PageBuilder
from opspec.spec.coverage import clauses_by_page, tally

_MOST_PAGES = 15
_NO_CATEGORY = "(/)"


class Fault(Struct, frozen=True):
    """A lint finding, as far as the charts need it."""

    page: str
    rule: str
    severity: str


class Bar(Struct, frozen=True):
    label: str
    counts: Counter[str]
    url: str = ""

    @property
    def total(self) -> int:
        return self.counts.total()


def health_page(builder: PageBuilder, built: Mapping[str, BuiltPage], faults: Sequence[Fault]) -> bytes:
    def category(page: str) -> str:
        operator = builder.operators.get(page)
        return (operator.category if operator else page.rpartition("/")[0].partition("/")[0]) or _NO_CATEGORY

    statements = [
        (page, statement)
        for page, specs in builder.specs.items()
        for statement in chain.from_iterable(clauses_by_page(specs).values())
    ]
    clauses = [(page, statement.status) for page, statement in statements]
    by_page = _bars((page, status) for page, status in clauses if status != "info")
    least_read = sorted((bar for bar in by_page if bar.counts["unread"]), key=lambda bar: -bar.counts["unread"])
    return builder.frame.render(
        "health",
        HEALTH,
        tab="health",
        clauses=tally(statement for _, statement in statements),
        findings=len(faults),
        clauses_by_category=_bars((category(page), status) for page, status in clauses),
        findings_by_category=_bars((category(fault.page), fault.severity) for fault in faults),
        findings_by_rule=_bars((fault.rule, fault.severity) for fault in faults),
        least_read=[
            Bar(built[bar.label].title, bar.counts, relative_url(builder.site.files[bar.label], ""))
            for bar in least_read[:_MOST_PAGES]
        ],
    )


def _bars(pairs: Iterable[tuple[str, str]]) -> list[Bar]:
    """Count (label, series) pairs. The longest bar comes first."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, series in pairs:
        counts[label][series] += 1
    return sorted((Bar(label, each) for label, each in counts.items()), key=lambda bar: (-bar.total, bar.label))
