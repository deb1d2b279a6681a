"""ApplyFtrl on the host, element by element, with checks written by hand from its page.

It stands where a kernel would, and shares no code with the reference or with opspec's checks.
"""

import math

import numpy as np


def apply_ftrl(var, accum, linear, grad, lr, l1, l2, lr_power, soc, use_locking=False):
    _check((var, accum, linear, grad), (lr, l1, l2, lr_power), use_locking, soc)
    lr, l1, l2, lr_power = (float(scalar.flat[0]) for scalar in (lr, l1, l2, lr_power))
    for index in np.ndindex(var.shape):
        gradient, old_accum = float(grad[index]), float(accum[index])
        new_accum = old_accum + gradient**2
        old_rate, new_rate = (math.pow(total, -lr_power) / lr for total in (old_accum, new_accum))
        z = float(linear[index]) + gradient - (new_rate - old_rate) * float(var[index])
        var[index] = -math.copysign(max(abs(z) - l1, 0.0), z) / (new_rate + 2 * l2)
        accum[index], linear[index] = new_accum, z


def _check(state, scalars, use_locking, soc):
    if soc == "ascend310b" or use_locking:
        raise ValueError("neither ascend310b nor use_locking is supported")
    tensors = (*state, *scalars)
    if any(tensor is None or tensor.dtype.name not in ("float32", "float16", "bfloat16") for tensor in tensors):
        raise ValueError("each tensor must be float32, float16 or bfloat16")
    if len({tensor.dtype for tensor in tensors}) > 1 or len({tensor.shape for tensor in state}) > 1:
        raise ValueError("all tensors must have one dtype, and var, accum, linear and grad one shape")
    if any(scalar.size != 1 for scalar in scalars):
        raise ValueError("lr, l1, l2 and lr_power must be scalars")
