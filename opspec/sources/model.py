"""What an operator's source files declare."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

Role = Literal["input", "output", "attr"]
Presence = Literal["required", "optional", "dynamic"]
Default = bool | int | float | str | tuple[bool | int | float, ...] | None


class Slot(Struct, frozen=True):
    """One input, output or attribute."""

    name: str
    role: Role
    index: int  # among the slots of its role
    presence: Presence
    line: int
    dtypes: tuple[str, ...] = ()  # pooled over products; empty if the source does not settle them
    formats: tuple[str, ...] = ()  # likewise
    dtypes_by_product: dict[str, tuple[str, ...]] = {}
    attr_type: str | None = None  # `int`, `list_float` and so on
    default: Default = None
    value_dependent: bool = False  # the host reads this tensor's contents
    # By product, the dtype list with its repeats: position n of every slot's list makes one combination. A product is
    # absent where each of the slot's dtypes goes with every combination.
    dtype_columns: dict[str, tuple[str, ...]] = {}


class Definition(Struct, frozen=True):
    """An operator as `*_def.cpp`, `*_proto.h` or `*_binary.json` has it."""

    name: str
    path: Path
    line: int
    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    attrs: tuple[Slot, ...]
    products: dict[str, int] = {}  # each chip with an AI Core kernel, and the line that says so

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.inputs + self.outputs + self.attrs

    def output_named(self, name: str) -> Slot | None:
        return next((slot for slot in self.outputs if slot.name == name), None)


class CParam(Struct, frozen=True):
    name: str
    ctype: str  # in one spacing: `const aclTensor*`
    line: int
    comment: str = ""  # what its `@param` tag says


class Prototype(Struct, frozen=True):
    """A function that a header declares."""

    name: str
    path: Path
    line: int
    params: tuple[CParam, ...]
