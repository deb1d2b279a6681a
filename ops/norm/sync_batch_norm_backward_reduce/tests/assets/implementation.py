"""SyncBatchNormBackwardReduce on the host, element by element, with checks written by hand from its page.

It stands where a kernel would, and shares no code with the reference or with opspec's checks.
"""

import numpy as np


def sync_batch_norm_backward_reduce(sum_dy, sum_dy_dx_pad, mean, invert_std, sum_dy_xmu, y, soc):
    _check((sum_dy, sum_dy_dx_pad, mean, invert_std, sum_dy_xmu, y), soc)
    for index in np.ndindex(y.shape):
        centred = float(sum_dy_dx_pad[index]) - float(sum_dy[index]) * float(mean[index])
        sum_dy_xmu[index] = centred
        y[index] = centred * float(invert_std[index])


def _check(tensors, soc):
    if soc in ("ascend310b", "ascend310p"):
        raise ValueError(f"{soc} is not supported")
    if any(tensor is None or tensor.dtype.name not in ("float32", "float16", "bfloat16") for tensor in tensors):
        raise ValueError("each tensor must be float32, float16 or bfloat16")
    if len({(tensor.shape, tensor.dtype) for tensor in tensors}) > 1:
        raise ValueError("all tensors must have one shape and one dtype")
