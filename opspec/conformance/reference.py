"""An operator's reference and test data, from `golden.py` and `input.py` as CANN's trees write them."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from opspec.cases.case import Case
from opspec.catalog.dtypes import DTYPES
from opspec.conformance.adapter import Unsupported
from opspec.conformance.arrays import copy_value
from opspec.conformance.descriptions import map_members, short_soc_name, tensors_in
from opspec.conformance.layout import layout_of
from opspec.conformance.modules import asset_path, import_file
from opspec.conformance.results import named_results, output_names
from opspec.conformance.torch_adapter import TorchConverter
from opspec.expr.types import TENSORS, Kind
from opspec.files import display_path, read_text
from opspec.sources.find import operator_folder
from opspec.sources.matching import fold
from opspec.spec.call import Argument, Tensor
from opspec.spec.model import OpSpec

Values = dict[str, Any]
Function = Callable[..., Any]
_IMPORTS_TORCH = re.compile(r"^\s*(?:import|from) torch\b", re.MULTILINE)


class Reference:
    """Its files are imported on first use, as they may need a framework that takes seconds to load."""

    def __init__(self, spec: OpSpec) -> None:
        self._spec = spec
        self._import_faults: dict[Path, str] = {}
        self.path = asset_path(Path(spec.doc), "golden")
        self._input_path = self.path.with_name("input.py")
        self._positional: list[str | None]
        self._results: list[str | None]
        self._defaults: Values = {}
        layout = layout_of(spec) if spec.layer == "operator" and self.path.is_file() else None
        if layout and not layout.unplaced:
            self._positional = [position.param for position in layout.inputs]
            self._keywords = {position.slot.name: position.param for position in layout.attrs if position.param}
            self._defaults = {slot.name: slot.default for slot in layout.definition.attrs if slot.default is not None}
            self._results = [position.param for position in layout.outputs]
        else:
            roles = ("input", "inout") if spec.layer == "operator" else ("input", "inout", "attr", "output")
            self._positional = [param.name for param in spec.params if param.role in roles]
            attrs = (param.name for param in spec.params if param.role == "attr" and param.role not in roles)
            self._keywords = {name: name for name in attrs}
            self._results = [*output_names(spec)]

    def shape_inputs(self, case: Case, values: Values, seed: int) -> None:
        """Let the operator's `input.py` put the data into its domain. Data that the case itself gives is kept."""
        if self._input_function is None:
            return
        np.random.seed(seed)  # Those functions draw from NumPy's global generator.
        shaped = {name: copy_value(value) for name, value in values.items()}
        tensors = [name for name in self._positional if name is None or self._spec.kinds[name] in TENSORS]
        shaped |= named_results(self._call(self._input_function, case, shaped), self._spec, tensors)
        for param in self._spec.params:
            given = list(tensors_in(case.args[param.name]))
            if param.role != "output" and given and all(tensor.data is None for tensor in given):
                _overwrite(values[param.name], shaped[param.name])

    def results(self, case: Case, values: Values) -> Values | None:
        """What the operator should give, by parameter; None if it has no reference."""
        if self._golden is None:
            return None
        try:
            return self._results_of(self._golden, case, values)
        except TypeError:
            # NumPy turns a result of rank 0 into a scalar, which a reference written for arrays cannot assign into.
            scalars = {name for name, value in values.items() if isinstance(value, np.ndarray) and value.ndim == 0}
            if not scalars:
                raise
        results = self._results_of(self._golden, case, values | {name: values[name].reshape(1) for name in scalars})
        return {name: np.reshape(value, ()) if name in scalars else value for name, value in results.items()}

    def _results_of(self, golden: Function, case: Case, values: Values) -> Values:
        converter, kinds = self._converter, self._spec.kinds
        values = {name: copy_value(value) for name, value in values.items()}
        if converter:
            values = {name: converter.to_framework(value, kinds[name]) for name, value in values.items()}
        returned = self._call(golden, case, values)
        written = {name: values[name] for name in output_names(self._spec)}
        results = written if returned is None else named_results(returned, self._spec, self._results)
        return {name: converter.to_numpy(value) for name, value in results.items()} if converter else results

    @cached_property
    def _golden(self) -> Function | None:
        if not self.path.is_file():
            return None
        module = self._import(self.path)
        holder = self._entry(module, getattr(module, "__spec__", None))
        return self._registered(module, "__golden__") or (holder and holder().golden) or None

    @cached_property
    def _input_function(self) -> Function | None:
        modules = (self._import(path) for path in (self._input_path, self.path) if path.is_file())
        return next(filter(None, (self._registered(module, "__input__") for module in modules)), None)

    def _import(self, path: Path) -> ModuleType:
        """Raises `Unsupported` for a file that cannot be imported, which is tried only once."""
        if path not in self._import_faults:
            try:
                return import_file(path)
            except (Exception, SystemExit) as error:
                self._import_faults[path] = import_fault(path, error)
        raise Unsupported(self._import_faults[path])

    @cached_property
    def _converter(self) -> TorchConverter | None:
        """An aclnn reference that is written with PyTorch expects its tensors."""
        return TorchConverter() if self._spec.layer == "aclnn" and _IMPORTS_TORCH.search(read_text(self.path)) else None

    def _registered(self, module: ModuleType, registry: str) -> Function | None:
        mode = "aclnn" if self._spec.layer == "aclnn" else "kernel"
        return self._entry(module, getattr(module, registry, {}).get(mode))

    def _entry(self, module: ModuleType, table: object) -> Function | None:
        if not isinstance(table, dict):
            return None
        names = {fold(self._spec.name)}
        if self._spec.layer == "operator":  # A README's title is not always the operator's name.
            names.add(fold(operator_folder(Path(self._spec.doc)).name))
        return next((getattr(module, member) for name, member in table.items() if fold(name) in names), None)

    def _call(self, function: Function, case: Case, values: Values) -> Any:
        keywords = self._context(case) | self._defaults
        for keyword, name in self._keywords.items():
            if values[name] is not None:  # A graph carries a dtype as its number.
                keywords[keyword] = DTYPES[values[name]].value if self._spec.kinds[name] is Kind.DTYPE else values[name]
        with np.errstate(all="ignore"):
            return function(*(values.get(name or "") for name in self._positional), **keywords)

    def _context(self, case: Case) -> Values:
        """The keywords that TTK passes beside the arguments."""

        def column(names: list[str | None], fact: str) -> tuple[Argument, ...]:
            def read(member: Argument) -> Argument:
                return getattr(member, fact) if isinstance(member, Tensor) else None

            return tuple(map_members(case.args.get(name or ""), read) for name in names)

        context: Values = {"testcase_name": case.id, "short_soc_version": short_soc_name(case.soc or "")}
        if self._spec.layer == "aclnn":
            tensors = [name for name in self._positional if self._spec.kinds[name or ""] in TENSORS]
            return context | {"tensor_dtypes": column(tensors, "dtype")}
        for side, names in (("input", self._positional), ("output", self._results)):
            for key, fact in _CONTEXT_FACTS.items():
                context[f"{side}_{key}"] = column(names, fact)
        return context


_CONTEXT_FACTS = {"dtypes": "dtype", "formats": "format", "ori_formats": "format", "ori_shapes": "shape"}


def import_fault(path: Path, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"{display_path(path)} needs {error.name}"
    return f"{display_path(path)} cannot be imported ({type(error).__name__}: {' '.join(str(error).split())})"


def _overwrite(target: Any, source: Any) -> None:
    """In place, which keeps the dtype and strides that the case asks for."""
    if isinstance(target, list):
        for member, contents in zip(target, source, strict=True):
            _overwrite(member, contents)
    else:
        target[...] = np.asarray(source).reshape(target.shape)
