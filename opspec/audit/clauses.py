"""Where a page speaks of a wrapper's check, in words that gave no rule.

A clause is scored by what it shares with the check: parameters, subject, relation, numbers and other names.
"""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from opspec.audit.bench import Trial
from opspec.audit.values import Change
from opspec.catalog.dtypes import dtype_named
from opspec.spec.call import Arguments
from opspec.spec.model import OpSpec, Rule, Statement
from opspec.validate.descriptions import flattened

# What a check looks at, as C++ and its messages say it and as a page does. The first that matches in C++ counts.
_SUBJECTS = {
    "presence": (r"NULL\(|[=!]= *nullptr *\)*$|got null", r"空指针|null|为空|不传|必[选传]|同时|存在|传入"),
    "dtype": (r"DataType|dtype|CheckType|CanCast", r"类型|dtype|FLOAT|INT\d"),
    "format": (r"format", r"格式|format|NZ|NCHW|NHWC"),
    "rank": (
        r"DimNum\(\)|_DIM(?:ENSION)?\(",
        r"\d ?[维D]|[一二两三四五六八]维|维度?(?:数|[大小高低等]于|超过|[为是不]|一致|相同)|shape|形状|标量",
    ),
    "empty": (r"IsEmpty", r"空 ?tensor|为空|[为于是] ?0|零"),
    "strides": (r"contiguous|strides\(|transpose", r"连续|stride|转置"),
    "shape": (r"shape|GetDim\(", r"shape|形状|维|轴|大小|元素个数|size|长度|[(（\[][A-Za-z][^()]*[,，]"),
    "length": (r"Size\(\)", r"size|长度|个数|数量|大小|为空|元素"),
    "value": (r"$^", r"值|范围|[大小等]于|超过|支持|[<>≤≥=]|[正负]整?数|非负|重复|设置|越界|整除|倍"),
}
_RELATIONS = (
    (
        r"\bsame\b|equal|match|consistent|SHAPE_NOT|NOT_SAME|[=!]= (?!nullptr)",
        r"一致|相同|相等|(?<![大小]于)等于|(?<![<>!])=|匹配|不同|不符|同[a-zA-Z]|(?:长度|需要)为",
    ),
    (r"broadcast", r"broadcast|广播"),
    (r"\bcast\b|CanCast|promot|convert", r"转换|类型.*推导|提升"),
    (r"\beven\b|divisi|multiple of|align|divided| % ", r"偶数|整除|倍|对齐|%"),
    (r"range|out of|between", r"范围|之间|越界|区间"),
    (
        r"greater|larger|less|smaller|exceed|positive|negative|at (?:least|most)|\s[<>]=?\s",
        r"[大小]于|超过|[<>≤≥]|正整?数|非负|范围",
    ),
    (r"repeat|duplicate|multiple times", r"重复"),
    (r"empty|zero|[=<]= 0\b", r"空(?!指针|间)|[为于] ?0"),
    (r"transpos|contiguous", r"转置|连续"),
)
# These name no check, or say nothing that a wrapper could test.
_VAGUE = re.compile(
    r"不(?:满足|符合).{0,8}(?:限制|要求|约束|条件)|支持的?范围|不[在是].{0,8}支持的|超时|性能|风险|建议|[：:]$|例如|^条件\d"
)
_DEMANDS = re.compile(
    r"(?i)一致|相同|不同|相等|[大小等]于|超过|broadcast|广播|推导|转换|整除|倍|范围|匹配|[<>≤≥=]|须|需|应|要求|支持|不[能可为是满]"
    r"|[为是] ?[\d(（\[]|长度|取值|越界|之间|偶数|[：:] ?[(（\[]"
)
_DERIVED = re.compile(r"(?i)(?:shape|形状|维).*(?:一致|相同|等于|不符|匹配|推导|公式|[为是] ?[(（\[])")
_NUMBER = re.compile(r"(?<![A-Za-z\d_])\d+")
_ENDINGS = "(?:Out)?(?:Optional|Ref)?(?:Shape|DimNum|Dtype|Format)?"
_WORD = re.compile(r"[A-Za-z][A-Za-z\d_]*")
_FILLER = frozenset({"shape", "size", "tensor", "dim", "a", "the", "of", "and", "or", "in", "to", "is", "i", "dtype"})
_ENOUGH = 2.8  # Tuned, with the weights, on some hundreds of findings.
_LONG = 60
_ROW_LINES = 9  # of a parameter in an HTML table
_STATUS = re.compile(rb"ACLNN_ERR_|[135]61\d{3}")


class Check(NamedTuple):
    subjects: set[str]
    said: str  # its condition and its message
    named: set[str]  # the parameters there
    changed: set[str]  # those in which the witness differs from a good call
    numbers: set[str]  # the constants that it compares with, but for 0
    results: set[str]  # the outputs whose shape it may compare with what it has worked out
    args: Arguments


def check_of(spec: OpSpec, trial: Trial, changes: Sequence[Change], condition: str) -> Check:
    said = f"{condition} {trial.outcome.message}"
    found = (name for text in (condition, said) for name, (code, _) in _SUBJECTS.items() if re.search(code, text, re.I))
    subjects = set(islice(found, 1))
    if subjects <= {"shape", "length"}:  # A value is often compared with a dim or a length.
        subjects |= {change.aspect for change in changes if change.aspect in ("value", "empty") or not subjects}
    last = trial.outcome.comparisons[-1:]
    bounds = {str(int(each.right)) for each in last if isinstance(each.right, int) and _ends_in_constant(each.text)}
    named = {param.name for param in spec.params if _mentions(said, param.name)}
    outputs = {param.name for param in spec.params if param.role == "output" or param.name == "out"}
    is_of_output = "shape" in subjects and not bounds and re.search(r"(?i)\b(?:out|y\b)", said) is not None
    results = (
        (outputs & named or outputs)
        if is_of_output or ("shape" in subjects and not bounds and outputs & named)
        else set()
    )
    return Check(subjects, said, named, {change.param for change in changes}, bounds - {"0"}, results, trial.args)


def clause_for(spec: OpSpec, soc: str | None, check: Check) -> Statement | None:
    """The unread clause that is most like the check. To point at none is better than at a wrong one."""
    candidates = [each for each in spec.unread_on(soc) if soc or not each.products]
    best = max(candidates, key=lambda each: likeness(each, check), default=None)
    return _format_cell(spec, check) or (best if best and likeness(best, check) >= _ENOUGH else None)


def _format_cell(spec: OpSpec, check: Check) -> Statement | None:
    """A cell that says `ND` may give no rule, because most wrappers take any format."""
    for param in spec.params if "format" in check.subjects else ():
        formats = {getattr(item, "format", None) for item in flattened(check.args[param.name])} - {None}
        if param.name in check.named | check.changed and param.formats and not formats <= set(param.formats):
            row = (each for each in spec.statements if 0 <= each.line - param.line <= _ROW_LINES)
            return next((each for each in row if re.search(rf"(?<![A-Z]){param.formats[0]}(?![A-Z])", each.text)), None)
    return None


def gives_status(page: Sequence[bytes], rule: Rule) -> bool:
    """Whether the page has the rule under a return code. If not, its status is only the usual one."""
    for place in rule.places:
        above = (line.lstrip() for line in reversed(page[: place.line]))
        if not next((line for line in above if line.startswith(b"#") or _STATUS.search(line)), b"#").startswith(b"#"):
            return True
    return False


def promises_null_status(spec: OpSpec, name: str | None) -> bool:
    """Whether the page speaks of a null for this required argument. If not, its status is only the usual one."""
    texts = (each.text for each in spec.statements if "空指针" in each.text)
    return name is not None and any(_mentions(text, name) or "必选" in text for text in texts)


def likeness(statement: Statement, check: Check) -> float:
    text = statement.text
    if _VAGUE.search(text) or not _DEMANDS.search(text) or _is_for_other_calls(statement, check.args):
        return 0
    about = {name for name in check.args if statement.param == name or _mentions(text, name)}
    involved, words = about & (check.named | check.changed), _words(text, check) & _words(check.said, check)
    on_subject = any(re.search(_SUBJECTS[each][1], text, re.IGNORECASE) for each in check.subjects)
    in_code = {page for code, page in _RELATIONS if re.search(code, check.said, re.IGNORECASE)}
    on_page = {page for _, page in _RELATIONS if re.search(page, text)}
    numbers, said = set(_NUMBER.findall(text)), set(_NUMBER.findall(check.said))
    near = {str(int(each) + step) for each in check.numbers for step in (-1, 0, 1)}
    large = {each for each in numbers if len(each) > 2}
    is_limit = (check.numbers or "MAX_" in check.said) and check.subjects <= {"rank", "length"}
    if (
        (is_limit and numbers.isdisjoint(near or said) and not re.search(r"= *\[", text))
        or ("CheckType" in check.said and not (words or "支持" in text or "对应" in text))
        or (not on_subject and check.subjects & {"dtype", "format", "presence"})
    ):
        return 0
    signs: list[tuple[float, object]] = [
        (1.5, about & check.named),
        (1.0, about & check.changed),
        (1.0, len(involved) > 1 or (involved and not check.named)),
        (-1.5, about and not involved),
        (1.75, check.results and (about & check.results or re.search("输出|output", text)) and _DERIVED.search(text)),
        (1.0 if on_subject else -1.5, True),
        (1.0 if in_code & on_page else -0.5, in_code),
        (-1.5, on_page and not in_code & on_page),
        (0.75, words),
        (0.75, len(words) > 1),
        (1.0, numbers & check.numbers),
        (2.0 if large & (near | said) else -1.5, large),
        (-1.0, check.numbers - {"1"} and numbers and numbers.isdisjoint(near)),
    ]
    return sum(weight for weight, is_seen in signs if is_seen) - min(len(text) / _LONG, 3) / 2


def _words(text: str, check: Check) -> set[str]:
    """The names other than parameters, such as the letters of axes."""
    params = {name.lower().removesuffix("optional") for name in check.args}
    words = (word.lower().removesuffix("optional") for word in _WORD.findall(text) if not dtype_named(word))
    return {word for word in words if word not in _FILLER and word not in params}


def _is_for_other_calls(statement: Statement, args: Arguments) -> bool:
    """Whether it begins with a condition on a dtype or a mode that the call does not meet."""
    text = f"{statement.scenario}，{statement.text}"
    for name, stated in re.findall(r"([A-Za-z]\w*?) ?(?:的?数据类型)? ?[=为是] ?([\w、/或 ]+?)时", text):
        first = next(iter(flattened(args[name])), None) if name in args else None
        actual = getattr(first, "dtype", first)
        listed = {dtype_named(word) or word.lower() for word in re.findall(r"[A-Za-z\d_]+", stated)}
        is_comparable = actual is not None and stated.translate(dict.fromkeys(map(ord, "、或"))).isascii()
        if is_comparable and str(actual).lower() not in listed:
            return True
    return False


def _ends_in_constant(comparison: str) -> bool:
    is_constant = re.search(r"[<>=] *(?:static_cast<\w+>)?\(*(?:\d+|[A-Z][A-Z\d_]+|k[A-Z]\w*)\)*$", comparison)
    return is_constant is not None and not re.search("DT_|FORMAT", comparison)


def _mentions(text: str, name: str) -> bool:
    """Code writes `indices` for `indicesOut`, and `head_num` for `headNum`."""
    stem = re.sub(r"(?<=.)(?:Out)?(?:Optional|Ref)?$", "", name)
    spelled = "_?".join(map(re.escape, re.findall(r"[A-Z]?[^A-Z_]*", stem)[:-1])).removesuffix("s") or re.escape(name)
    flags = re.IGNORECASE if len(stem) > 1 else 0
    return re.search(rf"(?<![A-Za-z0-9]){spelled}s?{_ENDINGS}(?![A-Za-z0-9])", text, flags) is not None
