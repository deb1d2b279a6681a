"""What one word says of an operand: 空指针, 标量, 连续, 偶数, 非递减."""

from opspec.catalog.dtypes import DTYPES, Category, dtypes_of
from opspec.expr.build import all_of, apply, negate, one_of
from opspec.expr.nodes import Arg, Arith, Compare, Const, Dtype, Expr, Index, Not
from opspec.expr.types import LISTS, NUMBER_LISTS, NUMBERS, TENSORS, Kind
from opspec.extract.prose.aspects import is_axis_name
from opspec.extract.prose.comparisons import TRUE, compared, either, equal
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.operands import DTYPE, FORMAT, Operand, meaning, tensor_of

_FAMILIES: dict[str, tuple[Category, ...]] = {
    "float": ("float",),
    "integer": ("signed", "unsigned"),
    "complex": ("complex",),
    "real": ("float", "signed", "unsigned", "bool"),
}
_NARROW_FLOATS = ("float8", "float4")
_ZERO = Const(0)


def adjective_claim(word: str, operand: Operand, page: PageFacts, denied: bool) -> Expr:
    """`denied`: the rule will be the opposite, so the narrow reading of a vague word is the one that forbids least."""
    if word in ("null", "void", "given", "required"):
        return _presence(word, operand, page)
    if word in ("even", "odd"):
        if page.kind(operand.owner) in LISTS and operand.about in (None, "value"):
            raise NotRead  # pages write 元素为偶数 for an even number of them too
        return Compare("==" if word == "even" else "!=", Arith("%", whole_number(operand, page), Const(2)), _ZERO)
    if word in ("positive", "negative"):
        return compared(">" if word == "positive" else "<", meaning(operand, page), _ZERO, page)
    if word in ("ascending", "repeated", "distinct"):
        return _order(word, operand, page)
    if word == "private":
        return Not(apply("is_public", meaning(operand.viewed(FORMAT), page)))
    if operand.about not in (None, "shape", "dims"):
        raise NotRead
    kind = page.kind(operand.owner)
    if kind not in TENSORS:
        if word == "empty" and kind in LISTS:
            return Compare("==", apply("len", operand.owner), _ZERO)
        if word == "scalar" and kind not in LISTS:
            return TRUE
        raise NotRead
    if word == "scalar" and denied:
        return Compare("==", apply("rank", tensor_of(operand, page)), _ZERO)
    return _of_tensor(word, tensor_of(operand, page))


def _of_tensor(word: str, tensor: Expr) -> Expr:
    match word:
        case "empty":
            return Compare("==", apply("numel", tensor), _ZERO)
        case "scalar" | "single":  # rank 0, or one element
            return Compare("==", apply("numel", tensor), Const(1))
        case "contiguous":
            return apply("contiguous", tensor)
        case "square":
            return Compare("==", *(Index(apply("shape", tensor), Const(axis)) for axis in (-1, -2)))
        case "vector" | "matrix":  # pages call batches of them so too
            return TRUE
    raise NotRead


def _presence(word: str, operand: Operand, page: PageFacts) -> Expr:
    """空 alone is "null" for what may be left out or is a pointer to a tensor, and otherwise "empty"."""
    param = page.param_of(operand.owner)
    if param is None or operand.about not in (None, "value"):
        raise NotRead
    present = apply("present", operand.owner)
    if word == "void" and param.kind in LISTS:
        return negate(all_of([present] * param.optional + [Compare("!=", apply("len", operand.owner), _ZERO)]))
    if word == "void" and param.kind is Kind.TENSOR and not param.optional and page.outline.layer == "operator":
        return _of_tensor("empty", operand.owner)
    return present if word in ("given", "required") else Not(present)


def _order(word: str, operand: Operand, page: PageFacts) -> Expr:
    items = operand.owner
    if page.kind(items) is Kind.TENSOR:
        items = apply("values", items)
    if page.kind(items) not in NUMBER_LISTS or operand.about not in (None, "value", "dims"):
        raise NotRead
    if word == "ascending":
        return apply("ascending", items)
    inputs = page.tensors("input")
    if isinstance(items, Arg) and is_axis_name(items.name) and len(inputs) == 1 and page.kind(inputs[0]) is Kind.TENSOR:
        distinct = apply("distinct_axes", items, apply("rank", inputs[0]))
    else:
        distinct = apply("distinct", items)
    return Not(distinct) if word == "repeated" else distinct


def family_claim(word: str, operand: Operand, page: PageFacts) -> Expr:
    """浮点型, FP8 and 整数: a dtype for what has one, and no news for a plain number."""
    if word == "natural":
        return compared(">=", meaning(operand, page), _ZERO, page)
    narrow = word in _NARROW_FLOATS
    names = frozenset(name for name in DTYPES if name.startswith(word)) if narrow else dtypes_of(*_FAMILIES[word])
    kind = page.kind(operand.owner)
    if narrow and kind is Kind.INT:
        return either(equal(operand.owner, Dtype(name), page) for name in names)
    if operand.about in (None, "dtype") and kind in TENSORS | {Kind.SCALAR, Kind.DTYPE}:
        if isinstance(operand.owner, Arg):
            names = names & page.dtypes.get(operand.owner.name, names) or names
        return one_of(meaning(operand.viewed(DTYPE), page), map(Dtype, names))
    if page.kind(meaning(operand, page)) in NUMBERS and word != "complex" and not narrow:
        return TRUE
    raise NotRead


def whole_number(operand: Operand, page: PageFacts) -> Expr:
    value = meaning(operand, page)
    if page.kind(value) is not Kind.INT:
        raise NotRead
    return value
