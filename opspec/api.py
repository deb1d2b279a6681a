"""`opspec.load`: from a path to one spec."""

from os import PathLike
from pathlib import Path

from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.spec.lookup import pick_spec
from opspec.spec.model import OpSpec
from opspec.tree.loader import load_file, load_specs


def load(path: str | PathLike[str], name: str | None = None) -> OpSpec:
    """The spec in a page, a spec file or a folder of them. `name` picks an operator or API where there are several.

    Raises `OpspecError` if the path cannot be read, or does not hold exactly one such spec.
    """
    place = Path(path)
    if not place.suffix and not place.exists():
        raise OpspecError(f"{display_path(place)}: no such folder; to find a spec by name, call load(TREE, NAME)")
    specs = load_specs([place]).specs if place.is_dir() else load_file(place)
    return pick_spec(specs, name, display_path(place))
