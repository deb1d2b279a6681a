"""The signatures of the built-in functions. Each engine has one implementation for every entry."""

from typing import NamedTuple

from opspec.expr.types import LISTS, NUMBER_LISTS, NUMBERS, Kind


class Builtin(NamedTuple):
    takes: tuple[frozenset[Kind], ...]
    gives: Kind | None  # None: an int if every operand is one, else a float
    repeats: bool = False  # the last operand may come any number of times more


_TENSOR = frozenset({Kind.TENSOR})
_INT = frozenset({Kind.INT})
_INTS = frozenset({Kind.INT_LIST})
_DTYPE = frozenset({Kind.DTYPE})
_TYPED = frozenset({Kind.TENSOR, Kind.SCALAR})

# These take their operand as a double.
ON_FLOATS = frozenset({"floor", "ceil", "sqrt", "finite", "is_nan"})

BUILTINS = {
    "present": Builtin((frozenset(Kind),), Kind.BOOL),
    "dtype": Builtin((_TYPED,), Kind.DTYPE),
    "format": Builtin((_TENSOR,), Kind.FORMAT),
    "shape": Builtin((_TENSOR,), Kind.INT_LIST),
    "rank": Builtin((_TENSOR,), Kind.INT),
    "numel": Builtin((_TENSOR,), Kind.INT),
    "contiguous": Builtin((_TENSOR,), Kind.BOOL),
    "strides": Builtin((_TENSOR,), Kind.INT_LIST),
    "storage_shape": Builtin((_TENSOR,), Kind.INT_LIST),
    "values": Builtin((_TENSOR,), Kind.FLOAT_LIST),
    "is_public": Builtin((frozenset({Kind.FORMAT}),), Kind.BOOL),
    "itemsize": Builtin((_DTYPE,), Kind.INT),
    "promotable": Builtin((_TYPED | _DTYPE, _TYPED | _DTYPE), Kind.BOOL),
    "promote": Builtin((_TYPED | _DTYPE, _TYPED | _DTYPE), Kind.DTYPE),
    "castable": Builtin((_DTYPE, _DTYPE), Kind.BOOL),
    "broadcastable": Builtin((_INTS, _INTS), Kind.BOOL, repeats=True),
    "broadcast": Builtin((_INTS, _INTS), Kind.INT_LIST, repeats=True),
    "broadcasts_to": Builtin((_INTS, _INTS), Kind.BOOL),
    "reduced": Builtin((_INTS, _INT | _INTS, frozenset({Kind.BOOL})), Kind.INT_LIST),
    "axis": Builtin((_INT, _INT), Kind.INT),
    "distinct_axes": Builtin((_INTS, _INT), Kind.BOOL),
    "distinct": Builtin((NUMBER_LISTS,), Kind.BOOL),
    "ascending": Builtin((NUMBER_LISTS,), Kind.BOOL),
    "len": Builtin((LISTS | {Kind.STRING},), Kind.INT),
    "product": Builtin((_INTS,), Kind.INT),
    "range": Builtin((_INT,), Kind.INT_LIST),
    "ceil_div": Builtin((_INT, _INT), Kind.INT),
    "abs": Builtin((NUMBERS,), None),
    "min": Builtin((NUMBERS, NUMBERS), None),
    "max": Builtin((NUMBERS, NUMBERS), None),
    "floor": Builtin((NUMBERS,), Kind.INT),
    "ceil": Builtin((NUMBERS,), Kind.INT),
    "pow": Builtin((NUMBERS, NUMBERS), None),
    "sqrt": Builtin((NUMBERS,), Kind.FLOAT),
    "finite": Builtin((NUMBERS,), Kind.BOOL),
    "is_nan": Builtin((NUMBERS,), Kind.BOOL),
    "power_of_two": Builtin((_INT,), Kind.BOOL),
    "unknown": Builtin((), Kind.INT),
}
