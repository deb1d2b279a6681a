"""The places where a wrapper can reject a call, found without running it."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.cann.logs import CHECKS_HEADER, ERROR_LOGS
from opspec.sources.language.classes import ClassType
from opspec.sources.language.declarations import name_of
from opspec.sources.language.functions import Function, Overloads
from opspec.sources.language.run import MISUSE
from opspec.sources.language.scope import Scope
from opspec.sources.language.types import BOOL, INT
from opspec.sources.language.values import Site, Undecided

_NAMES = ("identifier", "qualified_identifier", "template_function", "type_identifier")


class Rejection(NamedTuple):
    site: Site  # as an outcome would give it
    function: str
    condition: str  # of the nearest `if`, after macros
    message: str  # as written, without its arguments
    forwards: bool  # it only passes on what a helper or a kernel found, so no outcome may name it


def reachable(entry: Function) -> list[Rejection]:
    """A method counts if its class is named and a method of its name is called. Kernels are not entered."""
    found: dict[Site, Rejection] = {}
    seen, pending = {entry}, [entry]
    classes: dict[ClassType, None] = {}
    methods: set[str] = set()
    while pending:
        function = pending.pop(0)
        callees: list[Function] = []
        for node in _nodes(function.scope.file.outline.body(function.body or function.node)):
            if node.type == "field_identifier":
                methods.add(syntax.text(node))
            elif node.type in _NAMES:
                entity = _lookup(node, function.scope)
                if isinstance(entity, Overloads):
                    callees += entity.functions
                    methods.add(entity.functions[0].word)
                elif isinstance(entity, ClassType):
                    classes.update(dict.fromkeys(entity.lineage))
            elif node.type == "if_statement":
                for rejection in _rejections(node, function):
                    found.setdefault(rejection.site, rejection)
        for kind in classes:
            overloads = [kind.constructors, *map(kind.method, sorted(methods & kind.index.names.keys()))]
            callees += [method for each in overloads if each for method in each.functions]
        for callee in callees:
            defined = callee.definition if callee.hook is None else None
            if defined and defined not in seen and not defined.site.path.as_posix().endswith(CHECKS_HEADER):
                seen.add(defined)
                pending.append(defined)
    return list(found.values())


def _nodes(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node.type == "qualified_identifier":
            pending += [part for part in node.named_children if part.type != "identifier"]
        elif not _is_log(node):
            pending += reversed(node.named_children)


def _lookup(node: Node, scope: Scope) -> object:
    try:
        return scope.lookup(name_of(node)._replace(arguments=None))
    except (Undecided, *MISUSE):
        return None


def _is_log(node: Node) -> bool:
    return node.type == "call_expression" and syntax.text(node.children[0]) in ERROR_LOGS


def _rejections(branch: Node, function: Function) -> Iterator[Rejection]:
    condition = " ".join(syntax.text(branch.child_by_field_name("condition"))[1:-1].split())
    otherwise = branch.child_by_field_name("alternative")
    for body, test in (
        (syntax.child(branch, "consequence"), condition),
        (otherwise and otherwise.named_children[-1], f"!({condition})"),
    ):
        statements = [] if body is None else body.named_children if body.type == "compound_statement" else [body]
        logs = [
            each.children[0] for each in statements if each.type == "expression_statement" and _is_log(each.children[0])
        ]
        failures = [each for each in statements if each.type == "return_statement" and _fails(each, function)]
        for node in (logs or failures)[:1]:
            message = next((syntax.text(each) for each in syntax.children(node, "arguments")), "")
            generic = not logs or syntax.text(node.children[0]) == "__failed"
            yield Rejection(
                function.scope.site(node),
                function.name,
                test,
                "" if generic else message.strip('"'),
                generic and _forwards(branch, function),
            )


def _fails(statement: Node, function: Function) -> bool:
    value = syntax.text(statement).removeprefix("return").strip(" ;()")
    return (
        value.startswith("ACLNN_ERR")
        if function.result.type is INT
        else function.result.type is BOOL and value == "false"
    )


def _forwards(branch: Node, function: Function) -> bool:
    """Whether the condition tests a status, a result for null, or what one of the tree's helpers says."""
    condition = syntax.child(branch, "condition")
    if "IsNullptr" in syntax.words(condition):
        return False
    if {"ACLNN_SUCCESS", "ACL_SUCCESS"} & set(syntax.words(condition)) or "ACLNN_ERR_INNER" in syntax.text(
        syntax.child(branch, "consequence")
    ):
        return True
    calls = (node.children[0] for node in _nodes(condition) if node.type == "call_expression")
    return any(callee.type in _NAMES and isinstance(_lookup(callee, function.scope), Overloads) for callee in calls)
