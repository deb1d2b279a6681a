"""A case as a node of a graph: C++ descriptions of its tensors and attributes, in the definition's order."""

from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from opspec.cases.case import Case
from opspec.conformance.descriptions import hiding, members, without
from opspec.conformance.formats.descs import C_TYPES
from opspec.conformance.formats.gtest import braced, number
from opspec.conformance.formats.harness import Harness
from opspec.conformance.formats.output import Inexpressible, require_contiguous
from opspec.conformance.formats.slots import attribute_of, tensors_of
from opspec.conformance.layout import Layout, Position
from opspec.cpp.catalog import dtype_constant, format_constant
from opspec.cpp.spelling import literal
from opspec.spec.call import Arguments, Tensor
from opspec.spec.model import OpSpec

_ATTR_TYPES = {"int": "int64_t", "float": "float", "bool": "bool", "string": "std::string"}
_LIST_ATTR_TYPES = {f"list_{name}": f"std::vector<{_ATTR_TYPES[name]}>" for name in ("int", "float", "bool")}
_ABSENT = Tensor((), "float32")


class Node(Struct, frozen=True):
    op_type: str
    constants: tuple[str, ...]  # Declarations of the contents that the host reads.
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attrs: tuple[str, ...]
    input_counts: tuple[int, ...]
    output_counts: tuple[int, ...]


def visible_arguments(spec: OpSpec, layout: Layout, case: Case) -> Arguments:
    """What the host learns of a call: contents only where the definition asks for them."""
    constants = [position.param for position in layout.inputs if position.param and position.slot.value_dependent]
    return hiding(spec, without(without(case.args, "strides"), "data", keep=constants), layout.unplaced)


def node_of(layout: Layout, case: Case, harness: Harness, *, for_tiling: bool = True) -> Node:
    if case.expect in ("nullptr", "unsupported"):
        raise Inexpressible("a graph is not built without a required input, or for an unsupported product")
    require_contiguous(case)
    constants: list[str] = []
    inputs = [tensors_of(position, case) for position in layout.inputs]
    outputs = [tensors_of(position, case) for position in layout.outputs]
    if not harness.counts_instances:
        if for_tiling and any(
            each.slot.value_dependent and given for each, given in zip(layout.inputs, inputs, strict=True)
        ):
            raise Inexpressible("the harness passes no tensor contents to tiling")
        inputs, outputs = _one_each(inputs, for_tiling), _one_each(outputs, for_tiling)
    described = [
        _description(
            tensor, _constant(tensor, constants) if position.slot.value_dependent and tensor is not _ABSENT else ""
        )
        for position, tensors in zip(layout.inputs, inputs, strict=True)
        for tensor in tensors
    ]
    results = (tensor for tensors in outputs for tensor in tensors)
    return Node(
        literal(layout.definition.name),
        tuple(constants),
        tuple(described),
        tuple(_description(t if for_tiling else Tensor((), t.dtype, t.format)) for t in results),
        tuple(_attribute(position, case, harness) for position in layout.attrs),
        tuple(map(len, inputs)),
        tuple(map(len, outputs)),
    )


def _one_each(slots: list[list[Tensor]], for_tiling: bool) -> list[list[Tensor]]:
    """For a harness that counts no instances. Its tiling takes a tensor of rank 0 for an absent one."""
    if any(len(tensors) > 1 for tensors in slots):
        raise Inexpressible("the harness has one tensor for each input and output")
    if for_tiling and any(tensor.shape == () for tensors in slots for tensor in tensors):
        raise Inexpressible("the harness would take a tensor of rank 0 for an absent one")
    if not for_tiling and any(later and not earlier for earlier, later in pairwise(slots)):
        raise Inexpressible("the harness can leave out only the last inputs")
    return [tensors or [_ABSENT] for tensors in slots] if for_tiling else slots


@lru_cache(maxsize=1024)  # Most tensors recur from case to case.
def _description(tensor: Tensor, constant: str = "") -> str:
    if tensor.format == "UNDEFINED":
        raise Inexpressible("ge::Format lacks the format")
    shape = braced(tensor.shape or ())
    stored = shape if tensor.storage_shape is None else braced(tensor.storage_shape)
    dtype, layout = dtype_constant(str(tensor.dtype)), format_constant(tensor.format or "ND")
    return f"{{{{{shape}, {stored}}}, ge::{dtype}, ge::{layout}{constant}}}"


def _constant(tensor: Tensor, declarations: list[str]) -> str:
    if tensor.data is None or tensor.dtype not in C_TYPES:
        raise Inexpressible("the host reads a tensor's contents, and no rule says what they are")
    name, ctype = f"contents{len(declarations)}", C_TYPES[tensor.dtype]
    convert = float if tensor.dtype.startswith("float") else bool if tensor.dtype == "bool" else int
    declarations.append(f"{ctype} {name}[] = {braced(convert(each.real) for each in tensor.data or (0,))};")
    return f", true, {name}"


def _attribute(position: Position, case: Case, harness: Harness) -> str:
    attr_type, value = position.slot.attr_type or "", attribute_of(position, case)
    if attr_type in _LIST_ATTR_TYPES:
        ctype, text = _LIST_ATTR_TYPES[attr_type], braced(members(value))
    elif attr_type in _ATTR_TYPES:
        ctype, text = _ATTR_TYPES[attr_type], literal(value) if isinstance(value, str) else number(value)
    else:
        raise Inexpressible(f"cases have no attribute of the type {attr_type or 'that the definition gives'}")
    return f"{{{literal(position.slot.name)}, Ops::{harness.namespace}::AnyValue::CreateFrom<{ctype}>({text})}}"
