"""Noun phrases: `x、y的shape和数据类型`, `self与other推导后的类型`, `x.shape[-1]`, `所有输入的最后一维`."""

from functools import reduce

from msgspec import Struct

from opspec.expr.build import apply
from opspec.expr.nodes import Apply, Arg, Const, Expr, Index, Slice
from opspec.expr.types import LISTS, TENSORS, Kind
from opspec.extract.prose.aspects import is_axis_name, position, read_aspects
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.operands import DTYPE, SHAPE, Aspect, Operand, meaning, tensor_of

_OWNER_STARTS = ("param", "role", "this", "tensor", "every", "some")
# A group never starts with these. Testing for them saves most failed attempts.
_VERB_STARTS = frozenset({"end", "support", "same", "compare", "comma", "only", "may", "adjective", "dtype", "unknown"})
_OWNER_SIGNS = frozenset({*_OWNER_STARTS, "by", "number", "numeral", "aspect", "string"})
_SAID_OF = ("aspect", "support", "only", "not", "is")
_GROUP_STARTS = (*_OWNER_STARTS, "aspect", "axis", "last", "first", "ordinal", "rest", "broadcast", "promote", "string")


class Group(Struct, frozen=True):
    """Some owners and the aspects that they share. Either may be left to the context."""

    owners: tuple[Expr, ...] = ()
    aspects: tuple[Aspect, ...] = ()
    blanket: bool = False


class Nouns(Struct, frozen=True):
    groups: tuple[Group, ...] = ()
    either: bool = False  # joined by 或, or "any of"
    jointly: bool = False  # 同时: a failure needs all of them at once


NOBODY = Group()
_NO_NOUNS = Nouns()


def read_nouns(cursor: Cursor) -> Nouns:
    """Coordinated groups. A leading 与 leaves the first group to the context; there may be none at all."""
    words = cursor.words
    start = words.at
    if words.kind in _VERB_STARTS:
        return _NO_NOUNS
    groups = [NOBODY] if words.kind == "and" and words.peek() in _GROUP_STARTS else []
    while True:
        mark = words.at
        if groups and not words.take("and") and not words.take("or"):
            words.take("operator", "/")
        group = None if words.kind in _VERB_STARTS else words.attempt(read_group, cursor)
        runs_on = groups and group and words.kinds[mark] in ("broadcast", "promote")  # dim轴广播后的值
        if group is None or runs_on:
            words.seek(mark)
            break
        groups.append(group)
    words.skip("some", "every")
    jointly = words.take("together")
    passed = words.kinds[start : words.at]
    return Nouns(tuple(groups), "or" in passed or "some" in passed, jointly)


def read_group(cursor: Cursor) -> Group:
    words = cursor.words
    start = words.at
    owners, blanket = _owners(cursor)
    derived = _derived(cursor, owners)
    if derived:
        return derived
    aspects = read_aspects(cursor, owners)
    if words.at == start or not (owners or aspects):
        raise NotRead
    match owners, aspects:
        case (Apply("shape" | "dtype" | "rank" as name, (Arg() as tensor,)),), ():  # x.shape is x的shape
            return Group((tensor,), (Aspect(name),))
    return Group(owners, aspects, blanket)


def _owners(cursor: Cursor) -> tuple[tuple[Expr, ...], bool]:
    words = cursor.words
    owners: list[Expr] = []
    blanket = False
    while True:
        mark = words.at
        if len(owners) == 1 and _heads_comparison(cursor, owners[0]):
            break
        may_follow = (not owners or _separator(cursor)) and words.kind in _OWNER_SIGNS
        found = words.attempt(_owner, cursor) if may_follow else None
        if found is None:
            words.seek(mark)
            break
        owners += found[0]
        blanket |= found[1]
        _skip_apposition(cursor)
    return tuple(dict.fromkeys(owners)), blanket


def _heads_comparison(cursor: Cursor, owner: Expr) -> bool:
    """In `out与a、b广播后的shape一致`, the output is not one of the operands."""
    words, param = cursor.words, cursor.page.param_of(owner)
    is_output = bool(param and param.role == "output") and words.spelling(words.at) == "与"
    return is_output and {"after", "same"} <= set(words.kinds[words.at :]) and words.peek(2) == "and"


def _separator(cursor: Cursor) -> bool:
    words = cursor.words
    if words.ahead("unknown", "param") and words.value == "@" and "promote" in words.kinds:  # the types of a product
        return words.take("unknown")
    if words.take("and") or words.take("or") or words.ahead("role", "param") or words.ahead("role", "tensor"):
        return True
    if words.take("comma"):
        words.skip("and", "or")
        return words.kind == "param" and words.values[words.at - 3] != "同"
    if words.ahead("operator", "param") and words.value == "/":  # `x/y`, unless it divides
        return cursor.page.kinds[words.values[words.at + 1]] in TENSORS and words.take("operator")
    return words.kind == "role" == words.peek(-1)  # 输入输出


def _owner(cursor: Cursor) -> tuple[tuple[Expr, ...], bool]:
    words, page = cursor.words, cursor.page
    if words.take("this"):
        return cursor.implied(), False
    if words.ahead("aspect", "[") and words.value == "shape":
        return (_own_dims(cursor),), False
    words.take("by")
    start = words.at
    words.skip("every", "some")
    if words.ahead("numeral", "count") or words.ahead("number", "count"):  # 三个输入
        words.seek(words.at + 2)
    role = words.next() if words.kind == "role" else None
    words.skip("tensor")
    if _names_axis(cursor):
        raise NotRead
    if words.kind == "param" or words.ahead("aspect", "(", "param"):
        return (reference(cursor),), False
    if words.kind == "string" and (name := page.param_named(words.value)):
        words.next()
        return (Arg(name),), False
    if words.at == start or (role is None and words.peek(-1) != "tensor"):
        raise NotRead
    own = cursor.subject and page.param_of(cursor.subject[0])
    compared = words.kinds[start - 1] in ("and", "is", "compare") or words.kind == "and"
    if own and (role is None or (role == "output") == (own.role == "output")) and not compared:
        return cursor.subject, False
    page.count_sweep()
    covered = page.tensors(role or "any")
    if not covered:
        raise NotRead
    return covered, len(covered) > 1


def _own_dims(cursor: Cursor) -> Expr:
    """`shape[0]` in a tensor's cell. With nothing said of it, it is a written shape."""
    cursor.words.next()
    dims = _subscript(cursor, meaning(Operand(cursor.implied()[0], SHAPE), cursor.page))
    if len(cursor.subject) > 1 or cursor.words.kind not in ("compare", "and"):
        raise NotRead
    return dims


def _names_axis(cursor: Cursor) -> bool:
    """In `dim维的大小`, `dim` picks an axis of some tensor."""
    words = cursor.words
    at = words.at + 1 + (words.peek() == "corresponding")
    if words.kind != "param" or words.kinds[at] != "axis" or not is_axis_name(words.value):
        return False
    about_tensor = any(cursor.page.kind(owner) in TENSORS for owner in cursor.subject + cursor.topic)
    return about_tensor and (words.values[at] != "维度" or words.values[at + 1] in ("size", "shape"))


def _skip_apposition(cursor: Cursor) -> None:
    """`x中的所有Tensor`, `x、y四个张量`, `x输入`: words that only say again what the owner is."""
    words = cursor.words
    while True:
        is_counted = words.kind in ("numeral", "number", "every") and words.peek() == "count"
        if is_counted and words.peek(2) in ("tensor", "role"):
            words.seek(words.at + 3)
        elif words.kind in ("every", "numeral", "corresponding") and words.peek() == "tensor":
            words.seek(words.at + 2)
        elif (words.kind == "tensor" and words.peek() != "param") or (
            words.kind == "role" and words.peek() in _SAID_OF
        ):
            words.seek(words.at + 1)
        else:
            return


def reference(cursor: Cursor) -> Expr:
    """A parameter with the code-like forms around it: `x[0]`, `x.shape[1:]`, `x.size(d)`, `rank(x)`."""
    words = cursor.words
    if words.kind == "aspect":
        aspect = Aspect(words.next())
        words.expect("(")
        node = meaning(Operand(reference(cursor), aspect), cursor.page)
        words.expect(")")
    else:
        node = Arg(words.expect("param"))
    while words.kind in (".", "["):
        following = words.attempt(lambda: _member(cursor, node) if words.take(".") else _subscript(cursor, node))  # noqa: B023
        if following is None:
            break
        node = following
    return node


def _member(cursor: Cursor, node: Expr) -> Expr:
    words = cursor.words
    name = words.expect("aspect")
    if name in ("size", "shape", "rank") and words.kind == "(" and words.peek() != ")":
        words.next()
        axis = Aspect("axis", position(cursor))
        words.expect(")")
        return meaning(Operand(node, axis), cursor.page)
    if words.ahead("(", ")"):
        words.seek(words.at + 2)
    if name == "size" and cursor.page.kind(node) is Kind.TENSOR:
        raise NotRead  # the shape in PyTorch, the element count in NumPy
    return meaning(Operand(node, Aspect(name)), cursor.page)


def _subscript(cursor: Cursor, node: Expr) -> Expr:
    words = cursor.words
    if (
        isinstance(node, Arg)
        and "int64" not in cursor.page.dtypes.get(node.name, ("int64",))
        and words.peek() == "operator"
    ):
        node = meaning(Operand(node, SHAPE), cursor.page) if cursor.page.kind(node) is Kind.TENSOR else node  # x[-1]
    if cursor.page.kind(node) not in LISTS:
        raise NotRead
    words.expect("[")
    start = None if words.kind == "colon" else position(cursor)
    if words.take("colon"):
        node = Slice(node, start, None if words.kind == "]" else position(cursor))
    else:
        node = Index(node, start or Const(0))
    words.expect("]")
    return node


def _derived(cursor: Cursor, owners: tuple[Expr, ...]) -> Group | None:
    """`x与y广播后的shape` and `推导出的数据类型`. Without owners, they are those that the page has related so."""
    words, page = cursor.words, cursor.page
    start = words.at
    if "after" not in words.kinds and "promote" not in words.kinds:
        return None
    words.skip("aspect", "is")
    relation = words.kind
    if relation in ("broadcast", "promote"):
        words.next()
        words.skip("relation")
        if words.take("after") or (relation == "promote" and not owners and words.ahead("aspect")):
            words.skip("after", "tensor")
            if relation == "broadcast":
                words.take("aspect", "shape")
                words.skip("after")
                owners = owners if len(owners) > 1 else cursor.broadcast or page.broadcast or _few_inputs(cursor)
                return Group((broadcast_shape(cursor, owners),), read_aspects(cursor, owners) or (SHAPE,))
            if words.take("aspect", "shape"):
                return Group((_reduced_shape(cursor, owners),), (SHAPE,))
            words.take("aspect", "dtype")
            return Group((promoted_type(cursor, owners or page.promoted or _few_inputs(cursor)),), (DTYPE,))
    elif words.ahead("after", "aspect") and not owners and words.values[words.at + 1] == "dtype":  # 计算结果的类型
        words.seek(words.at + 2)
        return Group((promoted_type(cursor, page.promoted or _few_inputs(cursor)),), (DTYPE,))
    words.seek(start)
    return None


def _few_inputs(cursor: Cursor) -> tuple[Expr, ...]:
    """The operands of a unary or binary operator, which need no naming."""
    inputs = cursor.page.tensors("input")
    scalars = Kind.SCALAR in cursor.page.declared.values()
    return inputs if len(inputs) <= 2 and not scalars else ()


def broadcast_shape(cursor: Cursor, owners: tuple[Expr, ...]) -> Expr:
    if len(owners) < 2:
        raise NotRead
    tensors = [tensor_of(Operand(owner), cursor.page) for owner in sorted(owners, key=cursor.page.order)]
    return apply("broadcast", *(apply("shape", tensor) for tensor in tensors))


def promoted_type(cursor: Cursor, owners: tuple[Expr, ...]) -> Expr:
    if not owners:
        raise NotRead
    if len(owners) == 1:
        return meaning(Operand(owners[0], DTYPE), cursor.page)
    ordered = sorted(owners, key=cursor.page.order)
    return reduce(lambda left, right: apply("promote", left, right), ordered)


def _reduced_shape(cursor: Cursor, owners: tuple[Expr, ...]) -> Expr:
    """`由self、dim、keepDim推导得到的shape`: only a reduction is inferred from a tensor, axes and a keep flag."""
    match [cursor.page.kind(owner) for owner in owners], owners:
        case [Kind.TENSOR, Kind.INT | Kind.INT_LIST, Kind.BOOL], (tensor, axes, Arg(flag)) if "keep" in flag.lower():
            return apply("reduced", apply("shape", tensor), axes, Arg(flag))
    raise NotRead
