"""A case as a node of a graph: C++ descriptions of its tensors and attributes, in the definition's order."""

from functools import lru_cache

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


def node_of(layout: Layout, case: Case, harness: Harness, *, with_output_shapes: bool = True) -> Node:
    if case.expect in ("nullptr", "unsupported"):
        raise Inexpressible("a graph is not built without a required input, or for an unsupported product")
    require_contiguous(case)
    constants: list[str] = []
    inputs = [tensors_of(position, case) for position in layout.inputs]
    outputs = [tensors_of(position, case) for position in layout.outputs]
    described = [
        _description(tensor, _constant(tensor, constants) if position.slot.value_dependent else "")
        for position, tensors in zip(layout.inputs, inputs, strict=True)
        for tensor in tensors
    ]
    results = (tensor for tensors in outputs for tensor in tensors)
    return Node(
        literal(layout.definition.name),
        tuple(constants),
        tuple(described),
        tuple(_description(t if with_output_shapes else Tensor((), t.dtype, t.format)) for t in results),
        tuple(_attribute(position, case, harness) for position in layout.attrs),
        tuple(map(len, inputs)),
        tuple(map(len, outputs)),
    )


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
