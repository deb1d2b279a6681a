"""The references in `ops/` against results that are recorded or worked out by hand."""

import runpy
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

OPS = Path(__file__).parents[2] / "ops"


def golden(folder):
    return runpy.run_path(str(OPS / folder / "tests/assets/golden.py"))


def test_log_softmax_grad_gives_the_result_that_cann_records():
    functions = golden("activation/log_softmax_grad")
    grad = np.arange(8, dtype="float32").reshape(4, 2)
    output = np.array([1, 1, 1, 2, 2, 2, 3, 3], "float32").reshape(4, 2)
    recorded = [-32.619381, -42.492508, -30.619381, -115.224899, -84.6686, -113.224899, -235.026443, -314.368591]
    assert_allclose(functions["log_softmax_backward"](grad, output, 0, np.empty_like(grad)).flat, recorded, rtol=1e-5)
    assert_allclose(functions["log_softmax_grad"](grad, output, axis=[0]).flat, recorded, rtol=1e-5)


def test_sync_batch_norm_backward_reduce():
    reference = golden("norm/sync_batch_norm_backward_reduce")["sync_batch_norm_backward_reduce"]
    assert_array_equal(reference(*np.array([[2, 1], [10, 0], [3, 4], [0.5, 2]])), [[4, -4], [2, -8]])


def test_apply_ftrl_zeroes_a_weight_whose_linear_term_is_within_l1():
    state = np.array([[1, 1], [9, 9], [10, -1.5], [4, 4]])
    var, accum, linear = golden("optim/apply_ftrl")["apply_ftrl"](*state, *np.array([1, 1, 0.25, -0.5]))
    assert_array_equal([var, accum, linear], [[-2, 0], [25, 25], [12, 0.5]])


def test_sparse_segment_mean_leaves_a_segment_without_rows_at_zero():
    x = np.array([[1, 2], [3, 4], [5, 8]], "float16")
    y = golden("index/sparse_segment_mean")["sparse_segment_mean"](x, np.array([0, 2, 1]), np.array([0, 0, 2]))
    assert_array_equal(y, np.array([[3, 5], [0, 0], [3, 4]], "float16"), strict=True)
