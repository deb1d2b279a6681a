"""Binds the letters of a page, such as `N` and `S1`, to dims and to the formulas that define them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from opspec.expr.build import all_of, apply, negate
from opspec.expr.nodes import (
    Apply,
    Arg,
    Arith,
    Compare,
    Const,
    Expr,
    IfElse,
    Index,
    Named,
    SetOf,
    Slice,
    children,
    conjuncts,
    map_children,
    walk,
)
from opspec.expr.types import Kind
from opspec.extract.semantics.arithmetic import whole
from opspec.extract.semantics.axes import axis_by_format, lettered_formats, shared_axis
from opspec.extract.semantics.comparisons import either
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.declarations import Declaration, Layout, declarations_in, has_rank, selectors
from opspec.extract.semantics.findings import Finding, Scope
from opspec.extract.semantics.names import folded
from opspec.extract.semantics.placeholders import AXIS, CASE, GAP, LETTER, SHAPED, NotRead, holds, is_call, name_in
from opspec.extract.semantics.shapes import IMAGE_LAYOUTS, spelt_axes

_RANK_WORDS = ("rank", "dimnum", "ndim")
_MAX_DEPTH = 6  # of definitions
_MAX_BRANCHES = 12
# Words for one axis.
_SYNONYMS = {
    "B": ("batch", "batchsize", "bs", "b"),
    "batch": ("B", "batchsize", "b"),
    "batchsize": ("B", "batch", "b"),
    "headdim": ("D", "headsize", "d"),
    "headnum": ("N", "numheads", "numhead", "n"),
    "numhead": ("N", "headnum", "numheads"),
    "numheads": ("N", "headnum", "numhead"),
    "seqlen": ("S", "s"),
}
# `Sq`, `S1` and `Q_S` are the S of the query; `Nkv`, `N2` and `KV_N` the N of the key.
_QUALIFIED = re.compile(r"([bsndth])(q|qk|kv|k|v|1|2)|(q|qk|kv|k|v)([bsndth])")
_ROLES = {"q": "query", "qk": "query", "1": "query", "k": "key", "kv": "key", "2": "key", "v": "value"}


class Place(Struct, frozen=True):
    """What a letter is, where some conditions hold."""

    value: Expr
    conditions: tuple[Expr, ...]
    products: tuple[str, ...] | None
    tensor: Expr | None = None  # whose shape gives it; None if a sentence defines it
    spelling: str = ""  # of that shape


def key_of(name: str) -> str:
    return name if len(name) == 1 else folded(name)


class Letters:
    def __init__(self, page: Context, findings: Sequence[Finding]) -> None:
        self.page = page
        self.definitions: dict[Expr, Expr] = {}  # the claims that only define a letter, and the value that each gives
        self.used: set[Expr] = set()  # those values that a rule has used
        self.declarations = sorted(declarations_in(findings), key=lambda found: self._reliability(found))
        self._places: dict[str, list[Place]] = {}
        self._names: dict[Expr, Named] = {}
        for declaration in self.declarations:
            for key, place in self._places_in(declaration):
                self._places.setdefault(key, []).append(place)
        for places in self._places.values():  # The first that can be used binds the letter.
            places.sort(key=lambda place: (page.order(place.tensor)[0::2], bool(place.conditions)))
        self._roles = {role: self._tensor_called(role) for role in ("query", "key", "value")}
        stated = [(part, f) for f in findings if f.force != "permit" for part in conjuncts(f.claim)]
        # A letter that the cells of several tensors each explain, as in `(t,)，t = 1或n`, is not one letter.
        self._explained = {
            (name, f.scope.subject[0].owner) for part, f in stated if f.scope.subject and (name := _explained(part))
        }
        self._local = {name for name, count in Counter(name for name, _ in self._explained).items() if count > 1}
        # Nor is one of which the page says different things for different tensors: `q的D为512`, `k的D为640`.
        said: dict[str, dict[Expr, Expr]] = {}
        for part, _ in stated:
            if isinstance(part, Compare) and (name := name_in(part.left, AXIS)) and not holds(part.right, AXIS):
                said.setdefault(key_of(name), {})[children(part.left)[0]] = part.right
        self._local |= {name for name, values in said.items() if len(set(values.values())) > 1}
        self._define(stated)

    def _reliability(self, declaration: Declaration) -> tuple[object, ...]:
        return any(holds(part, CASE) for part in declaration.conditions), *self.page.order(declaration.tensor)

    def _tensor_called(self, role: str) -> Arg | None:
        name = self.page.names.param(role) or self.page.names.param(role[0])
        return Arg(name) if name and self.page.kinds[name] is Kind.TENSOR else None

    def _define(self, stated: list[tuple[Expr, Finding]]) -> None:
        in_shapes = set(self._places)
        for part, finding in stated:
            if isinstance(part, Compare) and part.op == "==":
                for side, other in ((part.left, part.right), (part.right, part.left)):
                    name = key_of(name_in(side, LETTER) or "")
                    is_free = name and name not in in_shapes and not self._has_axis(name)
                    if is_free and (side is part.left or name not in self._places):
                        conditions = tuple(found for whole_ in finding.scope.conditions for found in conjuncts(whole_))
                        self._places.setdefault(name, []).append(Place(other, conditions, finding.scope.products))
                        self.definitions[part] = other
                        break

    def _has_axis(self, key: str) -> bool:
        """Whether a qualified letter such as `Q_D` is an axis of a written shape."""
        qualified = self._qualified(key)
        return qualified is not None and any(
            place.tensor == qualified[0] for place in self._places.get(qualified[1], ())
        )

    def _places_in(self, declaration: Declaration) -> Iterator[tuple[str, Place]]:
        layouts, tensor = declaration.layouts, declaration.tensor
        shape = apply("shape", tensor)
        positions = [_positions(layout) for layout in layouts]
        chosen_by = selectors(layouts, self.page) if len(layouts) > 1 else None

        def place(value: Expr, layout: Layout, *guards: Expr) -> Place:
            return Place(value, (*declaration.conditions, *guards), declaration.products, tensor, layout.spelling)

        for name in dict.fromkeys(name for found in positions for name in found):
            everywhere = _common_axis(name, layouts, positions) if declaration.is_whole else None
            if everywhere is not None:
                yield name, place(Index(shape, Const(everywhere)), layouts[0])
                continue
            for at, layout in enumerate(layouts):
                rivals = [other for other, rival in enumerate(layouts) if rival.rank in (layout.rank, None)]
                if name not in positions[at]:
                    continue
                if chosen_by:
                    yield name, place(Index(shape, Const(positions[at][name])), layout, chosen_by[at])
                elif (
                    layout.rank
                    and rivals[0] == at
                    and all(positions[r].get(name) == positions[at][name] for r in rivals)
                ):
                    yield name, place(Index(shape, Const(positions[at][name])), layout, has_rank(tensor, layout.rank))
        if len(layouts) == 1:
            yield from ((f"{run}…", place(dims, layouts[0])) for run, dims in _runs(layouts[0]))

    # Looking letters up.

    def resolved(self, node: Expr, scope: Scope, depth: int = 0) -> Expr:
        """With every letter and named axis replaced. Raises `NotRead` if one of them is bound nowhere."""
        if depth > _MAX_DEPTH:
            raise NotRead("its letters are defined in a circle")
        if type(node) is not Apply or node.function not in (LETTER, AXIS):
            return map_children(node, lambda child: self.resolved(child, scope, depth))
        if node.function == AXIS:
            return self._axis(node.args[0], name_in(node, AXIS) or "", scope, depth)
        return self._letter(name_in(node, LETTER) or "", scope, depth)

    def is_bound(self, name: str) -> bool:
        return key_of(name) in self._places

    def _letter(self, name: str, scope: Scope, depth: int) -> Expr:
        key = key_of(name)
        subject = scope.subject[0].owner if len(scope.subject) == 1 else None
        places = self._usable(self._places.get(key, ()), scope)
        own = [place for place in places if place.tensor == subject]
        if own and subject and (self._is_own(key, subject) or own[0].spelling in IMAGE_LAYOUTS or self._is_loose(key)):
            return self._value(name, own, scope, depth)
        qualified = self._qualified(key)
        if qualified and not any(place.tensor in self._roles.values() for place in places):
            try:
                return self._axis(*qualified, scope, depth, name)
            except NotRead:
                pass
        if not self._places.get(key):
            others = (key.swapcase(), *_SYNONYMS.get(key, ())) if len(key) == 1 else _SYNONYMS.get(key, ())
            places = next(
                (found for other in others if (found := self._usable(self._places.get(other, ()), scope))), []
            )
            return self._value(name, places, scope, depth) if places else self._unwritten(name)
        if not places or (key in self._local and places[0].tensor):
            raise NotRead(f"it is not clear what {name} is here")
        return self._value(name, places, scope, depth)

    def _unwritten(self, name: str) -> Expr:
        """A letter that no shape has may be the rank of the only input, or an axis of the formats of the first."""
        inputs = [tensor for tensor in self.page.tensors("input") if self.page.kind(tensor) is Kind.TENSOR]
        if len(inputs) == 1 and folded(name) in _RANK_WORDS:
            return apply("rank", inputs[0])
        if inputs and len(name) == 1 and any(name in fmt for fmt in lettered_formats(inputs[0].name, self.page)):
            return axis_by_format(inputs[0], name, self.page)
        raise NotRead(f"no shape or sentence of the page says what {name} is")

    def _qualified(self, key: str) -> tuple[Arg, str] | None:
        match = _QUALIFIED.fullmatch(key) if self._roles["query"] and self._roles["key"] else None
        tensor = self._roles[_ROLES[match[2] or match[3]]] if match else None
        return (tensor, (match[1] or match[4]).upper()) if match and tensor else None

    def _is_loose(self, key: str) -> bool:
        """Where an attention page only spells layouts, each tensor has its own N, S and D."""
        query = self._roles["query"]
        if key not in "NSTHD" or not query or not self._roles["key"]:
            return False
        own = [layout for found in self.declarations if found.tensor == query for layout in found.layouts]
        return all(spelt_axes(layout.spelling) for layout in own)

    def _is_own(self, key: str, tensor: Expr | None) -> bool:
        return key in self._local or (key, tensor) in self._explained

    def _axis(self, tensor: Expr, name: str, scope: Scope, depth: int, called: str = "") -> Expr:
        """The axis of this tensor, by its own letter, by a synonym, or by a letter such as `N2` that qualifies it."""
        key = key_of(name)
        own = {other: [p for p in places if p.tensor == tensor] for other, places in self._places.items()}
        own = {other: places for other, places in own.items() if places}
        is_image = any(place.spelling in IMAGE_LAYOUTS for places in own.values() for place in places)
        for wanted in (
            key,
            key.swapcase() if len(key) == 1 else key,
            *_SYNONYMS.get(key, ()),
            *"N" * (is_image and "batch" in key),
        ):
            alike = [
                other
                for other in own
                if (found := _QUALIFIED.fullmatch(other)) and (found[1] or found[4]) == wanted.lower()
            ]
            for other in [wanted] if wanted in own else alike[: len(alike) == 1]:
                if places := self._usable(own[other], scope):
                    return self._value(called or f"{name}_{getattr(tensor, 'name', '')}", places, scope, depth)
        if name == "reduce":
            return shared_axis(tensor, self.page)
        if any(found.tensor == tensor for found in self.declarations) or self.page.kind(tensor) is not Kind.TENSOR:
            if scope.subject and scope.subject[0].owner == tensor and self.is_bound(name) and not self._roles["query"]:
                return self._letter(name, scope, depth)
            raise NotRead(f"the shape of {getattr(tensor, 'name', 'it')} has no axis {name}")
        if key in ("batch", "batchsize"):
            is_image = isinstance(tensor, Arg) and bool(lettered_formats(tensor.name, self.page))
            name = "N" if is_image or min(self.page.ranks_of(tensor), default=0) >= 3 else name
        elif (self._roles["query"] and self._roles["key"]) or (
            self.is_bound(name) and not lettered_formats(getattr(tensor, "name", ""), self.page) and name != "C"
        ):
            raise NotRead(f"the page does not say which axis of {getattr(tensor, 'name', 'it')} is {name}")
        return axis_by_format(tensor, name, self.page)

    def _usable(self, places: Sequence[Place], scope: Scope) -> list[Place]:
        """Those that can hold under the scope, with the conditions that it does not settle."""
        known = {part for condition in scope.conditions for part in conjuncts(condition)}
        usable = []
        for place in places:
            if place.products is not None and not set(scope.products or self.page.supported) <= set(place.products):
                continue
            open_ = [part for part in place.conditions if part not in known and not _follows(part, known)]
            if not any(holds(part, CASE, LETTER, AXIS, SHAPED) or _is_ruled_out(part, known) for part in open_):
                usable.append(
                    Place(place.value, tuple(open_), None, place.tensor, place.spelling)
                    if len(open_) < len(place.conditions)
                    else place
                )
        return usable

    def _value(self, name: str, places: list[Place], scope: Scope, depth: int) -> Expr:
        """From one tensor or from the definitions, with a branch for each condition."""
        source = places[0].tensor
        own = [place for place in places if place.tensor == source][:_MAX_BRANCHES]
        sure = [place.value for place in own if not place.conditions]
        if source is None and len(set(sure)) > 1:
            raise NotRead(f"{name} is defined in several ways")
        if sure and source is not None:
            return sure[0]
        self.used.update(place.value for place in own)
        branches: dict[Expr, list[Expr]] = {}
        for place in own:
            if place.conditions:
                branches.setdefault(place.value, []).append(all_of(place.conditions))
        value: Expr = self.resolved(sure[0], scope, depth + 1) if sure else apply("unknown")
        for branch, conditions in reversed(branches.items()):
            value = IfElse(either(conditions), self.resolved(branch, scope, depth + 1), value)
        if source is None and holds(value, "shape", "len") | isinstance(value, IfElse) and not isinstance(value, Index):
            value = whole(value) if self.page.kind(whole(value)) is Kind.INT else value
        return self._named(name, value) if isinstance(value, IfElse) else value

    def _named(self, name: str, value: Expr) -> Named:
        if value not in self._names:
            taken = {named.name for named in self._names.values()} | set(self.page.params)
            while name in taken:
                name += "_"
            self._names[value] = Named(name, value)
        return self._names[value]

    def dim_of(self, layout: Layout, at: int, dim: Expr, scope: Scope) -> Expr | None:
        """What one dim of a written shape must be. None if it is free, or is what binds its letter."""
        name = name_in(dim, LETTER)
        if name is None:
            return whole(self.resolved(dim, scope))
        key, tensor = key_of(name), layout.tensor
        first = next(position for position, other in layout.placed() if other == dim)
        is_loose = self._is_loose(key) and not (key == "N" and any(self._is_of_query(other) for other in layout.dims))
        if first != at:
            return None if is_loose else Index(apply("shape", tensor), Const(first))
        places = self._usable(self._places.get(key, ()), scope)
        binder = places[0] if places else None
        if binder is None or is_loose or self._is_own(key, tensor):
            return None
        qualified = self._qualified(key)
        if not (qualified and tensor not in self._roles.values()):
            is_alike = {binder.spelling, layout.spelling} <= IMAGE_LAYOUTS
            if binder.tensor == tensor or is_alike:
                return None
        try:
            found = self._letter(name, Scope(products=scope.products, conditions=scope.conditions), 0)
        except NotRead:
            return None
        return None if _reads_only(found, tensor) else whole(found)

    def _is_of_query(self, dim: Expr) -> bool:
        qualified = self._qualified(key_of(name_in(dim, LETTER) or ""))
        return qualified is not None and qualified[0] == self._roles["query"]

    def run_of(self, layout: Layout, scope: Scope) -> Iterator[Expr]:
        """What the named gaps of a shape demand: `[R1, ..., Rj]` beside `[A1, ..., Ai, R1, ..., Rj]`."""
        shape, rank = apply("shape", layout.tensor), apply("rank", layout.tensor)
        runs = [name_in(dim, GAP) for dim in layout.dims]
        for other in (
            found.layouts[0] for found in self.declarations if len(found.layouts) == 1 and not found.conditions
        ):
            theirs, whole_shape = [name_in(dim, GAP) for dim in other.dims], apply("shape", other.tensor)
            if len(theirs) == 2 and all(theirs) and "1" not in theirs and other.tensor != layout.tensor:
                if runs == theirs[1:]:
                    yield Compare("<=", rank, apply("rank", other.tensor))
                    yield Compare("==", shape, Slice(whole_shape, Arith("-", apply("rank", other.tensor), rank), None))
                elif runs == [theirs[0], "1"]:
                    yield Compare("==", rank, apply("rank", other.tensor))
                    yield apply("broadcasts_to", shape, whole_shape)
                return
        for run, dims in _runs(layout):
            places = self._usable(self._places.get(f"{run}…", ()), scope)
            if places and not places[0].conditions and places[0].tensor != layout.tensor:
                yield Compare("==", dims, places[0].value)


def _reads_only(value: Expr, tensor: Expr) -> bool:
    shapes = {node.args[0] for node in walk(value) if type(node) is Apply and node.function == "shape"}
    return shapes == {tensor} and isinstance(value, (Index, Named))


def _positions(layout: Layout) -> dict[str, int]:
    found: dict[str, int] = {}
    for at, dim in layout.placed():
        if name := name_in(dim, LETTER):
            found.setdefault(key_of(name), at)
    return found


def _common_axis(name: str, layouts: Sequence[Layout], positions: Sequence[dict[str, int]]) -> int | None:
    """The axis that a letter has in every layout, counted from the front or from the end."""
    if not all(name in found for found in positions):
        return None
    axes = {found[name] for found in positions}
    from_end = {
        found[name] - (layout.rank or 0) * (found[name] >= 0) for layout, found in zip(layouts, positions, strict=True)
    }
    return axes.pop() if len(axes) == 1 else from_end.pop() if len(from_end) == 1 and min(from_end) < 0 else None


def _runs(layout: Layout) -> Iterator[tuple[str, Expr]]:
    """The one named gap of a shape, and its dims."""
    gaps = [at for at, dim in enumerate(layout.dims) if is_call(dim, GAP)]
    if len(gaps) == 1 and (name := name_in(layout.dims[gaps[0]], GAP)) and name != "1":
        after = len(layout.dims) - gaps[0] - 1
        ends = Const(gaps[0]) if gaps[0] else None, Const(-after) if after else None
        shape = apply("shape", layout.tensor)
        yield name, Slice(shape, *ends) if any(ends) else shape


def _explained(claim: Expr) -> str | None:
    """`t = 1或n` and `t = m` say what `t` is; `m与x的m一致` only ties it to an axis."""
    if (
        isinstance(claim, Compare)
        and claim.op in ("==", "in")
        and not is_call(claim.right, AXIS)
        and holds(claim.right, LETTER)
    ):
        return key_of(name) if (name := name_in(claim.left, LETTER)) else None
    return None


def _literals(condition: Expr) -> tuple[Expr, frozenset[Expr]] | None:
    match condition:
        case Compare("==", value, Const() as only):
            return value, frozenset({only})
        case Compare("in", value, SetOf(items)):
            return value, frozenset(items)
    return None


def _follows(condition: Expr, known: set[Expr]) -> bool:
    wanted = _literals(condition)
    return wanted is not None and any(
        found and found[0] == wanted[0] and found[1] <= wanted[1] for found in map(_literals, known)
    )


def _is_ruled_out(condition: Expr, known: set[Expr]) -> bool:
    wanted = _literals(condition)
    disjoint = wanted and any(
        found and found[0] == wanted[0] and not found[1] & wanted[1] for found in map(_literals, known)
    )
    return bool(disjoint) or negate(condition) in known
