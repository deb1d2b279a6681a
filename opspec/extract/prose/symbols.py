"""Binds the letters of written shapes, such as `(N, C)`, to dims, and turns those shapes into plain rules."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from opspec.catalog.formats import FORMATS
from opspec.expr.build import all_of, apply, implies, one_of
from opspec.expr.nodes import Arg, Compare, Const, Expr, IfElse, Index, ListOf, Var, conjuncts, map_children, walk
from opspec.expr.types import Kind
from opspec.extract.prose.comparisons import TRUE, either
from opspec.extract.prose.facts import SYMBOL, Layout, PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.named_axes import axis_by_format
from opspec.extract.prose.scope import Found, Scope

# A shape that spells one of these says how the tensor is laid out. Two tensors laid out alike need not be of one size.
_IMAGE_LAYOUTS = frozenset({*FORMATS, "CHW", "HWC", "CDHW", "DHWC", "NLC", "CL"}) - {"NC", "ND"}
_ATTENTION_LAYOUTS = frozenset({"BSH", "SBH", "BSND", "BNSD", "TND", "NTD", "SBND", "TH"})
_RANK_WORDS = {SYMBOL + word for word in ("rank", "dimnum", "ndim")}
_BATCH_WORDS = {SYMBOL + "batch", SYMBOL + "batchsize"}  # of an image, its N
_MAX_DEFINITION_DEPTH = 6


class Binding(NamedTuple):
    value: Expr
    scope: Scope
    tensor: Expr | None = None  # whose shape gives it; None if a sentence defines it


class Symbols:
    def __init__(self, page: PageFacts, findings: Iterable[Found]) -> None:
        self.page = page
        self.bindings: dict[str, list[Binding]] = {}
        self.definitions: set[Expr] = set()  # claims that only define a letter
        stated = [(part, found.scope) for found in findings for claim in found.claims for part in conjuncts(claim)]
        self._claims = [part for part, _ in stated]
        shapes = [
            (*page.layouts[part.name], scope)
            for part, scope in stated
            if isinstance(part, Var) and part.name in page.layouts
        ]
        for tensor, layouts, scope in sorted(shapes, key=lambda shape: self._reliability(shape[0])):
            for name, value in _positions(tensor, layouts).items():
                self.bindings.setdefault(name, []).append(Binding(value, scope, tensor))
        self._spelt = {tensor: _spelling(layouts[0]) for tensor, layouts, _ in shapes}
        in_shapes = set(self.bindings)
        # A letter that the cells of several tensors each explain, as in `(t,)，t = 1或n`, is not one letter.
        self._explained = {
            (part.left, scope.subject) for part, scope in stated if isinstance(part, Compare) and _explains(part)
        }
        counts = Counter(letter.name for letter, subject in self._explained if isinstance(letter, Var) and subject)
        self._local = {name for name, count in counts.items() if count > 1}
        for part, scope in stated:
            match part:
                case Compare("==", Var(name), value) if name.startswith(SYMBOL) and name not in in_shapes:
                    self.bindings.setdefault(name, []).append(Binding(value, scope))
                    self.definitions.add(part)

    def _reliability(self, tensor: Expr) -> tuple[bool, bool, bool]:
        param = self.page.param_of(tensor)
        return param is None, bool(param and param.optional), bool(param and param.role == "output")

    def rules(self, claim: Expr, scope: Scope) -> Iterator[Expr]:
        """The claim without stand-ins. A written shape gives a rule for its rank and for each known dim."""
        if claim in self.definitions:
            if isinstance(claim, Compare) and isinstance(claim.right, Const) and not self._is_used(claim.left):
                raise NotRead  # `D必须为128`, of a D that the page does not place
            return
        if not isinstance(claim, Var) or claim.name not in self.page.layouts:
            yield self.resolved(claim, scope)
            return
        tensor, layouts = self.page.layouts[claim.name]
        options = [self._fitting(tensor, layout, scope) for layout in layouts]
        ranks = [Const(len(layout)) for layout in layouts if None not in layout]
        if len(options) == 1:
            yield from options[0]
        elif len(set(ranks)) == len(layouts):
            yield one_of(apply("rank", tensor), ranks)
            for rank, option in zip(ranks, options, strict=True):
                has_rank = Compare("==", apply("rank", tensor), rank)
                yield from (implies(has_rank, part) for part in option if part != has_rank)
        else:
            yield either(map(all_of, options))

    def _is_used(self, letter: Expr) -> bool:
        dims = (dim for _, layouts in self.page.layouts.values() for layout in layouts for dim in layout if dim)
        claims = (claim for claim in self._claims if claim not in self.definitions)
        return any(letter in walk(node) for node in chain(dims, claims))

    def resolved(self, node: Expr, scope: Scope, depth: int = 0) -> Expr:
        if not isinstance(node, Var):
            is_plain = not any(type(part) is Var for part in walk(node))
            return node if is_plain else map_children(node, lambda child: self.resolved(child, scope, depth))
        if node.name in self.page.layouts:
            tensor, layouts = self.page.layouts[node.name]
            return either(all_of(self._fitting(tensor, layout, scope)) for layout in layouts)
        if node.name in self.page.named_axes:
            return self._named_axis(*self.page.named_axes[node.name], scope)
        if not node.name.startswith(SYMBOL):
            return node
        if depth > _MAX_DEFINITION_DEPTH:
            raise NotRead
        own = [b for b in self.bindings.get(node.name, ()) if (b.tensor,) == scope.subject and _covers(b.scope, scope)]
        binding = own[0] if own and self._is_own(node, scope.subject) else self._binding(node.name, scope)
        return self.resolved(binding.value, scope, depth + 1)

    def _is_own(self, letter: Var, subject: tuple[Expr, ...]) -> bool:
        return letter.name in self._local or (letter, subject) in self._explained

    def _binding(self, name: str, scope: Scope) -> Binding:
        usable = [binding for binding in self.bindings.get(name, ()) if _covers(binding.scope, scope)]
        defined = {binding.value for binding in self.bindings.get(name, ()) if binding.tensor is None}
        if usable and (len(defined) < 2 or all(binding.scope.conditions for binding in usable)):
            return usable[0]
        inputs = self.page.tensors("input")
        if name in _RANK_WORDS and len(inputs) == 1 and self.page.kind(inputs[0]) is Kind.TENSOR:
            return Binding(apply("rank", inputs[0]), scope)
        raise NotRead

    def _named_axis(self, tensor: Expr, letter: str, scope: Scope) -> Expr:
        written = [binding for binding in self.bindings.get(letter, ()) if binding.tensor == tensor]
        for binding in written:
            if _covers(binding.scope, scope):
                return binding.value
        if letter in _BATCH_WORDS and isinstance(tensor, Arg) and tensor.name not in self.page.matrices:
            letter = SYMBOL + "N" if min(self.page.ranks.get(tensor.name, {0})) >= 4 else letter
        if tensor in self._spelt or len(letter) != 2:
            raise NotRead
        return axis_by_format(tensor, letter[1], self.page)

    def _fitting(self, tensor: Expr, layout: Layout, scope: Scope) -> list[Expr]:
        """What must hold for the tensor to have one written shape. A dim that nothing else gives is free."""
        dims = [(at, self._dim(tensor, item, scope, layout.count(item) > 1)) for at, item in _placed(layout)]
        own = _positions(tensor, [layout])
        known = [(at, dim) for at, dim in dims if dim and dim != Index(apply("shape", tensor), Const(at))]
        if len(known) == len(layout) and not any(dim in own.values() for _, dim in known) and layout:
            return [Compare("==", apply("shape", tensor), ListOf(tuple(dim for _, dim in known)))]
        rank = Compare(">=" if None in layout else "==", apply("rank", tensor), Const(len(dims)))
        parts = [Compare("==", Index(apply("shape", tensor), Const(at)), dim) for at, dim in known]
        return [rank if dims or not layout else TRUE, *parts]

    def _dim(self, tensor: Expr, item: Expr, scope: Scope, repeated: bool) -> Expr | None:
        try:
            if isinstance(item, Var) and item.name.startswith(SYMBOL):
                binder = self._binding(item.name, scope).tensor
                if self._is_own(item, (tensor,)) and binder not in (None, tensor):
                    return None
                if binder is not None and self._only_laid_out_alike(tensor, binder, item.name):
                    return None
                if binder == tensor and not repeated:
                    return None
            dim = self.resolved(item, scope)
        except NotRead:
            return None
        return None if dim == Const(-1) else dim

    def _only_laid_out_alike(self, tensor: Expr, other: Expr, letter: str) -> bool:
        spellings = {self._spelt.get(tensor, ""), self._spelt.get(other, "")}
        if spellings <= _ATTENTION_LAYOUTS:
            return letter != SYMBOL + "B" and any("layout" in name.lower() for name in self.page.params)
        return spellings <= _IMAGE_LAYOUTS


def _explains(claim: Compare) -> bool:
    """`t = 1或n` and `t = m` say what `t` is; `m与x的m一致` only ties it to an axis."""
    is_axis = isinstance(claim.right, Var) and not claim.right.name.startswith(SYMBOL)
    return claim.op in ("==", "in") and not is_axis


def _covers(outer: Scope, inner: Scope) -> bool:
    """Whether what is said under `outer` also holds under `inner`."""
    products = outer.products is None or (inner.products is not None and set(inner.products) <= set(outer.products))
    return products and set(outer.conditions) <= set(inner.conditions)


def _spelling(layout: Layout) -> str:
    return "".join(item.name.removeprefix(SYMBOL) if isinstance(item, Var) else "?" for item in layout)


def _placed(layout: Layout) -> list[tuple[int, Expr]]:
    """Each dim with its axis, counted from the end after an ellipsis."""
    gap = layout.index(None) if None in layout else len(layout)
    return [(at if at < gap else at - len(layout), item) for at, item in enumerate(layout) if item is not None]


def _positions(tensor: Expr, layouts: Iterable[Layout]) -> dict[str, Expr]:
    """The dim of `tensor` for each letter that can be found whichever of the layouts it has."""
    options = list(layouts)
    shape = apply("shape", tensor)
    found: dict[str, Expr] = {}
    for _, letter in _placed(options[0]):
        if not (isinstance(letter, Var) and letter.name.startswith(SYMBOL) and all(letter in o for o in options)):
            continue
        axes = [next(at for at, item in _placed(option) if item == letter) for option in options]
        from_end = {
            at - len(option) if at >= 0 and None not in option else at for at, option in zip(axes, options, strict=True)
        }
        if len(set(axes)) == 1 or len(from_end) == 1:
            found[letter.name] = Index(shape, Const(axes[0] if len(set(axes)) == 1 else from_end.pop()))
        elif len(options) == 2 and len(options[0]) != len(options[1]) and None not in options[0]:
            has_first = Compare("==", apply("rank", tensor), Const(len(options[0])))
            found[letter.name] = IfElse(has_first, Index(shape, Const(axes[0])), Index(shape, Const(axes[1])))
    return found
