"""Read one argument as the caller wrote it, before its parameter's kind is considered."""

from collections.abc import Mapping
from contextlib import suppress
from math import prod
from numbers import Complex, Integral, Real
from typing import Any

import msgspec

from opspec.catalog import dtypes, formats
from opspec.errors import OpspecError, did_you_mean
from opspec.expr.runtime import INT64
from opspec.spec.call import Argument, Scalar, Tensor, Unknown
from opspec.validate import arrays
from opspec.validate.integers import require_of_dtype

MAX_NESTING = 8
MAX_DIMS = 256
_UNKNOWN_RANK = (-2,)
_TENSOR_FIELDS = Tensor.__struct_fields__
_DTYPE_NUMBERS = {info.value: name for name, info in dtypes.DTYPES.items()} | {-1: "undefined"}
_FORMAT_NUMBERS = {info.value: name for name, info in formats.FORMATS.items()}


def describe(value: Any, *, contents: bool = True, depth: int = 0) -> Argument:
    """JSON, Python values, NumPy arrays and PyTorch tensors as one kind of record.

    Without `contents`, the elements of arrays are left unread.
    """
    if value is None or type(value) in (int, float, bool, str) or isinstance(value, Unknown):
        return value  # type: ignore[no-any-return]
    if isinstance(value, (list, tuple, range)):
        if depth == MAX_NESTING:
            raise OpspecError(f"lists are nested more than {MAX_NESTING} deep")
        return tuple([describe(item, contents=contents, depth=depth + 1) for item in value])
    if isinstance(value, (dict, Mapping)):
        return _scalar(value) if "value" in value else _tensor(value)
    if isinstance(value, (Tensor, Scalar)):
        return _normalised(value)
    return _from_library(value, contents)


def is_marked_unknown(value: object) -> bool:
    return type(value) is dict and value.get("unknown") is True


def dtype_of(given: object) -> str:
    """The canonical name for a dtype's name in any spelling, its enum number, or a NumPy or PyTorch dtype."""
    if type(given) is int:
        name = _DTYPE_NUMBERS.get(given)
    else:
        given = given if isinstance(given, str) else arrays.dtype_spelling(given)
        name = dtypes.dtype_named(given.strip())
    if name is None:
        raise OpspecError(f"unknown dtype {given!r}{did_you_mean(str(given), dtypes.DTYPES)}")
    return name


def format_of(given: object) -> str:
    """The canonical name for a format's name in any spelling, or its enum number."""
    name = _FORMAT_NUMBERS.get(given) if type(given) is int else formats.format_named(str(given).strip())
    if name is None:
        raise OpspecError(f"unknown format {given!r}{did_you_mean(str(given), formats.FORMATS)}")
    return name


def _normalised(record: Tensor | Scalar) -> Argument:
    fields = msgspec.structs.asdict(record)
    if isinstance(record, Scalar):
        return _scalar(fields)
    tensor = _tensor(fields)
    return msgspec.structs.replace(tensor, format=None) if record.format is None else tensor


def _from_library(value: Any, contents: bool) -> Argument:
    if isinstance(value, str):  # A subclass, such as an enum's member.
        return str.__str__(value)
    if isinstance(value, Complex):
        return int(value) if isinstance(value, Integral) else float(value) if isinstance(value, Real) else Unknown()
    if arrays.is_dtype(value):
        return dtype_of(value)
    if not arrays.is_array(value):
        return Unknown()
    if arrays.is_array_scalar(value):
        return describe(value.item())
    data = arrays.contents(value) if contents else None
    return Tensor(arrays.shape(value), dtype_of(value.dtype), None, arrays.strides(value), data)


def _scalar(fields: Mapping[str, Any]) -> Scalar:
    value, dtype = fields["value"], fields.get("dtype")
    number = unquoted(describe(value, depth=MAX_NESTING - 1))  # A complex number comes as such, or as a pair.
    if isinstance(number, str):
        raise OpspecError(f"{number!r} is not a number")
    dtype = None if dtype is None else dtype_of(dtype)
    if not isinstance(number, (int, float)):
        return Scalar(None, dtype)
    require_of_dtype([number], dtype)
    return Scalar(number, dtype)


def unquoted(argument: Argument) -> Argument:
    """The number in a string, if it holds one: JSON writers quote `inf`, and some quote 64-bit integers."""
    if isinstance(argument, str):
        for number in (int, float):
            with suppress(ValueError):
                return number(argument)
    return argument


def _tensor(fields: Mapping[str, Any]) -> Tensor:
    for name in fields.keys() - _TENSOR_FIELDS:
        if hint := did_you_mean(str(name), _TENSOR_FIELDS):
            raise OpspecError(f"a tensor has no field {name!r}{hint}")
    if "shape" not in fields or "dtype" not in fields:
        raise OpspecError('a tensor needs "shape" and "dtype", and a scalar needs "value"')
    shape, strides = _integers(fields, "shape"), _integers(fields, "strides") or None
    if shape is not None and strides is not None and len(strides) != len(shape):
        raise OpspecError(f"{len(strides)} strides do not fit a shape of rank {len(shape)}")
    dtype, format_ = fields["dtype"], fields.get("format")
    dtype, data = None if dtype is None else dtype_of(dtype), _data(fields.get("data"), shape)
    require_of_dtype(data or (), dtype)
    return Tensor(
        shape,
        dtype,
        "ND" if format_ is None else None if is_marked_unknown(format_) else format_of(format_),
        strides,
        data,
        None if (stored := _integers(fields, "storage_shape")) == _UNKNOWN_RANK else stored,
    )


def _integers(fields: Mapping[str, Any], name: str) -> tuple[int, ...] | None:
    given = describe(fields.get(name), depth=MAX_NESTING - 2)
    if given is None:
        return None
    if isinstance(given, tuple):
        if len(given) > MAX_DIMS:
            raise OpspecError(f'"{name}" is longer than the limit of {MAX_DIMS}')
        whole = [int(item) if type(item) is float and item.is_integer() else item for item in map(unquoted, given)]
        numbers = tuple(item for item in whole if type(item) is int and item in INT64)
        if len(numbers) == len(given):
            return numbers
    raise OpspecError(f'"{name}" must be a list of 64-bit integers')


def _data(given: object, shape: tuple[int, ...] | None) -> tuple[float, ...] | None:
    if given is None:
        return None
    described = describe(given)
    items = (described.data or ()) if isinstance(described, Tensor) else flattened(described)
    numbers = tuple(item for item in map(unquoted, items) if isinstance(item, (int, float)))
    if len(numbers) < len(items):
        return None  # Strings or complex numbers, which no rule can look at.
    if shape is not None and min(shape, default=0) >= 0 and len(numbers) != prod(shape):
        raise OpspecError(f'"data" has {len(numbers)} elements, but the shape {list(shape)} holds {prod(shape)}')
    return numbers


def flattened(argument: Argument) -> list[Argument]:
    return [leaf for item in argument for leaf in flattened(item)] if isinstance(argument, tuple) else [argument]


def graph_mode(tensor: Tensor) -> Tensor:
    """In a call to a README's operator, the shape `[-2]` stands for an unknown rank."""
    if tensor.shape != _UNKNOWN_RANK:
        return tensor
    return Tensor(None, tensor.dtype, tensor.format, storage_shape=tensor.storage_shape)
