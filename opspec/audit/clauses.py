"""Where a page speaks of a check that its rules lack."""

import re
from collections.abc import Sequence

from opspec.audit.values import Change
from opspec.spec.model import OpSpec, Statement

_SHAPE = r"(?i)shape|形状|维|轴|大小|尺寸|长度|元素个数|size|[NCDHWK](?![A-Za-z])"
_WORDS = {
    "presence": r"(?i)空指针|nullptr|null|为空|不传|传入|必选|可选|同时|存在",
    "dtype": r"(?i)类型|dtype|float|int\d|bool|complex",
    "format": r"(?i)格式|format|NZ|NCHW|NHWC",
    "rank": r"(?i)维|shape|形状|dim",
    "empty": r"(?i)空|(?<![\d.])0(?![\d.])|零|正",
    "shape": _SHAPE,
    "strides": r"(?i)连续|stride|转置",
    "length": r"(?i)size|长度|个数|数量|元素|大小|为空",
    "value": r"(?i)值|范围|[大小等]于|超过|支持|[<>≤≥=]|正|负|重复|\d",
}


def clause_for(spec: OpSpec, soc: str | None, changes: Sequence[Change], logged: str) -> Statement | None:
    """The unread clause that is most like the check. `logged` is the wrapper's message, which names parameters too."""
    changed = {change.param for change in changes}
    named = {param.name for param in spec.params if _mentions(logged, param.name)}

    def likeness(statement: Statement) -> tuple[int, int]:
        products = getattr(statement, "products", ())
        if products and spec.listed(soc) not in products:
            return 0, 0
        about = {name for name in changed | named if _is_about(statement, name)}
        topics = sum(bool(re.search(_WORDS[each.aspect], statement.text)) for each in changes if each.param in about)
        return min(topics, 1), len(about & changed) + len(about & named)

    best = max(spec.unread, key=likeness, default=None)
    return best if best and likeness(best)[0] else None


def _is_about(statement: Statement, name: str) -> bool:
    return getattr(statement, "param", None) == name or _mentions(statement.text, name)


def _mentions(text: str, name: str) -> bool:
    stem = re.escape(name.removesuffix("Optional") or name)
    return re.search(rf"(?<![A-Za-z0-9]){stem}(?:Optional)?(?![A-Za-z0-9])", text) is not None
