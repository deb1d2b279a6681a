"""Lambdas, and what they capture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.language import expressions, functions, typenames, variables
from opspec.sources.language.declarations import declarator_of
from opspec.sources.language.run import OUTER, THIS, Code, Frame
from opspec.sources.language.types import AUTO
from opspec.sources.language.values import Object, Value, clone

if TYPE_CHECKING:
    from opspec.sources.language.scope import Scope


class Lambda(Object):
    def __init__(self, function: functions.Function, captured: Frame) -> None:
        self.function, self.captured = function, captured
        self.references = function.references

    def clone(self) -> Value:
        """A copy of a mutable lambda has a state of its own."""
        if "mutable" not in syntax.text(
            self.function.declarator.layers[-1] if self.function.declarator.layers else None
        ):
            return self
        return Lambda(self.function, {key: each if key == THIS else clone(each) for key, each in self.captured.items()})

    def invoke(self, arguments: list[Value]) -> Value:
        return self.function.call(self.captured[THIS], arguments, outer=self.captured)


def lambda_expression(node: Node, scope: Scope) -> Code:
    """What it captures by value gets a frame of its own, between its frame and the one around it."""
    captures = [capture.strip() for capture in syntax.text(syntax.child(node, "captures"))[1:-1].split(",")]
    between = scope.inner()
    between.depth += 1
    copies: dict[variables.Local, Code] = {}
    words = set(syntax.words(scope.file.outline.body(syntax.child(node, "body")))) if "=" in captures else set(captures)
    for word, variable in scope.names.items():
        if isinstance(variable, variables.Local) and word in words and f"&{word}" not in captures:
            between.names[word] = local = variables.Local(variable.declared, between, indirect=False)
            local.initial, copies[local] = None if variable.indirect else variable.initial, variable.read(scope)
            local.static = variable.static
    for capture in syntax.child(node, "captures").named_children:
        if capture.type in ("lambda_capture_initializer", "assignment_expression"):
            shared, value = syntax.text(capture).startswith("&"), syntax.child(capture, "right")
            local = variables.Local(typenames.Declared(AUTO), between, indirect=shared)
            between.names[syntax.text(syntax.child(capture, "left"))] = local
            copies[local] = (expressions.place if shared else expressions.expression)(value, scope)
    inside = between.inner()
    inside.depth += 1
    declarator = declarator_of(node.child_by_field_name("declarator"))
    function = functions.Function("(lambda)", node, declarator, inside, node.child_by_field_name("template_parameters"))

    def make(frame: Frame) -> Value:
        this = clone(frame[THIS]) if "*this" in captures else frame[THIS]
        copied = {local: AUTO.convert(code(frame)) for local, code in copies.items()}
        return Lambda(function, {OUTER: frame, THIS: this, **copied})

    return make
