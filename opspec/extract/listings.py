"""Settles each parameter's dtypes and formats on each product, from its cell and the notes that edit it."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

from opspec.catalog.formats import PUBLIC_FORMATS
from opspec.expr.build import any_of, apply, negate, one_of
from opspec.expr.nodes import Arg, Dtype, Expr, Format
from opspec.expr.types import TENSORS, Kind
from opspec.extract.outline import Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.effects import Edit, Listable, Listing
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.operands import Aspect, Operand, meaning

Names = frozenset[str]
TYPED = TENSORS | {Kind.SCALAR, Kind.SCALAR_LIST, Kind.DTYPE}  # the kinds that have a list of dtypes
_INDEX_DTYPES = frozenset({"int32", "int64"})


class Note(NamedTuple):
    listing: Listing
    products: tuple[str, ...] | None
    clause: Clause

    @property
    def is_cell(self) -> bool:
        return self.clause.passage.source in (Source.DTYPE_CELL, Source.FORMAT_CELL) and self.listing.edit == "list"


class Settled(NamedTuple):
    """One list, where it holds, and the clauses that make it. `names` is None where only `banned` is known."""

    names: Names | None
    banned: Names
    products: tuple[str, ...]  # empty for the general list
    clauses: list[Clause]


class Listings:
    def __init__(self, about: Listable, page: PageFacts, notes: list[Note]) -> None:
        self.about, self.page = about, page
        self._known = page.dtypes if about == "dtype" else page.formats
        self._notes: dict[str, list[Note]] = {}
        for note in notes:
            if note.listing.about == about:
                for name in note.listing.params or self._targets(note.listing):
                    if page.kinds[name] in (TYPED if about == "dtype" else TENSORS):
                        self._notes.setdefault(name, []).append(note)

    def _targets(self, listing: Listing) -> list[str]:
        """A note that names no parameter is about those whose lists it resembles."""
        self.page.count_sweep()
        tensors = [name for name, kind in self.page.kinds.items() if kind in TENSORS]
        if not self._known:
            return tensors if self.about == "format" or len(tensors) <= 2 else []
        overlap = {name: len(names & listing.names) / len(names | listing.names) for name, names in self._known.items()}
        best = max(overlap, key=lambda name: (overlap[name] if listing.edit != "add" else 0, name in tensors))
        if listing.edit == "remove":
            main = max(self._known.values(), key=len)
            return [
                name
                for name, names in self._known.items()
                if overlap[name] and names - listing.names and not (names <= _INDEX_DTYPES < main)
            ]
        if not overlap[best] and listing.edit != "add":
            return []
        listed = listing.names & frozenset().union(*self._known.values())
        return [
            name
            for name, names in self._known.items()
            if names == self._known[best] or (listing.edit != "add" and listed <= names and name in tensors)
        ]

    def restricts_formats(self, name: str) -> bool:
        return any(note.listing.edit in ("only", "remove") for note in self._notes.get(name, ()))

    def settled(self, name: str) -> Iterator[Settled]:
        """The general list, which is the union over products, and then each stricter one."""
        notes = self._notes.get(name, [])
        if not notes or any(note.listing.edit == "open" and note.products is None for note in notes):
            return
        general = _edited([note for note in notes if note.products is None])
        if all(note.products is None for note in notes):
            yield Settled(*general, (), [note.clause for note in sorted(notes, key=_generality)])
            return
        by_list: dict[tuple[Names | None, Names], list[str]] = {}
        for product, supported in self.page.outline.products.items():
            if supported:
                own = [note for note in notes if note.products is None or product in note.products]
                by_list.setdefault(_edited(own), []).append(product)
        lists = [general[0], *(names for names, _ in by_list)]
        if general[0] is None and by_list:
            lists = lists[1:]
        union = None if None in lists else frozenset().union(*filter(None, lists))
        yield Settled(union, general[1], (), [note.clause for note in sorted(notes, key=_generality) if _adds(note)])
        for (names, banned), products in by_list.items():
            if (names, banned) != (union, general[1]):
                own = [note for note in notes if note.products is None or set(products) & set(note.products)]
                yield Settled(names, banned, tuple(products), [n.clause for n in sorted(own, key=_generality)][::-1])

    def claim(self, name: str, settled: Settled, formats_checked: bool) -> Expr | None:
        if self.page.kinds[name] not in (TYPED if self.about == "dtype" else TENSORS):
            return None
        actual = meaning(Operand(Arg(name), Aspect(self.about)), self.page)
        literal = Dtype if self.about == "dtype" else Format
        if settled.names is None or ("ND" in settled.names and not formats_checked):
            return negate(one_of(actual, map(literal, settled.banned))) if settled.banned else None
        if "ND" not in settled.names:
            return one_of(actual, map(literal, settled.names)) if settled.names else None
        private = settled.names - PUBLIC_FORMATS
        return any_of([apply("is_public", actual), *[one_of(actual, map(Format, private))] * bool(private)])


def _generality(note: Note) -> tuple[bool, bool]:
    return note.products is not None, not note.is_cell


def _adds(note: Note) -> bool:
    return note.products is None or note.listing.edit != "remove"


def _edited(notes: list[Note]) -> tuple[Names | None, Names]:
    """The list after the notes: a product's own list replaces the general one, and edits apply to the result."""
    general: dict[str, Names] = dict.fromkeys(get_args(Edit), frozenset())
    own = dict(general)
    for listing, products, _ in notes:
        (general if products is None else own)[listing.edit] |= listing.names
    names = own["list"] | own["only"] or general["only"] or general["list"]
    if not names or any(note.listing.edit == "open" for note in notes):
        return None, general["remove"] | own["remove"]
    removed = own["remove"] | (general["remove"] - own["list"] - own["only"] - own["add"])
    return (names | general["add"] | own["add"]) - removed, frozenset()
