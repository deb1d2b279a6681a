"""JSON files for ATK, CANN's API test kit. The format has no product, so each product gets a file."""

import math
from pathlib import Path

import msgspec

from opspec.cases.case import Case, Suite
from opspec.conformance.descriptions import Oracle, tensors_in
from opspec.conformance.formats.output import (
    Inexpressible,
    Output,
    require_contiguous,
    require_plain_storage,
    require_valid,
    safe_name,
)
from opspec.conformance.formats.ranges import range_of, require_ranges_suffice
from opspec.expr.types import ELEMENT, Kind
from opspec.sources.find import operator_folder
from opspec.spec.call import Argument, Scalar, Tensor
from opspec.spec.model import OpSpec, Param

Entry = dict[str, object]
_SAME_NAME = ("int8", "int16", "int32", "int64", "uint8", "bool", "complex64", "complex128")
_DTYPES = {"float16": "fp16", "float32": "fp32", "float64": "fp64", "bfloat16": "bf16"} | {n: n for n in _SAME_NAME}
_ATTR_DTYPES = {Kind.INT: "int", Kind.FLOAT: "float", Kind.BOOL: "attr_bool", Kind.STRING: "string"}


class _Executor(msgspec.Struct, frozen=True):
    """The two keys of a case that select the code which computes its reference."""

    name: str
    api_type: str


def write_atk(suite: Suite) -> Output:
    spec = suite.spec
    output, oracle, api = Output("ATK"), Oracle(spec), safe_name(spec.name)
    by_product: dict[str, list[object]] = {}
    for case, inputs in output.express(suite.cases, lambda case: _inputs(oracle, case)):
        by_product.setdefault(safe_name(case.soc or "any"), []).append(inputs)
    executor = _executor(spec, api) if by_product else _Executor("", "")
    header = {
        "name": executor.name,
        "aclnn_name": api.removeprefix("aclnn"),
        "api_type": executor.api_type,
        "standard": {"acc": "default", "perf": "not_key"},
    }
    for soc, calls in by_product.items():
        lines = (msgspec.json.encode({"id": n, **header, "inputs": inputs}).decode() for n, inputs in enumerate(calls))
        output.files[f"tests/st/{api}/atk_{api}_{soc}_opspec.json"] = "[\n" + ",\n".join(lines) + "\n]\n"
    return output


def _executor(spec: OpSpec, api: str) -> _Executor:
    """The one that the API's own ATK file uses, if there is such a file."""
    existing = operator_folder(Path(spec.doc)) / "tests" / "st" / api / f"atk_{api}.json"
    try:
        return msgspec.json.decode(existing.read_bytes(), type=list[_Executor])[0]
    except (OSError, IndexError, msgspec.DecodeError):
        return _Executor(api, f"aclnn_{api.removeprefix('aclnn').lower()}")


def _inputs(oracle: Oracle, case: Case) -> list[object]:
    require_valid(case)
    require_contiguous(case)
    require_plain_storage(case)
    require_ranges_suffice(oracle, case)
    if any(tensor.format not in (None, "ND") for tensor in tensors_in(*case.args.values())):
        raise Inexpressible("the format has no tensor formats")
    return [_input(param, case.args[param.name]) for param in oracle.spec.params if param.role != "output"]


def _input(param: Param, argument: Argument) -> object:
    if argument is None and param.kind is Kind.TENSOR:
        return _entry(param, "tensor", "fp32", "default", [1])  # How the trees' own files leave out a tensor.
    argument = param.default if argument is None else argument
    if not isinstance(argument, tuple):
        return _single(param, param.kind, argument, "")
    if not argument:
        raise Inexpressible("an empty list has no entry to carry its name")
    return [_single(param, ELEMENT.get(param.kind, param.kind), member, "s") for member in argument]


def _single(param: Param, kind: Kind, argument: Argument, plural: str) -> Entry:
    if isinstance(argument, Tensor):
        dtype = _dtype(argument.dtype)
        bounds = range_of(argument) or ((0, 1) if dtype == "bool" else (0, 2) if dtype == "uint8" else (-2, 2))
        return _entry(param, f"tensor{plural}", dtype, list(bounds), list(argument.shape or ()))
    if isinstance(argument, Scalar):
        return _entry(param, f"scalar{plural}", _dtype(argument.dtype), _value(argument.value))
    if kind is Kind.DTYPE and isinstance(argument, str):
        _dtype(argument)
        return _entry(param, "attr", "torch_dtype", [argument])
    if kind not in _ATTR_DTYPES or argument is None:
        raise Inexpressible("ATK can leave out only a tensor, and has no opaque or format parameters")
    dtype = "double" if param.ctype == "double" else "bool" if plural and kind is Kind.BOOL else _ATTR_DTYPES[kind]
    return _entry(param, f"attr{plural}", dtype, _value(argument))


def _entry(param: Param, kind: str, dtype: str, values: object, shape: list[int] | None = None) -> Entry:
    required = not param.optional
    entry = {"name": param.name, "type": kind, "required": required, "dtype": dtype, "shape": shape}
    return entry | {"range_values": values, "backward": False}


def _dtype(name: str | None) -> str:
    if name not in _DTYPES:
        raise Inexpressible("ATK lacks the dtype")
    return _DTYPES[name]


def _value(argument: Argument) -> object:
    if isinstance(argument, int | str) or (isinstance(argument, float) and math.isfinite(argument)):
        return argument
    raise Inexpressible("a value has no JSON literal")
