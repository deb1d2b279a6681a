"""The tree of a formula. The parser gives symbols and calls; binding leaves only variables and known operations."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace


class Unread(Exception):
    """Why a formula gives no reference. The line is added by the first caller that knows it."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line


class Const(Struct, frozen=True):
    value: bool | int | float | complex | str | None


class Symbol(Struct, frozen=True):
    name: str
    scripts: tuple[Node, ...] = ()  # its subscripts; a part of the name that follows one is a string
    brackets: tuple[Node, ...] = ()  # as in `x[i]`


class Call(Struct, frozen=True):
    """Also `β(1 - x)`, which only binding can tell from a call."""

    head: Symbol
    args: tuple[Node, ...]


class Var(Struct, frozen=True):
    name: str  # in the generated Python


class Op(Struct, frozen=True):
    """An operator or a function. `cases` has a condition and a value for each row; `otherwise` is `Const(True)`."""

    name: str
    args: tuple[Node, ...]


class Big(Struct, frozen=True):
    """A sum, a product or an extreme, with what stands under and over its sign."""

    name: str
    below: tuple[Node, ...]
    above: Node | None
    body: Node


Node = Const | Symbol | Call | Var | Op | Big
TRUE = Const(True)
NOTHING = Const(None)
DOTS = Op("...", ())


def op(name: str, *args: Node) -> Op:
    return Op(name, args)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Symbol():
            return node.scripts + node.brackets
        case Call() | Op():
            return node.args
        case Big():
            return (*node.below, node.above or NOTHING, node.body)
    return ()


def walk(*nodes: Node) -> Iterator[Node]:
    waiting = list(reversed(nodes))
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(children(node))


def variables(*nodes: Node) -> list[str]:
    return list(dict.fromkeys(node.name for node in walk(*nodes) if isinstance(node, Var)))


def all_of(*conditions: Node) -> Node:
    joined: Node = TRUE
    for condition in conditions:
        if condition != TRUE:
            joined = condition if joined == TRUE else op("and", joined, condition)
    return joined


def negated(condition: Node) -> Node:
    match condition:
        case Op("not", (inner,)):
            return inner
        case Op("==" | "!=" as sign, sides):
            return Op("!=" if sign == "==" else "==", sides)
    return op("not", condition)


def conjuncts(condition: Node) -> list[Node]:
    if isinstance(condition, Op) and condition.name == "and":
        return [part for side in condition.args for part in conjuncts(side)]
    return [condition]


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """`change` gives what stands for a node, or None to look inside it."""
    if (changed := change(node)) is not None:
        return changed
    if isinstance(node, Call | Op):
        return replace(node, args=tuple(rewritten(arg, change) for arg in node.args))
    return replace(node, body=rewritten(node.body, change)) if isinstance(node, Big) else node
