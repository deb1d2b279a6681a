"""A rule as three formulas, one for each outcome. A formula may say less than the rule does, but never more."""

import operator
from functools import lru_cache
from hashlib import sha256
from math import ceil, floor

from opspec.expr.build import MIRRORED, any_of
from opspec.expr.loops import body_at
from opspec.expr.named import unwrapped
from opspec.expr.nodes import (
    And,
    Apply,
    Arg,
    Compare,
    CompareOp,
    Const,
    Dtype,
    Expr,
    Format,
    IfElse,
    Implies,
    Index,
    Named,
    Not,
    Or,
    Over,
    SetOf,
    Var,
    substitute,
)
from opspec.expr.types import Kind
from opspec.logic.domains import only
from opspec.logic.formulas import (
    FALSE,
    TRUE,
    Each,
    Formula,
    Outcomes,
    Setting,
    at_most,
    both,
    either,
    equal,
    has_position,
    holds,
    in_range,
    opposite,
    outside,
    within,
)
from opspec.logic.terms import Term, item, length, number, sort_key, witness
from opspec.logic.values import WITNESS_MARK, Opaque, Values, broadcastable, is_nan, ordinal, presence, real_bound

_EXACT = 1 << 53  # Integers below this compare with a float as they would with its exact value.
_TESTS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_CLAIMS = (Compare, And, Or, Not, Implies)


@lru_cache(maxsize=1 << 15)
def outcomes(node: Expr, setting: Setting) -> Outcomes:
    try:
        return _outcomes(node, setting)
    except Opaque:
        return _marked(node, Outcomes(TRUE, TRUE, TRUE))


def instance(each: Each, position: Term) -> Formula:
    """What a loop says of one position: a constant or a witness."""
    if position.op == "const":
        body = body_at(each.loop, position.data)
        there = has_position(each.items, position) if each.items else in_range(position, each.size)
    else:
        body, there = _body_at_witness(each.loop, position.data), in_range(position, each.size)
    found = outcomes(body, each.setting)
    return either(opposite(there), found.true if each.outcome else found.false)


def _outcomes(node: Expr, setting: Setting) -> Outcomes:
    match node:
        case Const(value):
            return Outcomes(TRUE, FALSE, FALSE) if value else Outcomes(FALSE, TRUE, FALSE)
        case Named(_, value):
            return outcomes(value, setting)
        case Not(operand):
            return outcomes(operand, setting).negated()
        case And(items):
            return _marked(node, _in_turn([outcomes(part, setting) for part in items]))
        case Or(items):
            return _marked(node, _in_turn([outcomes(part, setting).negated() for part in items]).negated())
        case Implies(condition, then):
            return _in_turn([outcomes(condition, setting), outcomes(then, setting).negated()]).negated()
        case IfElse(condition, then, otherwise):
            return _chosen(outcomes(condition, setting), outcomes(then, setting), outcomes(otherwise, setting))
        case Compare("!=" | "not in" as op, left, right):
            return outcomes(Compare("==" if op == "!=" else "in", left, right), setting).negated()
        case Compare("in", left, SetOf(items)) if not all(isinstance(one, (Const, Dtype, Format)) for one in items):
            return outcomes(any_of(Compare("==", left, one) for one in items), setting)
        case Compare("==", left, right) if _is_claim(left) or _is_claim(right):
            second = outcomes(right, setting)
            return _chosen(outcomes(left, setting), second, second.negated())
        case Apply("present", (Arg(name),)):
            given = presence(name, setting)
            return Outcomes(given, opposite(given), FALSE)
        case Over():
            return _loop(node, setting)
    values = Values(setting, outcomes)
    if isinstance(node, Compare) and node.op == "in" and not isinstance(node.right, SetOf):
        values.term(node.left)
        loop = Over("any", " item", node.right, Compare("==", node.left, Var(" item")))
        return _provided(values, outcomes(loop, setting))
    test = _test(node, values)
    return _provided(values, Outcomes(test, opposite(test), FALSE))


def _is_claim(node: Expr) -> bool:
    node = unwrapped(node)
    if isinstance(node, Apply):
        return node.function in ("present", "promotable", "broadcastable")
    return isinstance(node, _CLAIMS) or (isinstance(node, Over) and node.fold != "sum")


def _provided(values: Values, found: Outcomes) -> Outcomes:
    met = both(*values.needs)
    each = (both(met, found.true), both(met, found.false), either(opposite(met), both(met, found.undecided)))
    return Outcomes(*(both(*values.definitions, one) for one in each))


def _chosen(test: Outcomes, then: Outcomes, otherwise: Outcomes) -> Outcomes:
    true, false, undecided = (
        either(both(test.true, a), both(test.false, b)) for a, b in zip(then, otherwise, strict=True)
    )
    return Outcomes(true, false, either(test.undecided, undecided))


def _in_turn(parts: list[Outcomes]) -> Outcomes:
    """`and`. That the parts before a false one are true is left out, which only weakens the formula."""
    stops = (
        both(part.undecided, *(earlier.true for earlier in parts[:at]))
        for at, part in enumerate(parts)
        if part.undecided != FALSE
    )
    return Outcomes(both(*(part.true for part in parts)), either(*(part.false for part in parts)), either(*stops))


def _marked(node: Expr, found: Outcomes) -> Outcomes:
    """Weakened formulas may overlap. A term for the outcome itself keeps them apart."""
    if found.undecided == FALSE:
        return found
    mark = Term("outcome", Kind.STRING, (), node)
    return Outcomes(*(both(within(mark, only(name)), one) for name, one in zip(found._fields, found, strict=True)))


def _body_at_witness(loop: Over, name: str) -> Expr:
    counts = isinstance(loop.source, Apply) and loop.source.function == "range"
    return substitute(loop.body, Var(loop.var), Var(name) if counts else Index(loop.source, Var(name)))


def _loop(loop: Over, setting: Setting) -> Outcomes:
    values, goes_on = Values(setting, outcomes), loop.fold == "all"
    if isinstance(loop.source, Apply) and loop.source.function == "range":
        items, size = None, values.term(loop.source.args[0])
    else:
        size = length(items := values.term(loop.source))
    name = WITNESS_MARK + sha256(repr(loop).encode()).hexdigest()  # the position at which the loop stops early
    body, there = outcomes(_body_at_witness(loop, name), setting), in_range(witness(name), size)
    ends, undecided = Each(loop, goes_on, items, size, setting), both(there, body.undecided)
    if goes_on:
        found = Outcomes(ends, both(there, body.false), undecided)
    else:
        found = Outcomes(both(there, body.true), ends, undecided)
    return _marked(loop, _provided(values, found))


def _test(node: Expr, values: Values) -> Formula:
    """A comparison, or any other bool that is made of values."""
    match node:
        case Compare("in", left, SetOf(items)):
            term, options = values.operand(left), [values.term(one) for one in items]
            if term.op != "sum" and all(option.kind is term.kind is not Kind.FLOAT for option in options):
                return within(term, frozenset(option.data for option in options))
            if term.kind is Kind.INT and any(option.kind is Kind.FLOAT for option in options):
                options = [Term("const", Kind.FLOAT, (), float(option.data)) for option in options]
            return either(*(_compared("==", term, option) for option in options))
        case Compare(op, left, right):
            return _compared(op, values.operand(left), values.operand(right))
        case Apply("promotable", operands):
            return outside(values.promotion(operands), frozenset({"undefined"}))
        case Apply("broadcastable", shapes):
            return broadcastable([values.term(shape) for shape in shapes])
    return holds(values.term(node))


def _compared(op: CompareOp, left: Term, right: Term) -> Formula:
    if Kind.FLOAT in (left.kind, right.kind):
        return _reals_compared(op, left, right)
    if op != "==":
        low, high = (left, right) if op[0] == "<" else (right, left)
        return at_most(low, high, len(op) == 1)
    if left.op == "list":
        left, right = right, left
    if right.op != "list":
        return equal(left, right)
    same_items = (equal(item(left, at), one) for at, one in enumerate(right.args))
    return both(equal(length(left), number(len(right.args))), *same_items)


def _reals_compared(op: CompareOp, left: Term, right: Term) -> Formula:
    if left.op == right.op == "const":
        return TRUE if _TESTS[op](float(left.data), float(right.data)) else FALSE
    if left.op == "const" or (right.op != "const" and sort_key(left) > sort_key(right)):
        op, left, right = MIRRORED[op], right, left
    if right.op == "const" and left.kind is Kind.FLOAT:
        limit = float(right.data)
        test = within(left, only(ordinal(limit))) if op == "==" else real_bound(left, limit, op[0] == "<", len(op) == 1)
    elif right.op == "const" and abs(right.data) < _EXACT:
        if op == "==" and right.data % 1:
            return FALSE
        return _compared(op, left, number((ceil if op in ("<", ">=") else floor)(right.data)))
    else:
        test = _compared(op, Term("order", Kind.INT, (left, right)), number(0))
    return both(opposite(is_nan(left)), opposite(is_nan(right)), test)
