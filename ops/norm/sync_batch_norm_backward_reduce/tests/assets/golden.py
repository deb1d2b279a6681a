"""The NumPy reference for SyncBatchNormBackwardReduce."""

import numpy as np

__golden__ = {"kernel": {"sync_batch_norm_backward_reduce": "sync_batch_norm_backward_reduce"}}


def sync_batch_norm_backward_reduce(sum_dy, sum_dy_dx_pad, mean, invert_std, **_):
    dtype = sum_dy.dtype
    sum_dy, sum_dy_dx_pad, mean, invert_std = (t.astype(np.float64) for t in (sum_dy, sum_dy_dx_pad, mean, invert_std))
    sum_dy_xmu = sum_dy_dx_pad - sum_dy * mean
    return sum_dy_xmu.astype(dtype), (sum_dy_xmu * invert_std).astype(dtype)
