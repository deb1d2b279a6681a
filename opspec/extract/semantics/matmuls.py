"""The axis that the factors of a matrix product share, where only the formula says so."""

import re
from collections.abc import Iterator

from opspec.expr.build import apply, negate, one_of
from opspec.expr.nodes import Arg, Compare, Const, Dtype, Expr, Index
from opspec.expr.types import Kind
from opspec.extract.outline import MATMUL, Source
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.findings import Clause, Scope
from opspec.extract.text.characters import evened

_WRITTEN_SHAPE = re.compile(r"[(\[] ?[A-Za-z]\w*, ?[A-Za-z]|Reduce", re.ASCII)
_REORDERS = re.compile(r"(?i)trans|perm|adj")


def read_matmuls(page: Context) -> Iterator[Clause]:
    """Only for aclnn, where a transposed factor is a view with its dims in the usual order."""
    flags = [name for name in page.params if _REORDERS.search(name)]
    if page.outline.layer != "aclnn" or any(page.kinds[flag] is not Kind.BOOL for flag in flags):
        return
    for passage in page.outline.passages:
        found = MATMUL.fullmatch(passage.text) if passage.source is Source.OVERVIEW else None
        names = [page.names.param(word) for word in found.groups() if word] if found else []
        if factors := _factors(names, page):
            clause = Clause(passage, passage.line, passage.text)
            conditions = (*(negate(Arg(flag)) for flag in flags), *_plain(*factors, page))
            left, right = (apply("shape", _first(factor, page)) for factor in factors)
            claim = Compare("==", Index(right, Const(-2)), Index(left, Const(-1)))
            clause.phrase(Scope(conditions=conditions)).find(claim, "stated", "matmul")
            yield clause


def _factors(names: list[str | None], page: Context) -> tuple[Arg, Arg] | None:
    """None if their cells give their shapes, which then say more than the formula does."""
    inputs = [Arg(name) for name in names if name and Arg(name) in page.tensors("input")]
    inputs = [factor for factor in inputs if "scale" not in factor.name.lower()]  # a scale has a layout of its own
    if len(set(inputs)) != 2 or page.kind(inputs[0]) is not page.kind(inputs[1]):
        return None
    cells = (passage.text for passage in page.outline.passages if passage.subject in names)
    return None if any(map(_WRITTEN_SHAPE.search, map(evened, cells))) else (inputs[0], inputs[1])


def _first(factor: Arg, page: Context) -> Expr:
    return Index(factor, Const(0)) if page.kind(factor) is Kind.TENSOR_LIST else factor


def _plain(left: Arg, right: Arg, page: Context) -> Iterator[Expr]:
    """A factor of another dtype may be packed, and one with more dims may be tiled."""
    if page.kind(left) is Kind.TENSOR_LIST:
        yield Compare("==", apply("len", left), apply("len", right))
    one, other = _first(left, page), _first(right, page)
    yield Compare("==", apply("dtype", one), apply("dtype", other))
    yield Compare("!=", apply("dtype", one), Dtype("int32"))
    yield one_of(apply("rank", other), (Const(2), Const(3)))
