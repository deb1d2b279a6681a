"""What a noun phrase refers to: one aspect of one parameter, and the expression that it stands for."""

from msgspec import Struct
from msgspec.structs import replace

from opspec.expr.build import apply, minus
from opspec.expr.nodes import Arg, Const, Expr, Index, Over, Slice, Var
from opspec.expr.types import LISTS, NUMBER_LISTS, NUMBERS, TENSORS, Kind
from opspec.extract.prose.facts import SYMBOL, PageFacts
from opspec.extract.prose.lexer import NotRead


class Aspect(Struct, frozen=True):
    """`name` is a value of the vocabulary's "aspect" words, or one of these:

    dims      维度, which may mean the rank or the shape
    extent    the "length" or "size" of a shape, which may mean the rank or the element count
    axis      the dim at position `at`; `at` is a symbol for an axis known by its letter
    items     two elements of a list, from position `at`
    tail      as many last dims as the tensor that it is compared with has
    item      the element of a list at position `at`
    each_axis every dim
    leading   the first `at` dims, `trailing` the last `at`, and `onwards` those from axis `at` on
    without   the shape but for the axis `at`, and `before` the shape but for the last `at` dims
    rest      the dims that the sentence has not named
    """

    name: str
    at: Expr | None = None
    multiplied: bool = False  # the product of the dims that it selects
    loosely: bool = False  # 除…外: the other side of a comparison may leave those dims out too, or lack them


DTYPE, FORMAT, SHAPE, RANK, VALUE = map(Aspect, ("dtype", "format", "shape", "rank", "value"))


class Operand(Struct, frozen=True):
    owner: Expr
    aspect: Aspect | None = None
    blanket: bool = False  # covered by a word such as "all inputs" rather than named

    @property
    def about(self) -> str | None:
        return self.aspect.name if self.aspect else None

    def viewed(self, aspect: Aspect | None) -> "Operand":
        """Another aspect of the same owner."""
        return Operand(self.owner, aspect, self.blanket)

    def defaulting(self, aspect: Aspect | None) -> "Operand":
        return self if self.aspect else self.viewed(aspect)


def tensor_of(operand: Operand, page: PageFacts) -> Expr:
    """The tensor itself, or each tensor of a list."""
    kind = page.kind(operand.owner)
    if kind not in TENSORS:
        raise NotRead
    return page.each(operand.owner) if kind is Kind.TENSOR_LIST else operand.owner


def meaning(operand: Operand, page: PageFacts) -> Expr:
    """The expression for an operand. Where a word is ambiguous, the reading that forbids least."""
    owner, aspect = operand.owner, operand.aspect
    kind = page.kind(owner)
    if kind in TENSORS:
        return _of_tensor(operand, page)
    name = aspect.name if aspect else None
    if name == "dtype" and kind in (Kind.SCALAR, Kind.SCALAR_LIST):
        return apply("dtype", page.each(owner) if kind in LISTS else owner)
    if kind is Kind.INT_LIST and not isinstance(owner, Arg):
        return _of_shape(owner, aspect or SHAPE, page)
    if kind in LISTS:
        return _of_list(owner, aspect or VALUE, page)
    if name in (None, "value") or (name, kind) in (("dtype", Kind.DTYPE), ("format", Kind.FORMAT)):
        return owner
    if kind in NUMBERS and name in ("abs", "size", "maximum", "minimum"):
        return apply("abs", owner) if name == "abs" else owner
    raise NotRead


def _of_tensor(operand: Operand, page: PageFacts) -> Expr:
    aspect = operand.aspect or VALUE
    if page.kind(operand.owner) is Kind.TENSOR_LIST and aspect.name in ("count", "size", "numel"):
        return apply("len", operand.owner)
    tensor = tensor_of(operand, page)
    match aspect:
        case Aspect("dtype" | "format" | "shape" | "rank" | "numel" as function):
            return apply(function, tensor)
        case Aspect("dims"):
            return apply("rank", tensor)
        case Aspect("tensor_numel" | "count"):
            return apply("numel", tensor)
        case Aspect("size" | "extent") if _may_be_vector(operand, page):
            return apply("numel", tensor)
        case Aspect("axis", Var(letter)) if letter.startswith(SYMBOL):
            return page.named_axis(tensor, letter)
        case Aspect("value" | "item" | "abs" | "maximum" | "minimum" | "sum"):
            return _of_list(apply("values", tensor), aspect, page)
    return _of_shape(apply("shape", tensor), aspect, page)


def _may_be_vector(operand: Operand, page: PageFacts) -> bool:
    """The "size" of a matrix may be its rank, and that of a shape is the element count only for a known vector."""
    ranks = page.ranks.get(operand.owner.name) if isinstance(operand.owner, Arg) else None
    return bool(ranks and ranks <= {0, 1}) if operand.about == "extent" else not ranks or 1 in ranks


def _of_shape(shape: Expr, aspect: Aspect, page: PageFacts) -> Expr:
    if aspect.multiplied:
        return apply("product", _of_shape(shape, replace(aspect, multiplied=False), page))
    match aspect:
        case Aspect("shape"):
            return shape
        case Aspect("rank" | "dims"):
            return apply("len", shape)
        case Aspect("numel" | "tensor_numel" | "dims_product"):
            return apply("product", shape)
        case Aspect("each_axis" | "value"):
            return page.each(shape)
        case Aspect("axis" | "item", at) if at is not None and not isinstance(at, Var):
            return Index(shape, page.each(at) if page.kind(at) is Kind.INT_LIST else at)
        case Aspect("leading", at):
            return Slice(shape, None, at)
        case Aspect("onwards", at):
            return Slice(shape, at, None)
        case Aspect("trailing", at) if at is not None:
            return Slice(shape, minus(at), None)
        case Aspect("before", at) if at is not None:
            return Slice(shape, None, minus(at))
        case Aspect("without", Const(0)):
            return Slice(shape, Const(1), None)
        case Aspect("without", Const(-1)):
            return Slice(shape, None, Const(-1))
        case Aspect("without", at) if at is not None:
            return apply("reduced", shape, at, Const(False))
    raise NotRead


def _of_list(items: Expr, aspect: Aspect, page: PageFacts) -> Expr:
    match aspect:
        case Aspect("size" | "count" | "numel" | "tensor_numel" | "extent"):
            return apply("len", items)
        case Aspect("shape") if page.kind(items) is Kind.INT_LIST:
            return items
        case Aspect("items", Const(int(at))):
            return page.each(Slice(items, Const(at) if at else None, Const(at + 2) if at + 2 else None))
        case Aspect("trailing" | "leading", Const(2)):
            return _of_list(items, Aspect("items", Const(0 if aspect.name == "leading" else -2)), page)
        case Aspect("value" | "each_axis"):
            return page.each(items)
        case Aspect("abs"):
            return apply("abs", page.each(items))
        case Aspect("item" | "axis", Const() as at):
            return Index(items, at)
        case Aspect("sum") if page.kind(items) in NUMBER_LISTS:
            name = page.fresh_name("v")
            return Over("sum", name, items, Var(name))
        case Aspect("product" | "dims_product"):
            return apply("product", items)
    raise NotRead
