"""Finds the math in a page's 功能说明, each piece with the words that lead up to it, and the comments about it."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from opspec.document.inline import plain
from opspec.document.limits import LimitError
from opspec.document.masking import MATH
from opspec.document.nodes import Block, Item, Paragraph, Span
from opspec.document.parse import Document
from opspec.extract.structure.annotations import FORMULA_COMMENT
from opspec.extract.structure.columns import Column
from opspec.extract.structure.layout import read_layout
from opspec.extract.structure.parts import Topic

MAX_PIECES = 1000
# A line that holds nothing but math, a bullet and a closing mark is a formula even with single dollars.
_BEFORE = re.compile(r"[ \t>]*(?:.*公式[^：:]{0,4}[:：]\**\s*)?")
_AFTER = re.compile(r"[ \t。.，,；;]*(?:<br */?>)?[ \t]*")
_ASSIGNS = re.compile(r"(?<![<>!=])=(?!=)|\\leftarrow|\\gets")
_AMENDS = re.compile(r"[ \t]*[，,（(][ \t]*(?:再|并|然后|之后|结果)?(?:裁剪|截断|钳|限制|取整|向[上下零]取整|四舍五入)")


class Lead(Struct, frozen=True, eq=False):
    """Words before a formula. Formulas under the same words share one."""

    text: str
    depth: int  # in the list


class Passage(Struct, frozen=True, eq=False):
    latex: str
    line: int
    leads: tuple[Lead, ...] = ()  # of the list items around it, then its own
    is_aside: bool = False  # in running text, where it counts only if a formula needs its symbol
    for_some_products: bool = False
    is_amended: bool = False  # by the words after it


class Hint(Struct, frozen=True):
    keyword: str  # `formula`, `symbol` or `formula-axis`
    text: str
    line: int


class Section(Struct, frozen=True):
    passages: list[Passage]
    prose: str  # all of it, without the displayed formulas
    hints: list[Hint]
    params: set[str]  # of all the page's APIs
    usage: dict[int, str]  # the 使用说明 of each parameter, by its line

    @property
    def has_formula(self) -> bool:
        return any(not each.is_aside for each in self.passages) or any(each.keyword == "formula" for each in self.hints)


def read_section(document: Document, path: str) -> Section:
    layout = read_layout(document, path)
    wanted = [part for part in layout.parts if part.topic is Topic.FUNCTION or _is_titled_formula(document, part.start)]
    reader = _Reader(document)
    passages = [passage for part in wanted for passage in reader.under(part.blocks, ())]
    prose = "\n".join(reader.prose)
    if "公式" in prose and all(passage.is_aside for passage in passages):  # Then the text has the formulas.
        passages = [replace(each, is_aside=not _ASSIGNS.search(each.latex)) for each in passages]
    hints = [
        Hint(found[1].lower(), comment.text[found.end() :], comment.line)
        for comment in document.comments
        if (found := FORMULA_COMMENT.match(comment.text))
    ]
    rows = [row for interface in layout.interfaces for row in interface.parameter_rows]
    usage = {row.line: row.text(Column.USAGE) for row in rows}
    return Section(passages, prose, hints, {row.name for row in rows}, usage)


def _is_titled_formula(document: Document, start: int) -> bool:
    return re.compile(r"(?:[\d.]+ *)?(?:计算|数学|算子)?公式\s*\n").match(document.even, start) is not None


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._starts = [span.start for span in document.math]
        self._marked = [(m.opener.start, m.closer.start) for m in document.markers if m.opener and m.closer]
        self._pieces = 0
        self.prose: list[str] = []

    def under(self, blocks: list[Block], outer: tuple[Lead, ...], depth: int = 0) -> Iterator[Passage]:
        own: tuple[Lead, ...] = ()
        for block in blocks:
            if not isinstance(block, Item | Paragraph):
                continue
            if isinstance(block, Item):
                own = ()
            start, aside_start = block.start, block.start
            for span in self._math_in(block):
                self._pieces += 1
                if self._pieces > MAX_PIECES:
                    line = self._document.line_at(span.start)
                    raise LimitError(f"功能说明 has more than {MAX_PIECES:,} pieces of math", line)
                raw = self._document.even[span.start : span.end]
                is_aside = not raw.startswith("$$") and not self._stands_alone(span, block)
                if is_aside:
                    leads = (*outer, Lead(self._plain(aside_start, span.start), depth))
                    aside_start = span.end if "=" in raw and not self._is_condition(span) else aside_start
                else:
                    own = self._lead(start, span.start, depth) or own
                    leads, start, aside_start = outer + own, span.end, span.end
                marked = any(first < span.start < last for first, last in self._marked)
                if not (is_aside and self._is_condition(span)):
                    amended = _AMENDS.match(self._document.even, span.end) is not None
                    line = self._document.line_at(span.end - len(raw.lstrip("$ \t\n")))
                    yield Passage(raw.strip("$").strip(), line, leads, is_aside, marked, amended)
            own = self._lead(start, block.end, depth) or own
            if isinstance(block, Item):
                yield from self.under(block.children, outer + own, depth + 1)
                # A formula that is not indented under the words that announce it.
                own = own if not block.children else ()

    def _math_in(self, block: Item | Paragraph) -> list[Span]:
        return self._document.math[bisect_left(self._starts, block.start) : bisect_left(self._starts, block.end)]

    def _stands_alone(self, span: Span, block: Item | Paragraph) -> bool:
        masked = self._document.masked
        before = masked[max(block.start, span.start - 200) : span.start].rpartition("\n")[2]
        after = masked[span.end : min(block.end, span.end + 200)].partition("\n")[0]
        is_bare_item = isinstance(block, Item) and span.start == block.start
        has_sign = _ASSIGNS.search(self._document.even, span.start, span.end) is not None
        alone = MATH not in before and _BEFORE.fullmatch(before) and _AFTER.fullmatch(after)
        return bool(alone) and has_sign and not is_bare_item

    def _is_condition(self, span: Span) -> bool:
        text = self._document.even
        before = text[max(span.start - 4, 0) : span.start].rstrip()
        return before.endswith(("当", "若", "如果")) or text[span.end : span.end + 3].lstrip().startswith("时")

    def _plain(self, start: int, end: int) -> str:
        return plain(self._document.even[start:end])

    def _lead(self, start: int, end: int, depth: int) -> tuple[Lead, ...]:
        text = self._plain(start, end).lstrip("。，,.；; ")
        if not text:
            return ()
        self.prose.append(text)
        return (Lead(text, depth),)
