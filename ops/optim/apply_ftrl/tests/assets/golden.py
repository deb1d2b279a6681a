"""The NumPy reference for ApplyFtrl."""

from typing import NamedTuple

import numpy as np

__golden__ = {"kernel": {"apply_ftrl": "apply_ftrl"}}


class Updated(NamedTuple):
    """Named, so that the two accumulators are compared too, although the operator has one output."""

    var: np.ndarray
    accum: np.ndarray
    linear: np.ndarray


def apply_ftrl(var, accum, linear, grad, lr, l1, l2, lr_power, **_):
    dtype = var.dtype
    var, accum, linear, grad = (t.astype(np.float64) for t in (var, accum, linear, grad))
    lr, l1, l2, lr_power = (t.astype(np.float64).reshape(()) for t in (lr, l1, l2, lr_power))
    new_accum = accum + grad * grad
    linear = linear + grad - (new_accum**-lr_power - accum**-lr_power) / lr * var
    quadratic = new_accum**-lr_power / lr + 2 * l2
    var = np.where(np.abs(linear) > l1, (np.sign(linear) * l1 - linear) / quadratic, 0.0)
    return Updated(*(np.asarray(t).astype(dtype) for t in (var, new_accum, linear)))
