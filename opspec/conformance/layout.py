"""An operator's parameters in the order of its definition, which graph-mode tests and kernel references go by."""

from pathlib import Path

from msgspec import Struct

from opspec.expr.types import NUMBERS, TENSORS
from opspec.sources.find import definition_for
from opspec.sources.matching import place
from opspec.sources.model import Definition, Slot
from opspec.spec.call import Argument, Arguments
from opspec.spec.model import OpSpec


class Position(Struct, frozen=True):
    slot: Slot
    param: str | None  # The page's name for it; None where the page does not describe it.

    def argument(self, arguments: Arguments) -> Argument:
        """What a case gives here. An attribute that it leaves out has the definition's default."""
        given = arguments[self.param] if self.param else None
        return self.slot.default if given is None else given


class Layout(Struct, frozen=True):
    definition: Definition
    inputs: tuple[Position, ...]
    outputs: tuple[Position, ...]
    attrs: tuple[Position, ...]
    unplaced: tuple[str, ...]  # The page's parameters that the definition lacks.


def layout_of(spec: OpSpec, *, in_order: bool = False) -> Layout | None:
    """None if the operator has no definition.

    Where just one input or one output has another name there, it is that one. With `in_order`, so are several,
    and one number.
    """
    definition = definition_for(Path(spec.doc), spec.name)
    if definition is None:
        return None
    placed = place(definition, [(param.name, param.role, param.ir_name) for param in spec.params])
    for slots, roles in ((definition.inputs, ("input", "inout")), (definition.outputs, ("output",))):
        taken = {slot.name for slot in placed.values()}
        free = [slot for slot in slots if slot.name not in taken]
        left = [p.name for p in spec.params if p.role in roles and p.kind in TENSORS and p.name not in placed]
        if in_order or len(free) == len(left) == 1:
            placed |= zip(left, free, strict=False)
    needed = [slot for slot in definition.slots if slot.role != "output" and slot.presence == "required"]
    free = [slot for slot in needed if slot not in placed.values()]
    left = [param.name for param in spec.params if param.role != "output" and param.name not in placed]
    if in_order and len(free) == len(left) == 1 and spec.kinds[left[0]] in NUMBERS:
        placed[left[0]] = free[0]
    names = {(slot.role, slot.name): name for name, slot in placed.items()}
    for slot in definition.outputs:
        # An output named as an input is that input, updated in place.
        if ("input", slot.name) in names:
            names.setdefault(("output", slot.name), names["input", slot.name])

    def positions(slots: tuple[Slot, ...]) -> tuple[Position, ...]:
        return tuple(Position(slot, names.get((slot.role, slot.name))) for slot in slots)

    unplaced = tuple(param.name for param in spec.params if param.name not in placed)
    return Layout(
        definition, positions(definition.inputs), positions(definition.outputs), positions(definition.attrs), unplaced
    )
