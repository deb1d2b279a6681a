"""`compile_formula`: from a page's math and one of its specs to a program, or to the reason why there is none."""

import re

from msgspec.structs import replace

from opspec.expr.types import ELEMENT, NUMBERS, Kind
from opspec.formula.axes import Axes
from opspec.formula.binding import Names
from opspec.formula.coverage import shape_checks, unused_arguments
from opspec.formula.entries import Entry, read_entries
from opspec.formula.flow import Flow
from opspec.formula.legends import commented_legends, stated_legends
from opspec.formula.lowering import TOO_LARGE
from opspec.formula.nodes import Node, Op, Symbol, Unread, walk
from opspec.formula.passages import Section
from opspec.formula.program import Program, Step, inputs_read, live_steps, operations
from opspec.formula.shapes import list_members, shaped_result, with_matrix_product, with_shapes
from opspec.spec.model import OpSpec, Param

_GRADIENT = re.compile("grad|backward|backprop", re.IGNORECASE)
_ON_BITS = re.compile("bitwise|按位(?!置)", re.IGNORECASE)
_BITWISE = ("invert", "bitor", "bitxor", "bitand")


def compile_formula(section: Section, spec: OpSpec) -> Program:
    """Raises `Unread`, with a line."""
    described = (replace(p, description=f"{p.description}\n{section.usage.get(p.line, '')}") for p in spec.params)
    try:
        return _compile(section, replace(spec, params=tuple(described)))
    except (Unread, RecursionError) as error:
        fault = error if isinstance(error, Unread) else Unread(TOO_LARGE)
        lines = [hint.line for hint in section.hints if hint.keyword == "formula"]
        lines += [each.line for each in section.passages if not each.is_aside]
        raise Unread(fault.cause, fault.line or lines[0]) from None


def _compile(section: Section, spec: OpSpec) -> Program:
    flow = _flow(section, spec)
    params, held = flow.names.params, flow.run()
    steps = live_steps(flow.steps, set(held.values()))
    _require_every_formula_used(flow, steps)
    is_in_place = spec.layer == "aclnn" and [params[key].role for key in held] == ["inout"]
    if is_in_place and {"y", "out"} & {step.target for step in flow.steps} - set(held.values()):
        raise Unread("cannot tell which formula gives the result of the in-place API")
    if _ON_BITS.search(f"{spec.name} {section.prose}") and any(_is_logic(step.value) for step in steps):
        raise Unread("the page speaks of bits, but the formula has a logical operator; write &, |, ⊕ or \\sim")
    steps = with_matrix_product(steps, spec, section.prose, flow.is_scalar)
    steps = with_shapes(steps, params, held)
    keeps = flow.names.key_of(flow.axes.keeps) if flow.axes.keeps else None
    results = {key: shaped_result(held[key], steps, params, keeps, is_only=len(held) == 1) for key in held}
    read = inputs_read(steps, list(results.values()))
    used = {key: param for key, param in params.items() if key in read and param.role != "output"}
    members = list_members(used, [params[key] for key in held], flow.indexed, steps)
    checks = [*unused_arguments(params, {*used, *held}), *shape_checks(spec, section.prose, used, members, steps)]
    return Program(spec, params, [*checks, *steps], results, _numbers(used, steps), members)


def _flow(section: Section, spec: OpSpec) -> Flow:
    others = (section.params | {"selfRef"}) - set(spec.kinds)
    entries, ranges = read_entries(section, is_gradient=_GRADIENT.search(spec.name) is not None)
    entries = _without_those_for(others, entries)
    if all(entry.is_spare for entry in entries):
        raise Unread("no formula assigns a value")
    assignments = [entry.assignment for entry in entries if not entry.is_spare or _is_definition(entry, entries)]
    stated, commented = stated_legends(spec, section.prose), commented_legends(spec, section.hints, others)
    names = Names(spec, assignments, set(ranges), list(stated), list(commented))
    return Flow(entries, ranges, names, Axes(names, section))


def _is_definition(entry: Entry, entries: list[Entry]) -> bool:
    """Whether a remark such as `$α = 0.5$` defines a symbol that a displayed formula uses."""
    displayed = [each for each in entries if not each.is_spare]
    if not entry.symbol or any(each.symbol == entry.symbol for each in displayed):
        return False
    values = (each.assignment.value for each in displayed)
    nodes = walk(*(value for value in values if not isinstance(value, Unread)))
    return any(isinstance(node, Symbol) and node.name == entry.symbol for node in nodes)


def _without_those_for(others: set[str], entries: list[Entry]) -> list[Entry]:
    """A page for `aclnnNe` and `aclnnInplaceNe` may have a formula for each."""
    if "out" in others and any(entry.symbol.endswith("Ref") for entry in entries):
        others = others | {"output"}
    own = [entry for entry in entries if entry.symbol not in others]
    return own if any(entry.symbol and not entry.is_spare for entry in own) else entries


def _require_every_formula_used(flow: Flow, live: list[Step]) -> None:
    """One that is left over is mostly an alternative. But the new state of an optimizer may be no output."""
    params = flow.names.params
    last = {step.target: step for step in flow.steps if step.target in params}
    states = last.values() if any(param.role == "inout" for param in params.values()) else ()
    if idle := flow.sources() - {source for step in (*live, *states) for source in step.sources}:
        raise Unread("no output depends on this formula; if it is an alternative, say when it holds", min(idle).line)


def _is_logic(node: Node) -> bool:
    return isinstance(node, Op) and node.name in ("and", "or", "not")


def _numbers(used: dict[str, Param], steps: list[Step]) -> list[str]:
    """Bits are inverted in their own dtype, where `~` knows a bool from an integer."""
    names = {node.name for node in operations(steps)}
    if "invert" not in names:
        return [key for key, param in used.items() if ELEMENT.get(param.kind, param.kind) in NUMBERS | {Kind.TENSOR}]
    if names - set(_BITWISE):
        raise Unread("'~' cannot be mixed with arithmetic")
    return []
