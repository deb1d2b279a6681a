"""Going on past a statement that cannot be followed.

Most of a test sets up what no call depends on. Such a statement is passed over, and whatever it could have changed
becomes unknown. If it could have returned, the function's result is unknown too.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from opspec.evidence.programs.run import Finished, Status
from opspec.sources import syntax
from opspec.sources.language import unseen
from opspec.sources.language.declarations import declarators, name_of
from opspec.sources.language.instances import Instance
from opspec.sources.language.overloads import Overloads
from opspec.sources.language.run import MISUSE, RESULT, RUN, Code, Frame
from opspec.sources.language.scope import Scope
from opspec.sources.language.statements import RETURN
from opspec.sources.language.typenames import NAMES
from opspec.sources.language.types import PointerType
from opspec.sources.language.values import Pointer, Reference, Thrown, Undecided, Unknown, Value
from opspec.sources.language.variables import Local, Variable

_MAY_HAVE_RETURNED = object()  # a key in a frame
_RETURN = re.compile(rb"\breturn\b")
_LEAVES_LOOP = re.compile(rb"\b(?:break|continue)\s*;")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement", "switch_statement")
_PARTS = ("subscript_expression", "field_expression", "parenthesized_expression", "pointer_expression")
_ONLY_READING = (
    "unary_expression",
    "subscript_argument_list",
    "condition_clause",
    "sizeof_expression",
    "return_statement",
)
_READING_METHOD = re.compile(r"size|empty|length|c_str|find|count|Get\w+")


def guard(node: Node, scope: Scope, code: Code) -> Code:
    is_loop = node.type in _LOOPS
    written: set[tuple[Variable, str]] | None = None

    def run(frame: Frame) -> Value:
        nonlocal written
        state = frame[RUN]
        depth = len(state.stack)
        try:
            jump = state.loop(code, frame) if is_loop else code(frame)
        except Thrown:
            raise
        except (Undecided, *MISUSE) as error:
            if not is_loop and _LEAVES_LOOP.search(node.text or b""):
                raise  # The whole loop is in doubt.
            cause = str(error) if isinstance(error, Undecided) else "a value is used in a way that is not modelled"
            state.pass_over(cause)
            del state.stack[depth:]
            written = set(_written(node, scope)) if written is None else written
            jump = _pass_over(node, scope, frame, Unknown(cause), written)
        if jump is RETURN and _MAY_HAVE_RETURNED in frame:
            frame[RESULT] = _only_statuses(frame[RESULT], frame[_MAY_HAVE_RETURNED])
        if state.last_call and state.attempts and state.has_finished():
            raise Finished
        return jump

    return run


def _only_statuses(result: Value, why: Unknown) -> Value:
    """A test that asserts on the status of a call expects that call to be reached."""
    if isinstance(result, Instance) and any(isinstance(value, Status) for value in result.fields.values()):
        result.fields = {name: _only_statuses(value, why) for name, value in result.fields.items()}
        return result
    return result if isinstance(result, Status) else why


def _pass_over(node: Node, scope: Scope, frame: Frame, why: Unknown, written: set[tuple[Variable, str]]) -> Value:
    for variable, field in written:
        try:
            place = variable.place(scope)(frame)
            if field and isinstance(whole := place.get(), Instance) and field in whole.fields:
                place = whole.field(field)
            if variable.declared.const and isinstance(place.get(), Pointer):
                unseen.forget_through(place.get(), why)
            elif not variable.declared.const:
                unseen.forget_through(place, why)
        except (Undecided, *MISUSE):  # It is declared inside the statement, or after it.
            continue
    for declarator in declarators(node) if node.type == "declaration" else ():
        if isinstance(local := scope.names.get(declarator.word), Local):
            frame[local] = Reference([why]) if local.indirect else why
    if _RETURN.search(node.text or b"") and node.type not in ("declaration", "expression_statement"):
        frame[_MAY_HAVE_RETURNED] = frame[RESULT] = why
    return RETURN if node.type == "return_statement" else None


def _written(statement: Node, scope: Scope) -> Iterator[tuple[Variable, str]]:
    """Each with the one field that is named after it, if there is one."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.type not in ("identifier", "field_identifier"):
            pending += node.named_children
        elif isinstance(variable := scope.lookup(name_of(node)), Variable) and not _is_only_read(node, scope):
            selected = node.parent and node.parent.type == "field_expression" and node.type == "identifier"
            yield variable, syntax.text(node.parent.child_by_field_name("field")) if node.parent and selected else ""


def _is_only_read(node: Node, scope: Scope) -> bool:
    while (parent := node.parent) is not None and parent.type in _PARTS:
        node = parent
    if parent is None or parent.type in _ONLY_READING:
        return True
    if parent.type == "binary_expression":
        return syntax.operator(parent) not in (">>", "<<") or (
            syntax.operator(parent) == "<<" and node != parent.children[0]
        )
    if parent.type == "call_expression":
        return bool(_READING_METHOD.fullmatch(syntax.text(node.child_by_field_name("field"))))
    if parent.type == "assignment_expression":
        return node != parent.children[0] and node.type != "pointer_expression"
    callee = parent.parent.child_by_field_name("function") if parent.type == "argument_list" and parent.parent else None
    called = scope.lookup(name_of(callee)) if callee and callee.type in NAMES else None
    if not isinstance(called, Overloads):
        return False
    position = parent.named_children.index(node)
    taken = [each.declared for function in called.functions for each in function.parameters[position : position + 1]]
    return not any(each.writable or isinstance(each.type, PointerType) for each in taken)
