"""Where a page speaks of a wrapper's check. To point at no clause is better than at a wrong one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from opspec.audit.bench import Trial
from opspec.audit.values import Change
from opspec.spec.model import OpSpec, Statement

# What a condition in C++ looks at. The first that matches counts.
_IN_CODE = {
    "dtype": r"(?i)DataType|dtype|CheckType|CanCast",
    "format": r"(?i)format",
    "rank": r"(?i)DimNum|_DIM(?:ENSION)?\(",
    "empty": r"IsEmpty",
    "strides": r"(?i)contiguous|strides\(",
    "shape": r"(?i)shape|GetDim\(",
    "length": r"Size\(\)",
}
_ON_PAGE = {
    "presence": r"(?i)空指针|null|为空|不传|必[选传]|同时|存在",
    "dtype": r"(?i)类型|dtype",
    "format": r"(?i)格式|format|NZ|NCHW|NHWC",
    "rank": r"(?i)\d ?[维D]|[一二两三四五六八]维|维度?(?:数|[大小高低等]于|超过|[为是不]|一致|相同)|shape[为是]",
    "empty": r"(?i)空 ?tensor|为空|[为于是] ?0|零",
    "shape": r"(?i)shape|形状|维|轴|大小|元素个数|size",
    "strides": r"(?i)连续|stride|转置",
    "length": r"(?i)size|长度|个数|数量|大小|为空",
    "value": r"(?i)值|范围|[大小等]于|超过|支持|[<>≤≥=]|[正负]整?数|非负|重复",
}
_RELATES = re.compile(r"(?i)一致|相同|不同|相等|[大小等]于|超过|broadcast|广播|推导|转换|整除|倍|范围|匹配|[<>≤≥=]")
_VAGUE = re.compile(r"不(?:满足|符合).{0,8}(?:限制|要求|约束|条件)|不[在是].{0,8}支持的")
_DEMANDS = re.compile(rf"{_RELATES.pattern}|须|需|应|要求|支持|不[能可为是满]|shape[为是]|取值")
_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+")
_LONG = 100


class _Check(NamedTuple):
    topics: set[str]
    named: set[str]  # the parameters in its condition or message
    changed: set[str]  # those in which the witness differs from a good call
    bound: str | None  # the constant that it compares with
    numbers: set[str]  # in its condition or message
    values: set[str]  # of the changed parameters


def clause_for(spec: OpSpec, trial: Trial, changes: Sequence[Change], condition: str) -> Statement | None:
    """The unread clause that is most like the check which has rejected the call."""
    said = f"{condition} {trial.outcome.message}"
    topic = next((topic for topic, pattern in _IN_CODE.items() if re.search(pattern, condition)), None)
    check = _Check(
        {topic} if topic else {change.aspect for change in changes},
        {param.name for param in spec.params if _mentions(said, param.name)},
        {change.param for change in changes},
        _bound(trial),
        set(_NUMBER.findall(said)),
        {change.value for change in changes},
    )
    candidates = [each for each in spec.unread_on(trial.soc) if trial.soc or not each.products]
    best = max(candidates, key=lambda each: _likeness(each, check), default=None)
    return best if best and _likeness(best, check) > 0 else None


def promises_null_status(spec: OpSpec, name: str | None) -> bool:
    """Whether the page speaks of a null for this required argument. If not, its status is only the usual one."""
    texts = (each.text for each in spec.statements if "空指针" in each.text)
    return name is not None and any(_mentions(text, name) or "必选" in text for text in texts)


def _likeness(statement: Statement, check: _Check) -> float:
    text, params = statement.text, check.named or check.changed
    about = {name for name in params | check.changed if statement.param == name or _mentions(text, name)}
    if not about & params or not any(re.search(_ON_PAGE[each], text) for each in check.topics):
        return 0
    if _VAGUE.search(text) or not _DEMANDS.search(text) or _is_about_another(statement, check):
        return 0
    numbers = _NUMBER.findall(text)
    if check.bound and len(check.named) < 2:
        fits = not numbers or check.bound in numbers or str(int(check.bound) - 1) in numbers
    elif len(check.named) >= 2:
        fits = len(about & params) >= 2 and _RELATES.search(text) is not None
    else:
        fits = len(about & params) == len(params) or len(text) < _LONG / 2
    return fits * (len(about) + (check.bound in numbers)) / (1 + len(text) / _LONG)


def _is_about_another(statement: Statement, check: _Check) -> bool:
    """Another parameter than those of the check, another mode than the call's, or another large limit."""
    if statement.param and len(check.named) >= 2 and statement.param not in check.named | check.changed:
        return True
    modes = {
        found[2] for found in re.finditer(r"([A-Za-z]\w*) ?[=为] ?(\d+)", statement.text) if found[1] in check.changed
    }
    large = {number for number in _NUMBER.findall(statement.text) if len(number) > 2}
    return bool(modes and modes.isdisjoint(check.values)) or bool(
        large and large.isdisjoint({*check.numbers, check.bound})
    )


def _bound(trial: Trial) -> str | None:
    """0 and 1 are often put in words."""
    for each in trial.outcome.comparisons[-1:]:
        is_constant = re.search(r"[<>=] *\(*(?:\d+|[A-Z][A-Z\d_]+|k[A-Z]\w*)\)*$", each.text)
        if (
            is_constant
            and isinstance(each.right, int)
            and int(each.right) > 1
            and not re.search("DT_|FORMAT", each.text)
        ):
            return str(int(each.right))
    return None


def _mentions(text: str, name: str) -> bool:
    stem = re.escape(name.removesuffix("Optional") or name)
    return re.search(rf"(?<![A-Za-z0-9]){stem}(?:Optional)?(?![A-Za-z0-9])", text) is not None
