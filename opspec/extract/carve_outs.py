"""General sentences to which the page itself makes an exception elsewhere."""

from collections.abc import Iterable

from opspec.catalog.dtypes import DTYPES
from opspec.expr.build import any_of, implies, negate, one_of
from opspec.expr.nodes import Apply, Arg, Arith, Compare, Dtype, Expr, Implies, Index, arguments
from opspec.extract.prose.facts import PageFacts

_QUANTISED_BITS = 8


def with_exceptions(rule: Expr, others: Iterable[Expr], page: PageFacts) -> Expr:
    """The rule, limited to the calls that the other rules and the table leave to it."""
    match rule:
        case Compare("==", Apply("shape", (one,)), Apply("shape", (other,))):
            cases = [case for candidate in others if (case := _resizing_case(candidate, one, other))]
            return implies(negate(any_of(cases)), rule) if cases else rule
        case Compare("==", Apply("dtype", (Arg(name),)) as result, Apply() as source) | Apply(
            "castable", (Apply() as source, Apply("dtype", (Arg(name),)) as result)
        ) if page.params[name].role == "output":
            quantised = _quantised_results(name, arguments(source), page)
            return implies(negate(one_of(result, map(Dtype, quantised))), rule) if quantised else rule
    return rule


def _resizing_case(rule: Expr, one: Expr, other: Expr) -> Expr | None:
    """The condition of `y为INT32时，y的最后一维是x最后一维的1/8`."""
    match rule:
        case Implies(case, Compare("==", Index(Apply("shape", (a,)), at), Arith(_, Index(Apply("shape", (b,)), of)))):
            return case if {a, b} == {one, other} and at == of else None
    return None


def _quantised_results(output: str, inputs: tuple[str, ...], page: PageFacts) -> set[str]:
    """The narrow dtypes that the table lists for an output whose inputs are all wider floats."""
    given = [DTYPES[dtype] for name in inputs for dtype in page.dtypes.get(name, ())]
    if not given or any(info.category != "float" or info.bits <= _QUANTISED_BITS for info in given):
        return set()
    return {dtype for dtype in page.dtypes.get(output, ()) if DTYPES[dtype].bits <= _QUANTISED_BITS and dtype != "bool"}
