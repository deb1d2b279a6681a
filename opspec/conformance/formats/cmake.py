"""The folders from which an operator's own CMake files collect unit tests."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from opspec.sources.preprocessor import read_source

Layer = Literal["API", "TILING", "INFERSHAPE"]

_COLLECTS = re.compile(
    r"add_modules_ut_sources\s*\([^)]*?\$\{OP_(API|TILING|INFERSHAPE)_MODULE_NAME\}"
    r"[^)]*?\bDIR\s+\"?\$\{CMAKE_CURRENT_SOURCE_DIR\}([^\s)\"]*)"
)
_HOST = "tests/ut/op_host"
USUAL: dict[Layer, str] = {"API": "tests/ut/op_api", "TILING": _HOST, "INFERSHAPE": _HOST}
_LISTS = "CMakeLists.txt"


class _Tree(NamedTuple):
    """What the tree's own CMake functions do."""

    keyword: str | None  # Before a module's name in a call of `add_modules_ut_sources`; None without that function.
    collects_all: bool  # Whether `add_all_modules_sources` collects the usual folders.
    finds_arch: bool  # Whether every call also looks in the folder of the product's architecture.


def _cmake(path: Path) -> str:
    return re.sub(r"#.*", "", read_source(path) or "")


@lru_cache(maxsize=4)
def _tree(root: Path) -> _Tree:
    text = "\n".join(map(_cmake, sorted(root.glob("cmake/*.cmake"))))
    function = re.search(r"function\s*\(\s*add_modules_ut_sources(.*?)endfunction", text, re.DOTALL)
    body = function[1] if function else ""
    keyword = ("HOSTNAME" if "MODULE_HOSTNAME" in body else "UT_NAME") if function else None
    return _Tree(keyword, "add_all_ut_sources" in text, bool(re.search(r"_DIR\}/\$\{(?!MODULE_)\w+\}/test_", body)))


class Build:
    """Folders are relative to the operator's."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._tree, self._folder = _tree(root), folder
        self._collected: list[tuple[str, str]] = list(self._walk(Path())) if self._tree.keyword else []
        if self._tree.collects_all and "add_all_modules_sources" in _cmake(folder / _LISTS):
            self._collected += [*USUAL.items(), ("TILING", f"{_HOST}/*")]

    def _walk(self, inner: Path) -> Iterator[tuple[str, str]]:
        text = _cmake(self._folder / inner / _LISTS)
        for layer, suffix in _COLLECTS.findall(text):
            place = inner.as_posix() + suffix.rstrip("/")
            yield layer, place
            if layer == "TILING" and self._tree.finds_arch:
                yield layer, f"{place}/*"
        # Some trees enter `tests` from their top level, whatever the operator's own file says.
        if inner == Path():
            yield from self._walk(Path("tests"))
        elif "add_subdirectory" in text:
            for below in sorted((self._folder / inner).glob(f"*/{_LISTS}")):
                yield from () if below.parent.is_symlink() else self._walk(inner / below.parent.name)

    def folder_for(self, layer: Layer) -> str:
        """Where its tests are collected, or else where they usually are."""
        places = [place for each, place in self._collected if each == layer and not re.search(r"\*|\$|/arch\d", place)]
        above = [place.rpartition("/")[0] for each, place in self._collected if each == layer]
        return (
            USUAL[layer] if USUAL[layer] in places else next(iter(places or above * (layer == "TILING")), USUAL[layer])
        )

    def collects(self, layer: Layer, place: str) -> bool:
        return not {(layer, place), (layer, f"{place.rpartition('/')[0]}/*")}.isdisjoint(self._collected)

    def advice(self, layer: Layer, place: str) -> str | None:
        """What to add so that the tests in a folder are built."""
        if self._tree.keyword is None or self.collects(layer, place):
            return None
        holder = Path(place)
        if re.fullmatch(r"arch\d+", holder.name):
            holder = holder.parent
        suffix = place.removeprefix(holder.as_posix())
        line = f"add_modules_ut_sources({self._tree.keyword} ${{OP_{layer}_MODULE_NAME}} MODE PRIVATE DIR "
        words = f"add `{line}${{CMAKE_CURRENT_SOURCE_DIR}}{suffix})` to {holder.as_posix()}/{_LISTS}"
        closed = [
            above for above in holder.parents[:-1] if "add_subdirectory" not in _cmake(self._folder / above / _LISTS)
        ]
        steps = [
            f"`add_subdirectory({holder.parts[len(above.parts)]})` to {above.as_posix()}/{_LISTS}" for above in closed
        ]
        return ", ".join([words, *steps])
