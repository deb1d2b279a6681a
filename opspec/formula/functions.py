"""The functions that a formula may call without defining them."""

from typing import NamedTuple

from opspec.sources.matching import fold


class Function(NamedTuple):
    name: str
    code: str  # what it is called in the generated file; `_name` is in `runtime.py`
    arity: int = 1
    has_variants: bool = False  # so what the page adds after its name counts


_NUMPY = {
    "exp": "", "expm1": "", "exp2": "", "log": "ln", "log2": "", "log10": "lg", "log1p": "", "sqrt": "", "square": "",
    "abs": "fabs", "sign": "sgn", "floor": "", "ceil": "", "trunc": "", "rint": "round", "sin": "", "cos": "",
    "tan": "", "sinh": "", "cosh": "", "tanh": "", "arcsin": "asin", "arccos": "acos", "arctan": "atan",
    "arcsinh": "asinh arsinh", "arccosh": "acosh arcosh", "arctanh": "atanh artanh", "real": "re", "imag": "im",
    "conj": "", "angle": "", "isnan": "", "isinf": "", "isfinite": "", "i0": "",
}  # fmt: skip
_OWN = {
    "erf": "", "erfc": "", "erfinv": "", "gamma": "", "lgamma": "", "normal_cdf": "", "sigmoid": "logistic",
    "softplus": "", "relu": "", "silu": "", "gelu_erf": "", "gelu_tanh": "", "rsqrt": "", "reciprocal": "",
}  # fmt: skip
_SPELLINGS = [
    *((Function(name, f"np.{name}"), others) for name, others in _NUMPY.items()),
    *((Function(name, f"_{name}", has_variants=name == "softplus"), others) for name, others in _OWN.items()),
    (Function("maximum", "np.maximum", 2), "max"),
    (Function("minimum", "np.minimum", 2), "min"),
    (Function("arctan2", "np.arctan2", 2), "atan2"),
    (Function("fmod", "np.fmod", 2), ""),
    (Function("clip", "np.clip", 3), "clamp"),
    (Function("det", "np.linalg.det"), ""),
]
FUNCTIONS = {function.name: function for function, _ in _SPELLINGS}
_BY_SPELLING = {fold(word): function for function, others in _SPELLINGS for word in (function.name, *others.split())}
# In another case, these letters are ordinary symbols.
_LETTERS = {"sigma": "sigmoid", "Phi": "normal_cdf", "Gamma": "gamma", "gamma": "", "I0": "i0"}

#: Functions that are operators in another spelling.
OPERATORS = {"pow": "**", "power": "**", "matmul": "@", "add": "+", "sub": "-", "mul": "*", "div": "/"}
INVERSES = {name: f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")} | {"erf": "erfinv"}
REDUCTIONS = {
    "sum": "sum", "reducesum": "sum", "mean": "mean", "reducemean": "mean", "e": "mean", "avg": "mean", "var": "var",
    "prod": "prod", "reduceprod": "prod", "max": "max", "reducemax": "max", "amax": "max", "rowmax": "max",
    "min": "min", "reducemin": "min", "amin": "min", "softmax": "softmax", "logsoftmax": "log_softmax",
}  # fmt: skip


def function_named(name: str) -> Function | None:
    return FUNCTIONS.get(_LETTERS[name]) if name in _LETTERS else _BY_SPELLING.get(fold(name))
