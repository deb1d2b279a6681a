"""Which slot of a definition a page's parameter is."""

from collections.abc import Callable, Iterable

from opspec.sources.model import Definition, Slot

# Where to look for each role on a page, in order. Pages call a constant input an attribute, and the reverse.
_SLOT_ROLES = {
    "input": ("input", "attr"),
    "inout": ("input", "output"),
    "output": ("output",),
    "attr": ("attr", "input"),
}


def fold(name: str) -> str:
    """What `lrPower` and `lr_power` have in common."""
    return name.replace("_", "").casefold()


def place(definition: Definition, params: Iterable[tuple[str, str, str | None]]) -> dict[str, Slot]:
    """The slot for each `(name, role, ir_name)` that has one, by the page's name. No slot is given twice.

    An `ir_name` is the author's word: it is placed first, and the page's name is then not tried.
    """
    params = list(params)
    placed: dict[str, Slot] = {}
    free = list(definition.slots)
    spellings: tuple[Callable[[str], str], ...] = (str, fold)
    for mapped in (True, False):
        for spell in spellings:
            for name, role, ir_name in params:
                if name in placed or mapped != (ir_name is not None):
                    continue
                wanted = spell(ir_name or name)
                found = (s for kind in _SLOT_ROLES[role] for s in free if s.role == kind and spell(s.name) == wanted)
                if slot := next(found, None):
                    placed[name] = slot
                    free.remove(slot)
    return {name: placed[name] for name, _, _ in params if name in placed}
