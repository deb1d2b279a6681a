"""Loading a command's PATHs, with progress and messages."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from opspec.cli.output import progress, warn
from opspec.tree.loader import Loaded, load_specs


def load_inputs(
    paths: Iterable[str | Path],
    *,
    base: Path = Path(),
    cache: bool = True,
    wanted: Callable[[str, bytes], bool] | None = None,
) -> Loaded:
    """The specs under the PATHs. Unreadable files are reported here; the command then ends with `BAD_INPUT`."""
    loaded = load_specs(paths, base=base, cache=cache, track=partial(progress, label="Reading pages"), wanted=wanted)
    for error in loaded.errors:
        warn(error)
    return loaded
