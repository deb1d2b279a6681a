"""Lines of the tree's files, to show beside a finding."""

from pathlib import Path

from opspec.audit.finding import Line
from opspec.errors import OpspecError
from opspec.files import display_path, read_bytes
from opspec.sources.language.values import Site

_MAX_LENGTH = 160


class Excerpts:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._lines: dict[Path, list[bytes]] = {}

    def at(self, site: Site) -> Line:
        text = " ".join(self._raw(site.path, site.line).decode("utf-8-sig", "replace").split())
        return Line(display_path(site.path, self.root), site.line, shortened(text))

    def _raw(self, path: Path, line: int) -> bytes:
        return b"".join(self.lines(path)[line - 1 : line])[: 8 * _MAX_LENGTH]

    def lines(self, path: Path) -> list[bytes]:
        if path not in self._lines:
            try:
                self._lines[path] = read_bytes(path).split(b"\n")
            except OpspecError:
                self._lines[path] = []
        return self._lines[path]


def shortened(text: str) -> str:
    return text if len(text) <= _MAX_LENGTH else f"{text[: _MAX_LENGTH - 1]}…"
