"""The parameters that a page lists, as table rows, rows of an OpType grid or bullets, each as it is written."""

import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from opspec.document.inline import visible
from opspec.document.nodes import Cell, Item, Paragraph, Row, Span, Table
from opspec.document.parse import Document
from opspec.document.source import INVISIBLE
from opspec.extract.outline import DEMAND
from opspec.extract.structure.columns import Column, column_of
from opspec.extract.structure.contents import is_dtype_list, is_format_list, place_by_contents
from opspec.extract.structure.words import folded

ROLE_WORD = re.compile(
    r"输入|输出|属性|入参|出参|\b(?:in|out|input|output|inout|attr|attribute)s?\b", re.IGNORECASE | re.ASCII
)
_NAMES = re.compile(
    r"\*?([A-Za-z_]\w*(?:\s*[/、,，\n]\s*[A-Za-z_]\w*)*)\s*(?:\^\S+|\*)?\s*(?:[(（]?((?<=[(（\s]).*?)[)）]?)?",
    re.ASCII | re.DOTALL,
)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_PRIME = re.compile(r"(?<=[\w'’′])['’′]")
_SYMBOL_WITH_NAME = re.compile(r"[^\s()]{1,4} ?\((?!acl|const)([a-z]\w+)\)")
_GAP = rf"*\s{INVISIBLE}"
_BULLET = re.compile(
    rf"[`{_GAP}]*([A-Za-z_](?:[{INVISIBLE}]?(?:[A-Za-z0-9_]|\\_))*)[`{_GAP}]*"
    rf"(?:[(（]([^()（）\r\n]{{0,80}})[)）][{_GAP}]*[:：,，]?|[:：])[{_GAP}]*"
)
_C_TYPE = re.compile(
    r"(?:const\s+)?(?:acl[A-Z]\w+|aclrtStream|u?int\d*(?:_t)?|size_t|float|double|bool|char|void)\b[\s*]*", re.ASCII
)
_NOT_A_PARAMETER = re.compile(r"中间|核函数|临时")
_LONGEST_NAME_CELL = 200


class ParameterRow(Struct, frozen=True, eq=False):
    """One name in a parameter table or list. A row with several names gives one of these for each."""

    name: str
    start: int  # of the name
    line: int
    ctype: str  # written beside the name; empty if none is
    role: str  # whatever says which way it goes and whether it is optional, as written
    cells: dict[Column, Cell]  # empty for a bullet; in a ragged row, only those that their content identifies
    others: tuple[Cell, ...] = ()  # those that no known column holds, and the prose of the rows that continue it
    ragged: bool = False
    bullet: Item | Paragraph | None = None
    prose: Span | None = None  # a bullet's text after the name
    on_host: bool = False  # its place in the table shows that it is a number or a string, whatever format it is given
    unread_dtypes: Cell | None = None  # the header of a column of its table that holds dtypes but cannot be read

    def text(self, column: Column) -> str:
        return self.cells[column].text if column in self.cells else ""


class ParameterTable(Struct, frozen=True, eq=False):
    table: Table
    columns: dict[Column, int]
    body: list[Row]
    unread_dtypes: Cell | None = None


def parameter_table(table: Table) -> ParameterTable | None:
    """The table with its columns named, if it has a column of names and says something about each."""
    if "optype" in folded(table.header[0].text):
        return _op_type_grid(table)
    columns = _columns(table.header)
    if Column.NAME not in columns:
        return None
    body = table.body
    if Column.TYPE in columns and body:
        texts = [row.cells[columns[Column.TYPE]].text for row in body]
        if Column.ROLE not in columns and all(ROLE_WORD.search(text) for text in texts):
            columns[Column.ROLE] = columns.pop(Column.TYPE)
        elif Column.DTYPE not in columns and not any("acl" in text or "ensor" in text for text in texts):
            columns[Column.DTYPE] = columns.pop(Column.TYPE)
    is_known = len(columns) > 1
    unread_dtypes = place_by_contents(columns, table.header, body) if len(columns) < len(table.header) else None
    return ParameterTable(table, columns, body, unread_dtypes) if is_known or Column.DTYPE in columns else None


def table_rows(document: Document, table: ParameterTable, default_role: str) -> Iterator[ParameterRow]:
    """`default_role` is what a heading or lead-in says of all rows."""
    columns = table.columns.items()
    for row, continued in _merge_continued(table):
        cells = {column: row.cells[index] for column, index in columns if index < len(row.cells)}
        name_cell = cells.get(Column.NAME)
        if name_cell is None or len(name_cell.text) > _LONGEST_NAME_CELL or name_cell.colspan > 1:
            continue
        named = _NAMES.fullmatch(name_cell.text) or _NAMES.fullmatch(_in_ascii(name_cell.text))
        role = cells[Column.ROLE].text if Column.ROLE in cells else default_role
        if (
            named is None
            or _NOT_A_PARAMETER.search(role)
            or (column_of(name_cell.text) is Column.NAME and column_of(role))
        ):
            continue
        unplaced = (cell for at, cell in enumerate(row.cells) if at not in table.columns.values())
        others = tuple(cell for cell in unplaced if DEMAND.search(cell.text) and cell not in cells.values())
        if row.ragged:
            cells, others = _salvage(row, cells)
        others += continued
        aside = named[2] or ""
        ctype = _C_TYPE.search(aside) or _C_TYPE.search(role)
        for name in _IDENTIFIER.findall(named[1]):
            start = max(document.even.find(name, name_cell.start, name_cell.end), name_cell.start)
            written = ctype[0].strip() if ctype else ""
            yield ParameterRow(
                name,
                start,
                name_cell.line,
                written,
                f"{role} {aside}".strip(),
                cells,
                others,
                row.ragged,
                unread_dtypes=table.unread_dtypes,
            )


def bullet_row(document: Document, block: Item | Paragraph, default_role: str) -> ParameterRow | None:
    """`self（aclTensor*，计算输入）：…`, or just `self：…`, for which `role` is `default_role` and `ctype` empty."""
    bullet = _BULLET.match(document.text, block.start, block.end)
    if bullet is None:
        return None
    aside = " ".join(visible(bullet[2] or "").split()).replace("\\", "").replace("`", "")
    ctype = _C_TYPE.search(aside)
    role = aside if ROLE_WORD.search(aside) else f"{default_role} {aside}".strip()
    name = visible(bullet[1]).replace("\\", "")
    prose = Span(bullet.end(), block.end)
    return ParameterRow(
        name, bullet.start(1), block.line, ctype[0].strip() if ctype else "", role, {}, bullet=block, prose=prose
    )


def _in_ascii(name: str) -> str:
    """A name written as in a formula: `l'` is `l_prime`, `x₀` is `x0`, and `∇V(grad_value)` is `grad_value`."""
    plain = unicodedata.normalize("NFKC", name)
    named = _SYMBOL_WITH_NAME.fullmatch(plain)
    return named[1] if named else _PRIME.sub("_prime", plain)


def _columns(header: list[Cell]) -> dict[Column, int]:
    columns: dict[Column, int] = {}
    for index, cell in enumerate(header):
        column = column_of(cell.text)
        if column is Column.DESCRIPTION and column in columns:
            column = Column.USAGE
        if column:
            columns.setdefault(column, index)
    return columns


def _op_type_grid(table: Table) -> ParameterTable | None:
    """The real header is the second row, and the first column holds `算子输入`, `算子输出` and `核函数名`."""
    for number, header in enumerate(table.rows[1:3], 1):
        columns = _columns(header.cells)
        if Column.NAME in columns:
            columns[Column.ROLE] = 0
            columns.pop(Column.RANK, None)  # Here it holds the shapes of a sample run.
            return ParameterTable(table, columns, list(_grid_body(table.rows[number + 1 :], header, columns)))
    if table.width != 2:
        return None
    columns = {column: index for index, column in enumerate((Column.ROLE, Column.NAME, Column.DTYPE, Column.FORMAT))}
    return ParameterTable(table, columns, [_spread(row, columns) for row in table.body])


def _spread(row: Row, columns: dict[Column, int]) -> Row:
    """`算子输入 | name: x<br>data type: …<br>format: ND` as a cell for each column."""
    role, summary = row.cells[:2]
    lines = (line.replace("：", ":").partition(":") for line in summary.text.replace("<br>", "\n").split("\n"))
    values = {column_of(key): value.strip() for key, _, value in lines}
    values.setdefault(Column.DTYPE, values.get(Column.TYPE, ""))
    return replace(row, cells=[role, *(replace(summary, text=values.get(column, "")) for column in list(columns)[1:])])


def _grid_body(rows: list[Row], header: Row, columns: dict[Column, int]) -> Iterator[Row]:
    """Spans in these grids are often miscounted, so each row takes the last role written, wherever that stands."""
    role = header.cells[0]
    for row in rows:
        own = [cell for cell in row.cells if cell.start >= row.start and cell.text]
        if own and not own[0].text.isascii():
            role = own.pop(0)
        if len(own) >= columns[Column.NAME] and own[0].text != header.cells[1].text:
            yield Row(row.start, row.line, [role, *own], len(header.cells), len(own) < max(columns.values()))


def _merge_continued(table: ParameterTable) -> Iterator[tuple[Row, tuple[Cell, ...]]]:
    """Rows under one spanning name are one row, whose cells list all their values. Their prose is given beside it."""
    name_column, width = table.columns[Column.NAME], table.table.width
    groups: list[list[Row]] = []
    for written in table.body:
        row = _without_overlong_spans(written, width) if written.width > width else written
        if groups and not row.ragged and row.cells[name_column] is groups[-1][0].cells[name_column]:
            groups[-1].append(row)
        else:
            groups.append([row])
    prose = [at for column, at in table.columns.items() if column in (Column.DESCRIPTION, Column.USAGE)]
    for first, *rest in groups:
        columns = zip(*(row.cells for row in (first, *rest)), strict=False)
        cells = [own[0] if at in prose else _merged(own) for at, own in enumerate(columns)] if rest else first.cells
        later = (row.cells[at] for row in rest for at in prose if at < len(row.cells))
        yield replace(first, cells=cells), tuple(dict.fromkeys(c for c in later if c.text and c not in first.cells))


def _merged(cells: tuple[Cell, ...]) -> Cell:
    """Its span stays that of the first cell, and its text joins all of them."""
    return replace(cells[0], text="\n".join(dict.fromkeys(cell.text for cell in cells if cell.text)))


def _without_overlong_spans(row: Row, width: int) -> Row:
    """A row that is whole by itself was only pushed aside by a `rowspan` that reaches too far."""
    own = [cell for cell in row.cells if cell.start >= row.start]
    return Row(row.start, row.line, own, width, False) if len(own) == width else row


def _salvage(row: Row, cells: dict[Column, Cell]) -> tuple[dict[Column, Cell], tuple[Cell, ...]]:
    """A cell too many or too few shifts those after it, so go by content rather than by position."""
    kept: dict[Column, Cell] = {column: cells[column] for column in (Column.NAME, Column.ROLE) if column in cells}
    rest = [cell for cell in dict.fromkeys(row.cells) if cell.text and cell not in kept.values()]
    for column, is_list in ((Column.DTYPE, is_dtype_list), (Column.FORMAT, is_format_list)):
        lists = [cell for cell in rest if is_list(cell.text)]
        if len(lists) == 1:
            kept[column] = lists[0]
    prose = [cell for cell in rest if cell not in kept.values() and re.search(r"[\u4e00-\u9fff]", cell.text)]
    if prose:
        kept[Column.DESCRIPTION] = prose[0]
    return kept, tuple(prose[1:])
