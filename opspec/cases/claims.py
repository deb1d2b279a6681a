"""Make a claim true or false by a small change to a call: for a comparison, the value nearest to its boundary."""

from math import ceil, floor, inf, isfinite, nan
from typing import Any

from opspec.cases.draft import Draft, Stuck
from opspec.cases.nudging import nudge, numbers_in
from opspec.catalog import promotion
from opspec.catalog.dtypes import ITEM_SIZES
from opspec.expr.build import MIRRORED, OPPOSITE
from opspec.expr.loops import body_at, loop_size
from opspec.expr.named import unwrapped
from opspec.expr.nodes import (
    And,
    Apply,
    Arg,
    Arith,
    Compare,
    CompareOp,
    Const,
    Expr,
    IfElse,
    Implies,
    Index,
    Named,
    Not,
    Or,
    Over,
    SetOf,
    children,
    conjuncts,
)
from opspec.expr.types import Kind

COMMON_DTYPES = (
    *("float32", "float16", "bfloat16", "int32", "int64", "int8", "uint8", "int16"),
    *("float64", "bool", "complex64", "complex128", "uint16", "uint32", "uint64"),
)
_RARE_DTYPES = ("int4", "float8_e5m2", "complex32", "uint1", "string")
_FORMATS = ("ND", "NCHW", "NHWC", "NCL", "NCDHW", "NDHWC", "HWCN", "FRACTAL_NZ", "NC1HWC0")
_FLOAT_STEPS = (2**-7, 2**-3, 2**-1, 1.0, 2**-20)  # Relative; the first survives rounding to bfloat16.
_MAX_ITEMS_REPAIRED = 256


def make(draft: Draft, claim: Expr, truth: bool = True) -> None:
    """May raise `Stuck`, and may fall short: the caller evaluates the claim again."""
    if draft.peek(claim) is truth:
        return
    match claim:
        case Compare(_, left, right):
            _define(draft, left)
            _define(draft, right)
            if draft.peek(claim) is not truth:
                _repair_comparison(draft, claim, truth)
        case Named(_, value):
            make(draft, value, truth)
        case Not(operand):
            make(draft, operand, not truth)
        case And(items) | Or(items):
            _junction(draft, items, truth, every=isinstance(claim, And) is truth)
        case Implies(condition, then) if truth:
            _define(draft, condition)
            is_kept = all(part in draft.kept for part in conjuncts(condition))
            escapes = not is_kept and draft.chance(0.75 if draft.is_settled(then) else 0.3)
            make(draft, *((condition, False) if escapes else (then, True)))
        case Implies(condition, then):
            _junction(draft, (condition, Not(then)), True, every=True)
        case Over():
            _loop(draft, claim, truth)
        case IfElse(condition, then, otherwise):
            _define(draft, condition)
            make(draft, then if draft.value(condition) else otherwise, truth)
        case Apply("present"):
            draft.assign(claim, truth)
        case _:
            _define(draft, claim)
            if draft.peek(claim) is not truth:
                _predicate(draft, claim, truth)


def _junction(draft: Draft, items: tuple[Expr, ...], truth: bool, every: bool) -> None:
    if every:
        for item in items:
            make(draft, item, truth)
        return
    distances = [_distance(draft, item, truth) + (2.5 * draft.random.random() if draft.daring else 0) for item in items]
    chosen = distances.index(min(distances))
    make(draft, items[chosen], truth)
    for earlier in items[:chosen]:  # Evaluation stops at an undecided item, and would never reach the chosen one.
        if draft.peek(earlier) is None:
            _define(draft, earlier)


def _distance(draft: Draft, claim: Expr, truth: bool) -> float:
    """Roughly, how much has to change. Undoing an earlier repair counts for more."""
    parts = claim.items if isinstance(claim, And if truth else Or) else (claim,)
    return sum(3 if draft.is_settled(part) else 1 for part in parts if draft.peek(part) is not truth)


def _loop(draft: Draft, loop: Over, truth: bool) -> None:
    size = loop_size(loop)
    _define(draft, size)
    count = draft.length(loop)
    if (loop.fold == "all") is not truth:
        if count == 0 or (count == 1 and draft.chance(0.5)):
            count += 1
            draft.assign(size, count)
        make(draft, body_at(loop, draft.pick(range(count - 1, -1, -1))), truth)
    elif count > _MAX_ITEMS_REPAIRED or draft.chance(0.15):
        draft.assign(size, 0 if count < 2 else 1)
    else:
        for position in range(count):
            make(draft, body_at(loop, position), truth)


def _define(draft: Draft, node: Expr) -> None:
    """Removes whatever leaves an expression undecided."""
    if isinstance(node, SetOf):
        for item in node.items:
            _define(draft, item)
        return
    if draft.peek(node) is not None:
        return
    if isinstance(node, IfElse):
        _define_choice(draft, node)
        return
    if isinstance(node, Over):
        _define(draft, loop_size(node))
        parts = [body_at(node, position) for position in range(min(draft.length(node), _MAX_ITEMS_REPAIRED))]
    else:
        parts = list(children(node))
    for part in parts:
        _define(draft, part)
        if draft.peek(node) is not None:
            return
    _define_itself(draft, node)


def _define_choice(draft: Draft, choice: IfElse) -> None:
    """A branch that can have no value, such as `unknown()`, gives way to the other."""
    _define(draft, choice.condition)
    test = draft.value(choice.condition)
    try:
        _define(draft, choice.then if test else choice.otherwise)
    except Stuck:
        make(draft, choice.condition, not test)
        _define(draft, choice.otherwise if test else choice.then)


def _define_itself(draft: Draft, node: Expr) -> None:
    match node:
        case Arg(name):
            draft.put(name, draft.space.guesses[name])
        case Index(base, index):
            _fit_position(draft, index, Apply("len", (base,)))
        case Arith("/" | "//" | "%", _, divisor) | Apply("ceil_div", (_, divisor)):
            draft.assign(divisor, 1)
        case Apply("broadcast", operands):
            make(draft, Apply("broadcastable", operands))
        case Apply("promote", operands):
            make(draft, Apply("promotable", operands))
        case Apply("sqrt" | "floor" | "ceil" | "pow", operands):
            draft.assign(operands[draft.easiest(operands)], 1)
        case Apply("itemsize"):
            draft.assign(node, draft.pick((4, 2, 1)))
        case Apply("storage_shape", operands):
            draft.assign(node, draft.value(Apply("shape", operands)))
        case Apply("values", operands):
            draft.assign(Apply("numel", operands), 2)
        case Apply("axis" | "distinct_axes" | "reduced" as function, (first, second, *_)):
            axes = second if function == "reduced" else first
            draft.assign(axes, (0,) if isinstance(draft.value(axes), tuple) else 0)
        case _:
            raise Stuck


def _fit_position(draft: Draft, index: Expr, length: Expr) -> None:
    position = draft.value(index)
    if not isinstance(index, Const) and draft.value(length) and not draft.chance(0.4):
        draft.assign(index, 0)
    else:
        draft.assign(length, position + 1 if position >= 0 else -position)


def _repair_comparison(draft: Draft, claim: Compare, truth: bool) -> None:
    # Run backwards, a formula always changes the same few of its numbers.
    if draft.daring and len(numbers_in(draft, claim)) > 1 and draft.chance(0.2) and nudge(draft, claim, truth):
        return
    try:
        _compare(draft, claim.op if truth else OPPOSITE[claim.op], claim.left, claim.right)
    except Stuck:
        if not nudge(draft, claim, truth):
            _switch_branch(draft, claim)
    else:
        if draft.peek(claim) is not truth:
            nudge(draft, claim, truth)


def _switch_branch(draft: Draft, claim: Compare) -> None:
    """For a value that is fixed in the branch that the call takes."""
    sides = (unwrapped(side) for side in (claim.left, claim.right))
    condition = draft.pick([side.condition for side in sides if isinstance(side, IfElse)])
    make(draft, condition, not draft.value(condition))


def _compare(draft: Draft, op: CompareOp, left: Expr, right: Expr) -> None:
    if op in ("in", "not in"):
        _membership(draft, op == "in", left, right)
        return
    if draft.easiest((left, right)):
        op, left, right = MIRRORED[op], right, left
    try:
        _move_left_side(draft, op, left, right)
    except Stuck:
        _move_left_side(draft, MIRRORED[op], right, left)


def _move_left_side(draft: Draft, op: CompareOp, left: Expr, right: Expr) -> None:
    if not draft.names(left):
        raise Stuck
    other = draft.number(right)
    if op == "==":
        draft.assign(left, other)
    elif op == "!=":
        draft.assign(left, _other_than(draft, left, [other]))
    else:
        draft.assign(left, _nearest(draft, op, draft.number(left), other))


def _nearest(draft: Draft, op: CompareOp, old: float, bound: float) -> float:
    if not isfinite(bound):
        raise Stuck
    upward = op in (">", ">=")
    if isinstance(old, int):
        nearest = {">": floor(bound) + 1, ">=": ceil(bound), "<": ceil(bound) - 1, "<=": floor(bound)}[op]
        return nearest + (draft.pick((1, 1, 2, 3)) * (1 if upward else -1) if draft.chance(0.25) else 0)
    step: float = 0 if op in ("<=", ">=") else draft.pick(_FLOAT_STEPS) * max(abs(bound), 1)
    return bound + step if upward else bound - step


def _membership(draft: Draft, inside: bool, item: Expr, group: Expr) -> None:
    members = list(map(draft.number, group.items)) if isinstance(group, SetOf) else list(draft.value(group))
    if not isinstance(group, SetOf) and (not members or draft.easiest((item, group))):
        value = draft.value(item)
        draft.assign(group, (*members[1:], value) if inside else tuple(m for m in members if m != value))
    elif inside:
        allowed = draft.listed_dtypes(item)
        draft.assign(item, draft.pick([member for member in members if member in allowed] or members))
    else:
        draft.assign(item, _other_than(draft, item, members))


def _other_than(draft: Draft, node: Expr, excluded: list[Any]) -> Any:
    """A value near the excluded ones, and if possible one that the page allows."""
    part, names = draft.space.part(node), draft.names(node)
    if not names:
        raise Stuck
    if part.kind is Kind.INT_LIST:
        return _other_list(draft, excluded[0])
    tiers: list[Any]
    if part.kind is Kind.DTYPE:
        tiers = [() if draft.chance(0.15) else draft.listed_dtypes(node), COMMON_DTYPES, _RARE_DTYPES]
    elif part.kind is Kind.FORMAT:
        tiers = [draft.space.params[names[0]].formats, _FORMATS]
    elif part.kind is Kind.STRING:
        tiers = [draft.space.strings(names[0]), ["unlisted"]]
    elif isinstance(size := unwrapped(node), Apply) and size.function == "itemsize":
        tiers = [[ITEM_SIZES.get(dtype, 1) for dtype in draft.listed_dtypes(size.args[0])], (4, 2, 1, 8)]
    elif part.kind is Kind.BOOL:
        tiers = [(False, True)]
    else:
        tiers = [[number + step for step in (1, -1, 2) for number in excluded[:: -step // abs(step)]]]
    options = ([option for option in tier if option not in excluded] for tier in tiers)
    return draft.pick(next(filter(None, options), []))


def _other_list(draft: Draft, items: tuple[int, ...]) -> tuple[int, ...]:
    if not items or draft.chance(0.3):
        changed: tuple[int, ...] = draft.pick([(1, *items), (*items, 1), (2, *items), items[1:] if items else (2,)])
        return changed
    position = draft.pick(range(len(items) - 1, -1, -1))
    new = 1 if items[position] != 1 and draft.chance(0.3) else items[position] + 1
    return (*items[:position], new, *items[position + 1 :])


def _predicate(draft: Draft, claim: Expr, truth: bool) -> None:
    match claim:
        case Apply("is_public", (layout,)):
            draft.assign(layout, "ND" if truth else draft.pick(("FRACTAL_NZ", "NC1HWC0")))
        case Apply("promotable" | "castable" as function, operands):
            _relate_dtypes(draft, function, tuple(map(draft.dtype_node, operands)), truth)
        case Apply("broadcastable" | "broadcasts_to" as function, shapes):
            _relate_shapes(draft, function, shapes, truth)
        case Apply("ascending" | "distinct" | "distinct_axes" as function, (numbers, *_)):
            _arrange(draft, function, numbers, truth)
        case Apply("contiguous", (tensor,)) if not truth:
            make(draft, Compare(">", Apply("numel", (tensor,)), Const(1)))
            draft.assign(claim, False)
        case Apply("power_of_two", (number,)):
            _fit_power_of_two(draft, number, truth)
        case Apply("finite" | "is_nan" as function, (number,)):
            odd = nan if function == "is_nan" else inf
            draft.assign(number, 1 if truth is (function == "finite") else odd)
        case _:
            draft.assign(claim, truth)


def _fit_power_of_two(draft: Draft, number: Expr, truth: bool) -> None:
    old = max(draft.value(number), 1)
    above = 1 << (old - 1).bit_length()
    # Multiples of a lower power too, which a rule on alignment may allow.
    others = (max(old * 3 // 2, 3), max(old * 3 // 4, 3), old * 3, old + 1 if old > 1 else 0)
    draft.assign(number, draft.pick((above, max(above // 2, 1)) if truth else others))


def _relate_dtypes(draft: Draft, function: str, operands: tuple[Expr, ...], truth: bool) -> None:
    """Looks through pairs of dtypes: the listed before the others, and one change before two."""
    moved = draft.easiest(operands)
    mover, other = operands[moved], operands[1 - moved]
    current = draft.value(other)
    listed, others = draft.listed_dtypes(mover) or COMMON_DTYPES, draft.listed_dtypes(other)
    related = promotion.castable if function == "castable" else promotion.promote
    for own, partners in ((listed, (current,)), (listed, others), (COMMON_DTYPES, (current,)), (COMMON_DTYPES,) * 2):
        pairs = [(a, b) for b in partners for a in own if bool(related(*((b, a) if moved else (a, b)))) is truth]
        if pairs and not (partners == (current,) and draft.chance(0.2)):
            first, second = draft.pick(sorted(pairs, key=lambda pair: pair[0] != current))
            draft.assign(mover, first)
            if second != current:
                draft.assign(other, second)
            return
    raise Stuck


def _relate_shapes(draft: Draft, function: str, shapes: tuple[Expr, ...], truth: bool) -> None:
    moved = draft.easiest(shapes)
    mover, partner = shapes[moved], draft.pick(shapes[:moved] + shapes[moved + 1 :])
    own, other = draft.value(mover), draft.value(partner)
    if truth:
        may_shrink = function == "broadcastable" or moved == 0
        if may_shrink and draft.chance(0.3):
            draft.assign(mover, (1,) * min(len(own), len(other)))
        elif may_shrink and len(own) != len(other) and draft.chance(0.5):  # Another rule may fix each rank.
            partners = (*own[: -len(other)], *other[-len(own) :])
            draft.assign(mover, tuple(dim if mate in (1, dim) else 1 for dim, mate in zip(own, partners, strict=False)))
        else:
            draft.assign(mover, other)
        return
    if not other or other[-1] == 1:
        other = (*other[:-1], 2)
        draft.assign(partner, other)
    draft.assign(mover, (*own[:-1], other[-1] + 1))


def _arrange(draft: Draft, function: str, node: Expr, truth: bool) -> None:
    if not truth and len(draft.value(node)) < 2:
        draft.assign(Apply("len", (node,)), 2)
    numbers = draft.value(node)
    if len(numbers) < 2:
        raise Stuck
    if function != "ascending":
        draft.assign(node, tuple(range(len(numbers))) if truth else (*numbers[:-1], numbers[0]))
    elif draft.chance(0.5):  # The last item stays, since it is often a total.
        *others, last = numbers
        draft.assign(
            node, (*sorted(min(number, last) for number in others), last) if truth else (last + 1, *numbers[1:])
        )
    elif truth or numbers[0] != numbers[-1]:
        draft.assign(node, tuple(sorted(numbers, reverse=not truth)))
    else:
        draft.assign(node, draft.pick([(numbers[0] + 1, *numbers[1:]), (*numbers[:-1], numbers[0] - 1)]))
