"""Tests that describe a node in a `ContextPara`, and hand it to `ExecuteTestCase` or `ExecuteTiling`."""

from functools import partial
from itertools import takewhile

from opspec.evidence.chips import product_of
from opspec.evidence.model import Kind
from opspec.evidence.programs.contexts import ATTRIBUTE, COUNTS, DESCRIPTION, FAILED, make_call, named_value, tensor_of
from opspec.evidence.programs.nodes import Node, Side
from opspec.evidence.programs.records import (
    Record,
    RecordType,
    integers,
    items_of,
    text,
)
from opspec.evidence.programs.run import Status
from opspec.sources.language.arrays import RowType
from opspec.sources.language.library import Library, Native
from opspec.sources.language.values import Braces, Undecided, Unknown, Value
from opspec.sources.stdlib.containers import Vector, vector_of
from opspec.sources.stdlib.strings import STRING


class _Para(Record):
    """A `TilingContextPara` or an `InfershapeContextPara`. Its constructors differ by tree, but not in their order."""

    def __init__(self, kind: Kind, name: Value, inputs: Value, outputs: Value, *rest: Value) -> None:
        lists = list(takewhile(lambda value: isinstance(value, Braces | Vector) or _may_be_list(value), rest))
        first = items_of(lists[0]) if lists else None
        has_attrs = not isinstance(first[0], int) if first else len(lists) in (1, 3, 4)
        attrs, *counts = ([] if has_attrs else [Braces()]) + lists + [Braces()] * 3
        super().__init__(
            opName_=STRING.convert(name),
            inputTensorDesc_=_DESCRIPTIONS.convert(inputs),
            outputTensorDesc_=_DESCRIPTIONS.convert(outputs),
            attrs_=_ATTRIBUTES.convert(attrs),
            inputInstanceNum_=COUNTS.convert(counts[0]),
            outputInstanceNum_=COUNTS.convert(counts[1]),
            nullInputIndices_=COUNTS.convert(counts[2]),
            socVersion_=next((value for value in rest[len(lists) :] if text(value)), None),
        )
        self.kind = kind

    def field(self, name: str) -> Value:
        self.fields.setdefault(name, Unknown(f"{name} is not modelled"))
        return super().field(name)

    def _side(self, role: str) -> Side:
        tensors, counts = items_of(self.fields[f"{role}TensorDesc_"]), integers(self.fields[f"{role}InstanceNum_"])
        if tensors is None or counts is None:
            raise Undecided(f"the {role}s are not known")
        return Side(list(map(tensor_of, tensors)), counts)

    def _execute(self, success: int) -> Status:
        fields = self.fields
        node = Node(self._side("input"), self._side("output"), list(map(named_value, items_of(fields["attrs_"]) or ())))
        for index in integers(fields["nullInputIndices_"]) or ():
            if index < len(node.inputs.tensors):
                node.inputs.tensors[index] = None
        chip = text(fields["socVersion_"])
        return make_call(self.kind, text(fields["opName_"]), node, (product_of(chip),) if chip else (), success)


def _may_be_list(value: Value) -> bool:
    return isinstance(value, Unknown) and isinstance(value.type, RowType)


def _execute_case(para: Value, expected: Value = FAILED, *_: Value) -> None:
    para._execute(0).expect(expected, True)


_DESCRIPTIONS, _ATTRIBUTES = vector_of(DESCRIPTION), vector_of(ATTRIBUTE)
_PARAS: dict[str, Kind] = {"TilingContextPara": "tiling", "InfershapeContextPara": "infershape"}

PARAS = Library(
    names={
        **{
            name: RecordType(name, partial(_Para, kind), TensorDescription=DESCRIPTION, OpAttr=ATTRIBUTE)
            for name, kind in _PARAS.items()
        },
        **dict.fromkeys(("ExecuteTestCase", "ExecuteTestCaseForEle"), Native(_execute_case, tolerant=True)),
        "ExecuteTiling": Native(lambda para, _: para._execute(1), tolerant=True),
    }
)
