"""The suite of a spec: its cases on every product."""

from collections.abc import Collection, Iterable

from opspec.cases.case import Case, Suite
from opspec.cases.finder import Finder, Found
from opspec.cases.rejected import one_breaking, rejected_calls
from opspec.cases.valid import valid_calls
from opspec.catalog.series import covered_by
from opspec.spec.model import Diagnostic, OpSpec, Rule
from opspec.spec.unsatisfiable import why_unsatisfiable
from opspec.validate.checker import UNSUPPORTED_PRODUCT, status_of


def generate(spec: OpSpec, *, seed: int = 0, pairwise: bool = False, socs: Collection[str] | None = None) -> Suite:
    """A case is the same whichever `socs` are asked for. A page that lists no product gets cases with none."""
    if not spec.params:
        return Suite(spec, ())
    socs = socs and {each for soc in socs for each in covered_by(soc, spec.products)}
    listed = spec.targets
    wanted = [soc for soc in listed if soc is None or socs is None or soc in socs]
    searches = _Searches(spec, seed, pairwise)
    cases = [case for soc in wanted for case in as_cases(spec, soc, searches.calls(soc))]
    if socs is None and listed and None not in listed:
        cases += _for_replaced_rules(spec, searches.finder(None), listed)
    unsupported = [soc for soc, supported in spec.products.items() if not supported and (socs is None or soc in socs)]
    cases += [_unsupported(spec, soc, searches.finder(listed[0] if listed else None)) for soc in unsupported]
    broken = {rule for case in cases for rule in case.breaks}
    in_play = spec.rules if socs is None and listed else {rule: None for soc in wanted for rule in spec.rules_for(soc)}
    unsatisfied = tuple(soc for soc in wanted if searches.finder(soc).conflicts)
    unmet = {rule.id: rule for soc in unsatisfied for rule in searches.finder(soc).conflicts}
    proofs = why_unsatisfiable(spec, wanted) if wanted else []
    return Suite(
        spec,
        tuple(cases),
        uncovered=tuple(rule.id for rule in in_play if rule.enforced and rule.id not in broken),
        why_no_valid_call=tuple(proofs or ([_none_found(unsatisfied, list(unmet.values()))] if unsatisfied else ())),
    )


def _none_found(products: Iterable[str | None], unmet: list[Rule]) -> Diagnostic:
    where = ", ".join(soc or "any product" for soc in products)
    message = f"found no valid call on {where}; the nearest breaks {'; '.join(f'{r.id}: {r.expr}' for r in unmet)}"
    return Diagnostic(line=unmet[0].line, code="no-valid-call", message=message)


class _Searches:
    """Products that have the same rules share one search."""

    def __init__(self, spec: OpSpec, seed: int, pairwise: bool) -> None:
        self._spec = spec
        self._seed = seed
        self._pairwise = pairwise
        self._finders: dict[tuple[str, ...], Finder] = {}
        self._calls: dict[Finder, list[Found]] = {}

    def finder(self, soc: str | None) -> Finder:
        key = tuple(rule.id for rule in self._spec.rules_for(soc))
        if key not in self._finders:
            self._finders[key] = Finder(self._spec, soc, self._seed)
        return self._finders[key]

    def calls(self, soc: str | None) -> list[Found]:
        finder = self.finder(soc)
        if finder not in self._calls:
            self._calls[finder] = [*valid_calls(finder, self._pairwise), *rejected_calls(finder)]
        return self._calls[finder]


def as_cases(spec: OpSpec, soc: str | None, calls: Iterable[Found]) -> list[Case]:
    unread = len(spec.unread_on(soc))
    caveat = f"may break the {unread} unread clause{'s' * (unread > 1)} of the page" if unread else None
    prefix = f"{spec.name}-{soc or 'any'}-"
    cases = []
    for name, args, broken, target in calls:
        if broken:
            status, breaks = status_of([rule.code for rule in broken]), tuple([rule.id for rule in broken])
            cases.append(
                Case(prefix + name, spec.doc, spec.name, soc, args, status, breaks, target.id if target else None)
            )
        else:
            cases.append(Case(prefix + name, spec.doc, spec.name, soc, args, "ok", (), None, caveat))
    return cases


def _for_replaced_rules(spec: OpSpec, finder: Finder, listed: Iterable[str | None]) -> list[Case]:
    """A general rule that every product replaces with its own can be broken only by a call that names no product."""
    replaced = [rule for rule in finder.space.rules if rule.enforced and not any(map(rule.applies_to, listed))]
    return as_cases(spec, None, [call for rule in replaced if (call := one_breaking(finder, rule))])


def _unsupported(spec: OpSpec, soc: str, finder: Finder) -> Case:
    name = f"{spec.name}-{soc}-unsupported"
    return Case(name, spec.doc, spec.name, soc, finder.basic.args, "unsupported", (UNSUPPORTED_PRODUCT,))
