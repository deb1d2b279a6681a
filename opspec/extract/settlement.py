"""Weighs everything that a page's clauses say against each other, and enters the outcome in a rule book."""

from opspec.expr.build import apply
from opspec.expr.nodes import Apply, Arg, Compare, Const, Expr, Implies, Not, Over, arguments, walk
from opspec.expr.printer import show
from opspec.extract.carve_outs import with_exceptions
from opspec.extract.columns import COLUMNS
from opspec.extract.conflicts import conflict_with_table
from opspec.extract.finishing import finished
from opspec.extract.listings import Listings, Note
from opspec.extract.outline import Passage, Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.effects import Listable, Listing, Permitted, Restated
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.quantifiers import quantified
from opspec.extract.prose.scope import Found
from opspec.extract.prose.symbols import Symbols
from opspec.extract.rulebook import RuleBook
from opspec.spec.model import Diagnostic, Origin

# How a rule about each aspect of a parameter starts, for a sentence that only points at it.
_FUNCTIONS = {
    "dtype": ("dtype(",), "format": ("format(",), "rank": ("rank(",), "dims": ("rank(",), "shape": ("rank(", "shape("),
    "size": ("len(", "numel("), "count": ("len(",), "numel": ("len(", "numel("),
}  # fmt: skip


class Settlement:
    def __init__(self, page: PageFacts, clauses: list[Clause]) -> None:
        self.page = page
        self.book = RuleBook(page)
        self.dtypes: dict[str, frozenset[str]] = {}
        self.formats: dict[str, frozenset[str]] = {}
        self._found = [(found, clause) for clause in clauses for found in clause.found if self._in_force(found, clause)]
        effects = [(effect, found, clause) for found, clause in self._found for effect in found.effects]
        self._permitted = [(effect, found) for effect, found, _ in effects if isinstance(effect, Permitted)]
        restated = [(effect, clause) for effect, _, clause in effects if isinstance(effect, Restated)]
        notes = [
            Note(effect, found.scope.products, clause)
            for effect, found, clause in effects
            if isinstance(effect, Listing) and not found.scope.conditions
        ]
        notes += [  # a dtype that some case calls for is allowed, whether or not the table has it
            Note(effect._replace(edit="add"), found.scope.products, clause)
            for effect, found, clause in effects
            if isinstance(effect, Listing) and found.scope.conditions and self._widens(effect)
        ]
        packed = [Arg(name) for name, formats in page.formats.items() if formats == {"FRACTAL_NZ"}]
        self._of_storage = {apply(function, tensor) for tensor in packed for function in ("rank", "shape")}
        self.optional = self._optional()
        self._add_required()
        self._add_listings(notes, {effect.param for effect, _ in restated if effect.about == "format"})
        self._add_claims()
        self.book.merge_implied()
        self._add_restatements(restated)

    def _in_force(self, found: Found, clause: Clause) -> bool:
        """A note never grants support, so one about unsupported products alone says nothing."""
        products = found.scope.products
        if products is None or any(product in self.page.supported for product in products):
            return True
        if products and all(product in self.page.outline.products for product in products):
            message = f"this note is about {', '.join(products)}, which the page marks as unsupported"
            self.book.diagnostics.append(Diagnostic(line=clause.line, code="unsupported-product", message=message))
        return False

    def _widens(self, listing: Listing) -> bool:
        known = [self.page.dtypes.get(name) for name in listing.params]
        is_offer = listing.about == "dtype" and listing.edit in ("list", "only", "add")
        return is_offer and bool(known) and all(known) and any(not listing.names <= (names or set()) for names in known)

    def _optional(self) -> set[str]:
        """Also those that a sentence lets be null, demands only in some case, or demands to be null."""
        optional = {name for name, param in self.page.params.items() if param.optional}
        optional |= self.page.nullable
        optional |= {effect.param for effect, _ in self._permitted if effect.what == "null"}
        for found, _ in self._found:
            for claim in found.claims:
                match claim:
                    case Not(Apply("present", (Arg(name),))):
                        optional.add(name)
                    case Apply("present", (Arg(name),)) if found.scope.conditions:
                        optional.add(name)
        return optional

    def _add_required(self) -> None:
        for name, param in self.page.params.items():
            if name not in self.optional:
                row = Passage(name, param.line, Source.DESCRIPTION)
                self.book.add(apply("present", Arg(name)), [Clause(row, row.line, name)], "table")

    def _add_listings(self, notes: list[Note], formats_checked: set[str]) -> None:
        tables: dict[Listable, dict[str, frozenset[str]]] = {"dtype": self.dtypes, "format": self.formats}
        for about, unions in tables.items():
            listings = Listings(about, self.page, notes)
            for name in self.page.params:
                lists = list(listings.settled(name))
                checked = name in formats_checked or listings.restricts_formats(name)
                claims = [listings.claim(name, settled, checked) for settled in lists]
                if known := frozenset().union(*(settled.names or () for settled in lists)):
                    unions[name] = known
                stricter = [(s, claim) for s, claim in zip(lists, claims, strict=True) if claim and claim != claims[0]]
                replaced_on = tuple(p for p in self.page.supported if any(p in s.products for s, _ in stricter))
                for settled, claim in [(lists[0], claims[0]), *stricter] if lists and claims[0] else stricter:
                    assert claim is not None
                    origin: Origin = "table" if any(c.passage.source in COLUMNS for c in settled.clauses) else "prose"
                    rule = quantified(claim, self.page)
                    self.book.add(
                        rule, settled.clauses, origin, settled.products, True, () if settled.products else replaced_on
                    )
        for name, dtypes in self.page.dtypes.items():
            self.dtypes.setdefault(name, dtypes)

    def _add_claims(self) -> None:
        symbols = Symbols(self.page, (found for found, _ in self._found))
        stated: list[tuple[Expr, Found, Clause]] = []
        for found, clause in self._found:
            listings = [effect for effect in found.effects if isinstance(effect, Listing)]
            if listings and (not found.scope.conditions or listings[0].edit == "add"):
                continue
            for claim in found.claims:
                try:
                    for rule in finished(claim, found.scope, symbols):
                        stated.append((rule, found, clause))
                except NotRead:
                    clause.unread = True
        cases = [rule for rule, _, _ in stated if isinstance(rule, Implies)]
        for rule, found, clause in stated:
            try:
                self._add(with_exceptions(rule, cases, self.page), found, clause)
            except NotRead:
                clause.unread = True

    def _add(self, rule: Expr, found: Found, clause: Clause) -> None:
        origin: Origin = "table" if clause.passage.source in COLUMNS or found.tabular else "prose"
        scope = found.scope
        products = tuple(product for product in self.page.supported if product in (scope.products or ()))
        if self._is_about_storage(rule):
            raise NotRead
        if origin == "prose" and (conflict := conflict_with_table(rule, self.page)):
            message = f"this says {show(rule)}, but by the table {conflict}"
            self.book.diagnostics.append(Diagnostic(line=clause.line, code="contradiction", message=message))
            raise NotRead
        match rule:
            case Apply("present", (Arg(name),)) if name in self.optional and not products:
                return  # the table, or another sentence, lets it be null
            case Compare("==", Apply("dtype", (Arg(one),)), Apply("dtype", (Arg(other),))):
                self._share_dtypes(one, other, clause)
        banned = _banned(rule)
        permits = [other.scope for effect, other in self._permitted if effect == banned and other is not found]
        if any(permit.products is None or permit.conditions for permit in permits) and not (
            products or scope.conditions
        ):
            return
        lifted = {product for permit in permits for product in permit.products or ()} if not products else set()
        if lifted:
            products = tuple(product for product in self.page.supported if product not in lifted)
        if products or not lifted:
            self.book.add(rule, [clause], origin, products, scope.enforced)

    def _is_about_storage(self, rule: Expr) -> bool:
        """For a tensor in FRACTAL_NZ, pages give the rank of the storage, whereas a call gives the view."""
        return bool(self._of_storage) and not self._of_storage.isdisjoint(walk(rule))

    def _share_dtypes(self, one: str, other: str, clause: Clause) -> None:
        """A dtype cell that says "same as x" has the dtypes of x."""
        if clause.passage.source is Source.DTYPE_CELL and (dtypes := self.dtypes.get(one) or self.dtypes.get(other)):
            self.dtypes.setdefault(one, dtypes)
            self.dtypes.setdefault(other, dtypes)

    def _add_restatements(self, restated: list[tuple[Restated, Clause]]) -> None:
        """A clause that points at no rule is unread, unless it points at some others too."""
        for effect, clause in restated:
            starts = [f"{function}{effect.param})" for function in _FUNCTIONS.get(effect.about, ())]
            for entry in self.book.entries:
                if effect.param in entry.expr and _is_about(entry.tree, entry.expr, effect, starts):
                    entry.clauses.append(clause)
        placed = {clause for entry in self.book.entries for clause in entry.clauses} if restated else set()
        for _, clause in restated:
            clause.unread |= clause not in placed


def _is_about(rule: Expr, text: str, effect: Restated, starts: list[str]) -> bool:
    if arguments(rule) != (effect.param,) and effect.about != "value":
        return False
    if isinstance(rule, Over) and starts:
        return any(start.replace(effect.param, rule.var) in text for start in starts)
    if starts:
        return any(start in text for start in starts) or (effect.about == "dtype" and text.startswith(effect.param))
    claim = rule.then if isinstance(rule, Implies) else rule
    return "present(" not in text and arguments(claim)[:1] == (effect.param,) and f"({effect.param})" not in text


def _banned(rule: Expr) -> Permitted | None:
    """The permission that would lift a rule."""
    match rule:
        case Compare("!=", Apply("numel", (Arg(name),)), Const(0)):
            return Permitted(name, "empty")
        case Apply("contiguous", (Arg(name),)):
            return Permitted(name, "strided")
    return None
