"""The one step that reads a call's arguments, for the Python checks and the generated C++ alike."""

import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from opspec.errors import OpspecError, did_you_mean
from opspec.expr.runtime import INT64
from opspec.expr.types import TENSORS, Kind
from opspec.spec.call import Argument, Arguments, Scalar, Tensor, Unknown
from opspec.spec.model import OpSpec, Param
from opspec.validate.descriptions import describe, flattened, graph_mode, is_marked_unknown, unquoted
from opspec.validate.integers import require_of_param
from opspec.validate.kinds import READERS, Mismatch, unknown
from opspec.validate.plain import plain_tensor

# The end of every `…GetWorkspaceSize` prototype, which specs leave out.
_PLUMBING = ("workspaceSize", "executor")
_AS_IT_IS = {Kind.FLOAT: float, Kind.BOOL: bool, Kind.STRING: str}
_WANTED = {
    Kind.TENSOR: 'a tensor, such as {"shape": [2, 3], "dtype": "float32"}',
    Kind.TENSOR_LIST: "a list of tensors",
    Kind.SCALAR: 'a scalar, such as {"value": 1.0, "dtype": "float32"}',
    Kind.SCALAR_LIST: "a list of scalars",
    Kind.INT: "an integer",
    Kind.INT_LIST: "a list of integers",
    Kind.FLOAT: "a number",
    Kind.FLOAT_LIST: "a list of numbers",
    Kind.BOOL: "true or false",
    Kind.BOOL_LIST: "a list of booleans",
    Kind.STRING: "a string",
    Kind.DTYPE: "the name of a dtype",
    Kind.FORMAT: "the name of a format",
}


class ArgumentReader:
    """Turns what a caller wrote into one argument for each parameter, of that parameter's kind."""

    def __init__(self, spec: OpSpec, skip_contents: Collection[str] = ()) -> None:
        """The elements of arrays are not read for the parameters in `skip_contents`."""
        self.spec = spec
        self.readers = {param.name: self._reader(param, param.name not in skip_contents) for param in spec.params}
        self._absent: Arguments = dict.fromkeys(self.readers)

    def read(self, given: Mapping[str, Any] | Sequence[Any]) -> Arguments:
        """Every parameter gets an entry, which is None if the argument is absent. Defaults are not filled in."""
        arguments = self._absent.copy()
        readers = self.readers
        for name, value in given.items() if isinstance(given, (dict, Mapping)) else self._by_position(given):
            if name not in readers:
                self._refuse_name(name)
            elif value is not None:
                arguments[name] = readers[name](value)
        return arguments

    def _refuse_name(self, name: str) -> None:
        if self.spec.layer != "aclnn" or name not in _PLUMBING:
            hint = did_you_mean(name, self.readers) or f"; its parameters are {', '.join(self.readers)}"
            raise OpspecError(f"{self.spec.name} has no parameter {name!r}{hint}")

    def _by_position(self, values: Sequence[Any]) -> "zip[tuple[str, Any]]":
        spec = self.spec
        if spec.layer != "aclnn":
            raise OpspecError(f"{spec.name} has no prototype, so its arguments must be given by name")
        if len(values) > len(spec.params):
            names = ", ".join(self.readers)
            raise OpspecError(f"{spec.name} takes {len(spec.params)} arguments ({names}), not {len(values)}")
        return zip(self.readers, values, strict=False)

    def _reader(self, param: Param, contents: bool) -> Callable[[Any], Argument]:
        """The function that reads one argument which is not None."""
        as_it_is = _AS_IT_IS.get(param.kind)

        def read_any(value: Any) -> Argument:
            if type(value) is as_it_is:
                return value  # type: ignore[return-value]
            if is_marked_unknown(value):
                return unknown(param.kind)
            try:
                given = describe(value, contents=contents)
                argument = self._as_kind(param, given)
                _require_possible_numbers(param, given)
                return argument
            except Mismatch:
                raise OpspecError(f"{param.name} must be {_WANTED[param.kind]}, not {reprlib.repr(value)}") from None
            except OpspecError as error:
                raise OpspecError(f"{param.name}: {error}") from None

        if param.kind is Kind.OPAQUE:
            return lambda _: Unknown()
        if param.kind is Kind.TENSOR:
            return lambda value: plain_tensor(value) or read_any(value)
        if param.kind is Kind.INT:
            return lambda value: value if type(value) is int and value in INT64 else read_any(value)
        return read_any

    def _as_kind(self, param: Param, given: Argument) -> Argument:
        if self.spec.layer == "aclnn":
            # A prototype leaves no doubt about what is a tensor.
            if param.kind in TENSORS and not all(item is None or type(item) is Tensor for item in flattened(given)):
                raise Mismatch
            if param.kind is Kind.TENSOR and isinstance(given, tuple) and len(given) != 1:
                raise Mismatch
            return READERS[param.kind](given)
        try:
            return READERS[param.kind](_in_graph_mode(given))
        except Mismatch:
            if param.kind in TENSORS and param.role != "attr":
                raise
            return unknown(param.kind)  # The page may never have said what kind this attribute is.


def _require_possible_numbers(param: Param, given: Argument) -> None:
    bare = []
    for leaf in flattened(given):
        if isinstance(leaf, Tensor):
            require_of_param(leaf.data or (), param, has_dtype=leaf.dtype is not None)
        elif isinstance(leaf, Scalar):
            require_of_param(() if leaf.value is None else [leaf.value], param, has_dtype=leaf.dtype is not None)
        elif param.kind is not Kind.STRING and isinstance(number := unquoted(leaf), (int, float)):
            bare.append(number)
    require_of_param(bare, param, has_dtype=False)


def _in_graph_mode(given: Argument) -> Argument:
    if isinstance(given, tuple):
        return tuple(map(_in_graph_mode, given))
    return graph_mode(given) if isinstance(given, Tensor) else given
