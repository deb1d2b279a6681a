"""The property words of a noun phrase: `shape和数据类型`, `倒数第二维的大小`, `dim轴`, `除最后一维外的维度`."""

from msgspec.structs import replace

from opspec.expr.build import minus
from opspec.expr.nodes import Arg, Arith, Const, Expr
from opspec.expr.types import LISTS, TENSORS, Kind
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.operands import Aspect

# Two property words in a row: the pair, and the one property that they name.
_COMPOUNDS = {
    ("shape", "size"): "extent", ("shape", "numel"): "numel", ("shape", "rank"): "rank", ("shape", "dims"): "dims",
    ("shape", "value"): "each_axis", ("dims", "size"): "dims", ("dims", "count"): "rank",
    ("dims", "value"): "each_axis",
    ("rank", "size"): "rank", ("size", "size"): "size", ("value", "value"): "value", ("value", "size"): "value",
    ("value", "dtype"): "dtype", ("value", "count"): "numel", ("value", "abs"): "abs", ("value", "sum"): "sum",
    ("value", "product"): "product", ("value", "maximum"): "maximum", ("value", "minimum"): "minimum",
    ("shape", "shape"): "shape", ("dims", "shape"): "shape", ("numel", "size"): "numel", ("extent", "size"): "numel",
    ("value", "format"): "format", ("value", "shape"): "shape", ("value", "rank"): "rank", ("value", "dims"): "dims",
    ("each_axis", "product"): "dims_product",
}  # fmt: skip
_AXIS_STARTS = (
    "ordinal",
    "last",
    "first",
    "front",
    "back",
    "after",
    "every",
    "some",
    "rest",
    "except",
    "remove",
    "middle",
)
_STARTS = frozenset({
    *_AXIS_STARTS, "aspect", "axis", "has", "is", "corresponding", "tail", "not", "channel", "symbol", "param",
    "number", "operator",
})  # fmt: skip
_MAX_AXIS = 8


def read_aspects(cursor: Cursor, owners: tuple[Expr, ...]) -> tuple[Aspect, ...]:
    """Coordinated property words; none if there are none."""
    words = cursor.words
    aspects: list[Aspect] = []
    while aspects or words.kind in _STARTS:
        mark = words.at
        if aspects and not (words.take("and") or words.take("or") or words.take("operator", "/")):
            break
        found = words.attempt(_aspect, cursor, owners)
        if found is None:
            words.seek(mark)
            break
        aspects += found
    return tuple(aspects)


def _aspect(cursor: Cursor, owners: tuple[Expr, ...]) -> list[Aspect]:
    words = cursor.words
    if words.kind in ("every", "some", "has") and words.peek() == "aspect" and words.values[words.at + 1] == "value":
        words.next()
    if words.kind == "aspect" or (words.kind == "axis" and words.value == "维度"):
        if words.ahead("aspect", "(", "param") and words.peek(3) in (")", "."):
            raise NotRead  # `rank(x)` is an owner
        return _property(cursor, owners)
    return _axes(cursor, owners)


def _property(cursor: Cursor, owners: tuple[Expr, ...]) -> list[Aspect]:
    words = cursor.words
    name = "dims" if words.kind == "axis" else words.value
    words.next()
    while words.kind == "aspect" or (words.kind == "axis" and words.value == "维度"):
        second = "dims" if words.kind == "axis" else words.value
        if (name, second) not in _COMPOUNDS:
            break
        counts_elements = (name, words.spelling(words.at).lower()) == ("shape", "size")
        name = "tensor_numel" if counts_elements else _COMPOUNDS[name, second]
        words.next()
    if cursor.rest and name in ("shape", "dims"):
        words.skip("rest", "axis")
        return [cursor.rest]
    if name == "shape" or words.kind == "tail":
        return words.attempt(_axes, cursor, owners or cursor.subject) or [Aspect(name)]
    of_each = name == "numel" and words.peek(-2) == "tensor"
    return [Aspect("tensor_numel" if of_each else name)]


def _is_list(cursor: Cursor, owners: tuple[Expr, ...], *kinds: Kind) -> bool:
    return any(cursor.page.kind(owner) in kinds for owner in owners or cursor.subject)


def _axes(cursor: Cursor, owners: tuple[Expr, ...]) -> list[Aspect]:
    words = cursor.words
    if owners and words.kind == "is" and words.spelling(words.at) == "在":
        words.next()
    words.take("corresponding")
    if words.take("tail"):
        aspects = [Aspect("tail")]
    elif words.kind in ("except", "remove") or (words.kind == "not" and words.peek() in ("last", "ordinal", "first")):
        aspects = [all_but(cursor, owners)]
    elif words.kind in _AXIS_STARTS:
        aspects = _counted_axes(cursor, owners)
    else:
        aspects = _named_axes(cursor, owners)
    while (
        words.kind == "aspect" and (words.value in ("size", "value", "shape") or words.spelling(words.at) == "dim")
    ) or words.ahead("axis"):
        words.next()
    if aspects[0].name not in ("axis", "item", "items") and words.take("aspect", "product"):
        return [Aspect("dims_product") if aspects[0].name == "each_axis" else replace(aspects[0], multiplied=True)]
    return aspects


def all_but(cursor: Cursor, owners: tuple[Expr, ...]) -> Aspect:
    """`除最后一维外的其他维度`, `去掉dim维`, `非尾轴`."""
    words = cursor.words
    words.next()
    left_out = _axes(cursor, owners or cursor.subject)
    loosely = words.take("outside")
    words.skip("after")
    if words.ahead("comma", "rest") or words.ahead("comma", "every"):
        words.next()
    words.skip("rest", "every", "axis")
    words.take("symbol", "batch")
    match left_out:
        case [Aspect("axis", at)]:
            return Aspect("without", at, loosely=loosely)
        case [Aspect("trailing", count)]:
            return Aspect("before", count, loosely=loosely)
    raise NotRead


def _counted_axes(cursor: Cursor, owners: tuple[Expr, ...]) -> list[Aspect]:
    words = cursor.words
    lead, direction = words.kind, words.next()
    if lead in ("every", "some", "rest"):
        words.skip("every", "count")
        words.expect("axis")
        return [cursor.rest or Aspect("rest") if lead == "rest" else Aspect("each_axis")]
    if lead == "ordinal":
        at = _ordinal(cursor, direction == "back", owners)
        if words.kind == "and" and words.peek() in ("ordinal", "number", "numeral"):  # 第一、二维
            words.next()
            words.take("ordinal")
            return [Aspect("axis", at), *_axes_numbered(cursor, direction == "back", owners)]
    else:
        count = int(words.next()) if words.kind == "numeral" or words.value.isdigit() else None
        if (count is None and lead not in ("last", "first")) or (lead == "middle" and count != 2):
            raise NotRead
        if count and count > 1:
            words.take("count")
            if count == 2 and words.take("aspect", "value"):  # of a list of pairs, such as paddings
                return [Aspect("items", Const({"front": 0, "first": 0, "middle": 2}.get(lead, -2)))]
            words.expect("axis")
            return [Aspect("leading" if lead in ("first", "front") else "trailing", Const(count))]
        at = Const(0 if lead in ("first", "front") else -1)
    words.take("count")
    if words.take("aspect", "value"):
        return [Aspect("item", at)]
    words.expect("axis")
    if words.ahead("and", "after", "axis") and isinstance(at, Const):  # 第三维及之后维度
        words.seek(words.at + 3)
        return [Aspect("onwards", at)]
    return [Aspect("axis", at)]


def _axes_numbered(cursor: Cursor, from_back: bool, owners: tuple[Expr, ...]) -> list[Aspect]:
    at = _ordinal(cursor, from_back, owners)
    cursor.words.expect("axis")
    return [Aspect("axis", at)]


def _ordinal(cursor: Cursor, from_back: bool, owners: tuple[Expr, ...]) -> Expr:
    """`第一维` is axis 0. `第1维` is read only where the page shows what it counts from."""
    words = cursor.words
    if words.kind == "param" or words.kind == "operator":
        return position(cursor)
    in_words = words.kind == "numeral"
    if not (in_words or (words.kind == "number" and words.value.isdigit())):
        raise NotRead
    number = int(words.next())
    if from_back or number == 0:
        return Const(-number)
    if words.ahead("count", "aspect") and words.values[words.at + 1] == "value":
        return Const(number - 1)
    first = cursor.page.first_axis
    if first == 0 if in_words else first is None:
        raise NotRead
    return Const(number - 1 if in_words else number - (first or 0))


def _named_axes(cursor: Cursor, owners: tuple[Expr, ...]) -> list[Aspect]:
    """`dim轴`, `-1轴`, `channel轴`, `H、W维度`."""
    words, page = cursor.words, cursor.page
    if words.take("channel"):
        if not words.take("axis") and not owners and words.spelling(words.at - 1).isascii():
            raise NotRead  # a name that the page gives to some dim
        return [Aspect("axis", page.symbol("C"))]
    if words.ahead("axis", "param") and _is_list(cursor, owners, *TENSORS):  # 维度dim上
        words.next()
        return [Aspect("axis", _axis_param(cursor))]
    if words.kind == "symbol" or (words.ahead("param", "axis") and words.value in ("N", "C")):
        letters = [page.symbol(words.next())]
        while (words.kind in ("and", "or") or words.value == "/") and words.peek() == "symbol":
            words.next()
            letters.append(page.symbol(words.next()))
        if not words.take("axis") and not (owners and _is_list(cursor, owners, Kind.TENSOR)):
            raise NotRead
        if len(letters) == 1 and letters[0].name[1:] in ("nc", "hw", "dhw"):  # NC维度
            letters = [page.symbol(letter.upper()) for letter in letters[0].name[1:]]
        return [Aspect("axis", letter) for letter in letters]
    if words.kind == "param":
        at = _axis_param(cursor)
        words.take("corresponding")
        if not _is_list(cursor, owners, *TENSORS):
            raise NotRead
    else:
        at = position(cursor)
        if not isinstance(at, Const) or abs(int(at.value)) > _MAX_AXIS or (words.value != "轴" and int(at.value) >= 0):
            raise NotRead  # `2维` is a rank
    words.expect("axis")
    return [Aspect("axis", at)]


def _axis_param(cursor: Cursor) -> Expr:
    name = cursor.words.expect("param")
    if cursor.page.kinds[name] not in (Kind.INT, Kind.INT_LIST) or not is_axis_name(name):
        raise NotRead
    return Arg(name)


def is_axis_name(name: str) -> bool:
    return any(part in name.lower() for part in ("dim", "axis", "axes"))


def position(cursor: Cursor) -> Expr:
    """An index into a shape or a list: a whole number or an integer parameter, with an optional offset."""
    words = cursor.words
    negative = words.take("operator", "-")
    if words.kind == "number" and words.value.isdigit():
        node: Expr = Const(int(words.next()))
    elif words.kind == "param" and cursor.page.kinds[words.value] not in LISTS | TENSORS:
        node = Arg(words.next())
    else:
        raise NotRead
    if words.ahead("operator", "number") and words.value in "+-" and not isinstance(node, Const):
        node = Arith("+" if words.next() == "+" else "-", node, position(cursor))
    return minus(node) if negative else node
