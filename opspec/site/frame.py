"""What every page shares: the templates, the header, and the files that they load."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup
from msgspec import Struct

from opspec.catalog.products import Product, Products
from opspec.catalog.series import listed_as, listed_parts, with_relatives
from opspec.site.links import CATALOGUE, GUIDES, HEALTH, OWN_FOLDER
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

    def short_name(self, product: str) -> str:
        return self.catalog[product].short if product in self.catalog else product

    def with_support(self, spec: OpSpec, supported: bool | None) -> list[str]:
        return [product for product in self.catalog.ids if spec.supports(product) is supported]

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
        t=_in_both_languages, with_relatives=with_relatives, listed_as=listed_as, listed_parts=listed_parts
    )


@cache
def _in_both_languages(chinese: str, english: str) -> Markup:
    """Interface text. The style sheet shows one language."""
    return Markup("<x-zh>{}</x-zh><x-en>{}</x-en>").format(chinese, english)
