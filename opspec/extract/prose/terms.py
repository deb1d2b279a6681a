"""Arithmetic, in symbols or in words: `2 * hidden_size`, `ceil(n / 16)`, `x最后一维的一半`, `self的维度数减1`."""

import math
import re

from opspec.expr.build import apply, minus, one_of
from opspec.expr.nodes import Arg, Arith, ArithOp, Const, Expr, IfElse, Index, ListOf, Neg, Slice, Var, map_children
from opspec.expr.parser import INT64_MAX
from opspec.expr.types import TENSORS, Kind
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.nouns import read_group, reference
from opspec.extract.prose.operands import RANK, SHAPE, Aspect, Operand, meaning

INFINITY = Const(math.inf)  # only ever the open end of a range
_SUMS: dict[str, ArithOp] = {"+": "+", "-": "-"}
_PRODUCTS: dict[str, ArithOp] = {"*": "*", "/": "/", "//": "//", "%": "%"}
_SPATIAL = re.compile(r"(stride|dilation|pad(?=ding|_)|kernel|rate)(?:ding|s)?_?([DHWdhw])")
_CHANNELS_LAST = frozenset({"NHWC", "NDHWC"})
_MAX_DIGITS = 25


def read_term(cursor: Cursor, like: Aspect | None = None, first: Expr | None = None) -> Expr:
    """A sum. A bare tensor stands for its aspect `like`; `first` is a factor that has been read already."""
    words = cursor.words
    total = _product(cursor, like, first)
    while words.kind == "operator" and words.value in _SUMS:
        op = _SUMS[words.next()]
        total = combined(op, total, _product(cursor, like))
    return total


def _product(cursor: Cursor, like: Aspect | None, first: Expr | None = None) -> Expr:
    words = cursor.words
    total = first or _factor(cursor, like)
    while True:
        if words.kind == "operator" and words.value in _PRODUCTS:
            op = _PRODUCTS[words.next()]
            total = combined(op, total, _factor(cursor, like))
        elif words.take("half"):
            total = Arith("/", total, Const(2))
        elif words.kind in ("number", "numeral") and words.peek() == "multiple" and not words.values[words.at + 1]:
            total = Arith("*", number(cursor), total)
            words.next()
        elif words.ahead("number", "operator", "number") and (words.value, words.values[words.at + 1]) == ("1", "/"):
            words.seek(words.at + 2)
            total = Arith("/", total, number(cursor))
            words.take("multiple", "")
        else:
            return total


def combined(op: ArithOp, left: Expr, right: Expr) -> Expr:
    """Folds constants, so that `2^31 - 1` and `32 * 1024` are numbers."""
    if INFINITY in (left, right):
        raise NotRead
    match left, right:
        case Const(int(a)), Const(int(b)) if op in "+-*":
            return _constant(a + b if op == "+" else a - b if op == "-" else a * b)
    return Arith(op, left, right)


def _constant(value: float) -> Const:
    if abs(value) > INT64_MAX:
        raise NotRead
    return Const(int(value) if value == int(value) else value)


def number(cursor: Cursor) -> Const:
    words = cursor.words
    if words.kind not in ("number", "numeral") or len(words.value) > _MAX_DIGITS:
        raise NotRead
    text = words.next()
    value = int(text) if text.isdigit() else float(text)
    if words.take("operator", "^"):
        exponent = words.expect("number")
        if not exponent.isdigit() or len(exponent) > 2 or not isinstance(value, int):
            raise NotRead
        value **= int(exponent)
        if value == INT64_MAX + 1 and words.ahead("operator", "number") and words.value == "-":
            words.next()
            value -= int(number(cursor).value)
    return _constant(value)


def _factor(cursor: Cursor, like: Aspect | None) -> Expr:
    words = cursor.words
    if words.take("operator", "-"):
        return minus(_factor(cursor, like))
    words.take("operator", "+")
    if words.kind in ("number", "numeral"):
        value = number(cursor)
        written_together = words.ahead("symbol") and words.text(words.at, words.at + 1) == words.value
        return Arith("*", value, _factor(cursor, like)) if written_together else value
    if words.kind == "constant":
        text = words.next()
        return INFINITY if text == "inf" else Const(int(text))
    if words.take("("):
        inner = read_term(cursor, like)
        words.expect(")")
        return inner
    if words.take("["):  # joined to a shape
        items = [read_term(cursor)]
        while words.take("comma"):
            items.append(read_term(cursor))
        words.expect("]")
        return ListOf(tuple(map(whole, items)))
    if words.ahead("function", "("):
        return _function(cursor)
    if words.kind == "symbol" and words.peek() != "(":
        return _symbol(cursor)
    return _noun(cursor, like)


def _symbol(cursor: Cursor) -> Expr:
    """A letter, or a name made of a parameter and a property such as `x_rank`."""
    words, page = cursor.words, cursor.page
    word = words.next()
    stem, _, suffix = word.rpartition("_")
    if suffix in ("rank", "dim", "ndim") and (name := page.param_named(stem)) and page.kinds[name] is Kind.TENSOR:
        return meaning(Operand(Arg(name), RANK), page)
    if element := _spatial_element(word, page):
        return element
    if words.kind == "axis" and words.value != "维" and (word[0].isupper() or words.value == "轴"):
        words.next()
        words.take("aspect", "size")
    return page.symbol(word)


def _spatial_element(word: str, page: PageFacts) -> Expr | None:
    """`strideH` and `dilation_w` are among the last elements of their list, unless the channels come last."""
    named = _SPATIAL.fullmatch(word)
    if named is None:
        return None
    lists = [name for name, kind in page.declared.items() if kind is Kind.INT_LIST and name.startswith(named[1])]
    if len(lists) != 1:
        return None
    from_end = "WHD".index(named[2].upper()) + 1
    element = Index(Arg(lists[0]), Const(-from_end))
    if named[1] == "pad":  # one number for an axis, or one for each of its sides: only the last is sure
        return element if from_end == 1 else None
    layouts = [name for name in page.declared if "format" in name.lower() or "layout" in name.lower()]
    if layouts:
        channels_last = one_of(Arg(layouts[0]), map(Const, _CHANNELS_LAST))
        return IfElse(channels_last, Index(Arg(lists[0]), Const(-from_end - 1)), element)
    # An operator's lists follow the format of its tensors; those of an aclnn API do not.
    follows_format = page.outline.layer == "operator" and any(_CHANNELS_LAST & f for f in page.formats.values())
    return None if follows_format else element


def _noun(cursor: Cursor, like: Aspect | None) -> Expr:
    words, page = cursor.words, cursor.page
    start = words.at
    if words.kind == "aspect" and words.value == "rank" and words.peek() != "(":  # a bare `rank`
        words.next()
        return page.symbol(words.spelling(words.at - 1))
    if words.kind == "param" and words.peek() in ("comma", "and", "or", "operator", ".", "["):
        node = reference(cursor)
        is_number = page.kind(node) in (Kind.INT, Kind.FLOAT, Kind.SCALAR)
        if is_number or (not isinstance(node, Arg) and words.ahead("operator")):
            return node
        words.seek(start)
    group = read_group(cursor)
    if not group.owners and (like is None or like.name in ("shape", "dims")):
        raise NotRead  # dim为尾轴 names an axis, not its size
    owners = group.owners or cursor.topic or cursor.implied()
    if len(owners) != 1 or len(group.aspects) > 1:
        raise NotRead
    operand = Operand(owners[0], group.aspects[0] if group.aspects else None)
    if page.kind(operand.owner) in TENSORS or (like == SHAPE and page.kind(operand.owner) is Kind.INT_LIST):
        operand = operand.defaulting(like)
        if like and operand.aspect and (operand.about, like.name) == ("shape", "dims"):
            raise NotRead
    if operand.about in ("items", "leading", "trailing") and words.kinds[start - 1] == "operator":  # 加padding前两个值
        return _pair_sum(operand, page)
    return meaning(operand, page)


def _pair_sum(operand: Operand, page: PageFacts) -> Expr:
    each = meaning(operand, page)
    pair = page.each_of.get(each.name) if isinstance(each, Var) else None
    if not isinstance(pair, Slice):
        raise NotRead
    first = int(pair.start.value) if isinstance(pair.start, Const) else 0
    return Arith("+", Index(pair.base, Const(first)), Index(pair.base, Const(first + 1)))


def _function(cursor: Cursor) -> Expr:
    words = cursor.words
    name = words.next()
    words.expect("(")
    first = read_term(cursor)
    second = read_term(cursor) if words.take("comma") else None
    words.expect(")")
    if name in ("ceil", "floor"):
        return _rounded(Arith("/", first, second) if second else first, up=name == "ceil")
    if name in ("min", "max") and second:
        return apply(name, first, second)
    raise NotRead


def _rounded(node: Expr, up: bool) -> Expr:
    """`floor(a / b + c)` as `a // b + c`, which is exact because the other parts are whole numbers."""
    match node:
        case Arith("/", left, right) if not _has_fraction(left) and not _has_fraction(right):
            return apply("ceil_div", left, right) if up else Arith("//", left, right)
        case Arith("+" | "-" as op, left, right) if not _has_fraction(right):
            return Arith(op, _rounded(left, up), right)
        case Arith("+", left, right) if not _has_fraction(left):
            return Arith("+", left, _rounded(right, up))
    if _has_fraction(node):
        raise NotRead
    return node


def _has_fraction(node: Expr) -> bool:
    if isinstance(node, Arith):
        return node.op == "/" or _has_fraction(node.left) or _has_fraction(node.right)
    return isinstance(node, Neg) and _has_fraction(node.operand)


def whole(node: Expr) -> Expr:
    """A term that gives a dim: pages write `/` there for the integer division of C."""
    if not isinstance(node, Arith):
        return node
    node = map_children(node, whole)
    return Arith("//", node.left, node.right) if isinstance(node, Arith) and node.op == "/" else node
