"""The whole reference, as files."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version

from msgspec import Struct

from opspec.errors import OpspecError
from opspec.files import read_exact_text
from opspec.site.frame import Frame, asset_files
from opspec.site.inputs.operators import operators_by_page
from opspec.site.inputs.source import Progress, Source
from opspec.site.links import CATALOGUE, GUIDES, HEALTH, SiteMap
from opspec.site.pages.catalogue import catalogue_page
from opspec.site.pages.health import health_page
from opspec.site.pages.page import BuiltPage, PageBuilder
from opspec.site.search import Entry, shard_count
from opspec.tree.cache import Cache
from opspec.tree.workers import parallel_map

_LIBRARIES = ("Jinja2", "math-core", "nh3", "Pygments")  # An upgrade, such as a fix to the sanitiser, must take effect.


class Setting(Struct, frozen=True):
    """The site that the reference is a part of."""

    name: str
    repo_url: str | None
    manual: str | None  # As in `Frame`.
    preview: bool


class Reference(Struct, frozen=True):
    frame: Frame
    site: SiteMap
    files: dict[str, bytes]  # All but the pictures and the search index, which a manual's pages join.
    pictures: list[str]
    entries: list[Entry]
    problems: list[str]


def build_reference(source: Source, setting: Setting, *, cache: bool, progress: Progress) -> Reference:
    operators = operators_by_page(source.pages, source.specs)
    guides = [page for page in source.pages if page not in operators]
    frame = _frame(source, setting, has_guides=bool(guides))
    site = SiteMap(source.folder, source.pages, source.repository(setting.repo_url), source.pictures)
    builder = PageBuilder(frame, site, source.specs, operators)
    built = _build_pages(builder, cache, progress)
    files = dict(asset_files())
    for page in built.values():
        files.update(page.files)
    files[CATALOGUE] = catalogue_page(builder, built)
    files[HEALTH] = health_page(builder, built, source.faults)
    if guides:
        files[GUIDES] = _guides_page(builder, {page: built[page].title for page in guides})
    pictures = sorted({picture for page in built.values() for picture in page.pictures})
    return Reference(frame, site, files, pictures, [page.entry for page in built.values()], source.problems)


def _build_pages(builder: PageBuilder, cache: bool, progress: Progress) -> dict[str, BuiltPage]:
    site = builder.site
    salt = repr((builder.frame, site.files, site.repository, [version(library) for library in _LIBRARIES]))
    store = Cache("site", site.root, BuiltPage, salt=salt, enabled=cache)
    built: dict[str, BuiltPage] = {}
    for page in site.files:
        with suppress(OpspecError):
            if kept := store.get(page, builder.key(page, read_exact_text(site.root / page))):
                built[page] = kept
    stale = [page for page in site.files if page not in built]
    results = progress(parallel_map(builder.build, stale), len(stale), label="rendering")
    for result, page in zip(results, stale, strict=True):
        built[page] = result
        if result.key:
            store.put(page, result.key, result)
    store.save()
    return {page: built[page] for page in site.files}


def _frame(source: Source, setting: Setting, has_guides: bool) -> Frame:
    catalog = source.settings.catalog
    listed = {product for specs in source.specs.values() for spec in specs for product in spec.products}
    products = [product for product in catalog if product.id in listed]
    shards = shard_count(len(source.pages))
    return Frame(setting.name, catalog, products, shards, setting.manual, has_guides, not setting.preview)


def _guides_page(builder: PageBuilder, titles: Mapping[str, str]) -> bytes:
    folders: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for page in sorted(titles, key=posixpath.split):
        folders[posixpath.dirname(page)].append((builder.site.files[page], titles[page]))
    return builder.frame.render("guides", GUIDES, tab="guides", folders=folders)
