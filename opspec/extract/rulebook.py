"""Collects rules, so that one which is stated twice, or follows from a stricter one, is one rule with two places."""

import re
from hashlib import blake2s

from msgspec import Struct

from opspec.catalog.codes import PARAM_INVALID, PARAM_NULLPTR
from opspec.expr.build import apply
from opspec.expr.nodes import Apply, Arg, Compare, Expr, Implies, Over
from opspec.expr.printer import show
from opspec.expr.types import Kind
from opspec.extract.limits import Limit, compare_limits, limit_of
from opspec.extract.outline import Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.facts import PageFacts
from opspec.spec.model import Diagnostic, Origin, Place, Rule

_TOPICS = {
    "present": "null", "dtype": "dtype", "format": "format", "is_public": "format", "rank": "rank", "shape": "shape",
    "numel": "size", "len": "length", "contiguous": "contiguous", "values": "data", "promotable": "promote",
    "promote": "promote", "castable": "cast", "broadcastable": "broadcast", "broadcasts_to": "broadcast",
}  # fmt: skip
_NAME = re.compile(r'"(?:[^"\\]|\\.)*"|(\w+)(\()?')
# A new limit is weighed against this many on its quantity, which keeps time linear. Past them it just stays a rule.
_MOST_RIVALS = 16


class Entry(Struct, eq=False):
    tree: Expr
    expr: str
    products: tuple[str, ...]
    enforced: bool
    origin: Origin
    clauses: list[Clause]
    replaced_on: tuple[str, ...] = ()

    def covers(self, other: "Entry") -> bool:
        """Whether this entry is in force wherever the other is."""
        everywhere = not self.products and not self.replaced_on
        products = everywhere or (bool(other.products) and set(other.products) <= set(self.products))
        return products and self.enforced >= other.enforced


class RuleBook:
    def __init__(self, page: PageFacts) -> None:
        self.page = page
        self.entries: list[Entry] = []
        self.diagnostics: list[Diagnostic] = []
        self._by_expr: dict[str, list[Entry]] = {}
        self._limits: dict[Expr, list[tuple[Limit, Entry]]] = {}
        self._equal: dict[Expr, tuple[Expr, Entry]] = {}  # a forest of things that must be equal

    def add(
        self,
        tree: Expr,
        clauses: list[Clause],
        origin: Origin,
        products: tuple[str, ...] = (),
        enforced: bool = True,
        replaced_on: tuple[str, ...] = (),
    ) -> None:
        entry = Entry(tree, show(tree), products, enforced, origin, list(clauses), replaced_on)
        same = self._by_expr.setdefault(entry.expr, [])
        known = next((other for other in same if other.covers(entry) or other.products == products), None)
        if known := known or self._implying_equality(entry):
            known.enforced |= enforced
            known.clauses += clauses
        elif self._fits_limits(entry):
            same.append(entry)
            self.entries.append(entry)

    def _implying_equality(self, entry: Entry) -> Entry | None:
        """After `b == a` and `c == a`, `c == b` is no news."""
        match entry.tree:
            case Compare("==", Apply(function, (Arg(a),)) as left, Apply(other, (Arg(b),)) as right):
                params = self.page.params
                if function != other or entry.products or not entry.enforced or params[b].optional:
                    return None
                (left_root, link), (right_root, other_link) = self._root(left), self._root(right)
                if left_root == right_root:
                    return link or other_link
                if not params[a].optional or link is None:
                    self._equal[left_root] = right_root, entry
        return None

    def _root(self, node: Expr) -> tuple[Expr, Entry | None]:
        path = []
        while node in self._equal:
            path.append(node)
            node = self._equal[node][0]
        for step in path:  # Keeps the next search short.
            self._equal[step] = node, self._equal[step][1]
        return node, self._equal[path[0]][1] if path else None

    def _fits_limits(self, entry: Entry) -> bool:
        """False if a stricter limit on the same quantity takes the entry in, or one that no call could meet too."""
        limit = limit_of(entry.tree)
        if limit is None:
            return True
        whole = isinstance(limit.quantity, Over) or self.page.kind(limit.quantity) is Kind.INT
        whole = whole and not (isinstance(limit.quantity, Over) and "values(" in entry.expr)
        rivals = self._limits.setdefault(limit.quantity, [])
        for rival in rivals[:_MOST_RIVALS]:
            other_limit, other = rival
            both, only_new, only_old = compare_limits(limit, other_limit, whole)
            if other.covers(entry) and both and not only_old:
                other.clauses += entry.clauses
                return False
            if not both and (other.covers(entry) or entry.covers(other)):
                self._contradict(entry, other)
                return False
            if entry.covers(other) and not only_new and other.origin == entry.origin:
                entry.clauses += other.clauses
                self.remove(other)
        rivals.append((limit, entry))
        return True

    def _contradict(self, entry: Entry, other: Entry) -> None:
        """Together they would reject every call. A table outranks a sentence; of two sentences, neither stands."""
        line = other.clauses[0].line
        message = f"this says {entry.expr}, but line {line} says {other.expr}"
        self.diagnostics.append(Diagnostic(line=entry.clauses[0].line, code="contradiction", message=message))
        for loser in (entry,) if other.origin == "table" != entry.origin else (entry, other):
            for clause in loser.clauses:
                clause.unread = True
            if loser is other:
                self.remove(other)

    def merge_implied(self) -> None:
        """Tensors of one shape have one rank and one element count, whichever the page says first."""
        for entry in list(self.entries):
            match entry.tree:
                case Compare("==", Apply("rank" | "numel" as function, (a,)), Apply(other, (b,))) if function == other:
                    (root, link), (other_root, other_link) = (
                        self._root(apply("shape", a)),
                        self._root(apply("shape", b)),
                    )
                    if root == other_root and (stricter := link or other_link):
                        stricter.clauses += entry.clauses
                        self.remove(entry)

    def remove(self, entry: Entry) -> None:
        self.entries.remove(entry)
        self._by_expr[entry.expr].remove(entry)
        if limit := limit_of(entry.tree):
            self._limits[limit.quantity][:] = [rival for rival in self._limits[limit.quantity] if rival[1] is not entry]

    def rule(self, entry: Entry) -> Rule:
        """The finished rule. Its clauses learn its id."""
        rule_id = self.id_of(entry)
        clauses = list(dict.fromkeys(entry.clauses))
        for clause in clauses:
            clause.rules.append(rule_id)
        return Rule(
            id=rule_id,
            expr=entry.expr,
            products=entry.products,
            replaced_on=entry.replaced_on,
            code=_code(entry),
            enforced=entry.enforced,
            origin=entry.origin,
            places=tuple(dict.fromkeys(Place(line=clause.line, text=clause.text) for clause in clauses)),
        )

    def id_of(self, entry: Entry) -> str:
        """`dtype-self-3fa2c1`: the topic and parameter that the claim starts with, and a digest of the whole rule."""
        claim = show(entry.tree.then) if isinstance(entry.tree, Implies) else entry.expr
        names = _NAME.findall(claim)
        topic = next((_TOPICS[name] for name, is_call in names if is_call and name in _TOPICS), "value")
        param = next((name for name, is_call in names if not is_call and name in self.page.params), "call")
        if topic == "rank" and not claim.lstrip("0123456789 <=").startswith(("rank", "all(rank", "all(1")):
            topic = "value"  # an axis, measured against a rank
        digest = blake2s(" ".join([entry.expr, *sorted(entry.products)]).encode(), digest_size=3).hexdigest()
        return f"{topic}-{param}-{digest}"


def _code(entry: Entry) -> int:
    claim = entry.tree.then if isinstance(entry.tree, Implies) else entry.tree
    codes = [c.passage.code for c in entry.clauses if c.passage.source is Source.RETURN_CODE and c.passage.code]
    if isinstance(claim, Apply) and claim.function == "present":
        return PARAM_NULLPTR if claim is entry.tree or not codes or PARAM_NULLPTR in codes else codes[0]
    if "present(" in entry.expr and codes:
        return codes[0]
    return next((code for code in codes if code != PARAM_NULLPTR), PARAM_INVALID)
