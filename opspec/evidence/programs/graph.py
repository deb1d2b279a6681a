"""Tests that describe the inputs of a graph operator by name, and hand it to `InferShapeTest`."""

import re

from opspec.evidence.programs.contexts import make_call, tensor_of
from opspec.evidence.programs.nodes import Node
from opspec.evidence.programs.records import (
    Record,
    RecordType,
    argument,
    integers,
    text,
)
from opspec.sources.cann.shapes import shape_of
from opspec.sources.language.library import Library, Native
from opspec.sources.language.values import Term, Undecided, Unknown, Value


class _GraphDescription(Record):
    """`ge::TensorDesc`. Shape inference is given its shape, and no format."""

    def __init__(self, shape: Value = None, layout: Value = None, dtype: Value = None) -> None:
        super().__init__(shape_=None, dtype_=dtype, format_=layout, isConst_=False)
        if shape is not None:
            self.SetShape(shape)

    def SetShape(self, shape: Value) -> None:
        self.fields["shape_"] = shape_of(shape)

    def SetOriginShape(self, shape: Value) -> None:
        if self.fields["shape_"] is None or integers(shape) != integers(self.fields["shape_"]):
            self.fields["shape_"] = shape_of(shape if self.fields["shape_"] is None else Unknown("two shapes"))

    def SetDataType(self, dtype: Value) -> None:
        self.fields["dtype_"] = dtype

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return Term(name, arguments)


def _create_description(dims: Value, dtype: Value = 0, *rest: Value) -> Value:
    made = _GRAPH_DESCRIPTION.construct([dims, None, dtype])
    if len(rest) > 1:
        made.SetOriginShape(rest[1])
    return made


def _infer_operator(operator: Value, *_: Value) -> Value:
    """A generated class such as `op::Add` is not in view, so the calls on its object have been kept."""
    if not isinstance(operator, Term) or operator.owner is not None:
        raise Undecided("the operator is not known")
    node = Node(attrs_by_name=True)
    for call in operator.calls:
        given = call.arguments or []
        if call.name in ("UpdateInputDesc", "SetAttr"):
            name, value = text(given[0]) or "", given[1]
        elif found := re.fullmatch("(?:update_input_desc|set_attr)_(.+)", call.name):
            name, value = found[1], given[0]
        else:
            continue
        if call.name.startswith(("SetAttr", "set_attr")):
            node.attrs.append((name, argument(value)))
        else:
            node.inputs.named[name] = tensor_of(value)
    node.inputs.named.setdefault("", None)  # What has no description is not known to be absent.
    return make_call("infershape", operator.name.rpartition("::")[2], node)


_GRAPH_DESCRIPTION = RecordType("TensorDesc", _GraphDescription)
_DESCRIBERS = ("", "_with_ori", "_with_original_shape", "_shape_range", "_shape_and_origin_shape_range")
_INPUT = "node.UpdateInputDesc(#name, create_desc(shape, dtype))"

GRAPH = Library(
    names={
        "TensorDesc": _GRAPH_DESCRIPTION,
        **{f"create_desc{ending}": Native(_create_description, tolerant=True) for ending in _DESCRIBERS},
        "InferShapeTest": Native(_infer_operator, tolerant=True),
    },
    macros=f"""
#define TENSOR_INPUT_WITH_SHAPE(node, name, shape, dtype, ...) {_INPUT}
#define TENSOR_INPUT_WITH_SHAPE_AND_CONST_VALUE(node, name, shape, dtype, ...) {_INPUT}
#define TENSOR_OUTPUT_WITH_SHAPE(...)
""",
)
