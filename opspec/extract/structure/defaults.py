"""The default value that a row states."""

import re

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.expr.types import Kind
from opspec.spec.model import Default

_NUMBER = r"[-+]?\d{1,19}(?:\.\d*)?(?:e[-+]?\d{1,2})?"
_DEFAULT = re.compile(
    r"(?:默认|缺省|defaults?)(?:取?值|配置|使用|取)?\s*(?:为|是|=|to)?\s*[:：]?\s*"
    rf"(?:(?P<number>{_NUMBER})f?(?![\w/^*]|[维个位]|\.\d)"
    r"""|["'“‘](?P<quoted>[^"'”’\n]{0,40})["'”’]"""
    r"|[\[{(（](?P<list>(?:[-\d\s,，.]|true|false)*)[\]})）](?![中的])"
    r"|(?P<word>[A-Za-z_][\w:]*)(?![\w]|[或和与的值轴维大]))",
    re.IGNORECASE | re.ASCII,
)
_ITEM = re.compile(_NUMBER)
_PLAIN_NUMBERS = str.maketrans("０１２３４５６７８９．－＋＝［］", "0123456789.-+=[]")
_FULL_WIDTH = re.compile(f"[{''.join(map(chr, _PLAIN_NUMBERS))}]")  # Searching is far quicker than translating.


def stated_default(text: str) -> Default | None:
    """The value after `默认值为` or the like, in the type in which it is written."""
    found = _DEFAULT.search(text.translate(_PLAIN_NUMBERS) if _FULL_WIDTH.search(text) else text)
    if found is None:
        return None
    if found["number"]:
        return _number(found["number"])
    if found["list"] is not None:
        flags = re.findall("true|false", found["list"].lower())
        return tuple(flag == "true" for flag in flags) or tuple(map(_number, _ITEM.findall(found["list"])))
    if found["word"] is None:
        return found["quoted"]
    word = found["word"]
    return (
        None if word.lower() in ("none", "null", "nullptr") else {"true": True, "false": False}.get(word.lower(), word)
    )


def default_of_kind(value: Default | None, kind: Kind) -> Default | None:
    """The value as this kind holds it, or None where it cannot: `mean` is no default for an integer."""
    if isinstance(value, tuple):
        types = {Kind.FLOAT_LIST: (int, float), Kind.INT_LIST: (int,), Kind.BOOL_LIST: (bool,)}.get(kind)
        return value if types and all(type(item) in types for item in value) else None
    if isinstance(value, str):
        name = value.rpartition(":")[2]
        if kind is Kind.DTYPE:
            return dtype_named(name)
        return format_named(name) if kind is Kind.FORMAT else value if kind is Kind.STRING else None
    if value is None or (kind is Kind.BOOL and value not in (0, 1)):
        return None
    if kind is Kind.BOOL:
        return bool(value)
    if kind is Kind.INT:
        return int(value) if value == int(value) and abs(value) < 2**63 else None
    return float(value) if kind is Kind.FLOAT else value if kind is Kind.SCALAR else None


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("+-").isdigit() else float(text)
