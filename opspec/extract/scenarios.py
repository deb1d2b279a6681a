"""Rules under titles such as `MX量化场景：`, where the dtypes that each scenario lists tell which one a call is in."""

from msgspec.structs import replace

from opspec.expr.build import one_of
from opspec.expr.nodes import Arg, Dtype, Expr
from opspec.extract.outline import Passage
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.effects import Listing
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.operands import DTYPE, Operand, meaning
from opspec.extract.prose.reader import SCENARIO_TITLE

Dtypes = dict[str, frozenset[str]]


def release_scenarios(clauses: list[Clause], page: PageFacts) -> None:
    """Gives each withheld finding the condition of its scenario, or leaves its clause unread."""
    withheld = [clause for clause in clauses if clause.withheld]
    conditions = _conditions(withheld, page) if withheld else {}
    for clause in withheld:
        for found in clause.withheld:
            if condition := conditions.get(found.scope.scenario):
                scope = replace(found.scope, blocked=False, conditions=(condition, *found.scope.conditions))
                clause.found.append(replace(found, scope=scope))
            elif found.claims:
                clause.unread = True


def _conditions(clauses: list[Clause], page: PageFacts) -> dict[Passage | None, Expr]:
    """For sibling scenarios that split the dtypes of one input between them."""
    listed: dict[Passage | None, Dtypes] = {}
    for found in (found for clause in clauses for found in clause.withheld if not found.scope.conditions):
        for effect in found.effects:
            if isinstance(effect, Listing) and effect.about == "dtype" and effect.edit in ("list", "only"):
                listed.setdefault(found.scope.scenario, {}).update(dict.fromkeys(effect.params, effect.names))
    conditions: dict[Passage | None, Expr] = {}
    for parent in {title.parent for title in listed if title}:
        titles = [p for p in page.outline.passages if p.parent is parent and (p in listed or _names_scenario(p))]
        for name in (tensor.name for tensor in page.tensors("input") if not page.params[tensor.name].optional):
            lists = [listed.get(title, {}).get(name, frozenset()) for title in titles]
            if len(lists) > 1 and all(lists) and len(frozenset().union(*lists)) == sum(map(len, lists)):
                dtype = meaning(Operand(Arg(name), DTYPE), page)
                conditions |= {
                    title: one_of(dtype, map(Dtype, names)) for title, names in zip(titles, lists, strict=True)
                }
                break
    return conditions


def _names_scenario(passage: Passage) -> bool:
    return bool(SCENARIO_TITLE.fullmatch(passage.text))
