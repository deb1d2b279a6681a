"""Which pages a definition, a header or an operator's folder calls for."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opspec.catalog.products import Products
from opspec.draft.api_page import Api, draft_api_page
from opspec.draft.readme import draft_readme
from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.sources.definition import read_definitions
from opspec.sources.find import OperatorSources, operator_folder, source_folder
from opspec.sources.header import FIRST_PHASE, read_header
from opspec.sources.model import Prototype
from opspec.sources.preprocessor import read_source


class Draft(NamedTuple):
    path: Path
    text: str
    existing: Path | None  # the page that covers the same operator or API, under whatever name


def drafts_for(source: Path, catalog: Products) -> list[Draft]:
    if not source.exists():
        raise OpspecError(f"{display_path(source)}: no such file or folder")
    drafts = list(
        _of_folder(operator_folder(source / "README.md"), catalog) if source.is_dir() else _of_file(source, catalog)
    )
    if not drafts:
        raise OpspecError(
            f"{display_path(source)}: found no class derived from OpDef and no two-phase aclnn API; "
            "give a *_def.cpp, an aclnn header, or the folder of one operator"
        )
    return drafts


def _of_folder(folder: Path, catalog: Products) -> Iterator[Draft]:
    sources = OperatorSources(folder)
    for definition in sources.definitions(folder.name)[:1]:
        yield Draft(folder / "README.md", draft_readme(definition, catalog), _existing_readme(folder))
    for path, _ in sources.headers():
        yield from _of_file(path, catalog)


def _of_file(path: Path, catalog: Products) -> Iterator[Draft]:
    folder, text = source_folder(path), read_source(path) or ""
    if path.suffix != ".h":
        for definition in read_definitions(path, text, read_source)[:1]:
            yield Draft(folder / "README.md", draft_readme(definition, catalog), _existing_readme(folder))
        return
    for apis in _by_page(read_header(path, text)):
        kernel = next(iter(OperatorSources(folder).definitions(folder.name)), None)
        page = folder / "docs" / f"{'&'.join(api.name for api in apis)}.md"
        yield Draft(page, draft_api_page(apis, kernel, catalog), _existing_api_page(page, apis))


def _by_page(prototypes: list[Prototype]) -> list[list[Api]]:
    """The two-phase APIs, each with its in-place twin."""
    functions = {prototype.name: prototype for prototype in prototypes}
    pages: dict[str, list[Api]] = {}
    for name, second in functions.items():
        if first := functions.get(name + FIRST_PHASE):
            pages.setdefault(name.replace("Inplace", "", 1), []).append(Api(name, first, second))
    return list(pages.values())


def _pages_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix.lower() == ".md")


def _existing_readme(folder: Path) -> Path | None:
    return next((path for path in _pages_in(folder) if path.stem.lower() == "readme"), None)


def _existing_api_page(page: Path, apis: list[Api]) -> Path | None:
    for path in _pages_in(page.parent):
        names, text = path.stem.lower().split("&"), read_source(path) or ""
        if any(api.name.lower() in names or f"{api.first.name}(" in text for api in apis):
            return path
    return None
