"""Which changes to a call an unread clause could touch.

A clause is judged by its words alone, and in doubt it reaches further: it is about the parameters that it names, or
else all of them, and about dtypes, formats or strides only if it speaks of nothing else.
"""

import re
from collections.abc import Iterator

from opspec.cases.changes import Aspect, Change
from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.expr.types import TENSORS, Kind
from opspec.spec.model import OpSpec, Statement

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_DTYPE = re.compile(r"类型|type|精度|浮点|整型|整数|复数|位宽|字节|sizeof|量化", re.IGNORECASE)
_FORMAT = re.compile(r"格式|排布|format", re.IGNORECASE)
_STRIDES = re.compile(r"连续|转置|contiguous", re.IGNORECASE)
_SIZES = re.compile(
    r"shape|dim|size|[维轴空形长宽高倍\[(（<>≤≥]|大小|个数|数量|元素|广播|broadcast|整除|对齐", re.IGNORECASE
)
_LIKENESS = re.compile(r"一致|相同|一样|同上|同[A-Za-z]")
_OTHERS = re.compile(r"输入|输出|其[他它余]|所有")
_DEVICE_ASPECTS: tuple[Aspect, ...] = ("dtype", "format", "strides")


def reach_of(spec: OpSpec, clause: Statement) -> frozenset[Change]:
    return frozenset(_reach(spec, clause))


def _reach(spec: OpSpec, clause: Statement) -> Iterator[Change]:
    text = f"{clause.scenario} {clause.text}".replace("\\", "")
    words = _WORD.findall(text)
    named = _named(spec, words) | ({clause.param} & spec.kinds.keys() if clause.param else set())
    # What is said of an output is said of the arguments that it follows from.
    is_open = not named or _OTHERS.search(text) or any(p.role == "output" and p.name in named for p in spec.params)
    found = {
        "dtype": _DTYPE.search(text) or any(map(dtype_named, words)),
        "format": _FORMAT.search(text) or any(map(format_named, words)),
        "strides": _STRIDES.search(text),
    }
    aspects = [aspect for aspect in _DEVICE_ASPECTS if found[aspect]]
    is_about_sizes = bool(_SIZES.search(text))
    if not aspects and not is_about_sizes and _LIKENESS.search(text):  # Alike in what, only its column tells.
        aspects = ["dtype", "format"]
        is_about_sizes = True
    has_tensor = not named or any(spec.kinds[name] in TENSORS for name in named)
    on_shapes = is_about_sizes or (has_tensor and not aspects)
    for param in spec.params:
        name = param.name
        if is_open or name in named:
            yield from (Change(name, aspect) for aspect in aspects)
            if name in named or on_shapes or (param.kind is Kind.DTYPE and "dtype" in aspects):
                yield from (Change(name, "value"), Change(name, "presence"))
        if on_shapes:  # Letters such as N tie the dims of all tensors together, and a format says which dim is which.
            yield from (Change(name, "shape"), Change(name, "format"))


def _named(spec: OpSpec, words: list[str]) -> set[str]:
    """Pages write `outputSize_W` for a part of `outputSize`, and `bias` for `biasOptional`."""
    seen = {_plain(part) for word in words for part in (word, word.rpartition("_")[0])}
    return {param.name for param in spec.params if _plain(param.name) in seen}


def _plain(name: str) -> str:
    return re.sub(r"(?<=.)(?:optional|ref)$", "", name.replace("_", "").lower())
