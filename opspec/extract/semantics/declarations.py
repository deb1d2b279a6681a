"""The written shapes of a page, each with what tells it from the other shapes of its tensor."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from opspec.expr.build import apply
from opspec.expr.nodes import And, Apply, Arg, Compare, Const, Expr, Implies, ListOf, Or, Over, Var, conjuncts
from opspec.expr.types import Kind
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.findings import Finding
from opspec.extract.semantics.layouts import choices, laid_out_by, layout_attributes, when_laid_out
from opspec.extract.semantics.placeholders import (
    AXIS,
    CASE,
    GAP,
    LETTER,
    SHAPED,
    holds,
    is_call,
    letter,
    name_in,
    shaped,
)


class Layout(Struct, frozen=True):
    tensor: Expr
    dims: tuple[Expr, ...]
    word: str  # `BSND`, if it is written as one word

    @property
    def rank(self) -> int | None:
        return None if any(is_call(dim, GAP) for dim in self.dims) else len(self.dims)

    @property
    def spelling(self) -> str:
        """Its letters in a row, if each dim is one letter."""
        letters = [name_in(dim, LETTER) or "??" for dim in self.dims]
        return self.word or ("".join(letters) if all(len(name) == 1 for name in letters) else "")

    @property
    def initials(self) -> str:
        """`BSND` for `(B, S1, N1, D)` and for `(b, q_s, q_n, d)`."""
        names = [re.sub(r"^(?i:q|kv|k|v)_?(?=[A-Za-z])", "", name_in(dim, LETTER) or "?") for dim in self.dims]
        return self.word or "".join(name[0].upper() for name in names)

    def placed(self) -> list[tuple[int, Expr]]:
        """Each dim with its axis, counted from the end after a gap."""
        gaps = [at for at, dim in enumerate(self.dims) if is_call(dim, GAP)]
        first = gaps[0] if gaps else len(self.dims)
        return [(at if at < first else at - len(self.dims), dim) for at, dim in enumerate(self.dims) if at not in gaps]


class Declaration(Struct, frozen=True):
    """The shapes that one tensor may have, under some conditions."""

    layouts: tuple[Layout, ...]
    conditions: tuple[Expr, ...]
    products: tuple[str, ...] | None
    is_whole: bool = True  # it has no other option than these shapes

    @property
    def tensor(self) -> Expr:
        return self.layouts[0].tensor


def layout_of(node: Expr) -> Layout | None:
    match node:
        case Apply(_, (tensor, ListOf(dims), Const(str(word)))) if is_call(node, SHAPED):
            return Layout(tensor, dims, word)
    return None


def options_of(claim: Expr) -> list[Layout | None]:
    """The shape of each alternative of a claim, if it has one."""
    options = claim.items if isinstance(claim, Or) else (claim,)
    return [next(filter(None, map(layout_of, conjuncts(option))), None) for option in options]


def declarations_in(findings: Iterable[Finding]) -> Iterator[Declaration]:
    seen = set()
    for finding in findings:
        conditions = finding.scope.conditions
        for at, condition in enumerate(conditions):  # `若x的shape为(N, C)，则…` binds the letters for what follows
            if holds(condition, SHAPED) and (conditions[: at + 1], finding.scope.products) not in seen:
                seen.add((conditions[: at + 1], finding.scope.products))
                yield from _declarations(condition, conditions[: at + 1], finding.scope.products)
        if finding.force != "permit":
            yield from _declarations(finding.claim, finding.scope.conditions, finding.scope.products)


def _declarations(claim: Expr, conditions: tuple[Expr, ...], products: tuple[str, ...] | None) -> Iterator[Declaration]:
    match claim:
        case And(parts):
            for part in parts:
                yield from _declarations(part, conditions, products)
        case Implies(condition, then):
            yield from _declarations(then, (*conditions, condition), products)
        case Over():
            pass
        case _:
            options = options_of(claim)
            layouts = tuple(filter(None, options))
            if len({layout.tensor for layout in layouts}) == 1 and not isinstance(layouts[0].tensor, Var):
                parts = tuple(part for condition in conditions for part in conjuncts(condition))
                yield Declaration(layouts, parts, products, len(layouts) == len(options))


def selectors(layouts: Sequence[Layout], page: Context) -> list[Expr] | None:
    """For each layout the condition on the layout attribute under which it is meant, if there is one for each."""
    param = page.param_of(layouts[0].tensor)
    chosen = choices(param.name, page) if param else {}
    names = [layout.initials for layout in layouts]
    return [chosen[name] for name in names] if len(set(names)) == len(names) and set(names) <= set(chosen) else None


def add_implied_layouts(findings: list[Finding], page: Context) -> None:
    """A layout attribute says how its tensors are laid out, though the page may write no shape for them."""
    told = (
        found for found in declarations_in(findings) if not any(holds(c, CASE, LETTER, AXIS) for c in found.conditions)
    )
    declared = {declaration.tensor for declaration in told}
    for attribute in layout_attributes(page):
        about_it = (f for f in findings if f.subjects and f.subjects[0].value == Arg(attribute) and not f.restated)
        listing = next((finding for finding in about_it if not finding.scope.conditions), None)
        for name in laid_out_by(attribute, page):
            if listing is None or Arg(name) in declared or page.kinds[name] is not Kind.TENSOR:
                continue
            for word, chosen in choices(name, page).items():
                if len(word) in (page.ranks_of(Arg(name)) or {len(word)}):
                    scope = listing.scope.under(chosen, word)
                    for condition in when_laid_out(name, page):
                        scope = scope.under(condition, "")
                    claim = shaped(Arg(name), map(letter, word), word)
                    findings.append(Finding(listing.phrase, scope, claim, "stated", "layout"))


def has_rank(tensor: Expr, rank: int) -> Expr:
    return Compare("==", apply("rank", tensor), Const(rank))
