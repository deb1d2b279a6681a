"""Put the files of each spec under an output folder that has the tree's layout, and keep count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from opspec.conformance.formats.output import Output
from opspec.files import write_if_changed
from opspec.tree.root import absolute, find_root


def place_in_tree(folder: Path) -> str:
    """Such as `activation/gelu/` for `-o .` in an operator's folder, which must not get a copy of the layout."""
    return f"{absolute(folder).relative_to(find_root(folder)).as_posix()}/"


class Export:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._place_in_tree = place_in_tree(folder)
        self._names: set[str] = set()
        self._changed = 0
        self._unbuilt: dict[str, str] = {}
        self._written: Counter[str] = Counter()
        self._left_out: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            self._write(output)

    def _write(self, output: Output) -> None:
        left_out = self._left_out[output.kind]
        left_out += output.left_out
        if not self._names.isdisjoint(output.files):
            left_out["another page gives a file of the same name"] += output.written
            return
        self._names.update(output.files)
        self._unbuilt |= output.unbuilt
        self._written[output.kind] += output.written
        for name, text in output.files.items():
            file = self._folder / name.removeprefix(self._place_in_tree)
            self._changed += write_if_changed(file, text, root=self._folder)

    def report(self) -> Iterator[str]:
        for kind, left_out in sorted(self._left_out.items()):
            yield f"{kind}: {self._written[kind]:,} written, {left_out.total():,} left out"
            yield from (f"{count:>9,}  {reason}" for reason, count in (+left_out).most_common())
        yield from (f"{name} is not built yet: {advice}" for name, advice in self._unbuilt.items())
        yield f"{self._folder}: {self._changed:,} of {len(self._names):,} files changed"
