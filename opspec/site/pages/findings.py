"""A page's lint findings as the health pages list them, each with the way to its line."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from opspec.document.links import heading_anchors
from opspec.document.parse import Document
from opspec.lint.finding import Finding
from opspec.site.links import SiteMap, relative_url

_FOR_TOOLS = re.compile(r"npu\s*=|end\s+\w+$|opspec\b")


class Landmarks(Struct, frozen=True, gc=False):
    """What tells, without the page, where a line of it lies."""

    heading_lines: list[int]
    anchors: list[str]
    remarks: list[tuple[int, int]]  # The first and last line of each comment that is not for a tool.


class Line(Struct, frozen=True, gc=False):
    finding: Finding
    excerpt: str
    section: str  # Its address, from the root of the reference.
    source: str | None  # The line in the repository.


def landmarks_of(document: Document) -> Landmarks:
    remarks = [(each.line, document.line_at(each.end)) for each in document.comments if not _FOR_TOOLS.match(each.text)]
    return Landmarks([heading.line for heading in document.headings], heading_anchors(document), remarks)


def lines_of(page: str, findings: list[Finding], landmarks: Landmarks, site: SiteMap) -> Iterator[Line]:
    """The site drops an author's comments, so it does not quote a line that has one."""
    url, source = relative_url(site.files[page], ""), site.source_link(page)
    for finding in findings:
        above = bisect_right(landmarks.heading_lines, finding.line)
        anchor = landmarks.anchors[above - 1] if above else ""
        is_private = any(first <= finding.line <= last for first, last in landmarks.remarks)
        excerpt = "" if is_private else finding.excerpt.strip()
        yield Line(finding, excerpt, f"{url}#{anchor}" if anchor else url, source and f"{source}#L{finding.line}")
