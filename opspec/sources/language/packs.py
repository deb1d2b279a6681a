"""Expanding and folding the packs of templates."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.language import (
    expressions,
    operators,
    variables,
)
from opspec.sources.language.run import Code, Frame
from opspec.sources.language.types import AUTO
from opspec.sources.language.values import (
    Pack,
    Undecided,
    Value,
    plain,
)

if TYPE_CHECKING:
    from opspec.sources.language.scope import Scope


def _each_of_pack(node: Node, scope: Scope) -> Callable[[Frame], Value]:
    """Code that gives the expression's value for each member of the pack that it names, as a `Reference`."""
    locals_ = [local for word in syntax.words(node) if isinstance(local := scope.names.get(word), variables.Local)]
    fixed = {word: pack for word in syntax.words(node) if type(pack := scope.names.get(word)) is Pack}
    if fixed and not any(AUTO in pack for pack in fixed.values()) and not any(each.indirect for each in locals_):
        codes = []
        for members in zip(*fixed.values(), strict=True):  # the arguments of a template
            (inner := scope.inner()).names.update(zip(fixed, members, strict=True))
            codes.append(expressions.place(node, inner))
        return lambda frame: (code(frame) for code in codes)
    code = expressions.place(node, scope)

    def each(frame: Frame) -> Value:
        packs = {local: frame[local] for local in locals_ if type(frame.get(local)) is Pack}
        if not packs:
            raise Undecided("this use of ... is not modelled")
        for members in zip(*packs.values(), strict=True):
            frame.update(zip(packs, members, strict=True))
            value = code(frame)
            frame.update(packs)
            yield value

    return each


def expansion(node: Node, scope: Scope) -> Code:
    each = _each_of_pack(node.named_children[0], scope)
    return lambda frame: Pack(each(frame))


def _names_a_pack(node: Node, scope: Scope) -> bool:
    named = map(scope.names.get, syntax.words(node))
    return any(type(each) is Pack or (isinstance(each, variables.Local) and each.is_pack) for each in named)


def _once(node: Node, scope: Scope) -> Code:
    code = expressions.expression(node, scope)
    return lambda frame: [code(frame)]


def fold_expression(node: Node, scope: Scope) -> Code:
    symbol = syntax.operator(node)
    if symbol not in ("&&", "||", ",", "+", "*", "|", "&", "<<"):
        raise Undecided("this kind of fold is not modelled")
    parts = [
        _each_of_pack(part, scope) if _names_a_pack(part, scope) else _once(part, scope) for part in node.named_children
    ]

    def each(frame: Frame) -> Value:
        return (value for part in parts for value in part(frame))

    def fold(frame: Frame) -> Value:
        if symbol in ("&&", "||"):
            return (all if symbol == "&&" else any)(map(plain, each(frame)))
        result, *rest = [*map(plain, each(frame))] or [None]
        for value in rest:
            result = value if symbol == "," else operators.operate(symbol, result, value)
        return result

    return fold
