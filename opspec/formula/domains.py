"""Ranges for the input tensors within which a formula is defined and well-conditioned."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from opspec.expr.types import TENSORS
from opspec.formula.intervals import ANY, Interval, apply, hull, span
from opspec.formula.nodes import TRUE, Const, Node, Op, Var, op, variables, walk
from opspec.formula.program import Program

_FREE = Interval(-2, 2)  # where test data lies if nothing narrows it
_FRACTION = Interval(0.25, 0.75)
# The widest first.
_CHOICES = (
    _FREE, Interval(-2, 2, 0.25), Interval(0.25, 2), Interval(-0.875, 0.875), Interval(-2, -0.25), Interval(1.25, 2),
    _FRACTION,
)  # fmt: skip
_NOT_NEGATIVE = re.compile("非负|正则化?(?:项的?)?(?:系数|强度|参数)")
_MARGIN = 1e-3
_MAX_TENSORS = 24


class Domain(NamedTuple):
    low: Node
    high: Node
    gap: float = 0.0
    whole: bool = False


def domains_of(program: Program) -> dict[str, Domain]:
    """By variable, for the tensors that cannot hold just any value."""
    tensors = [key for key in program.wide if program.params[key].kind in TENSORS][:_MAX_TENSORS]
    found = {}
    for key, chosen in _search(program, tensors).items():
        if chosen.low < 0 < chosen.high and _NOT_NEGATIVE.search(program.params[key].description):
            chosen = chosen._replace(low=_FRACTION.low, gap=0)
        if chosen != _FREE:
            low, high = (math.copysign(math.inf, end) if abs(end) == 2 else end for end in chosen[:2])
            found[key] = Domain(Const(low), Const(high), chosen.gap)
    return found | {key: domain for key, domain in _whole_numbers(program) if key in tensors}


def _search(program: Program, tensors: list[str]) -> dict[str, Interval]:
    """Starts narrow, changes one range at a time while that removes faults, and then widens each as far as it can."""
    chosen = dict.fromkeys(tensors, _FREE)
    if not _Faults(program, chosen).count:
        return chosen
    chosen = dict.fromkeys(tensors, _FRACTION)
    faults = _Faults(program, chosen).count
    for may_tie in (False, False, True):
        for key in tensors if faults or may_tie else ():
            for choice in _CHOICES:
                count = _Faults(program, chosen | {key: choice}).count
                if count < faults or (may_tie and count == faults):
                    chosen[key], faults = choice, count
                    break
    return chosen


def _whole_numbers(program: Program) -> Iterator[tuple[str, Domain]]:
    """Indices, shift counts, and masks for which the cases list each value."""
    inputs = {Var(key) for key in program.wide}
    for node in walk(*(step.value for step in program.steps)):
        match node:
            case Op("<<" | ">>", (_, Var(count))):
                yield count, Domain(Const(0), Const(4), whole=True)
            case Op("at" | "rows", (tensor, *indices)) if tensor in inputs:
                for axis, index in enumerate(indices):
                    if isinstance(index, Op) and index.name in ("at", "rows"):
                        last = op("-", op("dim", tensor, Const(axis)), Const(1))
                        yield variables(index)[0], Domain(Const(0), last, whole=True)
            case Op("cases", rows) if len(names := variables(*rows[::2])) == 1:
                if set(rows[::2]) == {op("==", Var(names[0]), Const(value)) for value in (0, 1)}:
                    yield names[0], Domain(Const(0), Const(1), whole=True)


class _Faults:
    """Counts the operations whose operand may lie outside their domain."""

    def __init__(self, program: Program, tensors: dict[str, Interval]) -> None:
        self.count = 0
        self._values = dict(tensors)
        for key, param in program.params.items():
            if key not in tensors:  # An attribute is the case's to choose.
                tiny = param.default if isinstance(param.default, float) and 0 < param.default < _MARGIN else None
                self._values[key] = span(tiny) if tiny else _FRACTION
        for step in program.steps:
            if step.target and step.sources:
                value = self._of(step.value, set())
                earlier = [self._values[step.target]] if step.condition != TRUE and step.target in self._values else []
                self._values[step.target] = hull([value, *earlier])

    def _of(self, node: Node, guarded: set[str]) -> Interval:
        """An operand that a condition above it tests is the formula's own business, as in `x ≠ 0 ? 1/x : 0`."""
        if isinstance(node, Var):
            return self._values.get(node.name, ANY)
        if not isinstance(node, Op):
            value = getattr(node, "value", None)
            return span(value) if isinstance(value, int | float) and not math.isnan(value) else ANY
        if node.name in ("cases", "choice"):
            tested = guarded | set(variables(*node.args[::2]) if node.name == "cases" else ())
            for condition in node.args[::2]:
                self._of(condition, guarded)
            return hull([self._of(value, tested) for value in node.args[1::2]])
        args = [self._of(arg, guarded) for arg in node.args]
        if (at := _operand_at_fault(node.name, args)) is not None:
            self.count += not guarded or not set(variables(node.args[at])) <= guarded
        if node.name in ("at", "rows", "item", "collect", "transpose"):
            return args[0]
        if node.name in ("reduce", "over"):
            return _reduced(node.args[0], args[1 if node.name == "reduce" else 2])
        return (
            apply("square", args[:1]) if node.name == "*" and node.args[0] == node.args[1] else apply(node.name, args)
        )


def _reduced(kind: Node, body: Interval) -> Interval:
    if kind == Const("var"):
        return span(0, (body.high - body.low) ** 2)
    if kind == Const("prod"):
        return ANY
    return apply("*", [body._replace(gap=0), Interval(1, 64 if kind == Const("sum") else 1)])


def _operand_at_fault(name: str, args: list[Interval]) -> int | None:
    if name in ("/", "%", "//", "fmod", "floor_divide", "trunc_divide"):
        return 1 if args[1].least < _MARGIN and args[1].low != args[1].high else None
    if not args:
        return None
    first = args[0]
    is_inside = {
        "sqrt": first.low >= 0,
        "log1p": first.low > -1,
        "arccosh": first.low >= 1,
        "reciprocal": first.least >= _MARGIN,
    }
    is_inside |= dict.fromkeys(("log", "log2", "log10", "rsqrt", "gamma", "lgamma"), first.low > 0)
    is_inside |= dict.fromkeys(("arcsin", "arccos", "arctanh", "erfinv"), first.most < 1)
    if name == "**":
        is_whole = args[1].low == args[1].high and args[1].low % 1 == 0
        is_positive = first.low > 0 or (first.low >= 0 and args[1].low > 0)
        is_inside[name] = is_positive or (is_whole and (args[1].low >= 0 or first.least >= _MARGIN))
    return None if is_inside.get(name, True) else 0
