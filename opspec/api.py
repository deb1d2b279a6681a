"""`opspec.load`: from a path to one spec."""

from os import PathLike
from pathlib import Path

from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.spec.lookup import pick_spec, specs_named
from opspec.spec.model import OpSpec
from opspec.tree.loader import load_file, load_specs


def load(path: str | PathLike[str], name: str | None = None) -> OpSpec:
    """The spec in a page, a spec file or a folder of them. `name` picks an operator or API where there are several.

    Raises `OpspecError` if the path cannot be read, or does not hold exactly one such spec.
    """
    place = Path(path)
    if not place.suffix and not place.exists():
        raise OpspecError(f"{display_path(place)}: no such folder; to find a spec by name, call load(TREE, NAME)")
    if not place.is_dir():
        return pick_spec(load_file(place), name, display_path(place))
    loaded = load_specs([place])
    if loaded.errors and not (name and specs_named(loaded.specs, name)):  # The page that is meant may be among them.
        raise OpspecError("\n".join(loaded.errors))
    return pick_spec(loaded.specs, name, display_path(place))
