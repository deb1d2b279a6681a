"""The NumPy reference for SparseSegmentMean."""

import numpy as np

__golden__ = {"kernel": {"sparse_segment_mean": "sparse_segment_mean"}}


def sparse_segment_mean(x, indices, segment_ids, **_):
    counts = np.bincount(segment_ids)
    sums = np.zeros((len(counts), *x.shape[1:]))
    np.add.at(sums, segment_ids, x[indices].astype(np.float64))
    divisors = np.maximum(counts, 1)  # A segment with no row stays zero.
    return (sums / divisors.reshape(-1, *(1,) * (x.ndim - 1))).astype(x.dtype)
