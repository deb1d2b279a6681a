"""Which calls a formula speaks for. It must account for every argument, and for how unequal shapes meet."""

import re
from collections.abc import Iterator

from opspec.expr.types import TENSORS, Kind
from opspec.formula.axes import WITH_AXES
from opspec.formula.lowering import numbered_option
from opspec.formula.nodes import NOTHING, Const, Node, Op, Unread, Var, negated, op
from opspec.formula.program import Step, check, operations
from opspec.sources.matching import fold
from opspec.spec.model import OpSpec, Param

# These choose a dtype, a lock or a kernel, or repeat the length of a list.
_NO_BEARING = re.compile(r"uselocking|cubemathtype|(?:dst|out|output|y)?d?type|tout|n|implmode")
_NEVER_IDLE = ("dim", "dims", "axes", "keepdim", "keepdims")
_BROADCASTS = re.compile(r"broadcast|广播", re.IGNORECASE)
_CHANNELS = re.compile(r"通道|channel|C ?[轴维]", re.IGNORECASE)
_RIVAL_FORMATS = (("NCHW", "NHWC"), ("NCDHW", "NDHWC"), ("NCL", "NLC"))
#: Operations that do not meet their operands element by element.
_STRUCTURAL = ("at", "rows", "dim", "item", "last_axes", "sum_of_list")


def unused_arguments(params: dict[str, Param], used: set[str]) -> Iterator[Step]:
    """An argument that the formula leaves out is covered only where it is absent or has its default."""
    for key, param in params.items():
        name = fold(param.name)
        if key in used or param.role == "output" or param.kind is Kind.DTYPE or _NO_BEARING.fullmatch(name):
            continue
        why = f"the formula does not use {param.name}"
        idle: object = param.default
        if name.startswith("reduction"):
            idle = "none" if param.kind is Kind.STRING else numbered_option(param, "none")
        elif name in _NEVER_IDLE:
            raise Unread(why, param.line)
        if isinstance(idle, bool):
            yield check(Var(key) if idle else negated(Var(key)), why)
        elif isinstance(idle, int | float | str):
            yield check(op("equals", Var(key), Const(idle)), why)
        elif param.optional and idle is None and not name.startswith("reduction"):
            yield check(op("==", Var(key), NOTHING), why)
        else:
            raise Unread(why, param.line)


def shape_checks(
    spec: OpSpec, prose: str, used: dict[str, Param], members: list[str], steps: list[Step]
) -> Iterator[Step]:
    """NumPy would line up the last axes of a vector that the page means for the channels or the rows."""
    tensors = [key for key, param in used.items() if param.kind in TENSORS]
    names = {node.name for node in operations(steps)}
    for node in operations(steps):
        param = used.get(node.args[0].name) if node.name == "at" and isinstance(node.args[0], Var) else None
        if param and len(node.args) > 3 and any({*pair} <= {*param.formats} for pair in _RIVAL_FORMATS):
            raise Unread(f"{param.name} has several formats, and the formula's indices fit only one")
    if members and (shared := [key for key in tensors if key not in members]):
        yield check(op("single", *map(Var, shared)), f"the formula has no index on {used[shared[0]].name}")
    elif "@" in names:
        if factors := sorted({name for node in operations(steps) for name in _scales(node, tensors)}):
            yield check(op("single", *map(Var, factors)), "the formula does not say along which axis it scales")
    elif "last_axes" not in names and not _broadcasts(spec, prose):
        met = {variable.name for step in steps for variable in _elementwise(step.value)}
        if len(alike := [Var(key) for key in tensors if key in met]) > 1:
            yield check(op("alike", *alike), "the page does not say how tensors of different ranks meet")


def _broadcasts(spec: OpSpec, prose: str) -> bool:
    text = "\n".join([prose, *(param.description for param in spec.params), *(each.text for each in spec.statements)])
    return bool(_BROADCASTS.search(text)) and not _CHANNELS.search(text)


def _scales(node: Op, tensors: list[str]) -> list[str]:
    """The tensors by which a matrix product, or what is made of one, is multiplied."""
    names = [each.name for each in node.args if isinstance(each, Var)]
    is_scaled_by_number = len(names) == 2 and not set(names) <= set(tensors)
    return [name for name in names if name in tensors and node.name in ("*", "/", "⊙") and not is_scaled_by_number]


def _elementwise(node: Node) -> Iterator[Var]:
    if isinstance(node, Var):
        yield node
    elif isinstance(node, Op) and node.name not in _STRUCTURAL:
        for arg in node.args[:-1] if node.name in WITH_AXES else node.args:
            yield from _elementwise(arg)
