"""The slips that someone might make in writing a check by hand, as changes to a rule."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from opspec.expr.build import negate, set_of
from opspec.expr.nodes import Arith, Compare, Const, Dtype, Expr, IfElse, Implies, SetOf, substitute, walk
from opspec.expr.printer import show
from opspec.spec.model import OpSpec, Rule

# The types that upstream's wrappers put in their support lists, where one too many is the plausible slip.
_ADDED_DTYPES = (
    *("float32", "float16", "bfloat16", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32"),
    *("uint64", "bool", "complex64", "complex128"),
)


class Mutant(NamedTuple):
    fault: str
    rule: Rule
    changed: Rule | None  # None if the check is dropped.

    def applied_to(self, spec: OpSpec) -> OpSpec:
        rules = (self.changed if rule is self.rule else rule for rule in spec.rules)
        return replace(spec, rules=tuple(filter(None, rules)))


def mutants(rule: Rule, random: Random) -> Iterator[Mutant]:
    yield Mutant("check dropped", rule, None)
    for node in dict.fromkeys(walk(rule.tree)):
        for fault, wrong in _slips(node, random):
            yield Mutant(fault, rule, replace(rule, expr=show(substitute(rule.tree, node, wrong))))


def _slips(node: Expr, random: Random) -> Iterator[tuple[str, Expr]]:
    match node:
        case Compare("<" | "<=" | ">" | ">=" as op, left, right):
            for step in (-1, 1):
                if not (isinstance(right, Const) and abs(float(right.value)) >= 2**63 - 1):
                    yield "bound off by one", Compare(op, left, Arith("+", right, Const(step)))
        case Compare("in" | "==", item, SetOf((Dtype(), *_)) | Dtype() as allowed):
            listed = allowed.items if isinstance(allowed, SetOf) else (allowed,)
            if unlisted := [Dtype(name) for name in _ADDED_DTYPES if Dtype(name) not in listed]:
                yield "dtype added", Compare("in", item, set_of([*listed, random.choice(unlisted)]))
            if len(listed) > 1:
                yield "dtype removed", Compare("in", item, set_of(random.sample(listed, len(listed) - 1)))
        case Implies(condition, then):
            yield "condition inverted", Implies(negate(condition), then)
        case IfElse(condition, then, otherwise):
            yield "condition inverted", IfElse(condition, otherwise, then)
