"""Where an axis such as `C` or `H` lies in a tensor, going by the formats that its row lists."""

from opspec.catalog.formats import FORMATS
from opspec.expr.build import apply, one_of
from opspec.expr.nodes import Arg, Const, Expr, Format, IfElse, Index
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead

_DEFAULT_AXES = {"N": 0, "C": 1}  # of a tensor whose row names no such format


def axis_by_format(tensor: Expr, letter: str, page: PageFacts) -> Expr:
    """ND counts as channels-first. Where one format has several ranks the batch is optional, so count from the end."""
    name = tensor.name if isinstance(tensor, Arg) else ""
    listed = page.formats.get(name, frozenset())
    spelt = [fmt for fmt, info in FORMATS.items() if fmt in listed and info.rank and letter in fmt]
    shape = apply("shape", tensor)
    chosen_by_attribute = any("format" in param.lower() or "layout" in param.lower() for param in page.params)
    if chosen_by_attribute and (not spelt or "ND" in listed):
        raise NotRead
    ranks = page.ranks.get(name, frozenset())
    unbatched = any(len(fmt) - 1 in ranks and len(ranks) == 2 for fmt in spelt) and not _spell_every_rank(spelt, ranks)
    if not spelt or (unbatched and letter == "N"):
        if letter not in _DEFAULT_AXES or unbatched:
            raise NotRead
        return Index(shape, Const(_DEFAULT_AXES[letter]))
    by_axis: dict[int, list[Format]] = {}
    for fmt in spelt:
        at = fmt.index(letter)
        from_front = letter in _DEFAULT_AXES and at < 2 and not unbatched
        by_axis.setdefault(at if from_front else at - len(fmt), []).append(Format(fmt))
    usual, *others = by_axis
    dim: Expr = Index(shape, Const(usual))
    for at in others:
        dim = IfElse(one_of(apply("format", tensor), by_axis[at]), Index(shape, Const(at)), dim)
    return dim


def _spell_every_rank(formats: list[str], ranks: frozenset[int]) -> bool:
    return ranks <= {len(name) for name in formats} and "NCL" not in formats
