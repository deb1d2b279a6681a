"""Pick a spec by the name of its operator or API."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from opspec.errors import OpspecError, did_you_mean
from opspec.spec.model import OpSpec

_MAX_LISTED = 6


def loose_name(name: str) -> str:
    """What `SparseSegmentMean` and `sparse_segment_mean` have in common."""
    return name.strip().replace("_", "").lower()


def specs_named(specs: Sequence[OpSpec], name: str) -> list[OpSpec]:
    """Those with exactly this name, else in any letter case, else the operator whose folder has it."""
    wanted = loose_name(name.removesuffix("GetWorkspaceSize"))
    return (
        [spec for spec in specs if spec.name == name]
        or [spec for spec in specs if loose_name(spec.name) == wanted]
        or [s for s in specs if s.layer == "operator" and loose_name(PurePosixPath(s.doc).parent.name) == wanted]
    )


def pick_spec(specs: Sequence[OpSpec], name: str | None, place: str) -> OpSpec:
    """The one spec that `name` means, or without a name the only one. `place` is the page or tree, for messages."""
    found = list(specs) if name is None else specs_named(specs, name)
    if len(found) == 1:
        return found[0]
    if not specs:
        raise OpspecError(f"{place} describes no operator or API with parameters")
    names = _listed([spec.name for spec in specs])
    if name is None:
        raise OpspecError(f"{place} describes {names}; pick one by name")
    if found:
        pages = _listed([spec.doc for spec in found])
        raise OpspecError(f'{name} is on several pages ({pages}); give its page too (in a call, as "doc")')
    hint = did_you_mean(name, (spec.name for spec in specs)) or f"; it describes {names}"
    raise OpspecError(f"{place} has no operator or API {name!r}{hint}")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more
