"""What holds between the members of a noun phrase: sameness, broadcasting, promotion and casting."""

from msgspec.structs import replace

from opspec.expr.build import all_of, apply
from opspec.expr.nodes import Apply, Arg, Arith, Compare, Const, Dtype, Expr, Index, Or, Slice
from opspec.expr.types import NUMBERS, TENSORS, Kind
from opspec.extract.prose.comparisons import either, equal
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.nouns import Group, promoted_type
from opspec.extract.prose.operands import DTYPE, SHAPE, VALUE, Aspect, Operand, meaning, tensor_of
from opspec.extract.prose.quantifiers import quantified

_WHOLE_TENSOR = ("dtype", "format", "shape", "rank", "dims", "numel")


def columns(groups: tuple[Group, ...], cursor: Cursor, default: Aspect | None) -> list[list[Operand]]:
    """The operands to relate, one list for each aspect: in `a、b的shape和类型与c一致`, c takes on both aspects."""
    page = cursor.page
    merged = _with_owners(groups, cursor)
    stated = next((group.aspects for group in merged if group.aspects), (default,))
    width = max(len(group.aspects) or len(stated) for group in merged)
    if len(merged) == len(merged[0].owners) == 1 and width > 1 and all(a and a.name == "axis" for a in stated):
        return [[Operand(merged[0].owners[0], aspect) for aspect in stated]]
    table: list[list[Operand]] = [[] for _ in range(width)]
    for group in merged:
        aspects = group.aspects or stated
        if len(group.owners) == width > 1 and not group.aspects and all(page.kind(o) in NUMBERS for o in group.owners):
            for column, owner in zip(table, group.owners, strict=True):  # H、W与size[0]、size[1]一致: pair by pair
                column.append(Operand(owner))
            continue
        if set(aspects) == set(stated):
            aspects = stated
        if len(aspects) not in (1, width):
            raise NotRead
        for column, aspect in zip(table, aspects * (width // len(aspects)), strict=True):
            column += _members(group, aspect, cursor.page)
    return table


def _with_owners(groups: tuple[Group, ...], cursor: Cursor) -> list[Group]:
    merged: list[Group] = []
    for group in groups:
        if group.owners:
            merged.append(group)
        elif not merged:
            merged.append(replace(group, owners=cursor.subject or cursor.topic or cursor.implied()))
        elif merged[-1].aspects and len(merged) > 1 and group.aspects[0].name not in _WHOLE_TENSOR:
            raise NotRead
        else:  # `与x同shape`, `与x具有相同的类型`
            merged[-1] = replace(merged[-1], aspects=merged[-1].aspects + group.aspects)
    if not merged:
        raise NotRead
    return merged


def _members(group: Group, aspect: Aspect | None, page: PageFacts) -> list[Operand]:
    """In `dim与x的维度数`, the number `dim` stands for itself."""
    own_value = aspect is not None and aspect.name not in ("dtype", "abs")
    return [
        Operand(owner, None if own_value and page.kind(owner) in NUMBERS else aspect, group.blanket)
        for owner in group.owners
    ]


def narrowed(column: list[Operand], page: PageFacts) -> list[Operand]:
    """Without those that a blanket word does not reach, because the page says something else of them."""
    named = [operand for operand in column if not operand.blanket]
    if len(named) == len(column):
        return column
    anchor = (named or column)[0].owner
    kept = [operand for operand in column if not operand.blanket or _resembles(operand, anchor, page)]
    covered = [operand for operand in kept if operand.blanket and operand.owner != anchor]
    if named and len(covered) > 1 and column[0].about != "dtype" and not _all_outputs(covered, page):
        raise NotRead  # "the same shape as the input" does not say which
    return kept


def _all_outputs(operands: list[Operand], page: PageFacts) -> bool:
    return all((param := page.param_of(operand.owner)) and param.role == "output" for operand in operands)


def _resembles(operand: Operand, anchor: Expr, page: PageFacts) -> bool:
    if not isinstance(operand.owner, Arg) or not isinstance(anchor, Arg):
        return True
    if operand.about == "dtype":
        ours, theirs = (page.dtypes.get(name) for name in (operand.owner.name, anchor.name))
        return not ours or not theirs or ours == theirs
    if operand.about == "format":
        return page.formats.get(operand.owner.name) == page.formats.get(anchor.name)
    ranks = [page.ranks.get(name) for name in (operand.owner.name, anchor.name)]
    scalars = [name in page.scalars for name in (operand.owner.name, anchor.name)]
    return scalars[0] == scalars[1] and (not ranks[0] or not ranks[1] or ranks[0] == ranks[1])


def sameness(column: list[Operand], cursor: Cursor) -> list[Expr]:
    page = cursor.page
    column = list(dict.fromkeys(narrowed(column, page)))
    if any(operand.aspect is None and page.kind(operand.owner) in TENSORS for operand in column):
        raise NotRead  # the same in what?
    if len(column) == 1:
        return _within(column[0], cursor)
    if any(operand.about == "rest" for operand in column):
        return _rest_alike(column, cursor)
    if len(column) == 2 and column[0].about == "maximum":
        each, bound = meaning(column[0].viewed(VALUE), page), meaning(column[1], page)
        return [Compare("<=", each, bound), quantified(Compare("==", each, bound), page, "any")]
    if any(operand.about == "tail" for operand in column):
        return _tail_alike(column, page)
    partial = next((o.aspect for o in column if o.aspect and o.aspect.loosely and not o.aspect.multiplied), None)
    if partial and any(operand.about in ("shape", "dims") for operand in column):
        readings = [
            [o.viewed(whole) if o.about in ("shape", "dims") else o for o in column] for whole in (partial, SHAPE)
        ]
        return [either(all_of(_equalities(reading, page)) for reading in readings)]
    return _equalities(column, page)


def _equalities(column: list[Operand], page: PageFacts) -> list[Expr]:
    values = [meaning(operand, page) for operand in _comparable(column)]
    # The anchor is present in every call, if any of them is: a rule about an absent argument decides nothing.
    anchor = min(range(len(column)), key=lambda at: page.order(column[at].owner))
    return [equal(value, values[anchor], page) for value in values if value != values[anchor]]


def _comparable(column: list[Operand]) -> list[Operand]:
    """Beside one dim, the 维度 or "length" of a tensor is its element count; "every dim" of two is their shape."""
    abouts = {operand.about for operand in column}
    if "each_axis" in abouts:
        if not abouts <= {"each_axis", "shape", "dims"}:
            raise NotRead
        return [operand.viewed(SHAPE) for operand in column]
    if "axis" in abouts:
        return [o.viewed(Aspect("numel")) if o.about in ("extent", "dims") else o for o in column]
    if abouts in ({"shape", "dims"}, {"shape", "rank"}):
        return [operand.viewed(Aspect("dims")) for operand in column]
    if abouts & {"without", "before", "leading", "trailing"} and "dims" in abouts:
        raise NotRead
    return column


def _within(operand: Operand, cursor: Cursor) -> list[Expr]:
    """One subject: the tensors of a list, the dims of a shape, or the last two dims."""
    page = cursor.page
    if page.kind(operand.owner) is Kind.TENSOR_LIST and operand.about in _WHOLE_TENSOR:
        first = Operand(Index(operand.owner, Const(0)), operand.aspect)
        return [equal(meaning(operand, page), meaning(first, page), page)]
    shape = apply("shape", tensor_of(operand, page))
    if operand.aspect == Aspect("trailing", Const(2)):
        return [Compare("==", Index(shape, Const(-1)), Index(shape, Const(-2)))]
    if operand.about == "each_axis":
        return [Compare("==", page.each(shape), Index(shape, Const(0)))]
    raise NotRead


def _tail_alike(column: list[Operand], page: PageFacts) -> list[Expr]:
    """`gamma的shape与x的后几维一致`."""
    *short, long = sorted(column, key=lambda operand: operand.about == "tail")
    if any(operand.about not in ("shape", "dims", "each_axis") for operand in short):
        raise NotRead
    whole = tensor_of(long, page)
    starts = [
        (tensor, Arith("-", apply("rank", whole), apply("rank", tensor)))
        for tensor in (tensor_of(o, page) for o in short)
    ]
    return [
        Compare("==", apply("shape", tensor), Slice(apply("shape", whole), start, None)) for tensor, start in starts
    ]


def _rest_alike(column: list[Operand], cursor: Cursor) -> list[Expr]:
    """`其余维度与x一致`, after the sentence has said what one axis is."""
    if len(set(cursor.axes_named)) != 1 or not all(o.about in ("rest", "shape", "dims") for o in column):
        raise NotRead
    without = Aspect("without", cursor.axes_named[0])
    return sameness([operand.viewed(without) for operand in column], cursor)


def broadcasting(column: list[Operand], cursor: Cursor) -> list[Expr]:
    page = cursor.page
    column = [o for o in narrowed(column, page) if page.kind(o.owner) is not Kind.SCALAR]
    shapes = tuple(dict.fromkeys(shape_of(operand, page) for operand in column))
    if len(shapes) < 2:
        raise NotRead
    if all(isinstance(o.owner, Arg) and o.owner.name in page.matrices and o.about in (None, "shape") for o in column):
        return together("broadcastable", tuple(Slice(shape, None, Const(-2)) for shape in shapes), page)
    if all(isinstance(shape, Apply) and shape.function == "shape" for shape in shapes):
        cursor.broadcast = tuple(operand.owner for operand in column)
        page.broadcast = page.joined(page.broadcast, cursor.broadcast)
    return together("broadcastable", shapes, page)


def shape_of(operand: Operand, page: PageFacts) -> Expr:
    shape = meaning(operand.viewed(SHAPE) if operand.about in (None, "dims") else operand, page)
    if page.kind(shape) is not Kind.INT_LIST or not isinstance(shape, (Apply, Slice)):
        raise NotRead
    return shape


def together(function: str, shapes: tuple[Expr, ...], page: PageFacts) -> list[Expr]:
    """The relation among the required tensors, and for each optional one beside them, so that none goes unchecked."""

    def position(shape: Expr) -> tuple[bool, bool, bool, int]:
        return page.order(shape.args[0] if isinstance(shape, Apply) else shape)

    ordered = sorted(shapes, key=position)
    required = [shape for shape in ordered if not position(shape)[0]]
    optional = ordered[len(required) :]
    claims = [required] + [[*required, shape] for shape in optional] + [ordered] * (len(optional) > 1)
    return [apply(function, *members) for members in claims if len(members) > 1]


def promotion(column: list[Operand], cursor: Cursor) -> list[Expr]:
    page = cursor.page
    members = sorted(dict.fromkeys(narrowed(column, page)), key=lambda operand: page.order(operand.owner))
    owners = tuple(operand.owner for operand in members)
    if len(owners) < 2 or any(operand.about not in (None, "dtype") for operand in members):
        raise NotRead
    page.promoted = page.joined(page.promoted, owners)
    return [apply("promotable", promoted_type(cursor, owners[:at]) if at > 1 else owners[0], owners[at])
            for at in range(1, len(owners))]  # fmt: skip


def casting(source: Operand, target: Operand, page: PageFacts) -> Expr:
    """Results flow into outputs, so a page that casts an output to something may mean the reverse."""
    param = page.param_of(source.owner)
    if {source.about, target.about} - {None, "dtype"}:
        raise NotRead
    types = [meaning(operand.viewed(DTYPE), page) for operand in (source, target)]
    if not param or param.role != "output" or source.owner == target.owner:
        return apply("castable", *types)
    backwards = apply("castable", *reversed(types))
    return Or((apply("castable", *types), backwards)) if isinstance(target.owner, (Arg, Dtype)) else backwards
