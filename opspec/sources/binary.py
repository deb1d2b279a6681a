"""`op_host/config/<chip>/*_binary.json`: the kernels that are compiled ahead of time."""

import re
from pathlib import Path

import msgspec

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.catalog.series import configured_product
from opspec.errors import OpspecError
from opspec.sources.model import Definition, Presence, Role, Slot

_PRESENCES: dict[str, Presence] = {"optional": "optional", "dynamic": "dynamic"}


class _Tensor(msgspec.Struct, frozen=True, rename="camel"):
    name: str = ""
    dtype: str = ""
    format: str = ""
    param_type: str = ""


_Entry = _Tensor | list[_Tensor] | None  # a list for a dynamic input, null for an absent one


class _Kernel(msgspec.Struct):
    inputs: list[_Entry] = []
    outputs: list[_Entry] = []


class _File(msgspec.Struct):
    op_type: str
    op_list: list[_Kernel] = []


def read_binary(path: Path, text: str) -> Definition:
    """The tensors of one chip's kernels, each with every dtype and format that some kernel gives it."""
    try:
        file = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise OpspecError(f"{path}: {error}") from None
    product = configured_product(path.parent.name)
    inputs = _slots("input", [kernel.inputs for kernel in file.op_list], product, text)
    outputs = _slots("output", [kernel.outputs for kernel in file.op_list], product, text)
    return Definition(file.op_type, path, 1, inputs, outputs, (), {product: 1})


def _slots(role: Role, kernels: list[list[_Entry]], product: str, text: str) -> tuple[Slot, ...]:
    variants: dict[str, dict[_Tensor, None]] = {}
    positions: dict[str, int] = {}
    for entries in kernels:
        for position, entry in enumerate(entries):
            for tensor in filter(None, entry if isinstance(entry, list) else [entry]):
                variants.setdefault(tensor.name, {})[tensor] = None
                positions.setdefault(tensor.name, position)
    slots = []
    for name, tensors in variants.items():
        dtypes = tuple(dict.fromkeys(filter(None, (dtype_named(tensor.dtype) for tensor in tensors))))
        formats = tuple(dict.fromkeys(filter(None, (format_named(tensor.format) for tensor in tensors))))
        presence = _PRESENCES.get(next(iter(tensors)).param_type, "required")
        line = _line_of(name, role, text)
        slots.append(Slot(name, role, positions[name], presence, line, dtypes, formats, {product: dtypes}))
    return tuple(sorted(slots, key=lambda slot: slot.index))


def _line_of(name: str, role: Role, text: str) -> int:
    match = re.compile(rf'"name"\s*:\s*"{re.escape(name)}"').search(text, max(text.find(f'"{role}s"'), 0))
    return text.count("\n", 0, match.start()) + 1 if match else 1
