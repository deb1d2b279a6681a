"""Turns a claim and the conditions over it into finished, well-typed rule expressions."""

from collections.abc import Iterator

from opspec.expr.build import all_of, apply, implies
from opspec.expr.nodes import (
    And,
    Apply,
    Arg,
    Arith,
    Compare,
    Const,
    Expr,
    Implies,
    Index,
    Neg,
    Not,
    Or,
    Over,
    Var,
    arguments,
    conjuncts,
    walk,
)
from opspec.expr.parser import ExprError
from opspec.expr.typecheck import check_rule
from opspec.extract.prose.comparisons import TRUE
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.quantifiers import quantified
from opspec.extract.prose.scope import Scope
from opspec.extract.prose.symbols import Symbols

_PRECONDITIONS = {"broadcast": "broadcastable", "promote": "promotable"}


def finished(claim: Expr, scope: Scope, symbols: Symbols) -> Iterator[Expr]:
    """Raises `NotRead` at the first part that has a letter which nothing binds."""
    page = symbols.page
    conditions = [quantified(symbols.resolved(condition, scope), page) for condition in scope.conditions]
    for stated in _separate(claim):
        for resolved in symbols.rules(stated, scope):
            for part in _separate(resolved):
                if not _says_nothing(part, conditions, page) and not _describes_result(part, page):
                    rule = quantified(_axis_range(part, page), page)
                    if not _gives_default(rule, conditions):
                        yield from with_preconditions(_under(conditions, rule), page)


def _separate(claim: Expr) -> tuple[Expr, ...]:
    """The parts of a conjunction as rules of their own, but for the two ends of a range."""
    match claim:
        case And((Compare(_, _, middle), Compare(_, value, _))) if middle == value:
            return (claim,)
        case And((Compare("<" | "<=", _, middle) as lower, Compare(_, value, _) as upper, *rest)) if middle == value:
            return all_of([lower, upper]), *_separate(all_of(rest))
        case And((first, *rest)):
            return first, *_separate(all_of(rest))
    return (claim,)


def _says_nothing(claim: Expr, conditions: list[Expr], page: PageFacts) -> bool:
    match claim:
        case Compare("==" | "<=" | ">=", left, right) if left == right:
            return True
        case Apply("castable" | "broadcasts_to", (left, right)) if left == right:
            return True
        case Compare(">=", Index(Apply("shape")) | Apply("rank" | "len" | "numel"), Const(0)):
            return True
        case Compare(_, Const(), Const()):
            raise NotRead
    for condition in (part for whole in conditions for part in conjuncts(whole)):
        match condition, claim:  # these come of taking the condition's subject for that of the claim
            case Not(Apply("present", (Arg(name),))), _ if name in arguments(claim):
                raise NotRead
            case Compare("==" | "in", left, _), Compare("==" | "in", same, _) if left == same and condition != claim:
                raise NotRead
            case Over(_, _, source, Compare("==" | "in", Apply(aspect))), Compare(
                "==" | "in", Apply(again, (Var(each),))
            ):
                if aspect == again and page.each_of.get(each) == source:
                    raise NotRead
    return claim == TRUE or any(claim in conjuncts(condition) for condition in conditions)


def _gives_default(rule: Expr, conditions: list[Expr]) -> bool:
    """`未传入时，值为1` tells what stands in for the contents of an absent or empty argument."""
    if not isinstance(rule, Over):
        return False
    for condition in conditions:
        match condition:
            case Not(Apply("present", (Arg(name),))) | Compare("==", Apply("len", (Arg(name),)), Const(0)):
                if name in arguments(rule.source):
                    return True
    return False


def _describes_result(claim: Expr, page: PageFacts) -> bool:
    """What an output holds is the operator's doing, not the caller's."""
    for node in walk(claim):
        source = page.each_of.get(node.name, node) if isinstance(node, Var) else node
        if isinstance(source, Apply) and source.function == "values":
            param = page.param_of(source.args[0])
            if param and param.role == "output":
                return True
    return False


def _axis_range(claim: Expr, page: PageFacts) -> Expr:
    """One spelling for `[-rank, rank - 1]`. It is not meant for rank 0, where it would be empty."""
    match claim:
        case And((Compare("<=", Neg(Apply("rank", (tensor,)) as rank), _) as lower, Compare() as upper)):
            if upper.op == "<=" and upper.right == Arith("-", rank, Const(1)):
                upper = Compare("<", upper.left, rank)
            may_be_scalar = 0 in page.ranks.get(tensor.name, {0}) if isinstance(tensor, Arg) else True
            within = all_of([lower, upper])
            return Implies(Compare(">", rank, Const(0)), within) if may_be_scalar and upper.op == "<" else within
    return claim


def _under(conditions: list[Expr], rule: Expr) -> Expr:
    """A rule that needs an argument is undecided without it anyway, so "if it is given" adds nothing."""
    parts = [_respective(part, rule) for condition in conditions for part in conjuncts(condition)]
    needed = [part for part in parts if not _is_implicit(part, rule)]
    if isinstance(rule, Implies) and rule.condition in needed:
        rule = rule.then
    return implies(all_of(needed), rule) if needed else rule


def _respective(condition: Expr, rule: Expr) -> Expr:
    """In `a或b为INT4时，a或b的尾轴…`, the rule about `a` goes with the condition on `a`."""
    if isinstance(condition, Or) and len({arguments(option) for option in condition.items}) == len(condition.items):
        own = [option for option in condition.items if set(arguments(option)) & set(arguments(rule))]
        if len(own) == 1:
            return own[0]
    return condition


def _is_implicit(condition: Expr, rule: Expr) -> bool:
    if not (isinstance(condition, Apply) and condition.function == "present") or not isinstance(rule, Compare):
        return False
    return condition.args[0] in walk(rule.left) or (rule.op != "in" and condition.args[0] in walk(rule.right))


def with_preconditions(rule: Expr, page: PageFacts) -> Iterator[Expr]:
    """The type-checked rule, and for each `broadcast` or `promote` that it relies on, the claim that it can be done."""
    try:
        check_rule(rule, page.declared)
    except ExprError:
        raise NotRead from None
    yield rule
    condition, then = (rule.condition, rule.then) if isinstance(rule, Implies) else (None, rule)
    if isinstance(then, (Compare, Apply)):
        for node in walk(then):
            if isinstance(node, Apply) and node.function in _PRECONDITIONS:
                needed = apply(_PRECONDITIONS[node.function], *node.args)
                yield Implies(condition, needed) if condition else needed
