"""The adapter for a Python function on NumPy arrays, or on the tensors of a framework."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from opspec import InvalidCall
from opspec.catalog.formats import PUBLIC_FORMATS
from opspec.conformance.adapter import Rejected, Trial, Unsupported
from opspec.conformance.binding import Binding, bind
from opspec.conformance.descriptions import hiding, map_members, tensors_in, without
from opspec.conformance.results import named_results, output_names
from opspec.expr.types import TENSORS, Kind
from opspec.spec.call import Argument, Scalar
from opspec.spec.model import OpSpec

Errors = tuple[type[Exception], ...]
# Not AttributeError, KeyError and the like: those are what unchecked input does to code, not a refusal.
REJECTIONS: Errors = (InvalidCall, TypeError, ValueError)


class Converter(Protocol):
    """Carries values to a framework and back."""

    def to_framework(self, value: Any, kind: Kind) -> Any: ...

    def to_numpy(self, value: Any) -> Any: ...


class FunctionAdapter:
    """Calls `function` with the arguments that it names. Raising one of `rejections` refuses the call."""

    def __init__(
        self, function: Callable[..., Any], *, rejections: Errors = REJECTIONS, converter: Converter | None = None
    ) -> None:
        self._function = function
        self._rejections = rejections
        self._converter = converter
        self._bindings: dict[tuple[str, str], Binding] = {}

    def binding_for(self, spec: OpSpec) -> Binding:
        key = spec.doc, spec.name
        if key not in self._bindings:
            self._bindings[key] = bind(self._function, spec)
        return self._bindings[key]

    def run(self, trial: Trial) -> Mapping[str, Any]:
        spec, converter = trial.spec, self._converter
        binding, kinds = self.binding_for(spec), spec.kinds
        _require_expressible(trial, binding)
        values = {name: value for name, value in trial.values.items() if binding.takes(name)}
        if converter:
            values = {name: converter.to_framework(value, kinds[name]) for name, value in values.items()}
        try:
            returned = binding.call(self._function, values, trial.case.soc)
        except self._rejections as error:
            code = error.code if isinstance(error, InvalidCall) else None
            raise Rejected(f"{type(error).__name__}: {error}", code) from error
        # An output that the function was handed must be written there; one that it was not must be returned.
        outputs = [param.name for param in spec.params if param.role == "output"]
        results = dict.fromkeys(outputs) | {name: value for name, value in values.items() if kinds[name] in TENSORS}
        for name, value in named_results(returned, spec, output_names(spec)).items():
            if not (name in outputs and name in values):
                results[name] = value
        return {name: converter.to_numpy(value) for name, value in results.items()} if converter else results


def _require_expressible(trial: Trial, binding: Binding) -> None:
    """A function cannot be blamed for a fault that is not in what it receives."""
    case, oracle = trial.case, trial.oracle
    if case.expect == "ok":
        if any((tensor.format or "ND") not in PUBLIC_FORMATS for tensor in tensors_in(*case.args.values())):
            raise Unsupported("an array cannot have a private format")
        return
    arrays = without(without(case.args, "format"), "storage_shape")
    seen = {name: map_members(value, _as_number) for name, value in arrays.items()}
    if not oracle.forbids(seen, case.soc):
        raise Unsupported(
            "the fault is in a format, a storage shape or a scalar's dtype, which Python values do not have"
        )
    seen = hiding(trial.spec, seen, [name for name in seen if not binding.takes(name)])
    if not oracle.forbids(seen, case.soc):
        raise Unsupported("the fault is in a parameter that the function does not take")
    if not binding.takes_product and not all(oracle.forbids(seen, soc) for soc in trial.products):
        raise Unsupported("another product allows the call, and the function takes no `soc`")


def _as_number(argument: Argument) -> Argument:
    return Scalar(argument.value, None) if isinstance(argument, Scalar) else argument
