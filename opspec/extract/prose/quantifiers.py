"""Turns the stand-ins for "each element" into loops."""

from opspec.expr.build import apply
from opspec.expr.nodes import Apply, Arg, Expr, Fold, Index, Over, Var, substitute, walk
from opspec.expr.types import Kind
from opspec.extract.prose.facts import EACH, PageFacts
from opspec.extract.prose.lexer import NotRead


def _stand_ins(node: Expr) -> list[Var]:
    return list(dict.fromkeys(part for part in walk(node) if isinstance(part, Var) and part.name.startswith(EACH)))


def quantified(claim: Expr, page: PageFacts, fold: Fold = "all") -> Expr:
    """Lists that are named together go in step; the dims of each tensor of a list make an inner loop."""
    if not page.each_of:
        return claim
    used: set[str] = set()
    while found := _stand_ins(claim):
        inner = [var for var in found if _stand_ins(page.each_of[var.name])]
        claim = _loop(claim, inner[:1] or found, page, fold, used)
    return claim


def _loop(body: Expr, stand_ins: list[Var], page: PageFacts, fold: Fold, used: set[str]) -> Expr:
    sources = [page.each_of[var.name] for var in stand_ins]
    in_step = len(sources) > 1
    name = page.fresh_name("i" if in_step else _letter(sources[0], page))
    if name in used or (in_step and not all(isinstance(source, Arg) for source in sources)):
        raise NotRead
    used.add(name)
    for var, source in zip(stand_ins, sources, strict=True):
        body = substitute(body, var, Index(source, Var(name)) if in_step else Var(name))
    return Over(fold, name, apply("range", apply("len", sources[0])) if in_step else sources[0], body)


def _letter(source: Expr, page: PageFacts) -> str:
    if page.kind(source) is Kind.TENSOR_LIST:
        return "t"
    return "d" if isinstance(source, Apply) and source.function == "shape" else "v"
