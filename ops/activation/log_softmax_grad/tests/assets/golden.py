"""The NumPy reference for LogSoftmaxGrad and aclnnLogSoftmaxBackward."""

import numpy as np

__golden__ = {
    "kernel": {"log_softmax_grad": "log_softmax_grad"},
    "aclnn": {"aclnnLogSoftmaxBackward": "log_softmax_backward"},
}


def log_softmax_grad(grad, x, axis=(-1,), **_):
    return _backward(grad, x, tuple(np.atleast_1d(axis).astype(int))).astype(grad.dtype)


def log_softmax_backward(grad_output, output, dim, out, **_):
    return _backward(grad_output, output, dim).astype(out.dtype)


def _backward(grad, log_softmax, axes):
    grad = grad.astype(np.float64)
    return grad - np.exp(log_softmax.astype(np.float64)) * grad.sum(axis=axes, keepdims=True)
