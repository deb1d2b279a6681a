"""A node as a tiling or shape-inference test builds it, and its place in the operator's definition."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from opspec.evidence.binding import Bound, Operator
from opspec.evidence.model import NotRead
from opspec.sources.matching import fold
from opspec.sources.model import Slot
from opspec.spec.call import Argument, Tensor, Unknown

_ATTR_TYPES = {"int": int, "float": float, "bool": bool, "string": str}


@dataclass
class Side:
    """The inputs or the outputs."""

    tensors: list[Argument] = field(default_factory=list)  # flat; None for a null pointer
    counts: tuple[int, ...] = ()  # of tensors in each slot, where the test gives them
    named: dict[str, Argument] = field(default_factory=dict)  # for a test that goes by name instead


@dataclass
class Node:
    inputs: Side = field(default_factory=Side)
    outputs: Side = field(default_factory=Side)
    attrs: list[tuple[str, Argument]] = field(default_factory=list)
    attrs_by_name: bool = False

    def bind(self, operator: Operator, *, tiling: bool) -> Bound:
        """Shape inference knows neither formats nor outputs."""
        definition = operator.definition
        given = _tensors(self.inputs, definition.inputs, tiling) | self._attributes(definition.attrs)
        if tiling and definition.outputs:
            given |= _tensors(self.outputs, definition.outputs, tiling)
        return operator.bind(given)

    def _attributes(self, slots: Sequence[Slot]) -> dict[tuple[str, int], Argument]:
        """A context keeps only their order. Where a test's names tell of another order, neither is believed."""
        indexes = {fold(slot.name): slot.index for slot in slots}
        given: dict[tuple[str, int], Argument] = {}
        for position, (name, value) in enumerate(self.attrs):
            index = indexes.get(fold(name), None if self.attrs_by_name else position)
            if index is None or index >= len(slots):
                continue
            if index != position and not self.attrs_by_name:
                break
            if _has_type(value, slots[index].attr_type or ""):
                given["attr", index] = value
        return given


def _has_type(value: Argument, attr_type: str) -> bool:
    if attr_type.startswith("list_"):
        return isinstance(value, tuple) and all(_has_type(each, attr_type.removeprefix("list_")) for each in value)
    return type(value) is _ATTR_TYPES.get(attr_type)


def _tensors(side: Side, slots: Sequence[Slot], tiling: bool) -> dict[tuple[str, int], Argument]:
    given: dict[tuple[str, int], Argument] = {
        (slot.role, slot.index): _seen(side.named[slot.name], slot, tiling) for slot in slots if slot.name in side.named
    }
    start = 0
    for slot, count in zip(slots, () if side.named else _counts(side, slots), strict=False):
        members = [_seen(each, slot, tiling) for each in side.tensors[start : start + count]]
        start += count
        if len(members) < count:
            break
        if slot.presence == "dynamic":
            given[slot.role, slot.index] = tuple(members) if all(type(m) is Tensor for m in members) else Unknown()
        elif count < 2:
            given[slot.role, slot.index] = members[0] if members else None
    return given


def _counts(side: Side, slots: Sequence[Slot]) -> list[int]:
    """For as many slots, from the first, as are sure."""
    total, dynamic = len(side.tensors), [slot.index for slot in slots if slot.presence == "dynamic"]
    counts = list(side.counts) if sum(side.counts) == total or len(side.counts) == len(slots) else [1] * total
    if len(counts) > len(slots):
        if len(dynamic) == 1 and set(counts) == {1} and all(slot.presence != "optional" for slot in slots):
            return [total - len(slots) + 1 if slot.index in dynamic else 1 for slot in slots]
        if dynamic:
            raise NotRead("the tensors do not fit the definition", f"{total} tensors for {len(slots)} slots")
        return counts  # The operator never looks at the rest.
    if all(slot.presence == "optional" for slot in slots[len(counts) :]):
        return counts + [0] * (len(slots) - len(counts))
    return counts[: next((slot.index for slot in slots if slot.presence != "required"), len(slots))]


def _seen(given: Argument, slot: Slot, tiling: bool) -> Argument:
    """Tests write `{}` for a shape that they do not care about, and for an optional input that they leave out."""
    if not isinstance(given, Tensor):
        return given
    blank = given.shape == ()
    if (
        slot.presence == "optional"
        and not given.storage_shape
        and (blank or given.shape is None or given.shape == (0,))
    ):
        return Unknown()
    if blank and (given.storage_shape or slot.role == "output"):
        given = replace(given, shape=None)
    stored = given.storage_shape if tiling and given.storage_shape else None
    if tiling:
        return replace(given, storage_shape=stored)
    return replace(given, dtype=None if given.dtype == "undefined" else given.dtype, format=None, storage_shape=None)
