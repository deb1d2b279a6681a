"""Runs the constructor of an operator definition.

Definitions are programs: they fill dtype lists in loops, and declare inputs in helper functions and lambdas. Patterns
would misplace those, so a small part of C++ is interpreted. It touches nothing but its own values, and is bounded.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from opspec.sources import values
from opspec.sources.syntax import children, line, parameters, plain_name, text
from opspec.sources.values import UNKNOWN, Builder, Enumerator, Text, Value

MAX_STEPS = 200_000

Scope = ChainMap[str, Value]

_ENUMERATOR_LIST = re.compile(r"\{(?:\s*(?:ge::)?(?:DT|FORMAT)_\w+\s*(?:,|(?=\})))+\s*\}")
_ENUMERATOR = re.compile(r"(?:DT|FORMAT)_\w+")
_DECLARES_SLOTS = re.compile(r"\b(?:Input|Output|Attr|AddConfig)\s*\(")
_CONTAINERS = ("vector", "array", "initializer_list", "map", "unordered_map", "set")
_CONVERSIONS = ("static_cast", "move", "string", "int32_t", "int64_t", "size_t", "int", "float", "double", "bool")


class Unfollowable(Exception):
    """The code does something that could add or move a parameter, and that we cannot work out."""

    def __init__(self, node: Node, reason: str) -> None:
        super().__init__(reason)
        self.line = line(node)


class Function(NamedTuple):
    node: Node
    scope: Scope


class _Jump(Exception):
    """A `return`, `break` or `continue` on its way out."""

    def __init__(self, kind: str, value: Value = UNKNOWN) -> None:
        self.kind = kind
        self.value = value


class Interpreter:
    def __init__(self, builders: Mapping[str, Callable[[], Builder]]) -> None:
        self.builders = builders  # by the name of the C++ type
        self.scope: Scope = ChainMap()
        self.steps = 0

    def load(self, node: Node) -> Iterator[Node]:
        """Define the file's constants and functions, with namespaces and classes flattened. Yields each class."""
        for child in node.named_children:
            if child.type in ("declaration", "field_declaration"):
                self._declare(child, self.scope)
            elif child.type == "function_definition":
                self.scope[plain_name(child.child_by_field_name("declarator"))] = Function(child, self.scope)
            elif child.type == "enumerator":
                self.scope[plain_name(child)] = self._field(child, "value", self.scope)
            else:
                yield from self.load(child)
                if child.type in ("class_specifier", "struct_specifier"):
                    yield child

    def invoke(self, function: Function, arguments: list[Value]) -> Value:
        scope = function.scope.new_child()
        for position, parameter in enumerate(parameters(function.node.child_by_field_name("declarator")) or []):
            given = position < len(arguments)
            value = arguments[position] if given else self._field(parameter, "default_value", scope)
            scope[plain_name(parameter.child_by_field_name("declarator"))] = value
        try:
            self._run_all(children(function.node, "body"), scope)
        except _Jump as jump:
            return jump.value
        return UNKNOWN

    # Statements

    def _run_all(self, statements: Iterable[Node | None], scope: Scope) -> None:
        for statement in filter(None, statements):
            self._run(statement, scope)

    def _run(self, node: Node, scope: Scope) -> None:
        match node.type:
            case "compound_statement" | "else_clause":
                self._run_all(node.named_children, scope.new_child())
            case "declaration":
                self._declare(node, scope)
            case "if_statement":
                self._branch(node, scope)
            case "switch_statement":
                self._switch(node, scope)
            case "for_range_loop" | "for_statement" | "while_statement":
                self._loop(node, scope.new_child())
            case "return_statement" | "break_statement" | "continue_statement":
                raise _Jump(node.type, *self._evaluate_all(node.named_children[:1], scope))
            case "expression_statement":
                self._evaluate_all(node.named_children, scope)
            case _:
                self._skip(node, scope)

    def _skip(self, node: Node, scope: Scope) -> None:
        """Pass over a statement that cannot be run, forgetting whatever it might have changed."""
        code = text(node)
        used = {name: scope[name] for name in re.findall(r"\w+", code) if name in scope}
        helpers = [text(value.node) for value in used.values() if isinstance(value, Function)]
        if any(map(_DECLARES_SLOTS.search, [code, *helpers])):
            raise Unfollowable(node, "cannot tell which parameters this statement declares")
        for name in re.findall(r"(\w+)\s*(?:\[[^\]]*\]\s*)?(?:[-+*]?=(?!=)|\.(?:push|emplace|insert|erase))", code):
            _assign(scope, name, UNKNOWN)
        if re.search(r"\breturn\b", code):
            raise _Jump("return_statement")

    def _branch(self, node: Node, scope: Scope) -> None:
        condition = self._field(node, "condition", scope)
        if values.is_number(condition):
            self._run_all([node.child_by_field_name("consequence" if condition else "alternative")], scope)
        else:
            self._skip(node, scope)

    def _switch(self, node: Node, scope: Scope) -> None:
        subject, cases = self._field(node, "condition", scope), children(node, "body")
        if subject is UNKNOWN:
            self._skip(node, scope)
            return
        labels = [self._field(case, "value", scope) for case in cases]  # UNKNOWN for `default`
        first = next((labels.index(label) for label in (subject, UNKNOWN) if label in labels), len(cases))
        try:
            for case in cases[first:]:
                self._run_all(case.named_children[case.child_by_field_name("value") is not None :], scope)
        except _Jump as jump:
            if jump.kind != "break_statement":
                raise

    def _loop(self, node: Node, scope: Scope) -> None:
        for _ in self._rounds(node, scope):
            try:
                self._run_all([node.child_by_field_name("body")], scope)
            except _Jump as jump:
                if jump.kind == "return_statement":
                    raise
                if jump.kind == "break_statement":
                    return

    def _rounds(self, loop: Node, scope: Scope) -> Iterator[None]:
        if loop.type == "for_range_loop":
            members = self._field(loop, "right", scope)
            if isinstance(members, list):
                for member in list(members):
                    self._count_step(loop)
                    scope[plain_name(loop.child_by_field_name("declarator"))] = member
                    yield
                return
        else:
            self._run_all([loop.child_by_field_name("initializer")], scope)
            while values.is_number(condition := self._field(loop, "condition", scope)):
                if not condition:
                    return
                yield
                self._field(loop, "update", scope)
        self._skip(loop, scope)

    def _declare(self, node: Node, scope: Scope) -> None:
        kind = plain_name(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            name = plain_name(declarator)
            initializer = declarator.child_by_field_name("value") or node.child_by_field_name("default_value")
            if initializer and initializer.type == "argument_list":
                scope[name] = self._construct(kind, self._evaluate_all(initializer.named_children, scope))
            elif initializer:
                value = self._evaluate(initializer, scope)
                if initializer.type == "initializer_list" and kind in (*_CONVERSIONS, *self.builders):
                    value = value if "[" in text(declarator).partition("=")[0] else self._construct(kind, value)
                scope[name] = value if "&" in text(declarator).partition(name)[0] else values.copied(value)
            elif (names := parameters(declarator)) is None:
                scope[name] = self._construct(kind, [])
            elif names and name not in scope and (kind in _CONTAINERS or scope is not self.scope):
                # `std::vector<T> a(n, x);` has the syntax of a function's declaration.
                scope[name] = self._construct(kind, [_lookup(scope, plain_name(n)) for n in names])

    def _construct(self, kind: str, arguments: list[Value]) -> Value:
        if kind in self.builders:
            return self.builders[kind]()
        if kind in _CONVERSIONS:
            return arguments[0] if arguments else UNKNOWN
        return values.construct(arguments)

    # Expressions

    def _count_step(self, node: Node) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Unfollowable(node, f"the definition takes more than {MAX_STEPS:,} steps")

    def _field(self, node: Node, field: str, scope: Scope) -> Value:
        child = node.child_by_field_name(field)
        return self._evaluate(child, scope) if child else UNKNOWN

    def _evaluate_all(self, nodes: list[Node], scope: Scope) -> list[Value]:
        return [self._evaluate(node, scope) for node in nodes]

    def _evaluate(self, node: Node, scope: Scope) -> Value:
        self._count_step(node)
        match node.type:
            case "call_expression":
                return self._call(node, scope)
            case "initializer_list":
                # Most of a definition is long lists of enumerators, which are quicker to read as text.
                if _ENUMERATOR_LIST.fullmatch(code := text(node)):
                    return _ENUMERATOR.findall(code)
                return self._evaluate_all(node.named_children, scope)
            case "identifier" | "qualified_identifier" | "this":
                return _lookup(scope, plain_name(node))
            case "string_literal":
                literal = Text(text(node)[1:-1])
                literal.line = line(node)
                return literal
            case "number_literal":
                return values.number(text(node))
            case "true" | "false":
                return node.type == "true"
            case "lambda_expression":
                return Function(node, scope)
            case "parenthesized_expression" | "condition_clause" | "pointer_expression" if node.named_child_count:
                return self._evaluate(node.named_children[-1], scope)
            case "cast_expression" | "compound_literal_expression":
                return self._field(node, "value", scope)
            case "assignment_expression" | "update_expression":
                return self._update(node, scope)
        return self._operate(node, scope)

    def _operate(self, node: Node, scope: Scope) -> Value:
        symbol = text(node.child_by_field_name("operator"))
        match node.type:
            case "binary_expression":
                return values.operate(symbol, self._field(node, "left", scope), self._field(node, "right", scope))
            case "unary_expression":
                return values.operate("==" if symbol == "!" else symbol, 0, self._field(node, "argument", scope))
            case "conditional_expression" if values.is_number(condition := self._field(node, "condition", scope)):
                return self._field(node, "consequence" if condition else "alternative", scope)
            case "subscript_expression":
                return values.item(*self._subscript(node, scope))
            case "field_expression":
                owner, member = self._field(node, "argument", scope), text(node.child_by_field_name("field"))
                if isinstance(owner, Builder):
                    return scope.get(member, UNKNOWN)
                return values.item(owner, {"first": 0, "second": 1}.get(member, UNKNOWN))
        return UNKNOWN

    def _subscript(self, node: Node, scope: Scope) -> tuple[Value, Value]:
        return self._field(node, "argument", scope), values.item(
            self._evaluate_all(children(node, "indices"), scope), 0
        )

    def _update(self, node: Node, scope: Scope) -> Value:
        symbol = text(node.child_by_field_name("operator"))
        target = node.child_by_field_name("left") or node.child_by_field_name("argument")
        if target is None:
            return UNKNOWN
        old = self._evaluate(target, scope) if symbol != "=" else UNKNOWN
        new = 1 if node.type == "update_expression" else values.copied(self._field(node, "right", scope))
        if symbol != "=":
            new = values.operate(symbol[0], old, new)
        if target.type == "subscript_expression":
            values.set_item(*self._subscript(target, scope), new)
        else:
            _assign(scope, plain_name(target), new)
        return old if text(node).endswith(symbol) else new

    def _call(self, node: Node, scope: Scope) -> Value:
        callee = node.child_by_field_name("function") or node
        if callee.type != "field_expression":
            return self._call_function(callee, self._evaluate_all(children(node, "arguments"), scope), scope)
        owner, method = self._field(callee, "argument", scope), plain_name(callee.child_by_field_name("field"))
        arguments = self._evaluate_all(children(node, "arguments"), scope)
        if owner is self.scope.get("this") and isinstance(own := self.scope.get(method), Function):
            return self.invoke(own, arguments)
        if method in ("Input", "Output", "Attr") and not (isinstance(owner, Builder) and _is_name(arguments)):
            raise Unfollowable(node, "cannot tell which parameter this call declares")
        return values.call_method(owner, method, arguments)

    def _call_function(self, callee: Node, arguments: list[Value], scope: Scope) -> Value:
        name = plain_name(callee)
        if isinstance(function := scope.get(name), Function):
            return self.invoke(function, arguments)
        if name in (*_CONTAINERS, *_CONVERSIONS, *self.builders):
            return self._construct(name, arguments)
        match name, arguments:
            case "for_each", [list(members), _, Function() as action]:
                for member in list(members):
                    self.invoke(action, [member])
            case "get", [container]:
                return values.item(container, values.number(text(callee).partition("<")[2].rstrip(">")))
            case "strcmp", [left, right]:
                return values.operate("!=", left, right)
            case "Input" | "Output" | "Attr" | "AICore", _ if name == "AICore" or _is_name(arguments):
                return values.call_method(scope.get("this"), name, arguments)
            case _ if name.isupper() and not name.startswith("OP_LOG") and scope is not self.scope:
                raise Unfollowable(callee, f"the macro {name} is in no header that is included by a relative path")
            case _:
                for container in (argument for argument in arguments if isinstance(argument, list)):
                    container.append(UNKNOWN)  # the function may have changed it
        return UNKNOWN


def _is_name(arguments: list[Value]) -> bool:
    return len(arguments) == 1 and isinstance(arguments[0], str) and not isinstance(arguments[0], Enumerator)


def _lookup(scope: Scope, name: str) -> Value:
    return scope[name] if name in scope else Enumerator(name)


def _assign(scope: Scope, name: str, value: Value) -> None:
    next((frame for frame in scope.maps if name in frame), scope)[name] = value
