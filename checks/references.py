"""Compare the NumPy references in `ops/` with PyTorch and TensorFlow on the CPU, on seeded random calls.

Run `python -m checks.references`. A framework that is not installed is named and skipped. With
`--formulas TREE`, the references are those that the same operators' pages in that tree give.
"""

import argparse
import importlib
import os
import runpy
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.random import Generator

from opspec.cli import main as opspec

OPS = Path(__file__).parent.parent / "ops"
# On the error relative to 1 + |value|. The frameworks compute in the call's dtype, and the references in float64.
LIMITS = {"float64": 1e-11, "float32": 1e-4}

Pairs = Iterator[tuple[Any, Any]]  # A reference's result, and the framework's.
Assets = Callable[[str], dict[str, Any]]  # The functions of an operator's folder.
Comparison = Callable[[Any, Assets, Generator, str], Pairs]


def assets(folder: str, name: str = "golden") -> dict[str, Any]:
    return runpy.run_path(str(OPS / folder / "tests" / "assets" / f"{name}.py"))


@cache
def compiled(tree: Path, folder: str) -> dict[str, Any]:
    """Under the names that the hand-written ones have."""
    with TemporaryDirectory() as output:
        opspec(["gen", "reference", str(tree / folder), "-o", output])
        names = [runpy.run_path(str(file)) for file in Path(output).rglob("golden.py")]
    return {
        name.removeprefix("aclnn_").removesuffix("_golden"): value for each in names for name, value in each.items()
    }


def random_shape(rng: Generator, lowest_rank: int = 1) -> tuple[int, ...]:
    return tuple(rng.integers(1, 6, rng.integers(lowest_rank, 5)).tolist())


def uniform(rng: Generator, shape: Sequence[int], dtype: str) -> Any:
    return rng.uniform(-2, 2, shape).astype(dtype)


def log_softmax_grad(torch: Any, goldens: Assets, rng: Generator, dtype: str) -> Pairs:
    """Against the gradient that autograd gives for `log_softmax`."""
    golden, shape = goldens("activation/log_softmax_grad"), random_shape(rng)
    dim = int(rng.integers(-len(shape), len(shape)))
    logits, grad = torch.tensor(uniform(rng, shape, dtype), requires_grad=True), uniform(rng, shape, dtype)
    forward = torch.log_softmax(logits, dim)
    forward.backward(torch.tensor(grad))
    output = forward.detach().numpy()
    if "log_softmax_grad" in golden:  # Upstream has only the API's page.
        yield golden["log_softmax_grad"](grad, output, [dim]), logits.grad.numpy()
    yield golden["log_softmax_backward"](grad, output, dim, np.empty_like(grad)), logits.grad.numpy()


def sync_batch_norm_backward_reduce(torch: Any, goldens: Assets, rng: Generator, dtype: str) -> Pairs:
    """PyTorch's own reduce step needs a GPU, so this takes the gradient of a whole batch norm's weight."""
    shape = (int(rng.integers(4, 9)), *random_shape(rng))
    x, dy = uniform(rng, shape, dtype), uniform(rng, shape, dtype)
    weight = torch.tensor(uniform(rng, shape[1:2], dtype), requires_grad=True)
    output, mean, invert_std = torch.native_batch_norm(torch.tensor(x), weight, None, None, None, True, 0.1, 1e-5)
    output.backward(torch.tensor(dy))
    axes = (0, *range(2, len(shape)))
    reference = goldens("norm/sync_batch_norm_backward_reduce")["sync_batch_norm_backward_reduce"]
    sum_dy_xmu, grad_weight = reference(dy.sum(axes), (dy * x).sum(axes), mean.numpy(), invert_std.numpy())
    yield grad_weight, weight.grad.numpy()
    yield sum_dy_xmu, (weight.grad / invert_std).numpy()


def apply_ftrl(tf: Any, goldens: Assets, rng: Generator, dtype: str) -> Pairs:
    shape = random_shape(rng, 0)
    raw = [uniform(rng, each, dtype) for each in [shape] * 4 + [()] * 4]
    inputs = assets("optim/apply_ftrl", "input")["apply_ftrl_input"](*raw)
    if rng.integers(2):
        inputs[-1] = np.array(-0.5, dtype)  # The usual power, for which TensorFlow has a path of its own.
    state = [tf.Variable(each) for each in inputs[:3]]
    names = ("var", "accum", "linear", "grad", "lr", "l1", "l2", "lr_power")
    tf.raw_ops.ResourceApplyFtrl(**dict(zip(names, [*(each.handle for each in state), *inputs[3:]], strict=True)))
    results = goldens("optim/apply_ftrl")["apply_ftrl"](*inputs)
    for name, variable in zip(names, state, strict=False):
        if hasattr(results, "_fields") or name == "var":
            yield getattr(results, name) if hasattr(results, "_fields") else results, variable.numpy()


def sparse_segment_mean(tf: Any, goldens: Assets, rng: Generator, dtype: str) -> Pairs:
    """Rows repeat, and some segments have none."""
    x, count = uniform(rng, random_shape(rng), dtype), rng.integers(1, 12)
    indices = rng.integers(0, len(x), count).astype(rng.choice(["int32", "int64"]))
    segment_ids = np.sort(rng.integers(0, 8, count)).astype(rng.choice(["int32", "int64"]))
    reference = goldens("index/sparse_segment_mean")["sparse_segment_mean"]
    yield reference(x, indices, segment_ids), tf.sparse.segment_mean(x, indices, segment_ids).numpy()


COMPARISONS: dict[str, tuple[Comparison, ...]] = {
    "torch": (log_softmax_grad, sync_batch_norm_backward_reduce),
    "tensorflow": (apply_ftrl, sparse_segment_mean),
}


def worst_error(comparison: Comparison, framework: Any, goldens: Assets, dtype: str, calls: int) -> float:
    """Infinite if a shape or a dtype differs, and NaN if a value is."""
    rng = np.random.default_rng(0)
    errors = [
        np.max(np.abs(ours - theirs) / (1 + np.abs(theirs)))
        if (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        else np.inf
        for _ in range(calls)
        for ours, theirs in comparison(framework, goldens, rng, dtype)
    ]
    return float(np.max(errors))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200, help="for each operator and dtype (default: %(default)s)")
    parser.add_argument("--formulas", type=Path, metavar="TREE", help="compile the references from this tree's pages")
    args = parser.parse_args()
    goldens = partial(compiled, args.formulas) if args.formulas else assets
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    agreed = []
    for name, comparisons in COMPARISONS.items():
        try:
            framework = importlib.import_module(name)
        except ModuleNotFoundError:
            print(f"{name} is not installed: skipped {' and '.join(each.__name__ for each in comparisons)}")
            continue
        for comparison in comparisons:
            for dtype, limit in LIMITS.items():
                try:
                    error = worst_error(comparison, framework, goldens, dtype, args.calls)
                except KeyError as missing:
                    print(f"no formula gives {missing}: skipped")
                    break
                agreed.append(error <= limit)
                verdict = "agrees with" if agreed[-1] else "DIFFERS from"
                print(
                    f"{comparison.__name__} {dtype} {verdict} {name} {framework.__version__}: worst error {error:.1e}"
                )
    print(f"{agreed.count(True)} passed, {agreed.count(False)} failed")
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
