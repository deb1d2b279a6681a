"""What a table's column holds, going by its cells where its header does not say."""

import re
from collections.abc import Callable

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.document.nodes import Cell, Row
from opspec.extract.structure.columns import Column, column_of
from opspec.extract.structure.words import folded, is_placeholder

_WORD = re.compile(r"\w+", re.ASCII)
_ITEM = re.compile(r"[^\s、,，/;；。和或]+")
_ASIDE = re.compile(r"[(（][^()（）]*[)）]|\^\S+")
_ATTRIBUTE_TYPE = re.compile(r"(?:list_?)*(?:int|float|bool|str(?:ing)?|type)", re.IGNORECASE)
_LIKE_ANOTHER = re.compile(r"(?:数据类型|dtype)?(?:同\w+|[与和].{1,40}(?:一致|相同))。?")
_DTYPE_HEADER = re.compile(r"精度|类型|type|precision")


def is_dtype_list(text: str) -> bool:
    return _lists(text, lambda word: dtype_named(word) or _ATTRIBUTE_TYPE.fullmatch(word))


def is_format_list(text: str) -> bool:
    return _lists(text, format_named)


def _lists(text: str, is_item: Callable[[str], object]) -> bool:
    return all(map(is_item, _ITEM.findall(_ASIDE.sub("", text)) or [""]))


def place_by_contents(columns: dict[Column, int], header: list[Cell], body: list[Row]) -> Cell | None:
    """Adds the columns that their cells identify. Returns the header of one that holds dtypes but cannot be read."""
    unknown = {
        index: [text for row in body if not row.ragged and not is_placeholder(text := row.cells[index].text)]
        for index, cell in enumerate(header)
        if index not in columns.values() and cell not in header[:index]
    }
    for column, is_list in ((Column.DTYPE, is_dtype_list), (Column.FORMAT, is_format_list)):
        found = next((index for index, texts in unknown.items() if _mostly(texts, is_list)), None)
        if found is not None and column not in columns:
            columns[column] = found
            del unknown[found]
    for index, texts in unknown.items():
        title = header[index].text
        if _mostly(texts, is_dtype_list) or (texts and column_of(title) is Column.DTYPE):
            return header[index]  # a second list, perhaps for another product
        lacks_dtypes = Column.DTYPE not in columns and bool(texts)
        if lacks_dtypes and _DTYPE_HEADER.search(folded(title)):
            return header[index]
        is_prose = bool(texts) and not any(text.isascii() for text in texts)
        if is_prose and Column.DESCRIPTION not in columns:
            columns[Column.DESCRIPTION] = index
        elif lacks_dtypes and any(dtype_named(word) for text in texts for word in _WORD.findall(text)):
            return header[index]
        elif is_prose:
            columns.setdefault(Column.USAGE, index)
    return None


def _mostly(texts: list[str], is_list: Callable[[str], bool]) -> bool:
    """Cells such as `与x一致` count neither way."""
    own = [text for text in texts if not _LIKE_ANOTHER.fullmatch(text)]
    return 2 * sum(map(is_list, own)) > len(own)
