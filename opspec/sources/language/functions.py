"""Functions, methods and lambdas: binding arguments, choosing an overload, and finding the body."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.language import classes, expressions, statements, typenames, unseen, variables
from opspec.sources.language.arrays import ArrayType, Row
from opspec.sources.language.declarations import Declaration, Declarator, declarator_of, name_of, specifiers
from opspec.sources.language.library import Call, Hook, Native
from opspec.sources.language.numbers import RANK, U64
from opspec.sources.language.run import MAX_DEPTH, OUTER, RESULT, RUN, THIS, Code, Frame
from opspec.sources.language.types import AUTO, BUILT_IN, NO_FIT, PROMOTED, VOID, Excluded, PointerType, Type, type_of
from opspec.sources.language.values import (
    CURRENT,
    Exhausted,
    Object,
    Pack,
    Pointer,
    Reference,
    Site,
    Text,
    Undecided,
    Unknown,
    Value,
    plain,
)

if TYPE_CHECKING:
    from opspec.sources.language.program import Unit
    from opspec.sources.language.scope import Scope

_LONGEST_PACK = 64


class Parameter(NamedTuple):
    name: str
    local: variables.Local
    node: Node

    @property
    def declared(self) -> typenames.Declared:
        return self.local.declared

    @property
    def default(self) -> Node | None:
        return self.node.child_by_field_name("default_value")


def declared_function(declaration: Declaration, scope: Scope) -> Function:
    declarator = declaration.declarator
    assert declarator is not None and declarator.name is not None
    name = name_of(declarator.name)
    if name.qualifiers and scope.owner is None:  # a method that is defined outside its class
        holder = name_of(name.qualifiers[-1])._replace(qualifiers=name.qualifiers[:-1], arguments=None)
        if isinstance(owner := scope.lookup(holder, types_only=True), classes.ClassType):
            scope = owner.inside(scope)
    return Function(name.word, declaration.node, declarator, scope, declaration.template)


class Function:
    """One declaration. Its parts are compiled when they are first needed."""

    def __init__(
        self, word: str, node: Node, declarator: Declarator, scope: Scope, template: Node | None = None
    ) -> None:
        self.word, self.node, self.declarator, self.template = word, node, declarator, template
        self.outer, self._paths = scope, scope.unit.paths
        self.name = "::".join([*scope.namespace, word])
        self.body = node.child_by_field_name("body")
        self._instances: dict[str, Function] = {}

    @property
    def site(self) -> Site:
        return self.outer.site(self.declarator.name or self.node)

    @cached_property
    def scope(self) -> Scope:
        return typenames.with_arguments(self.outer, self.template, [])

    @cached_property
    def parameters(self) -> list[Parameter]:
        found = []
        listed = self.declarator.function
        for node in listed.named_children if listed else ():
            declarator = declarator_of(node.child_by_field_name("declarator"))
            declared = typenames.declared(node, declarator, self.scope)
            if isinstance(declared.type, ArrayType) and not declared.reference:
                declared = typenames.Declared(PointerType(declared.type.element))
            if "variadic" in node.type:
                declared = declared._replace(type=AUTO, reference="&" in syntax.text(node))
            if declared.type is not VOID:
                local = variables.Local(declared, self.scope, declared.writable or "variadic" in node.type)
                found.append(Parameter(declarator.word, local, node))
        return found

    @cached_property
    def packs(self) -> bool:
        return bool(self.parameters) and "variadic" in self.parameters[-1].node.type

    @cached_property
    def counts(self) -> range:
        """How many arguments it takes."""
        endless = self.packs or syntax.text(self.declarator.function).endswith("...)")
        needed = sum(parameter.default is None for parameter in self.parameters) - self.packs
        return range(needed, 1 << 16 if endless else len(self.parameters) + 1)

    @cached_property
    def signature(self) -> tuple[str, ...]:
        return tuple(parameter.declared.type.name for parameter in self.parameters)

    @cached_property
    def result(self) -> typenames.Declared:
        layers = self.declarator.layers
        trailing = [child for child in (layers[-1].children if layers else ()) if child.type == "trailing_return_type"]
        if trailing:
            return typenames.described(trailing[0].named_children[0], self.scope)
        return typenames.declared(self.node, self.declarator._replace(layers=layers[:-1]), self.scope)

    @cached_property
    def references(self) -> frozenset[int]:
        listed = self.parameters + self.parameters[-1:] * (_LONGEST_PACK * self.packs)
        return frozenset(index for index, parameter in enumerate(listed) if parameter.declared.writable)

    @cached_property
    def hook(self) -> Hook | None:
        return self.outer.unit.program.library.hook(self.name)

    def fit(self, arguments: list[Value]) -> int:
        """0 if it cannot take these arguments."""
        if len(arguments) not in self.counts:
            return NO_FIT
        fits = [each.declared.type.fit(plain(value)) for each, value in zip(self.parameters, arguments, strict=False)]
        return NO_FIT if NO_FIT in fits else 1 + sum(fits) + len(arguments) - len(fits)

    def takes_enum_as_number(self, arguments: list[Value]) -> bool:
        """Then the library's function of its name fits better, as `ToString(Format)` does than `ToString(int64_t)`."""
        return any(
            isinstance(value, int) and type_of(value).name not in BUILT_IN and each.declared.type.fit(value) < PROMOTED
            for each, value in zip(self.parameters, map(plain, arguments), strict=False)
        )

    def call(self, this: Value, arguments: list[Value], given: list[Value] | None = None, outer: Value = None) -> Value:
        """`given` are the arguments of its template, and `outer` is the frame that a lambda was made in."""
        if len(arguments) == self._plain_count:
            return self._enter(this, arguments, outer)
        if len(arguments) < len(self.parameters) - self.packs:
            arguments = arguments + [
                default({RUN: CURRENT.get(), THIS: None}) for default in self._defaults[len(arguments) :]
            ]
        if self.hook is None and self.body is not None and self.template is None:
            return self._enter(this, arguments, outer)

        def definition() -> Callable[[], Value] | None:
            found = self.definition
            return partial(found._instance(given or [], arguments)._enter, this, arguments, outer) if found else None

        return (self.hook or unseen.proceed)(Call(self.name, arguments, self, definition))

    @cached_property
    def _plain_count(self) -> int:
        """The number of arguments with which a call goes straight to the body; -1 if none does."""
        return len(self.parameters) if self.hook is None and self.body and self.template is None else -1

    @cached_property
    def _defaults(self) -> list[Code]:
        return [expressions.expression(each.default or each.node, self.scope) for each in self.parameters]

    @cached_property
    def definition(self) -> Function | None:
        """The declaration that has the body, from this unit or another."""
        if self.body is not None:
            return self
        unit, owner = self.outer.unit, self.outer.owner
        if owner and owner.arguments:
            return self._defined_for(owner)
        if found := self._defined_in(unit):
            return found
        key = "::".join(self.name.split("::")[-2:]) if self.outer.owner else self.word
        return next(filter(None, map(self._defined_in, unit.others(key, self.outer.file))), None)

    def _defined_for(self, owner: classes.ClassType) -> Function | None:
        """The method of a class template, defined outside it."""
        for other in definitions(self.outer.unit, self.word, self.outer.namespace, exported=False):
            scope = typenames.with_arguments(owner.inside(other.outer), other.template, list(owner.arguments))
            if (function := Function(self.word, other.node, other.declarator, scope)).signature == self.signature:
                return function
        return None

    def _defined_in(self, unit: Unit) -> Function | None:
        own = unit is self.outer.unit
        alike = [
            function
            for function in definitions(unit, self.word, self.outer.namespace, exported=not own)
            if len(function.parameters) == len(self.parameters)
        ]
        same = [function for function in alike if function.signature == self.signature]
        declared = (each for _, each in unit.declarations(self.word) if each.node.type != "function_definition")
        # A type can have two spellings, if only one of the units sees what it is.
        return same[0] if same else alike[0] if len(alike) == 1 and not own and len(list(declared)) < 2 else None

    def is_enabled(self, given: list[Value], arguments: list[Value]) -> bool:
        try:
            return self._instance(given, arguments).result is not None
        except Excluded:
            return False

    def _instance(self, given: list[Value], arguments: list[Value]) -> Function:
        if self.template is None:
            return self
        deduced: dict[str, Value] = {}
        names = typenames.template_parameters(self.template)
        for parameter, argument in zip(self.parameters, arguments, strict=False):
            for name, value in _deduce(parameter, plain(argument)):
                if name in names and value is not AUTO:
                    deduced.setdefault(name, value)
        key = repr((given, deduced))
        if key not in self._instances:
            scope = typenames.with_arguments(self.outer, self.template, given, deduced)
            self._instances[key] = Function(self.word, self.node, self.declarator, scope)
        return self._instances[key]

    @cached_property
    def _code(self) -> Code:
        scope = self.scope.inner()
        scope.names |= {parameter.name: parameter.local for parameter in self.parameters}
        scope.names["__func__"] = scope.names["__FUNCTION__"] = Text(self.word)
        scope.names["__rest"] = self._rest
        scope.result, scope.body = self.result, self.body and scope.file.outline.body(self.body)
        for part in (self.declarator.function, scope.body):
            if part is not None and part.has_error:
                return statements.failing(syntax.first_error(part), scope, "this code cannot be parsed")
        body = statements.statement(scope.body, scope) if scope.body else expressions.constant(None)  # `= default`
        if scope.owner and self.word == scope.owner.word:
            return classes.constructor(self.node, scope, body)
        return body

    @cached_property
    def _rest(self) -> variables.Local:
        """The arguments for a plain `...`."""
        return variables.Local(typenames.Declared(AUTO), self.scope)

    @cached_property
    def _only_makes_text(self) -> bool:
        """Such a function serves messages, so a text that depends on unknown values is no reason to fork or to stop."""
        if self.result.type.name != "string" or self.result.reference or self.word == "(lambda)":
            return False
        const = self.outer.owner is None or syntax.text(self.declarator.layers[-1]).endswith("const")
        readers = (
            not each.declared.writable and ("*" not in (code := syntax.text(each.node)) or code.startswith("const"))
            for each in self.parameters
        )
        return const and all(readers)

    @cached_property
    def _binders(self) -> list[tuple[variables.Local, Callable[[Value], Value], Container[type]]]:
        """Each with the classes of the arguments that need no binding."""
        return [
            (each.local, binder(each.declared), (Reference,) if each.declared.writable else each.declared.type.exact)
            for each in self.parameters
        ]

    def _enter(self, this: Value, arguments: list[Value], outer: Value) -> Value:
        run = CURRENT.get()
        if self._only_makes_text and not run.is_aside:
            return self.result.type.bind(run.aside(partial(self._enter, this, arguments, outer)))
        run.step()
        stack = run.stack
        if len(stack) >= MAX_DEPTH:
            raise Exhausted("the code is nested too deeply")
        frame: Frame = {RUN: run, THIS: this, OUTER: outer}
        for (local, bind, unchanged), argument in zip(self._binders, arguments):  # noqa: B905 - twice as quick
            frame[local] = argument if type(argument) in unchanged else bind(argument)
        if self._takes_more:
            self._bind_rest(frame, arguments)
        run.units.add(self._paths)
        stack.append(run.site)
        self._code(frame)
        run.site = stack.pop()
        if RESULT in frame or self.result.type in (VOID, AUTO):
            return frame.get(RESULT)
        return Unknown(f"{self.word} ends without a result")

    @cached_property
    def _takes_more(self) -> bool:
        return self.packs or len(self.counts) > len(self.parameters) + 1

    def _bind_rest(self, frame: Frame, arguments: list[Value]) -> None:
        if self.packs:
            local, bind, _ = self._binders[-1]
            members = map(bind, arguments[len(self.parameters) - 1 :])
            frame[local] = Pack(each if type(each) is Reference else Reference([each]) for each in members)
        else:
            frame[self._rest] = list(map(plain, arguments[len(self.parameters) :]))


def binder(declared: typenames.Declared) -> Callable[[Value], Value]:
    """How an argument becomes the value of a parameter."""
    if declared.writable:
        return lambda value: value if type(value) is Reference else Reference([value])
    take = declared.type.bind if declared.reference else declared.type.convert
    return lambda value: take(value.get() if type(value) is Reference else value)


def definitions(unit: Unit, word: str, namespace: tuple[str, ...], *, exported: bool) -> Iterator[Function]:
    for file, declaration in unit.declarations(word):
        hidden = exported and (file is not unit.main or "static" in specifiers(declaration.node))
        shorter, longer = sorted((namespace, declaration.namespace), key=len)
        alike = shorter == longer or (shorter and longer[-len(shorter) :] == shorter)
        if declaration.node.type == "function_definition" and alike and not hidden:
            yield type(unit.scope)(unit, file, declaration.namespace).entity(declaration)


def _deduce(parameter: Parameter, argument: Value) -> Iterator[tuple[str, Value]]:
    specifier = parameter.node.child_by_field_name("type")
    if specifier is None or "variadic" in parameter.node.type:
        return
    name, kind = name_of(specifier), type_of(argument)
    for layer in reversed(declarator_of(parameter.node.child_by_field_name("declarator")).layers):
        if layer.type.endswith("array_declarator") and isinstance(argument, Row):
            yield syntax.text(layer.child_by_field_name("size")), U64(len(argument.items))
        if layer.type.endswith(("pointer_declarator", "array_declarator")):
            pointee = type_of(argument.get()) if isinstance(argument, Pointer) else AUTO
            kind = kind.arguments[0] if kind.arguments else kind.target if isinstance(kind, PointerType) else AUTO
            kind = pointee if kind is AUTO else kind
    if name.arguments is None:
        yield name.word, kind
    else:
        yield from zip(map(syntax.text, name.arguments), kind.arguments, strict=False)


class Overloads(Object):
    """The functions of one name, nearest first, and perhaps one of the library's."""

    def __init__(
        self, functions: list[Function], native: Native | None = None, given: list[Value] | None = None
    ) -> None:
        self.functions, self.native, self.given = functions, native, given
        self._by_count: dict[int, Function | None] = {}
        self._by_kinds: dict[object, Function | None] = {}

    def specialised(self, given: list[Value]) -> Overloads:
        return Overloads(self.functions, self.native and self.native.specialised(given), given)

    @cached_property
    def references(self) -> frozenset[int]:  # type: ignore[override]
        own = frozenset().union(*(function.references for function in self.functions))
        return own | frozenset(index for index in range(16) if self.native and index in self.native.references)

    @cached_property
    def _candidates(self) -> list[Function]:
        """Of the declarations of one function, the one that has the defaults, or else the body."""
        best: dict[object, Function] = {}
        for function in self.functions:
            assert function.declarator.name is not None
            special = name_of(function.declarator.name).arguments
            if special is not None:
                chosen = function.scope.arguments(special)
                if self.given is not None and repr(chosen) == repr(self.given):
                    return [function]
                if self.given is not None:
                    continue
            key = function.name, function.signature, function.template and function.body and function.node.id
            rival = best.setdefault(key, function)
            if (len(function.counts), function.body is not None) > (len(rival.counts), rival.body is not None):
                best[key] = function
        return list(best.values())

    def only(self, count: int) -> Function | None:
        """The function for so many arguments, if their types make no difference."""
        if count not in self._by_count:
            counted = [function for function in self._candidates if count in function.counts]
            self._by_count[count] = counted[0] if len(counted) == 1 and self.native is None else None
        return self._by_count[count]

    def choose(self, arguments: list[Value]) -> Function | None:
        if only := self.only(len(arguments)):
            return only
        kinds = tuple([_kind_for_choice(value) for value in arguments])
        if None in kinds:
            return self._best(arguments)
        if kinds not in self._by_kinds:
            self._by_kinds[kinds] = self._best(arguments)
        return self._by_kinds[kinds]

    def _best(self, arguments: list[Value]) -> Function | None:
        candidates = self._candidates
        ranks = [(function.fit(arguments), function.template is None) for function in candidates]
        best = max(ranks, default=(NO_FIT, False))
        if best[0] == NO_FIT:
            return None
        tied = [function for function, rank in zip(candidates, ranks, strict=True) if rank == best]
        if len(tied) > 1 and tied[0].template and tied[0].body and tied[1].body and tied[0].name == tied[1].name:
            tied = [function for function in tied if function.is_enabled(self.given or [], arguments)]
            if len(tied) != 1:
                raise Undecided(f"cannot choose among the templates called {candidates[0].word}")
        return tied[0]

    def invoke(self, arguments: list[Value], this: Value = None) -> Value:
        if (function := self.choose(arguments)) and not (self.native and function.takes_enum_as_number(arguments)):
            return function.call(this, arguments, self.given)
        if self.native is None:
            raise Undecided(f"no overload of {self.functions[0].word} takes these arguments")
        wanted = self.native.references
        return self.native.invoke([value if index in wanted else plain(value) for index, value in enumerate(arguments)])


def _kind_for_choice(value: Value) -> object:
    """All that the choice of an overload depends on; None if that is more than the value's type."""
    value = plain(value)
    if isinstance(value, Object) and value.handle:
        return type(value), value.type
    return type(value) if value is None or type(value) in RANK or type(value) is Text else None


class Lambda(Object):
    def __init__(self, function: Function, captured: Frame) -> None:
        self.function, self.captured = function, captured
        self.references = function.references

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
            local.initial, copies[local] = variable.initial, variable.read(scope)
    for capture in syntax.child(node, "captures").named_children:
        if capture.type in ("lambda_capture_initializer", "assignment_expression"):
            shared, value = syntax.text(capture).startswith("&"), syntax.child(capture, "right")
            local = variables.Local(typenames.Declared(AUTO), between, indirect=shared)
            between.names[syntax.text(syntax.child(capture, "left"))] = local
            copies[local] = (expressions.place if shared else expressions.expression)(value, scope)
    inside = between.inner()
    inside.depth += 1
    declarator = declarator_of(node.child_by_field_name("declarator"))
    function = Function("(lambda)", node, declarator, inside, node.child_by_field_name("template_parameters"))
    return lambda frame: Lambda(
        function,
        {OUTER: frame, THIS: frame[THIS]} | {local: AUTO.convert(code(frame)) for local, code in copies.items()},
    )


def result_type(entity: Value) -> Type:
    """What a call gives, where that is known before it is made."""
    if isinstance(entity, Overloads) and entity.native is None and not any(each.template for each in entity.functions):
        kinds = {function.result.type for function in entity.functions}
        return kinds.pop() if len(kinds) == 1 else AUTO
    return AUTO
