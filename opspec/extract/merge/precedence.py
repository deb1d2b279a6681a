"""A specific statement outranks a general one, and an exception narrows the rule that it excepts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from opspec.catalog.dtypes import DTYPES
from opspec.expr.build import all_of, apply, negate, one_of
from opspec.expr.nodes import (
    And,
    Apply,
    Arg,
    Arith,
    Compare,
    Const,
    Dtype,
    Expr,
    Index,
    Named,
    Over,
    arguments,
    children,
    conjuncts,
)
from opspec.expr.types import Kind
from opspec.extract.merge.candidates import Candidate, touched
from opspec.extract.semantics.comparisons import either
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.placeholders import CASE, holds, is_call
from opspec.logic import conflict

_QUANTISED_BITS = 8
_MAX_RIVALS = 24  # that one statement is weighed against, which keeps time linear
_EXCEPTED = "the page makes an exception to it, in a case that cannot be told from the arguments"


class Precedence:
    def __init__(self, rules: list[Candidate], page: Context) -> None:
        self._page = page
        self._gone: set[Candidate] = set()
        self._added: dict[Candidate, set[Expr]] = {}  # the conditions that exceptions have put on each rule
        self._rules = rules
        self._by_topic: dict[tuple[str, str], list[Candidate]] = {}
        for rule in rules:
            if not rule.is_list and not rule.has_case and rule.production != "combination":
                for topic in touched(rule.claim):
                    self._by_topic.setdefault(topic, []).append(rule)

    def applied(self, permissions: Sequence[Candidate]) -> list[Candidate]:
        for permission in permissions:
            for rule in self._more_general(permission, or_equally=True):
                if _loosens(rule.claim, permission.claim) or self._clash(rule, permission):
                    self._narrow(rule, permission, allows=True)
        for specific in self._rules:
            is_tabulated = specific.is_list or specific.production == "combination"
            if (specific.conditions or specific.products) and not is_tabulated and specific not in self._gone:
                for rule in self._more_general(specific, or_equally=False):
                    if _loosens(rule.claim, specific.claim) or (rule.force != "only" and self._clash(rule, specific)):
                        self._narrow(rule, specific, allows=False)
        for rule in self._rules:
            if not rule.conditions and not rule.is_list and (default := self._default_against(rule.claim)):
                rule.claim = either([default, rule.claim])
            if not rule.conditions and (quantised := self._quantised_result(rule.claim)):
                rule.conditions = (negate(quantised),)
        return [rule for rule in self._rules if rule not in self._gone]

    def _more_general(self, specific: Candidate, or_equally: bool) -> Iterator[Candidate]:
        rivals = dict.fromkeys(rule for topic in touched(specific.claim) for rule in self._by_topic.get(topic, ()))
        found = 0
        for rule in rivals:
            stated = set(rule.conditions) - self._added.get(rule, set())
            if rule in self._gone or rule.phrases[0] is specific.phrases[0] or not stated <= set(specific.conditions):
                continue
            if rule.products and not (specific.products and set(specific.products) <= set(rule.products)):
                continue
            is_narrower = len(stated) < len(specific.conditions) or specific.products not in ((), rule.products)
            if (or_equally or is_narrower) and (found := found + 1) <= _MAX_RIVALS:
                yield rule

    def _clash(self, rule: Candidate, specific: Candidate) -> bool:
        if negate(specific.claim) == rule.claim or _resizes(rule.claim, specific.claim):
            return True
        if rule.claim == specific.claim or not _may_clash(specific.claim, rule.claim):
            return False
        facts = [rule.claim, specific.claim, *(part for part in specific.conditions if not holds(part, CASE))]
        typed = {name for name, topic in touched(rule.claim) if topic == "dtype" and name in self._page.dtypes}
        if len(typed) > 1:
            others = sorted(typed - set(arguments(specific.claim)))
            facts += [one_of(apply("dtype", Arg(name)), map(Dtype, self._page.dtypes[name])) for name in others]
        core = conflict(facts, self._page.kinds)
        return core is not None and 0 in core and 1 in core

    def _narrow(self, rule: Candidate, specific: Candidate, allows: bool) -> None:
        extra = [part for part in specific.conditions if part not in rule.conditions]
        is_opposite = negate(specific.claim) == rule.claim
        elsewhere = (
            [p for p in rule.products or self._page.supported if p not in specific.products]
            if specific.products
            else []
        )
        if elsewhere and not extra:
            rule.products = tuple(elsewhere)
        elif any(holds(part, CASE) for part in extra):
            if is_opposite:
                self._remove(rule, _EXCEPTED)
            else:
                rule.claim = either([rule.claim, specific.claim])
        elif extra and (is_opposite or not allows):
            added = conjuncts(negate(all_of(extra)))
            rule.conditions += added
            self._added.setdefault(rule, set()).update(added)
        elif is_opposite or rule.blanket:
            self._remove(rule, "" if rule.blanket else f"line {specific.line} allows what it forbids")
        else:
            rule.claim = either([rule.claim, all_of([*extra, specific.claim])])
        if allows and rule not in self._gone:
            rule.phrases = [*rule.phrases, *specific.phrases]

    def _remove(self, rule: Candidate, reason: str) -> None:
        self._gone.add(rule)
        if reason:
            rule.leave(reason)

    def _default_against(self, claim: Expr) -> Expr | None:
        """C has no defaults, so a caller passes the stated one, such as 0 for "off". A range does not forbid that."""
        params = [self._page.params[name] for name in arguments(claim)]
        for param in params if self._page.outline.layer == "aclnn" else ():
            if type(param.default) is int and param.kind is Kind.INT and isinstance(claim, (And, Compare)):
                default = Compare("==", Arg(param.name), Const(param.default))
                is_range = getattr(claim, "op", "<") not in ("==", "!=", "in")
                if is_range and conflict([claim, default], self._page.kinds) is not None:
                    return default
        return None

    def _quantised_result(self, claim: Expr) -> Expr | None:
        """The table may list narrow dtypes for an output whose inputs are all wider floats."""
        match claim:
            case Compare("==", Apply("dtype", (Arg(name),)) as result, Apply() as source) | Apply(
                "castable", (Apply() as source, Apply("dtype", (Arg(name),)) as result)
            ) if self._page.params[name].role == "output":
                dtypes = self._page.dtypes
                given = [DTYPES[dtype] for other in arguments(source) for dtype in dtypes.get(other, ())]
                narrow = [d for d in dtypes.get(name, ()) if DTYPES[d].bits <= _QUANTISED_BITS and d != "bool"]
                are_wide = given and all(info.category == "float" and info.bits > _QUANTISED_BITS for info in given)
                if are_wide and narrow and len(narrow) < len(dtypes[name]):
                    return one_of(result, map(Dtype, narrow))
        return None


def _may_clash(specific: Expr, general: Expr) -> bool:
    """Most statements on one parameter plainly agree. This spares asking `logic` about them."""
    match specific, general:
        case Compare("==", Apply("numel"), Const(0)), _:
            return holds(general, "numel") or (isinstance(general, Over) and holds(general.source, "shape"))
        case _, Compare("==", Apply("shape" | "dtype" | "rank" | "format")):
            return True
    return not _quantities(specific).isdisjoint(_quantities(general))


@lru_cache(maxsize=1 << 14)
def _quantities(claim: Expr) -> frozenset[Expr]:
    """The ranks, dims, dtypes and attributes that a claim compares."""
    if isinstance(claim, (Apply, Index, Arg, Named)) and not is_call(claim, "min", "max", "abs"):
        return frozenset({claim})
    return frozenset().union(*map(_quantities, children(claim)))


def _loosens(general: Expr, specific: Expr) -> bool:
    """A wider limit for one case would be pointless, unless it replaces the general one."""
    match general, specific:
        case Compare("<" | "<=", one, Const(int(tight))), Compare("<" | "<=", other, Const(int(wide))):
            return one == other and wide > tight + 1
    return False


def _resizes(general: Expr, specific: Expr) -> bool:
    """`y的最后一维是x最后一维的1/8`, beside "the same shape". An empty tensor meets both, but that is not meant."""
    match general, specific:
        case Compare("==", one, other), Compare("==", Index(a, at), Arith(_, Index(b, of))):
            return {a, b} == {one, other} and at == of
    return False
