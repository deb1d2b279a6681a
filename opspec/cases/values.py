"""Arguments to start a search from, and changes that keep an argument well formed."""

import re
from math import isfinite, prod
from random import Random

from msgspec.structs import replace

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.errors import OpspecError
from opspec.expr.types import ELEMENT, Kind
from opspec.spec.call import Argument, Number, Scalar, Tensor, Unknown
from opspec.spec.model import Param
from opspec.validate.integers import RANGES
from opspec.validate.kinds import READERS, Mismatch

MAX_RANK = 24  # `gert::Shape` holds 25 dims.
MAX_DATA = 1 << 12  # A larger tensor goes without data.
MAX_LENGTH = 1 << 12
SMALL = 128  # Elements; a tensor grows beyond this only if a rule asks for it.

_SHAPE = (4, 3)
_NAMES_AN_AXIS = re.compile(r"dim|ax[ie]s", re.IGNORECASE)
_QUOTED_WORD = re.compile(r"[\"'“‘`]([A-Za-z]\w*)[\"'”’`]", re.ASCII)  # Most likely one of its values.
_FAVOURITES = ("float32", "float16", "int32", "int64")


def favourite(dtypes: tuple[str, ...]) -> str:
    """The dtype that most implementations and references handle."""
    return next((name for name in _FAVOURITES if name in dtypes), dtypes[0] if dtypes else "float32")


def default_of(param: Param) -> Argument:
    """The page's default as an argument; None if there is none, or it is not of the parameter's kind."""
    if param.default is None or param.kind in (Kind.TENSOR, Kind.TENSOR_LIST, Kind.SCALAR_LIST, Kind.OPAQUE):
        return None
    try:
        default = READERS[param.kind](param.default)
    except (Mismatch, OpspecError):
        return None
    return None if isinstance(default, Unknown) else default


def first_guess(param: Param, dtypes: tuple[str, ...], with_data: bool) -> Argument:
    """An argument that many operators would take. All tensors start alike, since most rules ask for that."""
    dtype, default = favourite(dtypes), default_of(param)
    if isinstance(default, Scalar):
        return scalar(default.value or 0, dtype)
    if default is not None:
        return default
    item = _plain_guess(ELEMENT.get(param.kind, param.kind), param, dtype, with_data)
    if param.kind in (Kind.TENSOR_LIST, Kind.SCALAR_LIST):
        return item, item
    return (item,) if param.kind in ELEMENT else item


def _plain_guess(kind: Kind, param: Param, dtype: str, with_data: bool) -> Argument:
    layout = "ND" if not param.formats or "ND" in param.formats else param.formats[0]
    if kind is Kind.TENSOR:
        shape = (2,) * ((FORMATS[layout].rank or 2) - 2) + _SHAPE
        data = _spread(dtype, prod(shape)) if with_data else None
        return Tensor(shape, dtype, layout, None, data)
    guesses: dict[Kind, Argument] = {
        Kind.SCALAR: scalar(1, dtype),
        Kind.INT: 0 if _NAMES_AN_AXIS.search(param.name) else 1,
        Kind.FLOAT: 0.5,
        Kind.BOOL: False,
        Kind.STRING: word[1] if (word := _QUOTED_WORD.search(param.description)) else "",
        Kind.DTYPE: dtype,
        Kind.FORMAT: layout,
    }
    return guesses.get(kind, Unknown())


def _spread(dtype: str, count: int) -> tuple[Number, ...]:
    """Small, ascending and not negative: what rules on contents tend to ask for. Exact in 16-bit floats."""
    if DTYPES[dtype].category in ("signed", "unsigned", "bool"):
        return tuple(fitted(position * 3 // count, dtype) for position in range(count))
    return tuple((1 + position * 7 // count) / 8 for position in range(count))


def fitted(number: Number, dtype: str | None) -> Number:
    """The nearest value that the dtype can hold."""
    info = DTYPES[dtype or "float32"]
    if info.category == "bool":
        return bool(number)
    if allowed := RANGES.get(info.name):
        return min(max(round(number), allowed[0]), allowed[-1]) if isfinite(number) else 0
    return float(number)


def scalar(number: Number, dtype: str | None) -> Scalar:
    return Scalar(fitted(number, dtype), dtype)


def with_dtype(holder: Tensor | Scalar, dtype: str) -> Tensor | Scalar:
    if isinstance(holder, Scalar):
        return scalar(holder.value or 0, dtype)
    data = holder.data and tuple(fitted(number, dtype) for number in holder.data)
    return replace(holder, dtype=dtype, data=data)


def with_shape(tensor: Tensor, shape: tuple[int, ...], with_data: bool) -> Tensor:
    data, count = None, prod(shape)
    if with_data and count <= MAX_DATA:
        old = tensor.data or _spread(tensor.dtype or "float32", count)
        data = tuple(old[position * len(old) // count] for position in range(count))  # Stretched, so still in order.
    stored = shape if tensor.storage_shape == tensor.shape else tensor.storage_shape
    return Tensor(shape, tensor.dtype, tensor.format, tensor.strides and loose_strides(shape), data, stored)


def loose_strides(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """The strides of a view that takes every other element; None if no view of this shape has gaps."""
    if not 1 < prod(shape) < 1 << 61:
        return None
    return tuple(2 * prod(shape[axis + 1 :]) for axis in range(len(shape)))


def with_rank(shape: tuple[int, ...], rank: int, at_front: bool) -> tuple[int, ...]:
    dims = list(shape)
    while len(dims) > rank:
        del dims[0 if at_front else -1]
    while len(dims) < rank:
        dims.insert(0 if at_front else len(dims), 2 if prod(dims) * 2 <= SMALL else 1)
    return tuple(dims)


def with_product(dims: tuple[int, ...], count: int, random: Random) -> tuple[int, ...]:
    """Changes one dim if that will do."""
    positions = random.sample(range(len(dims)), len(dims))
    for position in positions:
        others = prod(dims[:position] + dims[position + 1 :])
        if count == 0 or (others and count % others == 0):
            return (*dims[:position], count and count // others, *dims[position + 1 :])
    return tuple(count if position == positions[0] else 1 for position in range(len(dims))) or (count,)
