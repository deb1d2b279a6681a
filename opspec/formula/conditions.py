"""The words before a formula that say when it holds, such as 当`mode`为1时."""

import re

from opspec.formula.nodes import NOTHING, Node, Op, Symbol, Unread, negated, op
from opspec.formula.parser import parse
from opspec.formula.tokens import tokenize

OTHERWISE = Symbol("otherwise")
_LONGEST = 200
_NAME = r"([A-Za-z][\w\\]*)"
_FRAMES = [
    re.compile(pattern)
    for pattern in (
        r"(?:否则|其[他它余](?:情况|场景)?|otherwise|others?|else)(?:\(.*\))?(?:时|下)?",
        r"[^()]*(?:模式|场景)\(([^()]*=[^()]*)\)",
        r"(?:当|若|如果|(?:if|when) )?(.+?)(?:时|的情况下|的场景下?)(?:\([^()]*\))?",
        r"(?:当|若|如果|(?:if|when) )(.+?)(?:\([^\x00-\x7f][^()]*\))?",
        r"([\w\\ ]+=[\w '\"]+?)(?:\([^()]*\))?",
    )
]
_ABSENT = re.compile(
    rf"(?:{_NAME} ?(?:为空|为空指针|[不未](?:存在|提供|传入?|输入))|(?:[不未](?:提供|传入?|输入|带)|没有|无) ?{_NAME})",
    re.ASCII,
)
_PRESENT = re.compile(
    rf"(?:{_NAME} ?(?:不为空|非空|存在|提供|传入|输入)|(?:提供|传入|输入|存在|带|有)了? ?{_NAME})", re.ASCII
)
_RELATIONS = {
    "不等于": "!=", "不是": "!=", "不为": "!=", "大于等于": ">=", "小于等于": "<=", "等于": "=", "大于": ">",
    "小于": "<", "设置为": "=", "取值为": "=", "为": "=", "是": "=",
}  # fmt: skip
_RELATION = re.compile("|".join(_RELATIONS))
# Signs that a formula holds only sometimes.
_RESTRICTS = re.compile(
    r"(?<![相适])当(?!前)|若(?!干)|如果|否则|(?<![同此临])时(?![间刻序])|场景|模式|情况|为例|Atlas|Ascend ?\d|"
    r"(?<![A-Za-z])(?:if|for|when|otherwise|b?float\d+|u?int\d+|[fb][pf]\d+)(?![A-Za-z])",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[,:;。\n]|那么|(?<![否正规])则")
_PUNCTUATION = str.maketrans("，：；（）", ",:;()", "$`")


def condition_in(prose: str) -> Node | None:
    """Of the last sentence. Raises `Unread` if that restricts the formula in a way that cannot be followed."""
    sentence = re.split("[。\n]", prose.strip().rstrip("。").replace("时。", "时，"))[-1].translate(_PUNCTUATION)
    found: Node | None = None
    for clause in map(str.strip, _CLAUSE.split(sentence)):
        clause = clause.removeprefix("其中").strip()
        condition = _condition(clause)
        if condition is None and found is None and _RESTRICTS.search(clause):
            raise Unread(f"cannot read the condition '{clause[:60]}'")
        if condition is not None:
            found = condition if found is None else op("and", found, condition)
        elif found is not None and re.match("当|若|如果|对于?|且", clause):
            raise Unread(f"cannot read the condition '{clause[:60]}'")
    return found


def _condition(clause: str) -> Node | None:
    for frame in _FRAMES if len(clause) <= _LONGEST else ():
        if framed := frame.fullmatch(clause):
            try:
                return _joined(framed[1]) if frame.groups else OTHERWISE
            except Unread:
                continue
    return None


def _joined(text: str) -> Node:
    for word, name in (("或", "or"), ("且", "and")):
        left, found, right = text.partition(word)
        if found:
            first = _joined(left.removesuffix("并"))
            return op(name, first, _joined(right.removeprefix("者")) if not _is_value(right) else _like(first, right))
    return _simple(text.strip())


def _is_value(text: str) -> bool:
    return re.fullmatch(r"['\" ]*\w+['\" ]*", text, re.ASCII) is not None


def _like(first: Node, value: str) -> Node:
    """The second half of `mode为a或b`."""
    if isinstance(first, Op) and first.name == "==":
        return op("==", first.args[0], parse(tokenize(value)))
    raise Unread("no condition")


def _simple(text: str) -> Node:
    for pattern in (_ABSENT, _PRESENT):
        if named := pattern.fullmatch(text):
            absent = op("==", parse(tokenize(named[1] or named[2])), NOTHING)
            return absent if pattern is _ABSENT else negated(absent)
    text = _RELATION.sub(lambda word: f" {_RELATIONS[word[0]]} ", text.removeprefix("参数").removeprefix("属性"))
    if re.search("[\u4e00-\u9fff]", text) or not re.search(r"[=<>≤≥≠]|\\[lgn][eqt]", text):
        raise Unread("no condition")
    return parse(tokenize(text))
