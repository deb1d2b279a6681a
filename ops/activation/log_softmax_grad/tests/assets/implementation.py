"""LogSoftmaxGrad on the host, element by element, with checks written by hand from its pages.

It stands where a kernel would, and shares no code with the reference or with opspec's checks.
"""

import math
from collections import defaultdict

import numpy as np

WITHOUT_BFLOAT16 = ("ascend310p", "ascend910")


def log_softmax_grad(grad, x, axis, y, soc):
    _check(grad, x, y, soc)
    if y.dtype != grad.dtype:
        raise ValueError("y must have the dtype of grad")
    _compute(grad, x, [-1] if axis is None else axis, y)


def aclnn_log_softmax_backward(grad_output, output, dim, out, soc):
    _check(grad_output, output, out, soc)
    _compute(grad_output, output, [dim], out)


def _check(grad, x, y, soc):
    if soc == "ascend310b":
        raise ValueError(f"{soc} is not supported")
    dtypes = ("float32", "float16") if soc in WITHOUT_BFLOAT16 else ("float32", "float16", "bfloat16")
    if any(tensor is None or tensor.dtype.name not in dtypes for tensor in (grad, x, y)):
        raise ValueError(f"each tensor must be one of {dtypes}")
    if x.dtype != grad.dtype or not x.shape == grad.shape == y.shape:
        raise ValueError("the inputs must have one dtype, and all tensors one shape")
    if not 1 <= grad.ndim <= 8:
        raise ValueError("the rank must be 1 to 8")


def _compute(grad, x, axes, y):
    if not all(-grad.ndim <= axis < grad.ndim for axis in axes):
        raise ValueError("an axis is out of range")
    kept = sorted(set(range(grad.ndim)) - {axis % grad.ndim for axis in axes})
    groups = defaultdict(list)
    for index in np.ndindex(grad.shape):
        groups[tuple(index[axis] for axis in kept)].append(index)
    for indices in groups.values():
        total = math.fsum(float(grad[index]) for index in indices)
        for index in indices:
            y[index] = float(grad[index]) - math.exp(float(x[index])) * total
