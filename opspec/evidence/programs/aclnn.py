"""What op_api tests and examples use: tensor descriptions, `OP_API_UT`, product switches and the runtime."""

import re
from collections.abc import Callable
from functools import partial

from opspec.evidence.binding import by_position
from opspec.evidence.chips import BY_ARCH, product_of
from opspec.evidence.programs.records import Record, RecordType, argument, dtype_name, items_of, pointee
from opspec.evidence.programs.run import Status, current
from opspec.sources.cann import tensors
from opspec.sources.cann.enums import NPU_ARCH, SOC_VERSION
from opspec.sources.cann.executor import Executor, to_op_dtype, to_op_format
from opspec.sources.cann.shapes import DIMS, shape_of
from opspec.sources.header import FIRST_PHASE
from opspec.sources.language.library import Call, Hook, Library, Native
from opspec.sources.language.numbers import I32
from opspec.sources.language.types import HandleType
from opspec.sources.language.unseen import forget_arguments, proceed
from opspec.sources.language.values import Object, Unknown, Value
from opspec.sources.stdlib.containers import vector_of

DEFAULT_PRODUCT = "ascend910b"  # The unit tests' stand-in for the platform starts there.
_FIRST_PHASE = re.compile(rf"(?:\w*::)*(acl\w+){FIRST_PHASE}")
_RUNTIME = re.compile(r"acl[A-Za-z]\w+|Hccl\w+")
_CHIPS = {int(value): product_of(name) for name, value in SOC_VERSION.values.items()}
_NCHW = 0


class Description(Record):
    """A `TensorDesc` or one of its kin, from which the harness makes an argument."""

    def __init__(self, make: Callable[..., Value], **fields: Value) -> None:
        super().__init__(**fields)
        self._make = make

    def ToAclTypeRawPtr(self) -> Value:
        return self._make(**self.fields)

    ToAclType = ToAclTypeRawPtr

    def ViewDims(self, dims: Value) -> Value:
        self.fields["dims"] = DIMS.convert(dims)
        return self

    def Format(self, layout: Value) -> Value:
        self.fields["layout"] = layout
        return self

    def Get(self) -> Value:
        return self.fields["items"]

    def ValueRange(self, *_: Value) -> Value:
        """The first phase sees no data."""
        return self

    Precision = ValueFile = ValidCount = ValueRange

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return self if name == "Value" else super().call_method(name, arguments)


def _make_tensor(dims: Value, dtype: Value, layout: Value, strides: Value, storage: Value) -> Value:
    made = tensors.Tensor(dims, to_op_dtype(dtype), to_op_format(layout))
    made.strides = None if items_of(strides) == [] else strides
    if items_of(storage) != []:
        made.storage = shape_of(storage)
    return made


def _tensor(*given: Value) -> Description:
    defaults: tuple[Value, ...] = ([1, 1, 16, 16], 0, _NCHW, [], 0, [])
    dims, dtype, layout, strides, _, storage = given + defaults[len(given) :]
    dims, strides, storage = map(DIMS.convert, (dims, strides, storage))
    return Description(_make_tensor, dims=dims, dtype=dtype, layout=layout, strides=strides, storage=storage)


def _scalar(value: Value, dtype: Value = None) -> Description:
    dtype = Executor().AllocScalar(value).dtype if dtype is None else to_op_dtype(dtype)
    return Description(tensors.Scalar, value=value, dtype=dtype)


def _list(kind: HandleType, *given: Value) -> Description:
    def make(items: Value) -> Value:
        members = items_of(items)
        return tensors.Array(kind, items if members is None else list(map(_passed, members)))

    members = vector_of(TENSOR_DESC if kind is tensors.TENSOR_LIST else tensors.ARRAYS[kind])
    return Description(make, items=members.convert(given[0]) if len(given) == 1 else members.construct(list(given)))


def _passed(value: Value) -> Value:
    return value.ToAclTypeRawPtr() if isinstance(value, Description) else value


def _call(api: str, given: list[Value], *, example: bool) -> Value:
    run, arguments = current(), [argument(_passed(value)) for value in given]
    products = (run.product,) if run.product and not example else ()
    attempt = run.attempt(
        "example" if example else "op_api", lambda collector: by_position(collector.api(api), arguments), products
    )
    attempt.succeeds = example or None
    return I32(0) if example else Status(attempt)


class _UnitTest(Object):
    """What `OP_API_UT` gives."""

    def __init__(self, api: str, *groups: Value) -> None:
        self.api, self.groups = str(api), groups

    def TestGetWorkspaceSize(self, *outputs: Value) -> Value:
        given = [value for group in self.groups for value in group.items]
        # A test of a null `workspaceSize` says nothing about the other arguments.
        return Unknown("no workspace size") if outputs[0] is None else _call(self.api, given, example=False)

    TestGetWorkspaceSizeWithNNopbaseInner = TestGetWorkspaceSize

    def TestPrecision(self) -> None:
        pass


def _switch(to: Value) -> None:
    run = current()
    run.particulars += 1
    number = int(to) if isinstance(to, int) else -1
    run.product = next(iter(BY_ARCH.get(number, ())), None) if type(to) is NPU_ARCH.cls else _CHIPS.get(number)


class _ScopedSwitch(Object):
    def __init__(self, to: Value) -> None:
        self._before = current().product
        _switch(to)

    def destroy(self) -> None:
        current().product = self._before


def _create_scalar(address: Value, dtype: Value) -> Value:
    """The value is known only if the variable has the type that the dtype names."""
    value, dtype = pointee(address), to_op_dtype(dtype)
    same = isinstance(value, int | float) and dtype_name(Executor().AllocScalar(value).dtype) == dtype_name(dtype)
    return tensors.Scalar(value if same else Unknown("memory is used as another type"), dtype)


def _hook(name: str, *, example: bool) -> Hook | None:
    def first_phase(call: Call) -> Value:
        *given, size, executor = call.arguments
        known = size is not None and executor is not None
        status = _call(api[1], given, example=example) if known and api else Unknown("no workspace size or executor")
        forget_arguments(call._replace(given=call.given[-2:], declaration=None), Unknown("the call sets it"))
        return status

    def runtime(call: Call) -> Value:
        """It succeeds. What it writes through a pointer is unknown, but memory that is copied from is not written."""
        if call.declaration and call.declaration.definition:  # the program's own function
            return proceed(call)
        written = call.arguments[:1] if "Memcpy" in name else call.arguments
        forget_arguments(call._replace(given=written, declaration=None), Unknown(f"{name} sets it"))
        return Unknown(f"what {name} gives is not known") if re.search("Size$|Name$|Msg$|To", name) else I32(0)

    if api := _FIRST_PHASE.fullmatch(name):
        return first_phase
    return runtime if _RUNTIME.fullmatch(name) else None


TENSOR_DESC = RecordType("TensorDesc", _tensor)
_SWITCHES = ("SocVersionManager", "NpuArchManager")
OP_API = Library(
    names={
        "TensorDesc": TENSOR_DESC,
        "ScalarDesc": RecordType("ScalarDesc", _scalar),
        **{
            (name := f"{kind.name.removeprefix('acl')}Desc"): RecordType(name, partial(_list, kind))
            for kind in tensors.ARRAYS
        },
        "DescToAclContainer": Native(_passed),
        "String": Native(lambda _: Unknown("the name of a dtype"), tolerant=True),
        "Release": Native(lambda _: None, tolerant=True),
        "__api_test": Native(_UnitTest, tolerant=True),
        **{name: HandleType(name, _ScopedSwitch, destructible=True) for name in _SWITCHES},
        **dict.fromkeys(("SetPlatformSocVersion", "SetPlatformNpuArch"), Native(_switch, tolerant=True)),
        "aclCreateScalar": Native(_create_scalar, tolerant=True),
    },
    hooks=(partial(_hook, example=False),),
    macros="""
#define OP_API_UT(api, inputs, outputs, ...) __api_test(#api, inputs, outputs, make_tuple(__VA_ARGS__))
#define INPUT(...) make_tuple(__VA_ARGS__)
#define OUTPUT(...) make_tuple(__VA_ARGS__)
""",
)
EXAMPLE = Library(names={"aclCreateScalar": OP_API.names["aclCreateScalar"]}, hooks=(partial(_hook, example=True),))
