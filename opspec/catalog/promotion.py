"""Type promotion and casting, as opbase does them. The generated C++ tabulates these functions."""

from functools import cache

from opspec.catalog.dtypes import DTYPES, dtypes_of

_INTEGERS = frozenset({"int8", "uint8", "int16", "int32", "int64"})
_WIDE_UNSIGNED = frozenset({"uint16", "uint32", "uint64"})
_FLOATS = frozenset({"float16", "bfloat16", "float32", "float64"})
_COMPLEX = dtypes_of("complex")
_MIXABLE = _INTEGERS | _FLOATS | _COMPLEX | {"bool"}
_CAST_AS_FLOAT = dtypes_of("float") - {"hifloat4"}  # which opbase does not count yet
_AS_COMPLEX = {"float16": "complex32", "bfloat16": "complex64", "float32": "complex64", "float64": "complex128"}
# opbase's table ends before the 8-bit floats, and it answers float32 for any later type.
_FIRST_UNTABULATED = DTYPES["hifloat8"].value


def _wider(left: str, right: str) -> str:
    return left if DTYPES[left].bits >= DTYPES[right].bits else right


@cache
def promote(left: str, right: str) -> str | None:
    """The type in which two tensors are computed, or None if they cannot be mixed."""
    if left == right:
        return None if left == "undefined" else left
    pair = {left, right}
    if "undefined" in pair:
        return None
    if max(DTYPES[left].value, DTYPES[right].value) >= _FIRST_UNTABULATED:
        return "float32"
    if left in _WIDE_UNSIGNED and right in ("complex64", "complex128"):  # in this order only
        return "complex128" if left == "uint64" else right
    if not pair <= _MIXABLE:
        return None
    if pair & _COMPLEX:
        return _wider(*(name if name in _COMPLEX else _AS_COMPLEX.get(name, "complex32") for name in (left, right)))
    if pair == {"float16", "bfloat16"}:
        return "float32"
    if pair == {"int8", "uint8"}:
        return "int16"
    for family in (_FLOATS, _INTEGERS):
        if len(pair & family) == 1:
            return left if left in family else right
    return _wider(left, right)


@cache
def promote_scalar(tensor: str, scalar: str) -> str | None:
    """The type in which a tensor and an `aclScalar` are computed: the tensor's, unless its kind is lower."""
    if not {tensor, scalar} <= _MIXABLE | _WIDE_UNSIGNED:
        return promote(tensor, scalar)
    if tensor in _COMPLEX:
        return tensor
    if scalar in _COMPLEX:
        return _AS_COMPLEX.get(tensor, "complex64")
    if tensor in _FLOATS:
        return tensor
    if scalar in _FLOATS:
        return None if tensor in _WIDE_UNSIGNED else "float32"
    if tensor == "bool":
        return None if scalar in _WIDE_UNSIGNED else scalar
    return tensor


@cache
def castable(source: str, target: str) -> bool:
    """Whether a result may be written to an output: not complex to real, float to integer, or anything else to bool."""
    if source in _COMPLEX and target not in _COMPLEX:
        return False
    if source in _CAST_AS_FLOAT and target in _INTEGERS | _WIDE_UNSIGNED:
        return False
    return target != "bool" or source == "bool"
