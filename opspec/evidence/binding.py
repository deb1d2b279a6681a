"""From what a source passes, by position or by slot, to the arguments of a spec."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from opspec.errors import OpspecError
from opspec.evidence.model import NotRead
from opspec.expr.types import TENSORS, Kind
from opspec.sources.find import OperatorSources, operator_folder
from opspec.sources.matching import fold, place
from opspec.sources.model import Definition, Slot
from opspec.spec.call import Argument, Arguments, Number, Scalar, Tensor, Unknown
from opspec.spec.model import OpSpec, Param
from opspec.validate.descriptions import graph_mode
from opspec.validate.integers import require_of_dtype
from opspec.validate.kinds import READERS, Mismatch, unknown

NO_PAGE = "no page describes what it calls"
MISFIT = "the arguments do not fit the page's prototype"

# What a source has for each slot of a definition, by role and position. Where a slot is left out, it does not say.
Slots = Mapping[tuple[str, int], Argument]


class Bound(NamedTuple):
    spec: OpSpec
    args: Arguments
    unsettled: tuple[str, ...]


def by_name(spec: OpSpec, given: Mapping[str, Argument]) -> Bound:
    """Of a parameter that is left out, or is `Unknown`, not even the presence is known."""
    args = {param.name: _as_kind(param, given.get(param.name, Unknown())) for param in spec.params}
    unsettled = (p.name for p in spec.params if p.optional and isinstance(given.get(p.name, Unknown()), Unknown))
    return Bound(spec, args, tuple(unsettled))


def by_position(spec: OpSpec, given: Sequence[Argument]) -> Bound:
    """The arguments of an aclnn API, without the workspace size and the executor."""
    if len(given) != len(spec.params):
        raise NotRead(MISFIT, f"{spec.name} takes {len(spec.params)} arguments, and is given {len(given)}")
    for param, argument in zip(spec.params, given, strict=True):
        first = argument[0] if isinstance(argument, tuple) and argument else argument
        tells = first not in (None, ()) and not isinstance(first, Unknown) and param.kind is not Kind.OPAQUE
        if tells and isinstance(first, Tensor) != (param.kind in TENSORS):
            raise NotRead(MISFIT, f"{param.name} of {spec.name} is given another kind of value")
    return by_name(spec, dict(zip(spec.kinds, given, strict=True)))


def _as_kind(param: Param, given: Argument) -> Argument:
    if given is None:
        return None
    if param.kind is not Kind.OPAQUE and not isinstance(given, Unknown):
        with suppress(Mismatch, OpspecError):  # such as a number that names no dtype
            return READERS[param.kind](_possible(given))
    return unknown(param.kind)


def _possible(given: Argument) -> Argument:
    """Values are converted to their dtype, so those that it cannot hold are not what the operator gets."""
    if isinstance(given, Scalar) and given.value is not None and not _holds(given.dtype, [given.value]):
        return replace(given, value=None)
    if isinstance(given, Tensor) and given.data and not _holds(given.dtype, given.data):
        return replace(given, data=None)
    return tuple(map(_possible, given)) if isinstance(given, tuple) else given


def _holds(dtype: str | None, numbers: Sequence[Number]) -> bool:
    try:
        require_of_dtype(numbers, dtype)
    except OpspecError:
        return False
    return True


class Operator:
    """A README's spec, with the definition that orders its parameters."""

    def __init__(self, spec: OpSpec, definition: Definition) -> None:
        self.spec, self.definition = spec, definition
        self._placed = place(definition, [(param.name, param.role, param.ir_name) for param in spec.params])
        for role, slots in (("input", definition.inputs), ("output", definition.outputs)):
            self._place_by_order(role, slots)

    def _place_by_order(self, role: str, slots: Sequence[Slot]) -> None:
        """A README often has its own name for a tensor. The order tells which, if all the others agree."""
        roles = ("input", "inout") if role == "input" else ("output",)
        params = [param for param in self.spec.params if param.role in roles and param.kind in TENSORS]
        free = [pair for pair in zip(params, slots, strict=False) if self._placed.get(pair[0].name) != pair[1]]
        if len(params) == len(slots) and len(free) == 1:
            param, slot = free[0]
            if param.name not in self._placed and param.ir_name is None and slot not in self._placed.values():
                self._placed[param.name] = slot

    def bind(self, slots: Slots) -> Bound:
        if not self._placed:
            raise NotRead("the page's parameters are not in the definition", self.spec.name)
        given = {name: self._argument(name, slot, slots) for name, slot in self._placed.items()}
        return by_name(self.spec, given)

    def _argument(self, name: str, slot: Slot, slots: Slots) -> Argument:
        given = slots.get((slot.role, slot.index), Unknown())
        if isinstance(given, tuple) and slot.role != "attr":
            members = tuple(graph_mode(each) if isinstance(each, Tensor) else each for each in given)
            return members if members or self.spec.kinds[name] is Kind.TENSOR_LIST else None
        return graph_mode(given) if isinstance(given, Tensor) else given


class Pages:
    """The specs that calls may be bound to. Where two have one name, the nearest to the calling file is meant."""

    def __init__(self, specs: Sequence[OpSpec], base: Path) -> None:
        self._base = base
        self._folders: dict[str, Path] = {}
        self._apis: dict[str, list[OpSpec]] = {}
        self._readmes: dict[Path, list[OpSpec]] = {}
        self._operators: dict[tuple[Path, str], Operator | None] = {}
        for spec in specs:
            if spec.layer == "aclnn":
                self._apis.setdefault(spec.name, []).append(spec)
            else:
                self._readmes.setdefault(self.folder(spec), []).append(spec)

    def folder(self, spec: OpSpec) -> Path:
        if spec.doc not in self._folders:
            self._folders[spec.doc] = operator_folder(self._base / spec.doc)
        return self._folders[spec.doc]

    def api(self, name: str, caller: Path) -> OpSpec:
        specs = [spec for spec in self._apis.get(name, ()) if may_call(caller, self.folder(spec))]
        if not specs:
            raise NotRead(NO_PAGE, name)
        return max(specs, key=lambda spec: (self._base / spec.doc == caller, _shared(self.folder(spec), caller)))

    def operator(self, name: str, caller: Path, sources: OperatorSources) -> Operator:
        """The operator with this type or kernel name, in the folder that holds the calling file."""
        folder = next((above for above in caller.parents if above in self._readmes), None)
        if folder is None:
            raise NotRead(NO_PAGE, name)
        if (folder, name) not in self._operators:
            self._operators[folder, name] = self._find(name, sources._replace(folder=folder))
        if (found := self._operators[folder, name]) is None:
            raise NotRead("the folder does not define the operator that it calls", name)
        return found

    def _find(self, name: str, sources: OperatorSources) -> Operator | None:
        for spec in self._readmes[sources.folder]:
            definition = next(iter(sources.definitions(spec.name)), None) or sources.proto(spec.name)
            if definition and fold(name) in (fold(definition.name), fold(definition.path.stem.removesuffix("_def"))):
                return Operator(spec, definition)
        return None


def may_call(file: Path, folder: Path) -> bool:
    """Whether a file can mean the API in an operator's folder. Those in `experimental` are second versions."""
    # The category and the operator's own folder follow that word.
    experimental = "experimental" in folder.parts[-3:] or "experimental" in file.parts[_shared(folder, file) :]
    return folder in file.parents or not experimental


def _shared(folder: Path, file: Path) -> int:
    pairs = enumerate(zip(folder.parts, file.parts, strict=False))
    return next((count for count, (one, other) in pairs if one != other), len(folder.parts))
