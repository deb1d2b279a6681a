"""`aclOpExecutor`, which makes tensors and arrays, and the C functions that make and read them."""

from opspec.sources.cann import tensors
from opspec.sources.cann.enums import DATA_TYPE, FORMAT, dtype_value
from opspec.sources.cann.run import out_of_view
from opspec.sources.cann.shapes import DIMS, Shape, shape_of
from opspec.sources.cann.tensors import Array, Scalar, Tensor, required
from opspec.sources.language import numbers, operators
from opspec.sources.language.library import Native
from opspec.sources.language.types import AUTO, HandleType, PointerType
from opspec.sources.language.values import Braces, Object, Pointer, Unknown, Value, first_unknown

_DTYPES_OF_NUMBERS = {bool: "bool", float: "float64", numbers.F32: "float32"}
_ANY_POINTER = PointerType(AUTO)


def taken(start: Value, count: Value) -> Value:
    """The values of a C array, or an unknown value."""
    if (unknown := first_unknown((start, count))) is not None:
        return unknown
    return required(_ANY_POINTER.convert(start), "an array").take(count) if count else []


def _array_maker(kind: HandleType) -> Value:
    def make(_: Value, start: Value, count: Value) -> Value:
        return Array(kind, taken(start, count))

    return make


class Executor(Object):
    """It stands for its `UniqueExecutor` too."""

    def describe(self) -> str:
        return "aclOpExecutor"

    def get(self) -> Value:
        return self

    def ReleaseTo(self, target: Value) -> None:
        operators.dereference(target).set(self)

    def GetWorkspaceSize(self) -> Value:
        return out_of_view("the size of the workspace")

    def AllocTensor(self, *arguments: Value) -> Value:
        if type(arguments[0]) is DATA_TYPE.cls or (len(arguments) == 3 and type(arguments[1]) is FORMAT.cls):
            arguments = ([], [], *arguments)
        if len(arguments) < 5:
            return Tensor(*arguments)
        storage, original, dtype, storage_format, original_format = arguments
        made = Tensor(original, dtype, original_format)
        made.storage, made.storage_format = shape_of(storage), storage_format
        return made

    def AllocHostTensor(self, first: Value, *rest: Value) -> Value:
        return self.AllocTensor(first, *rest) if isinstance(first, Shape | Braces) else Tensor([rest[0]], rest[1])

    def ConvertToTensor(self, source: Value, *rest: Value) -> Value:
        if len(rest) == 2:
            return Tensor([rest[0]], rest[1])
        if isinstance(source, Unknown):
            return Tensor(source.derived(), rest[0])
        return Tensor([] if isinstance(required(source, "a scalar or an array"), Scalar) else [source.Size()], rest[0])

    def CreateView(self, tensor: Value, shape: Value, *rest: Value) -> Value:
        made = (Tensor.unknown(tensor) if isinstance(tensor, Unknown) else required(tensor))._like(shape)
        made.offset = rest[-1]
        if len(rest) == 3:
            made.storage, made.strides = shape_of(rest[0]), DIMS.convert(rest[1])
        return made

    def AllocScalar(self, value: Value, dtype: Value = None) -> Value:
        if dtype is not None:
            return Scalar(value.get() if isinstance(value, Pointer) else value, dtype)
        if not isinstance(value, int | float):
            return Scalar(value, out_of_view("the type of a scalar"))
        bits, signed = numbers.width(type(value))
        return Scalar(value, dtype_value(_DTYPES_OF_NUMBERS.get(type(value), f"{'' if signed else 'u'}int{bits}")))

    AllocIntArray, AllocFloatArray, AllocBoolArray, AllocTensorList, AllocScalarList = map(_array_maker, tensors.ARRAYS)

    def AbandonCache(self, *_: Value) -> None:
        pass

    AddTensorRelation = UpdateTensorAddr = SetRepeatable = AbandonCache
    GetLinearWorkspaceSize = GetWorkspaceSize


def _create_tensor(*arguments: Value) -> Value:
    dims, rank, dtype, strides, offset, format_, storage, storage_rank, _ = arguments
    made = Tensor(taken(dims, rank), to_op_dtype(dtype), to_op_format(format_))
    made.offset, made.strides = offset, None if strides is None else DIMS.convert(taken(strides, rank))
    made.storage, made.original = (shape_of(taken(storage, storage_rank)) for _ in range(2))
    return made


def _init_tensor(tensor: Value, *arguments: Value) -> Value:
    required(tensor).__dict__.update(vars(_create_tensor(*arguments)))
    return numbers.I32(0)


def to_op_dtype(dtype: Value) -> Value:
    return dtype_value("undefined") if isinstance(dtype, int) and dtype == -1 else DATA_TYPE.convert(dtype)


def to_op_format(format_: Value) -> Value:
    return FORMAT.values["FORMAT_MAX"] if isinstance(format_, int) and format_ == -1 else FORMAT.convert(format_)


def _getter(*facts: Value) -> Native:
    """A C function that writes facts about its first argument through the others."""

    def get(subject: Value, *targets: Value) -> Value:
        if subject is None:
            return numbers.I32(161001)
        for fact, target in zip(facts, targets, strict=True):
            operators.assign(target, subject.derived() if isinstance(subject, Unknown) else fact(subject))
        return numbers.I32(0)

    return Native(get, tolerant=True)


def _shape_getter(which: str) -> Native:
    return _getter(
        lambda tensor: Pointer([*getattr(tensor, which).items]), lambda tensor: getattr(tensor, which).GetDimNum()
    )


_EXECUTOR = Executor()
_KINDS = ("IntArray", "FloatArray", "BoolArray", "TensorList", "ScalarList")
NAMES: dict[str, Value] = {
    **{kind.name: kind for kind in (tensors.TENSOR, tensors.SCALAR, *tensors.ARRAYS)},
    **{name: HandleType("aclOpExecutor", lambda *_: _EXECUTOR) for name in ("aclOpExecutor", "UniqueExecutor")},
    "aclCreateTensor": Native(_create_tensor, tolerant=True),
    "aclInitTensor": Native(_init_tensor, tolerant=True),
    "aclCreateScalar": Native(lambda value, dtype: _EXECUTOR.AllocScalar(value, to_op_dtype(dtype)), tolerant=True),
    **{f"aclCreate{kind}": Native(getattr(_EXECUTOR, f"Alloc{kind}"), tolerant=True) for kind in _KINDS},
    **{f"aclDestroy{kind}": Native(lambda _: numbers.I32(0), tolerant=True) for kind in ("Tensor", "Scalar", *_KINDS)},
    **{f"aclGet{kind}Size": _getter(Array.Size) for kind in _KINDS},
    "aclGetDataType": _getter(Tensor.GetDataType),
    "aclGetFormat": _getter(Tensor.GetViewFormat),
    "aclGetViewOffset": _getter(Tensor.GetViewOffset),
    "aclGetViewStrides": _getter(lambda it: it.GetViewStrides().clone().data(), lambda it: it.GetViewStrides().size()),
    "aclGetViewShape": _shape_getter("view"),
    "aclGetStorageShape": _shape_getter("storage"),
}
