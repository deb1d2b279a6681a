"""Which symbol stands for which parameter, as the table, the text or a comment says."""

import re
from collections.abc import Iterator

from opspec.errors import did_you_mean
from opspec.formula.nodes import Call, Symbol, Unread
from opspec.formula.parser import parse
from opspec.formula.passages import Hint
from opspec.formula.tokens import tokenize
from opspec.spec.model import OpSpec, Param

Legend = tuple[Symbol | Call, Param]

_SYMBOL = r"\$[^$]{1,40}\$|[A-Za-zα-ωϵ][\wα-ω{}\\-]{0,40}(?<!-)(?:\([A-Za-z_, ]{1,40}\))?"
# `公式中的x的均值` and `公式中的a、b` name no one symbol.
_IN_TABLE = re.compile(
    rf"公式(?:描述)?(?:中的?|的)\s*(?:(?:输入|输出|张量|参数|标量|乘法|加法|/)\s*)*['\"“‘]?({_SYMBOL})['\"”’]?"
    r"(?=\s*(?:值|参数)?\s*(?:$|[。，；;：（(]|\.(?!\w)|,\s*[^\x00-\x7f]))",
    re.ASCII | re.MULTILINE,
)
_IN_TEXT = re.compile(
    rf"(?<![\w$])({_SYMBOL})\s*(?:是|为|对应|=)\s*(?:输入张量|输入|输出|阈值参数|参数|属性)?的?\s*([A-Za-z]\w*)"
    r"(?=\s*(?:中的某?个?元素)?\s*(?:$|[。，；;,（]))",
    re.ASCII | re.MULTILINE,
)


def symbol_in(text: str) -> Symbol | Call | None:
    try:
        node = parse(tokenize(text))
    except Unread:
        return None
    return node if isinstance(node, Symbol | Call) else None


def stated_legends(spec: OpSpec, prose: str) -> Iterator[Legend]:
    for param in spec.params:
        if (said := _IN_TABLE.search(param.description)) and (symbol := symbol_in(said[1])):
            yield symbol, param
    by_name = {param.name: param for param in spec.params}
    for said in _IN_TEXT.finditer(prose):
        if said[2] in by_name and said[1] not in by_name and isinstance(symbol := symbol_in(said[1]), Symbol):
            yield symbol, by_name[said[2]]


def commented_legends(spec: OpSpec, hints: list[Hint], others: set[str]) -> Iterator[Legend]:
    """`others` are the parameters of the page's other APIs, which a comment may be meant for."""
    by_name = {param.name: param for param in spec.params}
    for hint in hints:
        if hint.keyword == "symbol":
            written, _, name = hint.text.replace("＝", "=").rpartition("=")
            symbol, name = symbol_in(written), name.strip(" `$\n").replace("\\_", "_")
            if symbol is None:
                raise Unread("write 'symbol SYMBOL = PARAMETER'", hint.line)
            if name in by_name:
                yield symbol, by_name[name]
            elif name not in others:
                raise Unread(f"there is no parameter {name[:40]!r}{did_you_mean(name, by_name)}", hint.line)
