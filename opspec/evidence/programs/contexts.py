"""What tiling and shape-inference tests use: `ContextPara`, the fakers, the registry, and graph operators."""

import re
from functools import partial
from itertools import takewhile
from math import prod

from msgspec.structs import replace

from opspec.evidence.binding import Bound
from opspec.evidence.chips import BY_ARCH, product_of
from opspec.evidence.collector import Collector
from opspec.evidence.model import Kind, NotRead
from opspec.evidence.programs.nodes import Node, Side
from opspec.evidence.programs.records import (
    Record,
    RecordType,
    argument,
    dtype_name,
    format_name,
    integers,
    items_of,
    number,
    pointee,
    text,
)
from opspec.evidence.programs.run import Status, current
from opspec.sources.cann.executor import Executor
from opspec.sources.cann.shapes import SHAPE, Shape, shape_of
from opspec.sources.language.arrays import RowType
from opspec.sources.language.library import Library, Native
from opspec.sources.language.numbers import I32
from opspec.sources.language.operators import elements
from opspec.sources.language.types import AUTO, LONG, HandleType, UndefinedType
from opspec.sources.language.values import Braces, Object, Pointer, Reference, Term, Undecided, Unknown, Value, bounded
from opspec.sources.stdlib.containers import Vector, vector_of
from opspec.sources.stdlib.strings import STRING
from opspec.spec.call import Argument, Number, Tensor

FAILED = I32(-1)
_MAX_CONTENTS = 64


class StorageShape(Record):
    def __init__(self, *shapes: Value) -> None:
        origin, storage = shapes[0] if len(shapes) == 1 else shapes or (Braces(), Braces())
        super().__init__(origin=SHAPE.convert(origin), storage=SHAPE.convert(storage))

    def GetOriginShape(self) -> Value:
        return self.fields["origin"]

    def GetStorageShape(self) -> Value:
        return self.fields["storage"]

    GetShape = MutableShape = MutableOriginShape = GetOriginShape
    MutableStorageShape = GetStorageShape


def _shapes(value: Value) -> tuple[tuple[int, ...] | None, tuple[int, ...] | None]:
    """The original shape and the stored one."""
    if isinstance(value, Record) and "shape_" in value.fields:
        value = value.fields["shape_"]
    if isinstance(value, StorageShape):
        return integers(value.GetOriginShape()), integers(value.GetStorageShape())
    return (integers(value), None) if isinstance(value, Shape) else (None, None)


def _description(shape: Value, dtype: Value, layout: Value, constant: Value = False, *rest: Value) -> Record:
    """Trees disagree on whether a second format is the original or the stored one, so then neither is known."""
    if len(rest) > 1 and format_name(rest[1]) != format_name(layout):
        layout = Unknown("two formats are given")
    contents = rest[0] if rest else None
    return Record(
        shape_=STORAGE_SHAPE.convert(shape), dtype_=dtype, format_=layout, isConst_=constant, constValue_=contents
    )


def _runtime_tensor(shape: Value, formats: Value, *rest: Value) -> Record:
    """`gert::Tensor`, with or without a placement and an address."""
    rest = rest[:3]
    layout = (items_of(formats) or [None, None])[1]
    return _description(shape, rest[len(rest) > 1], layout, len(rest) > 2, rest[-1])


def _tensor(value: Value) -> Argument:
    value = pointee(value)
    if value is None:
        return None
    shape, stored = _shapes(value)
    if not isinstance(value, Record) or "dtype_" not in value.fields:
        return Tensor(shape, None, None, storage_shape=stored)
    fields = value.fields
    dtype = dtype_name(fields["dtype_"])
    data = _contents(fields["constValue_"], shape, dtype) if fields["isConst_"] is True else None
    return Tensor(shape, dtype, format_name(fields["format_"]), None, data, stored)


def _contents(address: Value, shape: tuple[int, ...] | None, dtype: str | None) -> tuple[Number, ...] | None:
    """Known only if the memory holds enough values, of the tensor's own type."""
    start = Pointer(items) if (items := items_of(address)) is not None else address
    if not isinstance(start, Pointer) or shape is None or min(shape, default=1) < 1 or prod(shape) > _MAX_CONTENTS:
        return None
    if not isinstance(start.store, list) and prod(shape) > 1:
        return None
    values = start.take(prod(shape))
    numbers = tuple(each for value in values if (each := number(value)) is not None)
    fits = len(numbers) == len(values) and dtype_name(Executor().AllocScalar(values[0]).dtype) == dtype
    return numbers if fits else None


def _attribute(name: Value, value: Value) -> Record:
    return Record(attrName_=name, attr_=value)


def _named_value(pair: Value) -> tuple[str, Argument]:
    name, value = pair.fields.values() if isinstance(pair, Record) else items_of(pair) or (None, pair)
    return text(name) or "", argument(value)


def _create_from(given: list[Value], value: Value) -> Value:
    """An `AnyValue` is here the value itself."""
    return (given[0] if given else AUTO).convert(value)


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
            inputInstanceNum_=_COUNTS.convert(counts[0]),
            outputInstanceNum_=_COUNTS.convert(counts[1]),
            nullInputIndices_=_COUNTS.convert(counts[2]),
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
        return Side(list(map(_tensor, tensors)), counts)

    def _execute(self, success: int) -> Status:
        fields = self.fields
        node = Node(
            self._side("input"), self._side("output"), list(map(_named_value, items_of(fields["attrs_"]) or ()))
        )
        for index in integers(fields["nullInputIndices_"]) or ():
            node.inputs.tensors[index : index + 1] = [None]
        chip = text(fields["socVersion_"])
        return make_call(self.kind, text(fields["opName_"]), node, (product_of(chip),) if chip else (), success)


def _may_be_list(value: Value) -> bool:
    return isinstance(value, Unknown) and isinstance(value.type, RowType)


def make_call(kind: Kind, name: str | None, node: Node, products: tuple[str, ...] = (), success: int = 0) -> Status:
    def bind(collector: Collector) -> Bound:
        if name is None:
            raise NotRead("the operator's name is not known")
        return node.bind(collector.operator(name), tiling=kind == "tiling")

    return Status(current().attempt(kind, bind, products), success)


def _execute_case(para: Value, expected: Value = FAILED, *_: Value) -> None:
    para._execute(0).expect(expected, True)


class _Platform(Object):
    """The platform of a context, of which only the product matters."""

    def __init__(self) -> None:
        self.products: tuple[str, ...] = ()

    def SetPlatformRes(self, label: Value, resources: Value) -> Value:
        if text(label) == "version":
            given = dict(map(_named_value, items_of(resources) or ()))
            chip, arch = given.get("Short_SoC_version"), given.get("NpuArch")
            by_arch = BY_ARCH.get(int(arch), ()) if isinstance(arch, str) and arch.isdigit() else ()
            self.products = (product_of(chip),) if chip and isinstance(chip, str) else by_arch
        return True

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return Unknown(f"what {name} gives is not known")


class _Faker(Object):
    """A builder of contexts. It also stands for the holder and the context that it builds."""

    def __init__(self, kind: Kind | None) -> None:
        self.kind = kind  # None for the context in which compile information is parsed
        self.platform = _Platform()
        self.tensors: dict[str, list[Argument]] = {"Input": [], "Output": []}
        self.counts: dict[str, tuple[int, ...]] = {"Input": (), "Output": ()}
        self.types: dict[str, dict[int, tuple[str | None, str | None]]] = {"Input": {}, "Output": {}}
        self.attrs: list[tuple[str, Argument]] = []

    def IrInstanceNum(self, inputs: Value, outputs: Value = None) -> Value:
        if (counts := integers(_COUNTS.convert(inputs))) is None:
            raise Undecided("the counts of instances are not known")
        if outputs is not None:
            self.counts["Output"] = integers(outputs) or ()
        # With one list, shape inference ignores it, and so does tiling if it is too short.
        if outputs is not None or (self.kind == "tiling" and len(counts) >= len(self.counts["Input"])):
            self.counts["Input"] = counts
        return self

    IOInstanceNum = IrInstanceNum

    def NodeIoNum(self, inputs: Value, _: Value) -> Value:
        given = self.counts["Input"]
        self.counts["Input"] = (*given, *[1] * bounded(inputs))[:inputs] if self.kind == "tiling" else given
        return self

    def NodeAttrs(self, attrs: Value) -> Value:
        self.attrs += map(_named_value, elements(attrs))
        return self

    def Attr(self, name: Value, value: Value) -> Value:
        return self.NodeAttrs([[name, value]])

    def AppendAttr(self, value: Value) -> Value:
        return self.Attr(None, value)

    def PlatformInfo(self, platform: Value) -> Value:
        if isinstance(given := pointee(platform), _Platform):
            self.platform = given
        return self

    def Inputs(self, inputs: Value) -> Value:
        for each in items_of(inputs) or ():
            self.PlatformInfo(each)
        return self

    def GetPlatformInfo(self) -> Value:
        return self.platform

    def GetContext(self, *_: Value) -> Value:
        return self

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        if found := re.fullmatch("(Input|Output)(?:Shapes|Tensors)", name):
            self.tensors[found[1]] = list(map(_tensor, elements(arguments[0])))
        elif found := re.fullmatch("Node(Input|Output)Td|(Input|Output)TensorDesc", name):
            index, dtype, _, stored, *_ = arguments
            self.types[found[1] or found[2]][index.__index__()] = dtype_name(dtype), format_name(stored)
        elif name.startswith("Get"):
            return Term(name, arguments)
        return self

    def _side(self, role: str) -> Side:
        """In tiling, the type of an input is given once for each slot that has instances."""
        tensors, counts, types = self.tensors[role], self.counts[role], self.types[role]
        owners = list(range(len(tensors)))
        if role == "Input" and self.kind == "tiling" and counts:
            by_slot = [index for index, count in enumerate(filter(None, counts)) for _ in range(bounded(count))]
            owners[: len(by_slot)] = by_slot
        typed = [
            replace(each, dtype=types[owner][0], format=types[owner][1])
            if type(each) is Tensor and owner in types
            else each
            for each, owner in zip(tensors, owners, strict=False)
        ]
        if 0 in counts and None in typed[: sum(counts)]:
            raise Undecided("absent inputs are marked in two ways that disagree")
        return Side(typed, counts)


class _Implementation(Object):
    """The registry, and an operator's entry in it."""

    def __init__(self, name: Value = None) -> None:
        self.name = text(name)

    def GetOpImpl(self, name: Value) -> Value:
        return _Implementation(name)

    def GetSpaceRegistry(self, *_: Value) -> Value:
        return self

    def field(self, name: str) -> Reference:
        def call(context: Value) -> Value:
            if name not in _FUNCTIONS:
                return I32(0) if name == "tiling_parse" else Unknown(f"what {name} gives is not known")
            if context is None:
                return FAILED
            node = Node(context._side("Input"), context._side("Output"), list(context.attrs))
            return make_call(_FUNCTIONS[name], self.name, node, context.platform.products)

        return Reference([Native(call, tolerant=name not in _FUNCTIONS)])

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return self.field(name).get().invoke(arguments)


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
        if "ttr" in call.name[:8]:
            node.attrs.append((name, argument(value)))
        else:
            node.inputs.named[name] = _tensor(value)
    node.inputs.named.setdefault("", None)  # What has no description is not known to be absent.
    return make_call("infershape", operator.name.rpartition("::")[2], node)


STORAGE_SHAPE = RecordType("StorageShape", StorageShape)
_DESCRIPTION, _ATTRIBUTE = RecordType("TensorDescription", _description), RecordType("OpAttr", _attribute)
_DESCRIPTIONS, _ATTRIBUTES, _COUNTS = map(vector_of, (_DESCRIPTION, _ATTRIBUTE, LONG))
_GRAPH_DESCRIPTION = RecordType("TensorDesc", _GraphDescription)
_FUNCTIONS: dict[str, Kind] = {"tiling": "tiling", "infer_shape": "infershape"}
_PARAS: dict[str, Kind] = {"TilingContextPara": "tiling", "InfershapeContextPara": "infershape"}
_FAKERS: dict[str, Kind | None] = {
    **dict.fromkeys(("TilingContextFaker", "OpTilingContextBuilder"), "tiling"),
    **dict.fromkeys(("InferShapeContextFaker", "OpInferShapeContextBuilder"), "infershape"),
    **dict.fromkeys(("KernelRunContextFaker", "TilingParseContextFaker"), None),
}
_DESCRIBERS = ("", "_with_ori", "_with_original_shape", "_shape_range", "_shape_and_origin_shape_range")
_INPUT = "node.UpdateInputDesc(#name, create_desc(shape, dtype))"

OP_HOST = Library(
    names={
        "StorageShape": STORAGE_SHAPE,
        "CreateShape": Native(shape_of),
        "CreateStorageShape": Native(
            lambda dims, stored=None: STORAGE_SHAPE.construct([dims, stored if items_of(stored) else dims])
        ),
        "StorageFormat": vector_of(AUTO),
        **dict.fromkeys(("Tensor", "TensorV2"), RecordType("Tensor", _runtime_tensor)),
        "PlatformInfo": UndefinedType("PlatformInfo"),
        "CreateFrom": Native(_create_from, templated=True),
        **{
            name: RecordType(name, partial(_Para, kind), TensorDescription=_DESCRIPTION, OpAttr=_ATTRIBUTE)
            for name, kind in _PARAS.items()
        },
        **dict.fromkeys(("ExecuteTestCase", "ExecuteTestCaseForEle"), Native(_execute_case, tolerant=True)),
        "ExecuteTiling": Native(lambda para, _: para._execute(1), tolerant=True),
        **{name: HandleType(name, lambda kind=kind: _Faker(kind)) for name, kind in _FAKERS.items()},
        "PlatFormInfos": HandleType("PlatFormInfos", _Platform),
        "OpImplRegistry::GetInstance": Native(_Implementation),
        "DefaultOpImplSpaceRegistryV2::GetInstance": Native(_Implementation),
        "TensorDesc": _GRAPH_DESCRIPTION,
        **{f"create_desc{ending}": Native(_create_description, tolerant=True) for ending in _DESCRIBERS},
        "InferShapeTest": Native(_infer_operator, tolerant=True),
        "GRAPH_FAILED": FAILED,
        "FAILED": FAILED,
        "SUCCESS": I32(0),
        "GRAPH_PARAM_INVALID": I32(50331649),
    },
    namespaces=frozenset({"fe", "NN", "Math", "Cv", "Transformer", "AnyValue"}),
    macros=f"""
#define TENSOR_INPUT_WITH_SHAPE(node, name, shape, dtype, ...) {_INPUT}
#define TENSOR_INPUT_WITH_SHAPE_AND_CONST_VALUE(node, name, shape, dtype, ...) {_INPUT}
#define GET_TPL_TILING_KEY(...) __tiling_key
#define TENSOR_OUTPUT_WITH_SHAPE(...)
""",
)
