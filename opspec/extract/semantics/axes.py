"""Where an axis such as `C` or `H` lies in a tensor whose shape is not written, going by the formats of its row."""

import re

from opspec.catalog.formats import FORMATS
from opspec.expr.build import apply, one_of
from opspec.expr.nodes import Arg, Const, Expr, Format, IfElse, Index
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.placeholders import NotRead

_CHANNELS_LAST = re.compile("N(?:L|D?HW)C")
_DEFAULT_AXES = {"N": 0, "C": 1}  # of a tensor whose row names no such format
_REORDERS = ("trans", "perm", "adj")


def lettered_formats(name: str, page: Context) -> list[str]:
    return [fmt for fmt, info in FORMATS.items() if info.rank and fmt in page.formats.get(name, ())]


def axis_by_format(tensor: Expr, letter: str, page: Context) -> Expr:
    """ND counts as channels-first. Where one format has several ranks the batch is optional, so count from the end."""
    name = tensor.name if isinstance(tensor, Arg) else ""
    unplaced = NotRead(f"the page does not say which axis of {name or 'it'} is {letter}")
    lettered = lettered_formats(name, page)
    spelt = [fmt for fmt in lettered if letter in fmt]
    shape = apply("shape", tensor)
    chosen_by_attribute = any("format" in param.lower() or "layout" in param.lower() for param in page.params)
    if len(letter) != 1 or (chosen_by_attribute and (not spelt or "ND" in page.formats.get(name, ()))):
        raise unplaced
    ranks = page.ranks.get(name, frozenset())
    unbatched = any(len(fmt) - 1 in ranks and len(ranks) == 2 for fmt in spelt) and not _spell_every_rank(spelt, ranks)
    if not spelt or (unbatched and letter == "N"):
        if _CHANNELS_LAST.search(page.names.texts.get(name, "")):
            raise unplaced
        counts_columns = letter == "N" and "矩阵乘" in page.text
        if letter not in _DEFAULT_AXES or unbatched or name in page.matrices or counts_columns:
            raise unplaced
        return Index(shape, Const(_DEFAULT_AXES[letter]))
    by_axis: dict[int, list[Format]] = {}
    for fmt in spelt:
        at = fmt.index(letter)
        from_front = letter in _DEFAULT_AXES and at < 2 and not unbatched
        by_axis.setdefault(at if from_front else at - len(fmt), []).append(Format(fmt))
    is_everywhere = len(spelt) == len(lettered) or unbatched
    axes = list(by_axis)
    dim: Expr = Index(shape, Const(axes.pop(0))) if is_everywhere else apply("unknown")
    for at in axes:
        dim = IfElse(one_of(apply("format", tensor), by_axis[at]), Index(shape, Const(at)), dim)
    return dim


def _spell_every_rank(formats: list[str], ranks: frozenset[int]) -> bool:
    return ranks <= {len(name) for name in formats} and "NCL" not in formats


def shared_axis(tensor: Expr, page: Context) -> Expr:
    """The axis that a matrix product sums over, where no attribute or format rearranges its factors."""
    factors = [name for name in page.params if name in page.matrices][-2:]  # not a term that is added to them
    is_plain = all(page.formats.get(name, {"ND"}) <= {"ND"} for name in factors)
    is_reordered = any(word in name.lower() for name in page.params for word in _REORDERS)
    if not isinstance(tensor, Arg) or tensor.name not in factors or len(factors) < 2 or not is_plain or is_reordered:
        raise NotRead("it is not clear which axis the product sums over")
    return Index(apply("shape", tensor), Const(-1 - factors.index(tensor.name)))
