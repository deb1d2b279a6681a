"""Inputs that are numbers or strings, in a table that lists them as it lists tensors.

Some READMEs copy their API's table: every parameter is an input, and has the format `ND`.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from opspec.extract.structure.columns import Column
from opspec.extract.structure.parameter_rows import ParameterRow
from opspec.extract.structure.words import folded, is_placeholder

_STRING = re.compile(r"string|str|(?:const)?char\*?|字符串")
_NUMBER = re.compile(r"u?int64(?:_t)?|int|bool|float(?:32)?|double")
_TENSOR_WORDS = re.compile(r"张量(?!并行)|tensor(?!并行|切分)|shape|形状|[\d一二三四][d维]的|[，。为]\d[d维]|数组|列表")
_SEVERAL = re.compile("每个|元素")
_ONE_STRING = re.compile("名(?:称|字|[，。（(])|字符串的?长度")
_TENSOR_NAME = re.compile(r"(?:x|input|self)_?\d?")
_SCALAR_NAME = re.compile(r"[a-z]+\w*(?:WorldSize|Num|Id|Type|Mode|Flag|Eps)|worldSize|num[A-Z]\w+")
_SCALAR_WORDS = re.compile(r"true表|[，：；]0表示|^整型|属性|传0即可|默认值为\d")


def with_host_values(rows: list[ParameterRow]) -> Iterator[ParameterRow]:
    """The rows of one table, with `on_host` set. A tensor comes first, and scalars come in a run."""
    copies_api = not any("属性" in row.role for row in rows)
    in_run = False
    for position, row in enumerate(rows):
        may_be = "输出" not in row.role and (position > 0 or bool(_ONE_STRING.search(row.text(Column.DESCRIPTION))))
        in_run = may_be and _is_host_value(row, copies_api, in_run)
        yield replace(row, on_host=True) if in_run else row


def _is_host_value(row: ParameterRow, copies_api: bool, in_run: bool) -> bool:
    dtype = folded(row.text(Column.DTYPE))
    is_string = _STRING.fullmatch(dtype) is not None
    if not (is_string or (copies_api and _NUMBER.fullmatch(dtype))) or _TENSOR_NAME.fullmatch(row.name):
        return False
    prose = folded(f"{row.text(Column.DESCRIPTION)}。{row.text(Column.USAGE)}")
    if _TENSOR_WORDS.search(prose) or not is_placeholder(row.text(Column.RANK)):
        return False
    if is_string or _SEVERAL.search(prose):
        return is_string
    # An operator's own inputs are in snake case, and may be tensors of one number.
    as_in_api = not row.name.islower()
    return (
        in_run
        or row.name == "reduction"
        or (as_in_api and bool(_SCALAR_NAME.fullmatch(row.name) or _SCALAR_WORDS.search(prose)))
    )
