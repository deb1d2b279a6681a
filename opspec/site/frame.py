"""What every page shares: the templates, the header, and the files that they load."""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape
from msgspec import Struct

from opspec.catalog.products import Product, Products
from opspec.catalog.series import listed_as, listed_parts
from opspec.site.links import CATALOGUE, GUIDES, HEALTH, OWN_FOLDER
from opspec.site.text.scope import Scope, scope_attribute
from opspec.spec.model import OpSpec

_HERE = Path(__file__).parent


class Frame(Struct, frozen=True):
    name: str
    catalog: Products
    products: list[Product]  # Those that some page lists.
    shards: int  # Of the search index.
    manual: str | None  # The manual's first page, from the root of the reference.
    has_guides: bool
    lock_down: bool  # Let the browser, too, refuse scripts and other hosts. A preview needs its reload script.

    @property
    def tabs(self) -> Iterator[tuple[str, str, str, str]]:
        """Id, address, and Chinese and English names of each part of the site."""
        if self.manual:
            yield "manual", self.manual, "手册", "Manual"
        yield "operators", CATALOGUE, "算子", "Operators"
        if self.has_guides:
            yield "guides", GUIDES, "指南", "Guides"
        yield "health", HEALTH, "健康度", "Health"

    def chips(self, products: Scope) -> Markup:
        return _chips(self.catalog, products)

    def with_support(self, spec: OpSpec, supported: bool | None) -> list[str]:
        return [product.id for product in self.products if spec.supports(product.id) is supported]

    def render(self, template: str, file: str, **context: object) -> bytes:
        """A whole page, to be stored as `file` of the reference."""
        page = _environment().get_template(f"reference/{template}.html")
        return page.render(context, frame=self, base="../" * file.count("/")).encode(errors="replace")


def asset_files() -> Iterator[tuple[str, bytes]]:
    for file in sorted((_HERE / "assets").iterdir()):
        yield f"{OWN_FOLDER}/assets/{file.name}", file.read_bytes()


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(_HERE / "theme")
    environment = jinja2.Environment(loader=loader, trim_blocks=True, auto_reload=False)
    equip(environment)
    return environment


def equip(environment: jinja2.Environment) -> None:
    """Give an environment what the theme's templates rely on."""
    environment.autoescape = True
    environment.globals.update(
        t=_in_both_languages, words=_words, scope=_scope, listed_as=listed_as, listed_parts=listed_parts
    )


@cache
def _scope(products: Scope) -> Markup:
    """The product selector hides an element that is for other products."""
    return Markup(scope_attribute(products))


@cache
def _chips(catalog: Products, products: Scope) -> Markup:
    names = (catalog[product].short if product in catalog else product for product in products)
    return Markup().join(Markup('<i class="chip">{}</i>').format(name) for name in names)


@lru_cache(maxsize=4096)
def _words(words: tuple[str, str]) -> Markup:
    """Text about one page, in Chinese and in English."""
    chinese, english = map(escape, words)
    return chinese if chinese == english else Markup(f"<x-zh>{chinese}</x-zh><x-en>{english}</x-en>")


@cache
def _in_both_languages(chinese: str, english: str) -> Markup:
    """Interface text. The style sheet shows one language."""
    return _words((chinese, english))
