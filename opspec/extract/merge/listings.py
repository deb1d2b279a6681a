"""Settles each parameter's dtypes and formats on each product, from its cell and the notes that edit it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import PUBLIC_FORMATS
from opspec.expr.build import all_of, any_of, apply, negate, one_of
from opspec.expr.nodes import Apply, Arg, Compare, Dtype, Expr, Format, Or, Over, SetOf, Var, substitute
from opspec.expr.types import LISTS, Kind
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.findings import Finding, Phrase

Names = frozenset[str]
Listable = Literal["dtype", "format"]
Edit = Literal["list", "only", "remove", "add"]


class Listed(NamedTuple):
    """A claim that does no more than list, or ban, dtypes or formats of one parameter."""

    param: str
    about: Listable
    names: Names
    banned: bool = False


class Note(NamedTuple):
    listed: Listed
    edit: Edit
    products: tuple[str, ...] | None
    finding: Finding


class Settled(NamedTuple):
    """One list, where it holds, and the phrases that make it. `names` is None where only `banned` is known."""

    names: Names | None
    banned: Names
    products: tuple[str, ...]  # empty for the general list
    notes: list[Note]

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for note in self.notes for phrase in note.finding.phrases]


def listed_names(claim: Expr) -> Listed | None:
    match claim:
        case Over("all", var, Arg() as members, body):
            return listed_names(substitute(body, Var(var), members))
        case Apply("is_public", (Apply("format", (Arg(name),)),)):
            return Listed(name, "format", frozenset({"ND"}))
        case Compare("==" | "in" | "!=" | "not in" as op, Apply("dtype" | "format", (Arg(name),)) | Arg(name), allowed):
            items = allowed.items if isinstance(allowed, SetOf) else (allowed,)
            names = frozenset(item.name for item in items if isinstance(item, (Dtype, Format)))
            if len(names) == len(items):
                return Listed(name, "dtype" if isinstance(items[0], Dtype) else "format", names, op in ("!=", "not in"))
        case Or(options):
            lists = [found for found in map(listed_names, options) if found and not found.banned]
            if len(lists) == len(options) and len({found[:2] for found in lists}) == 1:
                return lists[0]._replace(names=frozenset().union(*(found.names for found in lists)))
    return None


def edit_of(listed: Listed, finding: Finding, in_table: Names | None) -> Edit:
    if listed.banned:
        return "remove"
    # `NCHW格式`, beside a cell that says ND, describes the axes. It does not take ND away.
    is_soft = finding.force in ("bare", "stated") or (in_table == frozenset({"ND"}) and finding.force != "only")
    is_foreign = in_table and in_table.isdisjoint(listed.names) and is_soft
    if finding.force in ("addition", "permit") or (is_foreign and finding.scope.products is None):
        return "add"
    return "list" if finding.force in ("offer", "bare") and not finding.scope.failure else "only"


def settled(notes: list[Note], page: Context) -> Iterator[Settled]:
    """For one parameter: the general list, which is the union over products, and then each stricter one."""
    notes = sorted(notes, key=lambda note: (note.products is not None, not note.finding.tabular))
    if any(note.products is None and len(note.listed.names) == len(DTYPES) for note in notes):
        return
    general = _edited([note for note in notes if note.products is None])
    if all(note.products is None for note in notes):
        yield Settled(*general, (), notes)
        return
    by_list: dict[tuple[Names | None, Names], list[str]] = {}
    for product in page.supported:
        own = [note for note in notes if note.products is None or product in note.products]
        by_list.setdefault(_edited(own), []).append(product)
    lists = (
        [names for names, _ in by_list] if general[0] is None and by_list else [general[0], *(n for n, _ in by_list)]
    )
    union = None if None in lists else frozenset().union(*filter(None, lists))
    banned = general[1].intersection(*(own for _, own in by_list))
    yield Settled(union, banned, (), [note for note in notes if note.products is None or note.edit != "remove"])
    for (names, own_banned), products in by_list.items():
        if (names, own_banned) != (union, banned):
            own = [note for note in notes if note.products is None or set(products) & set(note.products)]
            yield Settled(names, own_banned, tuple(products), own[::-1])


def _edited(notes: list[Note]) -> tuple[Names | None, Names]:
    """The list after the notes: a product's own list replaces the general one, and edits apply to the result."""
    general: dict[str, Names] = dict.fromkeys(get_args(Edit), frozenset())
    own = dict(general)
    for note in notes:
        (general if note.products is None else own)[note.edit] |= note.listed.names
    names = own["list"] | own["only"] or general["only"] or general["list"]
    removed = own["remove"] | (general["remove"] - own["list"] - own["only"] - own["add"])
    if not names or len(own["add"]) == len(DTYPES):
        return None, removed
    return (names | general["add"] | own["add"]) - removed, removed if "ND" in names else frozenset()


def claim_of(name: str, about: Listable, found: Settled, formats_checked: bool, page: Context) -> Expr | None:
    """`ND` admits every public format. It rejects a private one only where the page says that formats are checked."""
    kind = page.kinds[name]
    element = "t" if kind is Kind.TENSOR_LIST else "v"
    while element in page.params:
        element += "_"
    owner = Var(element) if kind in LISTS else Arg(name)
    actual = owner if kind.value == about else apply(about, owner)
    literal = Dtype if about == "dtype" else Format
    parts = [negate(one_of(actual, map(literal, found.banned)))] if found.banned else []
    if found.names and "ND" not in found.names:
        parts = [one_of(actual, map(literal, found.names))]
    elif found.names and formats_checked:
        private = found.names - PUBLIC_FORMATS
        public = any_of([apply("is_public", actual), *[one_of(actual, map(Format, private))] * bool(private)])
        parts = [public, *parts[: bool(found.banned & PUBLIC_FORMATS)]]
    if not parts:
        return None
    return Over("all", element, Arg(name), all_of(parts)) if kind in LISTS else all_of(parts)
