"""Puts a finished build in the folder that the user named, and removes nothing but what an earlier build left."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from opspec.errors import OpspecError
from opspec.files import MEGABYTE, display_path, move_over, read_bytes, require_writable, write_if_changed
from opspec.tree.locking import locked

MANIFEST = ".opspec-site.json"

_STAGE = ".opspec-site-stage"
_MAX_MANIFEST_SIZE = 256 * MEGABYTE


class Manifest(Struct, frozen=True):
    version: int
    files: list[str]


@contextlib.contextmanager
def staged(output: Path) -> Iterator[Path]:
    """A folder to build in. Its files move to `output` if the block succeeds, so a failed build harms no site."""
    if output.exists() and not output.is_dir():
        raise OpspecError(f"{display_path(output)}: not a folder")
    output.mkdir(parents=True, exist_ok=True)
    with locked([output]):
        earlier = _earlier_files(output)
        stage = output / _STAGE
        stage.mkdir(exist_ok=True)
        try:
            yield stage
            _publish(stage, output, earlier)
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def _earlier_files(output: Path) -> set[str]:
    shown = display_path(output)
    if (output / _STAGE).is_symlink():
        raise OpspecError(f"{shown}/{_STAGE}: is a link; remove it")
    if (output / MANIFEST).exists():
        try:
            return set(msgspec.json.decode(read_bytes(output / MANIFEST, _MAX_MANIFEST_SIZE), type=Manifest).files)
        except msgspec.DecodeError:
            raise OpspecError(f"{shown}/{MANIFEST}: damaged; empty the folder or choose another") from None
    # Hidden files are let through: a branch for publishing starts out with `.git` alone.
    if any(not child.name.startswith(".") for child in output.iterdir()):
        raise OpspecError(f"{shown}: holds files that `opspec site` did not make; choose a new or empty folder")
    return set()


def _publish(stage: Path, output: Path, earlier: set[str]) -> None:
    names = set(_files_in(stage))
    if foreign := sorted(name for name in names - earlier if os.path.lexists(f"{output}/{name}")):
        raise OpspecError(f"{display_path(output / foreign[0])}: not made by `opspec site`, which would replace it")
    if leaving := sorted(_leaving(output, names | earlier)):
        raise OpspecError(f"{display_path(output / leaving[0])}: leads outside {display_path(output)}")
    for name in earlier:
        require_writable(f"{output}/{name}")
    _record(output, names | earlier)  # First, so that the next build knows every file even if this one is killed.
    _merge(str(stage), str(output))
    for name in earlier - names:
        _remove(output, name)
    _record(output, names)


def _files_in(stage: Path) -> Iterator[str]:
    for folder, _, files in os.walk(stage):
        prefix = f"{folder}/"[len(f"{stage}/") :].replace(os.sep, "/")
        yield from (prefix + file for file in files)


def _merge(source: str, target: str) -> None:
    """Move a folder's content into another. A subfolder that the target lacks goes in one step."""
    for entry in list(os.scandir(source)):
        destination = Path(target, entry.name)
        if entry.is_dir() and destination.is_dir():
            _merge(entry.path, str(destination))
        else:
            move_over(Path(entry), destination)


def _leaving(output: Path, names: Iterable[str]) -> set[str]:
    inside = os.path.realpath(output) + os.sep
    folders = {name[: name.rfind("/") + 1] for name in names}
    return {folder for folder in folders if not (os.path.realpath(output / folder) + os.sep).startswith(inside)}


def _record(output: Path, names: set[str]) -> None:
    write_if_changed(output / MANIFEST, msgspec.json.encode(Manifest(1, sorted(names))), root=output)


def _remove(output: Path, name: str) -> None:
    """Remove a file, and the folders that this leaves empty."""
    (output / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for folder in list(Path(name).parents)[:-1]:
            (output / folder).rmdir()
