"""Run one case against an implementation, and judge what it did."""

import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from opspec.cases.case import Case
from opspec.conformance.adapter import Adapter, Rejected, Trial, Unsupported
from opspec.conformance.arrays import dtype_name, generator_for, make_value
from opspec.conformance.compare import value_difference
from opspec.conformance.descriptions import Oracle, expected_codes, tensors_in
from opspec.conformance.reference import Reference, Values, import_fault
from opspec.conformance.results import output_names
from opspec.conformance.tolerances import tolerance
from opspec.conformance.variation import Variation
from opspec.files import display_path
from opspec.spec.call import Argument, Arguments, Tensor
from opspec.spec.model import OpSpec


class Nonconformance(Exception):
    """The case failed. `params` are the outputs at fault, if any."""

    def __init__(self, message: str, *params: str) -> None:
        super().__init__(message)
        self.params = params
        self.args_used: Arguments | None = None  # Where they are not the case's own.


class NotCompared(Exception):
    """A valid call was accepted, with the right shapes and dtypes, but its reference could not be used."""


class Runner:
    """Runs the cases of one spec. `products` are those that the whole run covers."""

    def __init__(
        self, spec: OpSpec, adapter: Adapter, products: tuple[str | None, ...], seed: int = 0, *, compare: bool = True
    ) -> None:
        self._oracle = Oracle(spec)
        self._spec = spec
        self._adapter = adapter
        self._products = products
        self._seed = seed
        self._reference = Reference(spec)
        self._compare = compare
        self._variation = Variation(spec)

    def run(self, case: Case) -> bool:
        """Raises `Nonconformance`, `Unsupported` or `NotCompared`. Returns whether values were compared."""
        generator = generator_for(self._seed, case.id)
        compared = self._run_once(case, generator)
        if compared and (varied := self._variation.of(case, generator)):
            try:
                self._run_once(varied, generator)
            except Nonconformance as failure:
                failure.args_used = varied.args
                raise
        return compared

    def _run_once(self, case: Case, generator: np.random.Generator) -> bool:
        values = {
            param.name: make_value(case.args[param.name], None if param.role == "output" else generator)
            for param in self._spec.params
        }
        data_seed = int(generator.integers(2**32))
        if case.expect != "ok":
            # Data outside the operator's domain could make a missing check look like a rejection. But an input
            # function is written for valid calls, and may well fail on this one.
            with suppress(Exception), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._reference.shape_inputs(case, values, data_seed)
            self._expect_rejection(case, values)
            return False
        try:
            expected, obstacle = self._expected(case, values, data_seed), ""
        except Unsupported as reason:
            expected, obstacle = {}, str(reason)
        case = self._with_reference_shapes(case, values, expected)
        try:
            results = values | self._call(case, values)
        except Rejected as rejection:
            raise Nonconformance(f"rejected a valid call: {rejection}") from None
        for name in dict.fromkeys([*output_names(self._spec), *expected]):
            if fault := next(self._faults(case, name, results[name], expected.get(name)), None):
                raise Nonconformance(fault, name)
        if obstacle and self._compare:
            raise NotCompared(obstacle)
        return bool(expected)

    def _call(self, case: Case, values: Values) -> Values:
        try:
            results = self._adapter.run(Trial(case, values, self._oracle, self._products))
        except (Rejected, Unsupported):
            raise
        except (Exception, SystemExit) as error:
            raise Nonconformance(f"crashed, which is neither a result nor a rejection\n{_trace(error)}") from None
        if not isinstance(results, Mapping):
            raise Nonconformance(f"the adapter's run() must return results by name, not {type(results).__name__}")
        return dict(results)

    def _expect_rejection(self, case: Case, values: Values) -> None:
        try:
            self._call(case, values)
        except Rejected as rejection:
            codes = expected_codes(self._spec, case)
            if rejection.code is not None and rejection.code not in codes:
                raise Nonconformance(f"rejected with code {rejection.code}, but the page gives {min(codes)}") from None
        else:
            raise Nonconformance("accepted a call that the page forbids")

    def _expected(self, case: Case, values: Values, seed: int) -> Values:
        path = display_path(self._reference.path)
        try:
            self._reference.shape_inputs(case, values, seed)
            results = (self._compare and self._reference.results(case, values)) or {}
        except Unsupported:
            raise
        except ImportError as error:  # Some references import their framework only when they are called.
            raise Unsupported(import_fault(self._reference.path, error)) from None
        except Exception as error:
            raise Nonconformance(f"the reference ({path}) failed on a valid call\n{_trace(error)}") from None
        return {name: value for name, value in results.items() if value is not None and case.args[name] is not None}

    def _with_reference_shapes(self, case: Case, values: Values, expected: Values) -> Case:
        """Where the page leaves an output's shape open, the case guessed it, and the reference knows better."""
        for param in self._spec.params:
            declared = case.args[param.name]
            if param.role != "output" or param.name not in expected or not isinstance(declared, Tensor):
                continue
            if (shape := np.shape(expected[param.name])) != declared.shape:
                output = replace(declared, shape=shape, strides=None, data=None)
                case = replace(case, args=case.args | {param.name: output})
                values[param.name] = make_value(output, None)
        if self._oracle.forbids(case.args, case.soc):
            raise Nonconformance("the reference gives a shape that the page forbids", *expected)
        return case

    def _faults(self, case: Case, name: str, result: Any, expected: Any) -> Iterator[str]:
        declared = case.args[name]
        if isinstance(declared, Tensor):
            yield from self._tensor_faults(case, name, declared, result, expected)
        elif tensors := list(tensors_in(declared)):
            if not isinstance(result, list | tuple) or len(result) != len(tensors):
                yield f"{name} must be a list of {len(tensors)} tensors"
                return
            references = [None] * len(tensors) if expected is None else expected
            for tensor, member, reference in zip(tensors, result, references, strict=False):
                yield from self._tensor_faults(case, name, tensor, member, reference)

    def _tensor_faults(self, case: Case, name: str, declared: Tensor, result: Any, expected: Any) -> Iterator[str]:
        if not isinstance(result, np.ndarray | np.generic):
            yield f"{name} must be a tensor, but the result is {type(result).__name__}"
            return
        actual = np.asarray(result)
        reference = None if expected is None else np.asarray(expected)
        dtype = dtype_name(actual.dtype.name)
        shape = declared.shape if reference is None else reference.shape
        # Without a reference the declared shape may be a guess, so any that the page allows will do.
        if actual.shape != shape and (reference is not None or not self._allows(case, name, shape=actual.shape)):
            yield f"{name} has shape {list(actual.shape)}, expected {list(shape or ())}"
        elif dtype != declared.dtype and not self._is_natural(case, name, dtype, reference):
            yield f"{name} has dtype {dtype}, expected {declared.dtype}"
        elif reference is not None:
            dtypes = [str(tensor.dtype) for tensor in tensors_in(*case.args.values())]
            if difference := value_difference(actual, reference, tolerance(dtype, dtypes)):
                yield f"{name}: {difference}"

    def _is_natural(self, case: Case, name: str, dtype: str, reference: Any) -> bool:
        """An implementation that allocates its result cannot know which dtype the case chose for it.

        It may give the reference's or an input's, if the page allows that.
        """
        inputs = (case.args[param.name] for param in self._spec.params if param.role != "output")
        natural = {tensor.dtype for tensor in tensors_in(*inputs)}
        fits = reference is None or dtype in natural or dtype == dtype_name(reference.dtype.name)
        return fits and self._allows(case, name, dtype=dtype)

    def _allows(self, case: Case, name: str, **facts: Any) -> bool:
        declared = case.args[name]
        changed: tuple[Argument, ...] = tuple(
            replace(tensor, strides=None, data=None, **facts) for tensor in tensors_in(declared)
        )
        return not self._oracle.forbids(
            case.args | {name: changed if isinstance(declared, tuple) else changed[0]}, case.soc
        )


def _trace(error: BaseException) -> str:
    """The last frames: the first ones are opspec's own."""
    return "".join(traceback.format_exception(error, limit=-2)).rstrip()
