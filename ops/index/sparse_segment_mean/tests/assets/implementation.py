"""SparseSegmentMean on the host, segment by segment, with checks written by hand from its page.

It stands where a kernel would, and shares no code with the reference or with opspec's checks.
"""

import math

import numpy as np


def sparse_segment_mean(x, indices, segment_ids, y, soc):
    _check(x, indices, segment_ids, y, soc)
    _check_contents(x, indices.tolist(), segment_ids.tolist(), y)
    for segment in range(len(y)):
        rows = [row for row, owner in zip(indices, segment_ids, strict=True) if owner == segment]
        for rest in np.ndindex(x.shape[1:]):
            y[(segment, *rest)] = math.fsum(float(x[(row, *rest)]) for row in rows) / len(rows) if rows else 0.0


def _check(x, indices, segment_ids, y, soc):
    if soc == "ascend310b":
        raise ValueError(f"{soc} is not supported")
    if y is None or any(tensor is None or tensor.size == 0 for tensor in (x, indices, segment_ids)):
        raise ValueError("every tensor is required, and no input may be empty")
    if x.dtype.name not in ("float32", "float64", "float16", "bfloat16") or y.dtype != x.dtype:
        raise ValueError("x and y must have one floating dtype")
    if any(ids.dtype.name not in ("int32", "int64") or ids.ndim != 1 for ids in (indices, segment_ids)):
        raise ValueError("indices and segment_ids must be vectors of int32 or int64")
    if x.ndim < 1 or len(indices) != len(segment_ids):
        raise ValueError("x must have rows, and each index a segment")


def _check_contents(x, indices, segment_ids, y):
    if min(indices) < 0 or max(indices) >= len(x):
        raise ValueError("an index is out of range")
    if segment_ids[0] < 0 or segment_ids != sorted(segment_ids):
        raise ValueError("segment_ids must be sorted and not negative")
    if y.shape != (segment_ids[-1] + 1, *x.shape[1:]):
        raise ValueError("y must have a row for each segment")
