"""Facts about NumPy arrays, PyTorch tensors and their like, read without importing any of those libraries."""

from typing import Any

from opspec.expr.runtime import Elements

_STRING_KINDS = ("U", "S", "T", "O")
_SCANNED = frozenset({"int8", "uint8", "int16", "int32", "int64", "float32", "float64"})  # By NumPy and PyTorch alike.
_FEW = 32
_PLAIN_ARRAYS = frozenset({"numpy.ndarray", "torch.Tensor", "torch.nn.parameter.Parameter"})


def is_plain_array(value: object) -> bool:
    """Whether the value's type always has a tuple of sizes as its shape, which a subclass may not."""
    return f"{type(value).__module__}.{type(value).__name__}" in _PLAIN_ARRAYS


def is_dtype(value: object) -> bool:
    """`torch.float16`, `np.dtype("float16")` or `np.float16`."""
    if isinstance(value, type):
        return hasattr(value, "dtype")
    return any(base.__name__ == "dtype" for base in type(value).__mro__)


def is_array(value: object) -> bool:
    return hasattr(value, "shape") and hasattr(value, "dtype")


def is_array_scalar(value: object) -> bool:
    """A NumPy scalar that the `numbers` classes do not cover, such as `np.True_`."""
    return any(base.__name__ == "generic" for base in type(value).__mro__)


def dtype_spelling(dtype: object) -> str:
    if getattr(dtype, "kind", None) in _STRING_KINDS:
        return "string"
    name = dtype.__name__ if isinstance(dtype, type) else getattr(dtype, "name", None) or str(dtype)
    return name.removeprefix("torch.").removesuffix("_")


def shape(array: Any) -> tuple[int, ...]:
    """A symbolic dim, as in a traced graph, is unknown."""
    return tuple(dim if isinstance(dim, int) else -1 for dim in array.shape)


def strides(array: Any) -> tuple[int, ...] | None:
    """In elements; None if the array is contiguous."""
    if hasattr(array, "is_contiguous"):
        return None if array.is_contiguous() else tuple(array.stride())
    if not hasattr(array, "flags") or array.flags.c_contiguous:
        return None
    return tuple(step // array.itemsize for step in array.strides)


def contents(array: Any) -> Any:
    """The elements, flat. None for a tensor on a device, since reading it would stall the device."""
    if not (getattr(array, "is_cpu", False) or hasattr(array, "__array_interface__")):
        return None
    flat = array.reshape(-1)
    if len(flat) > _FEW and dtype_spelling(flat.dtype) in _SCANNED:
        return Elements(flat)
    elements = tuple(flat.tolist())
    return elements if not elements or isinstance(elements[0], (int, float)) else None
