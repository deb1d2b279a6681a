"""The places where a wrapper can reject a call, found without running it."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.cann.logs import GENERIC_LOG, is_checks_header, is_error_log
from opspec.sources.language.classes import ClassType
from opspec.sources.language.declarations import Name, name_of
from opspec.sources.language.functions import Function
from opspec.sources.language.overloads import Overloads
from opspec.sources.language.run import MISUSE
from opspec.sources.language.scope import Scope
from opspec.sources.language.types import BOOL, INT
from opspec.sources.language.values import Site, Undecided
from opspec.sources.language.variables import Static

_NAMES = ("identifier", "qualified_identifier", "template_function", "type_identifier")
_BLOCKS = ("compound_statement", "case_statement")


class Rejection(NamedTuple):
    site: Site  # as an outcome would give it
    function: str
    condition: str  # of the `if` around it, after macros; empty if there is none
    message: str  # as written, without its arguments
    forwards: bool  # it only passes on what a helper or a kernel found, so outcomes seldom name it


def reachable(entry: Function) -> list[Rejection]:
    """A method counts if its class is named and a method of its name is called. Kernels are not entered."""
    walk = _Walk()
    walk.reach([entry])
    while walk.pending:
        walk.function(walk.pending.pop(0))
    # A silent `return false` is a rejection only in a function whose result is checked.
    found = (each for each, silent in walk.found if not silent or each.function.split("::")[-1] in walk.checked)
    return list({each.site: each for each in reversed(list(found))}.values())[::-1]


class _Walk:
    def __init__(self) -> None:
        self.found: list[tuple[Rejection, bool]] = []
        self.checked: set[str] = set()  # the words in the conditions of `CHECK_RET`
        self.pending: list[Function] = []
        self._seen: set[object] = set()
        self._classes: dict[ClassType, None] = {}
        self._methods: set[str] = set()

    def reach(self, functions: list[Function]) -> None:
        for function in functions:
            defined = function.definition if function.hook is None else None
            if defined and defined not in self._seen and not is_checks_header(defined.site.path):
                self._seen.add(defined)
                self.pending.append(defined)

    def function(self, function: Function) -> None:
        for node in self._follow(function.body or function.node, function.scope):
            if node.type == "return_statement" or (node.type == "expression_statement" and _is_log(node.children[0])):
                self._statement(node, function)
        for kind in self._classes:
            for overloads in (kind.constructors, *map(kind.method, sorted(self._methods & kind.index.names.keys()))):
                self.reach(overloads.functions if overloads else [])

    def _follow(self, root: Node, scope: Scope) -> Iterator[Node]:
        """The nodes of some code. What they name is reached."""
        for node in _nodes(root, scope):
            if node.type == "field_identifier":
                self._methods.add(syntax.text(node))
            elif node.type not in _NAMES:
                yield node
            elif (key := (node.text, scope)) not in self._seen:
                self._seen.add(key)
                self._named(_lookup(node, scope))

    def _named(self, entity: object) -> None:
        if isinstance(entity, Overloads):
            self.reach(entity.functions)
            self._methods.add(entity.functions[0].word)
        elif isinstance(entity, ClassType):
            self._classes.update(dict.fromkeys(entity.lineage))
        elif isinstance(entity, Static) and entity not in self._seen:  # it may be a table of functions
            self._seen.add(entity)
            list(self._follow(entity.declaration.node, entity.scope))

    def _statement(self, node: Node, function: Function) -> None:
        """An error log, or a `return` of a failure that no log comes before."""
        block = node.parent if node.parent and node.parent.type in _BLOCKS else node
        before = [each for each in block.named_children if each.start_byte < node.start_byte and each.child_count]
        log = node.children[0] if node.type == "expression_statement" else None
        if any(_is_log(each.children[0]) for each in before):
            return
        branch, negated = block.parent, False
        if branch and branch.type == "else_clause":
            branch, negated = branch.parent, True
        test = branch.child_by_field_name("condition") if branch and branch.type == "if_statement" else None
        condition = " ".join(syntax.text(test)[1:-1].split())
        null_check = condition.startswith("IsNullptr")  # which logs for itself
        if not (log or null_check or _fails(node, function)):
            return
        generic = log is None or syntax.text(log.children[0]) == GENERIC_LOG
        if log and generic and test:
            self.checked.update(syntax.words(test))
        message = "" if generic or log is None else syntax.text(next(iter(syntax.children(log, "arguments")), None))
        rejection = Rejection(
            function.scope.site(node),
            function.name,
            f"!({condition})" if negated else condition,
            message.strip('"'),
            generic and not null_check and test is not None and _forwards(test, block, function.scope),
        )
        self.found.append((rejection, not (log or null_check) and function.result.type is BOOL))


def _nodes(root: Node, scope: Scope) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node.type == "compound_statement":
            pending += reversed(scope.file.outline.body(node).named_children)
        elif node.type == "qualified_identifier":
            pending += [part for part in node.named_children if part.type != "identifier"]
        elif not _is_log(node):
            pending += reversed(node.named_children)


def _lookup(node: Node, scope: Scope) -> object:
    name = name_of(node)
    try:
        return scope.lookup(Name(name.qualifiers, name.word, None))
    except (Undecided, *MISUSE):
        return None


def _is_log(node: Node) -> bool:
    return (
        node.type == "call_expression"
        and node.children[0].type == "identifier"
        and is_error_log(syntax.text(node.children[0]))
    )


def _fails(statement: Node, function: Function) -> bool:
    value, kind = syntax.text(statement).removeprefix("return").strip(" ;()"), function.result.type
    return value.startswith("ACLNN_ERR") if kind is INT else kind is BOOL and value == "false"


def _forwards(test: Node, block: Node, scope: Scope) -> bool:
    """Whether the condition tests a status, a kernel's result, or what one of the tree's helpers says."""
    if set(syntax.words(test)) & {"ACLNN_SUCCESS", "ACL_SUCCESS"} or "ACLNN_ERR_INNER" in syntax.text(block):
        return True
    callees = (node.children[0] for node in _nodes(test, scope) if node.type == "call_expression")
    return any(callee.type in _NAMES and isinstance(_lookup(callee, scope), Overloads) for callee in callees)
