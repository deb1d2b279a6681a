"""What a failed check says: the expected in words, and then the actual values."""

from collections.abc import Iterator
from typing import NamedTuple

from opspec.expr import nodes
from opspec.expr.nodes import Apply, Arg, Compare, Expr, Index, Named, Over, Var
from opspec.expr.printer import show
from opspec.expr.typecheck import Kinds, kind_of
from opspec.expr.types import Kind
from opspec.expr.wording import describe, describe_value

_MOST_VALUES = 8
_LONGEST_DEMAND = 400  # Characters; a long list of alternatives would otherwise leave no room for the values.
_FACTS = frozenset({"dtype", "format", "shape", "rank", "len", "strides", "storage_shape"})
_COMPUTED = frozenset({"promote", "broadcast", "reduced", "product", "ceil_div", "min", "max", "floor", "ceil", "pow"})


class Message(NamedTuple):
    pattern: str  # with `{}` for each value, one more for the meaning of a named one, and `{{` for a brace
    values: list[Expr]


def message(rule: Expr, tested: Expr, kinds: Kinds, loop: Over | None = None) -> Message:
    """`tested` is the part of the rule that was found false. In a `loop`, a last `{}` is for the item's position."""
    demand = describe(rule)
    if len(demand) > _LONGEST_DEMAND:
        demand = demand[:_LONGEST_DEMAND].rsplit(" ", 1)[0] + " ..."
    values = list(dict.fromkeys(_telling(tested, kinds)))[:_MOST_VALUES]
    is_plain = len(values) == 1 and not loop and not isinstance(values[0], Named)
    if is_plain and demand.startswith(f"{describe_value(values[0])} must be "):
        return Message(_escaped(demand) + "; got {}", values)
    labels = list(map(show, values))
    if loop:
        counting = isinstance(loop.source, Apply) and loop.source.function == "range"
        position = Var(loop.var if counting else "i")
        item = position if counting else Index(loop.source, position)
        labels = [show(nodes.substitute(value, Var(loop.var), item)) for value in values] + [position.name]
    named = {show(value): f"{value.name} ({{}})" for value in values if isinstance(value, Named)}
    got = ", ".join(named.get(label, _escaped(label)) + " = {}" for label in labels)
    return Message(_escaped(demand) + (f"; got {got}" if got else ""), values)


def _escaped(text: str) -> str:
    return text.replace("{", "{{")


def _telling(node: Expr, kinds: Kinds) -> Iterator[Expr]:
    """The terms whose values explain a failure: facts about arguments, then what a comparison computed from them."""
    match node:
        case Apply("present"):
            return
        case Named(_, value):
            if not isinstance(value, nodes.IfElse):  # Of the names in its branches, most would be unknown.
                yield from (part for part in _telling(value, kinds) if isinstance(part, Named))
            yield node
            return
        case Apply("len", (Apply("storage_shape") as stored,)):
            node = stored
        case Apply("numel", (tensor,)):
            node = Apply("shape", (tensor,))
        case Apply("promote" | "promotable" as function, operands):
            typed = (Apply("dtype", (each,)) if _is_typed(each, kinds) else each for each in operands)
            node = Apply(function, tuple(typed))
    if (isinstance(node, Apply) and node.function in _FACTS) or isinstance(node, Arg):
        if _in_scope(node, kinds):
            yield node
            return
    elif isinstance(node, Var) and node.name in kinds:
        yield node
    for child in nodes.children(node):
        yield from _telling(child, kinds)
    if isinstance(node, Compare) or (isinstance(node, Apply) and node.function == "castable"):
        yield from (child for child in nodes.children(node) if _is_computed(child) and _in_scope(child, kinds))


def _is_typed(node: Expr, kinds: Kinds) -> bool:
    return _in_scope(node, kinds) and kind_of(node, kinds) is not Kind.DTYPE


def _is_computed(node: Expr) -> bool:
    return isinstance(node, nodes.Arith) or (isinstance(node, Apply) and node.function in _COMPUTED)


def _in_scope(node: Expr, kinds: Kinds) -> bool:
    variables = (part.name for part in nodes.walk(node) if isinstance(part, Var))
    return all(name in kinds or not nodes.uses_variable(node, name) for name in variables)
