"""Test data for ApplyFtrl: its formula divides by the learning rate and takes roots of the accumulator."""

import numpy as np

__input__ = {"kernel": {"apply_ftrl": "apply_ftrl_input"}}


def apply_ftrl_input(var, accum, linear, grad, lr, l1, l2, lr_power, **_):
    return [var, _positive(accum), linear, grad, _positive(lr), _positive(l1), _positive(l2), -_positive(lr_power)]


def _positive(tensor):
    """Maps the default range of -2 to 2 onto 0.25 to 1."""
    return (0.25 + 0.375 * np.abs(tensor.astype(np.float64))).astype(tensor.dtype)
