"""What stands before a colon, or heads a list: `x：`, `shape约束如下：`, `1：`."""

import re

from msgspec.structs import replace

from opspec.expr.nodes import Arg, Expr
from opspec.expr.types import TENSORS, Kind
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.operands import DTYPE, FORMAT, SHAPE, VALUE, Operand
from opspec.extract.prose.qualities import Qualities, Stance
from opspec.extract.prose.scope import Scope

# A heading made of these alone tells what the text under it is about, and limits nothing.
_NEUTRAL = re.compile(
    r"关于|各|个|的|及|和|与|或|、|/|[(),.]|所有|输入|输出|入参|出参|参数|属性|张量|tensor|数据|类型|dtype|格式|format|排布|shape|形状|维度|维数|rank"
    r"|取值|值域|数值|值|范围|大小|长度|规格|约束|限制|要求|说明|描述|注意事项|注意|补充|条件|关系|规则|如下所示|如下|以下|下列|下述|具体|其中|其他|其它"
    r"|算子|接口|一些|公共|通用|基本|基础|额外|功能|使用|还|需要|需|必须|须|应|同时|满足|符合|不满足|不符合|具有|一定|对应|有|存在|为|是|一致性|一致|严格|组合|支持"
    r"|产品型号|产品|型号|平台|空|非连续|连续性|连续|标量|广播|broadcast|之间|间|枚举|出现|情况|会出错|任一|校验|处理|可选|必选|列表|索引",
    re.IGNORECASE,
)
_ALTERNATIVES = re.compile(r"任一|任意|之一|一种|或")
_ASPECTS = (("类型|dtype", DTYPE), ("格式|format", FORMAT), ("shape|形状", SHAPE), ("取值|枚举", VALUE))
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def heading_scope(text: str, page: PageFacts, scope: Scope) -> Scope | None:
    """The scope under a heading that names at most parameters and topics; None for any other."""
    named = [name for word in _NAME.findall(text) if not _NEUTRAL.fullmatch(word) and (name := page.param_named(word))]
    rest = _NAME.sub(lambda word: "" if page.param_named(word[0]) in named else word[0], text)
    if _NEUTRAL.sub("", rest).strip() or re.search("为空|空tensor$", rest, re.IGNORECASE):
        return None
    if re.fullmatch(r"支持的?(?:shape|形状|维度).*有", rest, re.IGNORECASE):
        return scope.under(None)  # options, each in a sentence of its own
    if scope.failure and re.search("不满足|不符合", rest):
        scope = replace(scope, failure=False)
    elif re.search("满足|符合", rest) and bool(_ALTERNATIVES.search(rest)) != scope.failure:
        return scope.under(None)  # options of which one is enough, or failures that must all occur
    topics = [aspect for pattern, aspect in _ASPECTS if re.search(pattern, rest, re.IGNORECASE)]
    is_label = len(named) == 1 or (
        not _NEUTRAL.sub("", rest.replace("、", "")) and not re.search("关于|如下|以下|关系", rest)
    )
    compares = re.search("[与和].*(?:关系|一致)", rest)
    subject = tuple(map(Arg, named)) if named and is_label else scope.subject
    if compares:  # `s的类型与x具有对应关系` is about s, and `类型与x具有对应关系` about what is above
        subject = (Arg(named[0]),) if named and text.startswith(named[0]) else scope.subject
    return replace(scope, subject=subject, aspect=topics[0] if len(topics) == 1 else scope.aspect)


def option_condition(cursor: Cursor) -> Expr:
    """`1：…` in the cell of an attribute, or `INT8：…` in that of a tensor, is a condition on it."""
    words = cursor.words
    kind = cursor.page.kind(cursor.subject[0]) if len(cursor.subject) == 1 else None
    if kind in TENSORS:
        is_value = words.kind == "format" or (words.kind == "dtype" and cursor.aspect != DTYPE)
    else:
        is_value = words.kind in ("number", "string", "bool", "dtype", "format") or kind is Kind.STRING
    if kind is None or not is_value:
        raise NotRead
    condition = Qualities(cursor, Operand(cursor.subject[0]), Stance(in_condition=True)).alternatives()
    words.expect("colon")
    return condition
