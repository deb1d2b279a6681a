"""What all tiling and shape-inference tests build a node from: shapes, tensors and attributes."""

from math import prod

from opspec.evidence.binding import Bound
from opspec.evidence.collector import Collector
from opspec.evidence.model import Kind, NotRead
from opspec.evidence.programs.nodes import Node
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
from opspec.sources.language.library import Library, Native
from opspec.sources.language.numbers import I32
from opspec.sources.language.types import AUTO, LONG, Type, UndefinedType
from opspec.sources.language.values import Braces, Pointer, Unknown, Value
from opspec.sources.stdlib.containers import vector_of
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


def tensor_of(value: Value) -> Argument:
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


def named_value(pair: Value) -> tuple[str, Argument]:
    name, value = pair.fields.values() if isinstance(pair, Record) else items_of(pair) or (None, pair)
    return text(name) or "", argument(value)


class _AnyValue(Type):
    """An `AnyValue` is here the value itself."""

    def member(self, name: str) -> Value:
        return Native(lambda given, value: (given or [AUTO])[0].convert(value), templated=True)


def make_call(kind: Kind, name: str | None, node: Node, products: tuple[str, ...] = (), success: int = 0) -> Status:
    def bind(collector: Collector) -> Bound:
        if name is None:
            raise NotRead("the operator's name is not known")
        return node.bind(collector.operator(name), tiling=kind == "tiling")

    return Status(current().attempt(kind, bind, products), success)


STORAGE_SHAPE = RecordType("StorageShape", StorageShape)
DESCRIPTION, ATTRIBUTE = RecordType("TensorDescription", _description), RecordType("OpAttr", _attribute)
COUNTS = vector_of(LONG)

CONTEXTS = Library(
    names={
        "StorageShape": STORAGE_SHAPE,
        "CreateShape": Native(shape_of),
        "CreateStorageShape": Native(
            lambda dims, stored=None: STORAGE_SHAPE.construct([dims, stored if items_of(stored) else dims])
        ),
        "StorageFormat": vector_of(AUTO),
        **dict.fromkeys(("Tensor", "TensorV2"), RecordType("Tensor", _runtime_tensor)),
        "PlatformInfo": UndefinedType("PlatformInfo"),
        "AnyValue": _AnyValue("AnyValue"),
        "GRAPH_FAILED": FAILED,
        "FAILED": FAILED,
        "SUCCESS": I32(0),
        "GRAPH_PARAM_INVALID": I32(50331649),
    },
    namespaces=frozenset({"fe", "NN", "Math", "Cv", "Transformer"}),
    macros="#define GET_TPL_TILING_KEY(...) __tiling_key",
)
