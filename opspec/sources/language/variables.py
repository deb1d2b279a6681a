"""Local, static and member variables, and their first values."""

from __future__ import annotations

from functools import cached_property, partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.language import calls, expressions, typenames, unseen
from opspec.sources.language.arrays import ArrayType
from opspec.sources.language.declarations import Declaration, Declarator, specifiers
from opspec.sources.language.run import OUTER, RUN, THIS, Code, Frame
from opspec.sources.language.types import AUTO, Type
from opspec.sources.language.values import CURRENT, Braces, Reference, Term, Undecided, Unknown, Value, plain

if TYPE_CHECKING:
    from opspec.sources.language.scope import Scope


class Variable:
    declared: typenames.Declared

    def place(self, scope: Scope) -> Code:
        """Code that gives a `Reference` to it."""
        raise NotImplementedError

    def read(self, scope: Scope) -> Code:
        place = self.place(scope)
        return lambda frame: place(frame).get()


class Local(Variable):
    """It is its own key in a frame. An `indirect` one holds a `Reference` there."""

    def __init__(self, declared: typenames.Declared, scope: Scope, indirect: bool | None = None) -> None:
        self.declared, self.depth = declared, scope.depth
        self.indirect = declared.writable if indirect is None else indirect
        self.initial: Code | None = None  # of a constant, for the arguments of templates

    def store(self, frame: Frame, value: Value) -> None:
        frame[self] = value

    def place(self, scope: Scope) -> Code:
        if not (hops := scope.depth - self.depth):
            return (lambda frame: frame[self]) if self.indirect else lambda frame: Reference(frame, self)

        def find(frame: Frame) -> Value:
            for _ in range(hops):
                frame = frame[OUTER]
            return frame[self] if self.indirect else Reference(frame, self)

        return find

    def read(self, scope: Scope) -> Code:
        if scope.depth != self.depth:
            return super().read(scope)
        return (lambda frame: frame[self].get()) if self.indirect else lambda frame: frame[self]


class Field(Variable):
    def __init__(self, declaration: Declaration, scope: Scope, key: str) -> None:
        assert declaration.declarator is not None
        self.declarator, self.scope, self.key = declaration.declarator, scope, key
        self.declared = typenames.declared(declaration.node, self.declarator, scope)

    @cached_property
    def initial(self) -> Code:
        return initial(self.declared, self.declarator.value, self.scope)

    @cached_property
    def zeroed(self) -> Code:
        return initial(self.declared, self.declarator.value, self.scope, zeroed=True)

    @cached_property
    def sized_type(self) -> Type:
        kind, length = self.declared.type, self.declared.length
        return ArrayType(kind.element, constant(length, self.scope)) if length and isinstance(kind, ArrayType) else kind

    def of(self, fields: dict[str, Value]) -> Reference:
        if self.key not in fields:
            fields[self.key] = Unknown("a member is read before it is set")
        held = fields[self.key]
        return held if type(held) is Reference else Reference(fields, self.key)

    def place(self, scope: Scope) -> Code:
        return lambda frame: self.of(frame[THIS].fields)


class Static(Variable):
    """A variable outside any function, or a static member. Each run has its own, unless it is the same in all."""

    def __init__(self, declaration: Declaration, scope: Scope) -> None:
        self.declaration, self.scope = declaration, scope
        self._kept: tuple[int, Reference, set[Value]] | None = None

    @cached_property
    def declared(self) -> typenames.Declared:  # type: ignore[override]
        assert self.declaration.declarator is not None
        return typenames.declared(self.declaration.node, self.declaration.declarator, self.scope)

    def place(self, scope: Scope) -> Code:
        return lambda frame: self.cell()

    def read(self, scope: Scope) -> Code:
        def read(frame: Frame) -> Value:
            kept = self._kept
            if kept and kept[0] == unseen.Forgotten.count and not kept[2]:
                return kept[1].store[0]
            return self.cell().get()

        return read

    def cell(self) -> Reference:
        run = CURRENT.get()
        if self._kept and self._kept[0] == unseen.Forgotten.count:
            run.units |= self._kept[2]
            return self._kept[1]
        before = run.particulars
        if self in run.statics:
            run.particulars += 1
            return Reference(run.statics[self])
        cell = run.statics[self] = [Unknown(f"{self.declaration.word} is used in its own initialiser")]
        units, run.units = run.units, set()
        try:
            cell[0] = plain(self._first_value())
        finally:
            used, run.units = run.units, units | run.units
        if self.declared.const and run.particulars == before:
            self._kept = unseen.Forgotten.count, Reference(cell), used
        else:
            run.particulars += 1
        return Reference(cell)

    def _first_value(self) -> Value:
        node, declarator = self.declaration.node, self.declaration.declarator
        assert declarator is not None
        if node.has_error:
            return Unknown(f"the declaration of {declarator.word} cannot be read")
        if declarator.value is None and (self.scope.owner or "extern" in specifiers(node)):
            return self._defined_elsewhere()
        code = initial(self.declared, declarator.value, self.scope, zeroed=True)
        return code({RUN: CURRENT.get(), THIS: None})

    def _defined_elsewhere(self) -> Value:
        word, unit = self.declaration.word, self.scope.unit
        for other in (unit, *unit.others(word, self.scope.file)):
            for found in other.find(self.scope.namespace[-1:], word, self.scope.namespace):
                if found.declaration.kind == "variable" and "extern" not in specifiers(found.declaration.node):
                    CURRENT.get().units.add(other.paths)
                    return type(self.scope)(other, found.file, self.scope.namespace).entity(found.declaration).cell()
        return Term(word)


def as_written(node: Node, declarator: Declarator) -> Declarator:
    """In a function, `T a(b, c);` makes a variable, though it has the syntax of a function's declaration."""
    parameters = declarator.function
    if parameters is None or not parameters.named_child_count or "extern" in specifiers(node):
        return declarator
    call = syntax.expression("_" + syntax.text(parameters), syntax.line(parameters))
    if call.has_error:
        return declarator
    return Declarator(declarator.name, declarator.layers[:-1], syntax.child(call, "arguments"))


def initial(declared: typenames.Declared, value: Node | None, scope: Scope, *, zeroed: bool = False) -> Code:
    """Code that gives a variable's first value, which is a `Reference` for a writable reference."""
    kind = declared.type
    if declared.length is None or not isinstance(kind, ArrayType):
        if value is None or declared.reference or value.type in ("argument_list", "initializer_list"):
            return partial(_maker(declared, value, scope, zeroed), kind)
        code, convert = expressions.expression(value, scope), kind.convert
        return lambda frame: convert(code(frame))
    length, make = expressions.expression(declared.length, scope), _maker(declared, value, scope, zeroed)

    def array(frame: Frame) -> Value:
        count = length(frame)
        return count.derived() if isinstance(count, Unknown) else make(ArrayType(kind.element, count), frame)

    return array


def _maker(declared: typenames.Declared, value: Node | None, scope: Scope, zeroed: bool) -> Value:
    if value is None:
        return lambda kind, _: kind.construct([]) if zeroed else kind.default()
    if value.type in ("argument_list", "initializer_list") and declared.reference and value.named_child_count == 1:
        value = value.named_children[0] if declared.writable or value.type == "argument_list" else value
    if declared.writable:
        place = expressions.place(value, scope)
        return lambda _, frame: place(frame)
    if value.type == "argument_list":
        arguments = calls.Arguments(value.named_children, scope)
        return lambda kind, frame: kind.construct(arguments.evaluate(frame, calls.references_of(kind)))
    if value.type == "initializer_list" and calls.references_of(declared.type):
        arguments = calls.Arguments(value.named_children, scope)
        return lambda kind, frame: kind.braced(Braces(arguments.evaluate(frame, calls.references_of(kind))))
    code = expressions.expression(value, scope)
    if value.type == "initializer_list" and declared.type is AUTO:
        listed = value.prev_sibling is not None and value.prev_sibling.type == "="
        return lambda _, frame: ArrayType(AUTO).of(code(frame)) if listed else AUTO.construct(code(frame))
    if declared.reference:
        return lambda kind, frame: kind.bind(code(frame))
    return lambda kind, frame: kind.convert(code(frame))


class _Constants(dict[Value, Value]):
    """A frame in which only the local constants exist."""

    def __missing__(self, key: Value) -> Value:
        if key == OUTER:
            return self
        if not isinstance(key, Local) or key.initial is None:
            raise Undecided("a constant is needed, and this is none")
        return key.initial(self)


def constant(node: Node, scope: Scope) -> Value:
    """The value of an expression that a type depends on."""
    run, code = CURRENT.get(), expressions.expression(node, scope)
    return run.aside(lambda: code(_Constants({RUN: run, THIS: None})))  # what is compiled must hold on every path
