"""Reads a table whose cells are sentences or values, each under the labels of its row and the header of its column.

A label or header is read like a lead-in, so it may give a product, a subject, an aspect or a condition. One that is not
understood leaves the cells under it unread.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from opspec.expr.build import one_of
from opspec.expr.nodes import Arg, Const
from opspec.expr.types import TENSORS, Kind
from opspec.extract.outline import Grid, Passage, Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.operands import DTYPE, FORMAT, SHAPE, Aspect
from opspec.extract.prose.reader import Reader
from opspec.extract.prose.remarks import INTRODUCES_OPTIONS
from opspec.extract.prose.scope import Found, Scope
from opspec.extract.structure.columns import Column, column_of
from opspec.extract.structure.words import folded, is_placeholder

_MAX_LABEL_COLUMNS = 3
_MAX_LABEL = 400
_LABEL_HEADER = re.compile(r"条件|场景|前提|模式|情况")
_SYMBOL_HEADER = re.compile(r"规格项|符号|变量|维度|轴|参数名?")
_RANGE_HEADER = re.compile(r"规格|(?:取值|支持)?范围|取值|约束|限制")
_REMARK_HEADER = re.compile(r".{0,4}(?:说明|备注|含义|描述)|#|序号")
_SYMBOL = re.compile(r"[A-Za-z]\w*", re.ASCII)
_STRING_VALUE = re.compile(r"[A-Za-z]\w{2,}", re.ASCII)
_VALUE_HEADER = re.compile(r"取值|值|枚举值")
_INTEGER = re.compile(r"-?[0-9]{1,9}")
_BEFORE_ASPECT = re.compile(r"(?<=[A-Za-z0-9]) (?=shape|dtype|format)", re.IGNORECASE)
_SHAPE = re.compile(r"[(（][^()（）]{1,200}[,，]|\[[A-Za-z]")
_NUMBERS = re.compile(r"[-\d\s~～、,，\[\]()]+")
_SEPARATOR = re.compile(r"[/、,，\n]|或")
_ASPECTS = {Column.DTYPE: DTYPE, Column.FORMAT: FORMAT, Column.RANK: Aspect("dims")}


class LabelledTable:
    def __init__(self, grid: Grid, reader: Reader) -> None:
        self._grid = grid
        self._reader = reader
        self._labels = self._label_columns()
        self._ambiguous = self._ambiguous_rows()

    def read(self, done: frozenset[int]) -> Iterator[Clause]:
        """`done` holds the columns that have been read as combinations."""
        grid = self._grid
        yield from self._options()
        for number, row in enumerate(grid.rows):
            scope = self._row_scope(row)
            if number in grid.ragged or number in self._ambiguous:
                scope = scope.under(None)
            for column in range(self._labels, len(row)):
                cell = row[column]
                if column in done or is_placeholder(cell.text):
                    continue
                column_scope = self._column_scope(grid.header[column], cell, scope)
                source = Source.DESCRIPTION if _REMARK_HEADER.fullmatch(grid.header[column]) else cell.source
                yield from self._read_cell(
                    cell, source, self._for_shape(cell, column_scope), self._as_range(row, column)
                )
                # A column of unknown meaning may well be a condition for those after it.
                if column_scope.blocked and not self._reader.products.find(grid.header[column]):
                    scope = scope.under(None)

    def _options(self) -> Iterator[Clause]:
        """Under `mode支持的取值如下：`, the first column holds every value that is allowed."""
        grid, page = self._grid, self._reader.page
        scope = self._reader.scope_under(grid.table)
        labels = [row[0].text for row in grid.rows]
        if not (grid.parent and INTRODUCES_OPTIONS.search(grid.parent.text) and len(scope.subject) == 1):
            return
        is_own = (
            _VALUE_HEADER.fullmatch(grid.header[0]) or Arg(page.param_named(grid.header[0]) or "") == scope.subject[0]
        )
        if (
            is_own
            and page.kind(scope.subject[0]) is Kind.INT
            and all(map(_INTEGER.fullmatch, labels))
            and not scope.blocked
        ):
            claim = one_of(scope.subject[0], (Const(int(label)) for label in labels))
            text = f"{grid.header[0]}：{'、'.join(labels)}"
            yield Clause(grid.table, grid.table.line, text, [Found(scope, (claim,), tabular=True)])

    def _label_columns(self) -> int:
        """The first column, and those after it that name a parameter or a case, or that tell equal rows apart."""
        header, rows = self._grid.header, self._grid.rows
        count = 1
        while count < min(_MAX_LABEL_COLUMNS, len(header) - 1):
            is_label = column_of(header[count]) is Column.NAME or _LABEL_HEADER.search(header[count])
            repeats = len({tuple(cell.text for cell in row[:count]) for row in rows}) < len(rows)
            if not is_label and not (repeats and self._names_parameter(header[count])):
                break
            count += 1
        return count

    def _ambiguous_rows(self) -> set[int]:
        """Rows whose labels can hold at once are alternatives, so neither is a requirement."""
        keys = [self._keys(row) for row in self._grid.rows]
        seen = Counter(key for found in keys for key in found)
        return {number for number, found in enumerate(keys) if any(seen[key] > 1 for key in found)}

    def _keys(self, row: tuple[Passage, ...]) -> set[tuple[str, ...]]:
        keys: set[tuple[str, ...]] = {()}
        for header, cell in zip(self._grid.header[: self._labels], row, strict=False):
            options = _SEPARATOR.split(folded(cell.text))[:16] if self._names_parameter(header) else [cell.text]
            keys = {(*key, option) for key in keys for option in options}
        return keys

    def _names_parameter(self, header: str) -> bool:
        return column_of(header) is None and any(map(self._reader.page.param_named, _SYMBOL.findall(header)))

    def _row_scope(self, row: tuple[Passage, ...]) -> Scope:
        scope = self._reader.scope_under(self._grid.table, row[0].products)
        for header, cell in zip(self._grid.header[: self._labels], row, strict=False):
            if self._names_parameter(header):
                scope = self._under(f"当{header}为{_SEPARATOR.sub('、', cell.text)}时", cell, scope)
            elif not self._is_symbol(header, cell) and not (_REMARK_HEADER.fullmatch(header) and cell.text.isdigit()):
                scope = self._under(cell.text, cell, scope)
        return scope

    def _is_symbol(self, header: str, cell: Passage) -> bool:
        is_name = _SYMBOL.fullmatch(cell.text) and not self._reader.page.param_named(cell.text)
        return bool(is_name and _SYMBOL_HEADER.fullmatch(header))

    def _column_scope(self, header: str, cell: Passage, scope: Scope) -> Scope:
        column = column_of(header)
        if column in _ASPECTS:
            return replace(scope, aspect=_ASPECTS[column], blocked=scope.blocked or not scope.subject)
        if column is Column.ROLE or column is Column.DEFAULT:
            return replace(scope, informative=True)
        if column is Column.USAGE or _REMARK_HEADER.fullmatch(header):
            return scope
        return self._under(header, cell, scope)

    def _under(self, label: str, cell: Passage, scope: Scope) -> Scope:
        if owner := self._owner_of_value(label):
            label = f"当{owner}为{label}时"
        text = (
            _BEFORE_ASPECT.sub("的", label.replace("\n", " ")).rstrip("：:") + "：" if len(label) <= _MAX_LABEL else "?"
        )
        lead_in = Passage(text, cell.line, cell.source, parent=cell)
        clauses = self._reader.read(lead_in, scope)
        under = self._reader.scope_under(lead_in)
        return under.under(None) if len(clauses) != 1 or clauses[0].unread else under

    def _owner_of_value(self, label: str) -> str | None:
        """A bare `BSND` is a value of the one string parameter whose own text mentions it."""
        page = self._reader.page
        if not _STRING_VALUE.fullmatch(label) or page.param_named(label):
            return None
        owners = [name for name, words in self._string_words.items() if label in words]
        return owners[0] if len(owners) == 1 else None

    @cached_property
    def _string_words(self) -> dict[str, set[str]]:
        page = self._reader.page
        words: dict[str, set[str]] = {}
        for passage in page.outline.passages:
            if passage.subject and page.declared[passage.subject] is Kind.STRING:
                words.setdefault(passage.subject, set()).update(_SYMBOL.findall(passage.text))
        return words

    def _as_range(self, row: tuple[Passage, ...], column: int) -> str:
        """What to put before a bare `1~31` to make it a sentence about the row's label."""
        label = row[self._labels - 1].text
        is_range = _RANGE_HEADER.fullmatch(self._grid.header[column]) and _NUMBERS.fullmatch(row[column].text)
        return f"{label}的取值范围为" if is_range and _SYMBOL.fullmatch(label) else ""

    def _for_shape(self, cell: Passage, scope: Scope) -> Scope:
        """`(B, S, H)` about a tensor is its shape, whatever the header calls it."""
        is_tensor = bool(scope.subject) and self._reader.page.kind(scope.subject[0]) in TENSORS
        is_dims = scope.aspect == _ASPECTS[Column.RANK] and cell.text.startswith(("(", "（"))
        return replace(scope, aspect=SHAPE) if is_tensor and (is_dims or _SHAPE.match(cell.text)) else scope

    def _read_cell(self, cell: Passage, source: Source, scope: Scope, prefix: str) -> Iterator[Clause]:
        reader = self._reader
        pieces = self._grid.pieces.get(cell)
        if not pieces or scope.aspect in (DTYPE, FORMAT):
            text = cell.text.replace("\n", "、") if pieces else cell.text
            yield from self._as_found(reader.read(Passage(prefix + text, cell.line, source, parent=cell), scope))
            return
        parents = {piece.parent for piece in pieces}
        scopes: dict[Passage | None, Scope] = {cell: scope}
        for piece in pieces:
            leads_in = piece in parents and not piece.text.endswith(("：", ":", "。"))
            read = replace(piece, text=piece.text + "：" * leads_in, source=cell.source if piece in parents else source)
            yield from self._as_found(reader.read(read, scopes[piece.parent]))
            scopes[piece] = reader.scope_under(read)

    def _as_found(self, clauses: list[Clause]) -> list[Clause]:
        for clause in clauses:
            clause.found = [replace(found, tabular=True) for found in clause.found]
        return clauses
