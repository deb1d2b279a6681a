"""The adapter for a function on PyTorch tensors, on any device."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from opspec.conformance.adapter import Unsupported
from opspec.conformance.arrays import LIBRARY_NAMES, Array, dtype_name, numpy_dtype
from opspec.conformance.function_adapter import REJECTIONS, Errors, FunctionAdapter
from opspec.errors import OpspecError
from opspec.expr.types import Kind

# PyTorch's own checks raise these too, and torch_npu turns a failed aclnn call into a RuntimeError.
TORCH_REJECTIONS: Errors = (*REJECTIONS, IndexError, RuntimeError)


class TorchAdapter(FunctionAdapter):
    """Calls `function` with tensors on `device`, such as `npu:0`."""

    def __init__(
        self, function: Callable[..., Any], *, device: str = "cpu", rejections: Errors = TORCH_REJECTIONS
    ) -> None:
        super().__init__(function, rejections=rejections, converter=TorchConverter(device))


class TorchConverter:
    """Carries arrays as raw bytes, because PyTorch cannot read NumPy's bfloat16 or 8-bit floats."""

    def __init__(self, device: str = "cpu") -> None:
        try:
            self._torch = importlib.import_module("torch")
            if device.startswith("npu"):
                importlib.import_module("torch_npu")
            self._device = self._torch.empty(0, device=device).device
        except ModuleNotFoundError as error:
            raise OpspecError(f"the device {device!r} needs {error.name}: pip install {error.name}") from error
        except (AssertionError, RuntimeError) as error:
            raise OpspecError(f"PyTorch cannot use the device {device!r}: {error}") from error

    def seed(self, seed: int) -> None:
        self._torch.manual_seed(seed)

    def to_framework(self, value: Any, kind: Kind) -> Any:
        if isinstance(value, list):
            return [self.to_framework(member, kind) for member in value]
        if isinstance(value, np.ndarray):
            return self._tensor(value)
        return self._dtype(value) if kind is Kind.DTYPE and value is not None else value

    def to_numpy(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.to_numpy(member) for member in value]
        if not isinstance(value, self._torch.Tensor):
            return value
        dtype = numpy_dtype(dtype_name(str(value.dtype).removeprefix("torch.")))
        flat = self._torch.empty(value.numel(), dtype=value.dtype)
        flat.view(value.shape).copy_(value.detach())
        return flat.view(self._torch.uint8).numpy().view(dtype).reshape(value.shape)

    def _dtype(self, name: str) -> Any:
        dtype = getattr(self._torch, LIBRARY_NAMES.get(name, name), None)
        if not isinstance(dtype, self._torch.dtype):
            raise Unsupported(f"PyTorch has no dtype {name}")
        return dtype

    def _tensor(self, array: Array) -> Any:
        torch, dtype = self._torch, self._dtype(dtype_name(array.dtype.name))
        strides = [stride // array.itemsize for stride in array.strides]
        try:
            if not array.size:
                return torch.empty(array.shape, dtype=dtype, device=self._device)
            contents = torch.from_numpy(array.flatten().view(np.uint8)).view(dtype).reshape(array.shape)
            return torch.empty_strided(array.shape, strides, dtype=dtype, device=self._device).copy_(contents)
        except RuntimeError as error:
            raise Unsupported(f"PyTorch cannot make such a {dtype} tensor on {self._device}") from error
