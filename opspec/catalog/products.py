"""The products that pages name: ids, names over time and marker ids, as built in or as a tree's settings have them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from opspec.catalog.spellings import Form, Mention, NameFinder, runs_into, runs_on, squeeze
from opspec.errors import OpspecError, did_you_mean


class Product(Struct, frozen=True):
    id: str  # As `build.sh --soc` has it.
    name: str  # What pages should call it.
    short: str  # For column heads and other tight places.
    marker: str | None = None  # Its id in `<!-- npu="…" -->`.
    earlier: tuple[str, ...] = ()  # Newest first.


class ProductSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a tree's settings change about a built-in product, or say about one that they add."""

    name: str | None = None
    earlier: tuple[str, ...] = ()
    marker: str | None = None
    short: str | None = None


_BUILT_IN = (
    Product(
        "ascend950",
        "Ascend 950PR&950DT系列产品",
        "950",
        "950",
        ("Ascend 950PR/Ascend 950DT", "昇腾950 AI处理器", "昇腾910_95 AI处理器"),
    ),
    Product(
        "ascend910_93",
        "Atlas A3系列产品",
        "A3",
        "A3",
        ("Atlas A3 训练系列产品/Atlas A3 推理系列产品", "昇腾910_93 AI处理器"),
    ),
    Product(
        "ascend910b",
        "Atlas A2系列产品",
        "A2",
        "910b",
        (
            "Atlas A2 训练系列产品/Atlas A2 推理系列产品",
            "Atlas A2 训练系列产品/Atlas 800I A2 推理产品/A200I A2 Box 异构组件",
            "Atlas A2 训练系列产品/Atlas 800I A2 推理产品",
            "昇腾910B AI处理器",
        ),
    ),
    Product(
        "ascend310b", "Atlas 200I/500 A2推理产品", "310B", "310b", ("Atlas 200I/500 A2 推理产品", "昇腾310B AI处理器")
    ),
    Product("ascend310p", "Atlas推理系列产品", "310P", "310p", ("Atlas 推理系列产品", "昇腾310P AI处理器")),
    Product("ascend910", "Atlas训练系列产品", "910", "910", ("Atlas 训练系列产品", "昇腾910 AI处理器")),
    Product("kirinx90", "Kirin X90 处理器系列产品", "Kirin X90"),
    Product("kirin9030", "Kirin 9030 处理器系列产品", "Kirin 9030"),
)

# The names that CANN's pages used in a given month, where they differ from the current ones.
EDITIONS: Mapping[str, Mapping[str, str]] = {
    "2026-08": {product.id: product.earlier[0] for product in _BUILT_IN if product.earlier},
}

_OPENING_TAGS = re.compile(r"(?:<term>\s{0,4}){1,4}\Z", re.IGNORECASE)
_CLOSING_TAGS = re.compile(r"(?:\s{0,4}</term>){1,4}(?:产品)?", re.IGNORECASE)
_LIST_GAP = re.compile(r"(?:[\s、,，/／&*`]|<br\s*/?>|以及|[和及与或])*")


class Products:
    """An ordered, immutable set of products. It can be hashed, compared and pickled."""

    def __init__(self, products: Iterable[Product]) -> None:
        self.all = tuple(products)
        self.ids = tuple(product.id for product in self.all)
        self._by_id = dict(zip(self.ids, self.all, strict=True))
        self._by_marker = {product.marker.lower(): product for product in self.all if product.marker}

    def __iter__(self) -> Iterator[Product]:
        return iter(self.all)

    def __contains__(self, product_id: object) -> bool:
        return product_id in self._by_id

    def __getitem__(self, product_id: str) -> Product:
        return self._by_id[product_id]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Products) and self.all == other.all

    def __hash__(self) -> int:
        return hash(self.all)

    def __repr__(self) -> str:
        return f"Products({self.all!r})"

    def __reduce__(self) -> tuple[type["Products"], tuple[tuple[Product, ...]]]:
        return Products, (self.all,)

    def name_of(self, product_id: str) -> str:
        """The current name; the id itself for a product that is not listed."""
        return self._by_id[product_id].name if product_id in self else product_id

    def by_marker(self, marker: str) -> Product | None:
        return self._by_marker.get(marker.strip().lower())

    def resolve(self, typed: str) -> Product:
        """The product that a user means by an id, a marker id, a short name or any spelling of a name."""
        wanted = squeeze(typed)
        for product in self.all:
            if wanted in (squeeze(product.id), squeeze(product.short), squeeze(product.marker or product.id)):
                return product
        ids, end = self.leading(typed)
        if len(ids) == 1 and not typed[end:].strip():
            return self[ids[0]]
        hint = did_you_mean(typed, self.ids) or f"; the products are {', '.join(self.ids)}"
        raise OpspecError(f"unknown product {typed!r}{hint}")

    def find_names(self, text: str) -> list[Mention]:
        """Each product name in `text`, in order, without the tags around it."""
        return self._finder.find(text)

    def find(self, text: str) -> list[Mention]:
        """Each product name in `text`, in order, with any `<term>` tags that touch it."""
        mentions = self._finder.find(text)
        return [_with_tags(text, mention) for mention in mentions] if "<" in text else mentions

    def leading(self, text: str) -> tuple[tuple[str, ...], int]:
        """The products listed at the start of `text` (`A、B和C：…`), and the offset just past the last name."""
        ids: dict[str, None] = {}
        end = 0
        for mention in self.find(text):
            if not _LIST_GAP.fullmatch(text, end, mention.start):
                break
            ids.update(dict.fromkeys(mention.ids))
            end = mention.end
        return tuple(ids), end

    def current_spelling(self, text: str, mention: Mention) -> str:
        """What should stand in the place of a formal name found in `text`."""
        name = "、".join(self[product_id].name for product_id in mention.ids)
        written = text[mention.start : mention.end]
        if written == f"{name}产品" and not name.endswith("产品"):
            return written
        # Without a space, the name would fuse with a Latin word beside it and no longer be found.
        before = " " * runs_into(text, mention.start, name)
        return before + name + " " * runs_on(name, text, mention.end)

    def with_current_names(self, text: str) -> str:
        """Plain `text` with each full product name in its current form."""
        pieces: list[str] = []
        position = 0
        for mention in self.find_names(text):
            if mention.form is Form.FULL:
                pieces += text[position : mention.start], self.current_spelling(text, mention)
                position = mention.end
        return "".join(pieces) + text[position:]

    def configured(self, changes: Mapping[str, ProductSettings], edition: str | None = None) -> "Products":
        """These products with the names of `edition` pinned, and then a tree's renames and additions applied."""
        if edition is not None and edition not in EDITIONS:
            raise OpspecError(f"unknown edition of product names {edition!r}; there is {', '.join(EDITIONS)}")
        if not changes and edition is None:
            return self
        by_id = dict(self._by_id)
        for product_id, name in EDITIONS.get(edition or "", {}).items():
            by_id[product_id] = _changed(by_id[product_id], ProductSettings(name))
        for product_id, change in changes.items():
            if product_id not in by_id:
                if not change.name:
                    raise OpspecError(f"the added product {product_id!r} needs a name{did_you_mean(product_id, by_id)}")
                by_id[product_id] = Product(product_id, change.name, product_id)
            by_id[product_id] = _changed(by_id[product_id], change)
        _require_distinct(by_id.values())
        return Products(by_id.values())

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder({name: product.id for product in self.all for name in (product.name, *product.earlier)})


def _with_tags(text: str, mention: Mention) -> Mention:
    opening = _OPENING_TAGS.search(text, max(0, mention.start - 40), mention.start)
    closing = _CLOSING_TAGS.match(text, mention.end)
    return replace(
        mention, start=opening.start() if opening else mention.start, end=closing.end() if closing else mention.end
    )


def _changed(product: Product, change: ProductSettings) -> Product:
    name = change.name or product.name
    earlier = dict.fromkeys(old for old in (*change.earlier, product.name, *product.earlier) if old != name)
    return Product(product.id, name, change.short or product.short, change.marker or product.marker, tuple(earlier))


def _require_distinct(products: Iterable[Product]) -> None:
    owners: dict[tuple[str, str], str] = {}
    for product in products:
        labels = [("name", name) for name in (product.name, *product.earlier)]
        if product.marker:
            labels.append(("marker", product.marker))
        for kind, label in labels:
            if not squeeze(label):
                raise OpspecError(f"{product.id} has an empty {kind}")
            owner = owners.setdefault((kind, squeeze(label)), product.id)
            if owner != product.id:
                raise OpspecError(f"{owner} and {product.id} cannot share the {kind} {label!r}")


PRODUCTS = Products(_BUILT_IN)
