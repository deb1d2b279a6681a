"""Collects rules, so that one which is stated twice, or follows from a stricter one, is one rule with two places."""

import re
from hashlib import blake2s

from opspec.catalog.codes import PARAM_INVALID, PARAM_NULLPTR
from opspec.expr.build import apply
from opspec.expr.named import show_in_full
from opspec.expr.nodes import And, Apply, Arg, Compare, Const, Expr, Implies, Or, Over, SetOf
from opspec.extract.merge.candidates import Candidate
from opspec.extract.outline import Source
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.placeholders import holds
from opspec.logic import entails
from opspec.spec.model import Place, Rule

_TOPICS = {
    "present": "null", "dtype": "dtype", "format": "format", "is_public": "format", "rank": "rank", "shape": "shape",
    "numel": "size", "len": "length", "contiguous": "contiguous", "values": "data", "promotable": "promote",
    "promote": "promote", "castable": "cast", "broadcastable": "broadcast", "broadcasts_to": "broadcast",
}  # fmt: skip
_NAME = re.compile(r'"(?:[^"\\]|\\.)*"|(\w+)(\()?')
# A new limit is weighed against this many on its quantity, which keeps time linear. Past them it just stays a rule.
_MOST_RIVALS = 16


def _covers(one: Candidate, other: Candidate) -> bool:
    """Whether the one is in force wherever the other is."""
    everywhere = not one.products and not one.replaced_on
    products = everywhere or (bool(other.products) and set(other.products) <= set(one.products))
    return products and one.enforced >= other.enforced


def _quantity(claim: Expr) -> Expr | None:
    """What a claim limits, if it only compares one thing with numbers."""
    match claim:
        case Compare(_, value, Const() | SetOf()) | Compare(_, Const(), value):
            return value
        case And(parts) | Or(parts):
            found = set(map(_quantity, parts))
            return found.pop() if len(found) == 1 else None
        case Over("all", var, source, body) if inner := _quantity(body):
            return Over("all", var, source, inner)
    return None


class RuleBook:
    def __init__(self, page: Context) -> None:
        self.page = page
        self.entries: list[Candidate] = []
        self._by_tree: dict[Expr, list[Candidate]] = {}
        self._limits: dict[Expr, list[Candidate]] = {}
        self._equal: dict[Expr, tuple[Expr, Candidate]] = {}  # a forest of things that must be equal

    def add(self, entry: Candidate) -> None:
        entry.phrases = list(entry.phrases)
        same = self._by_tree.setdefault(entry.tree, [])
        known = next((other for other in same if _covers(other, entry) or other.products == entry.products), None)
        is_own = entry.origin == "comment"  # An author's rule stays as written, and apart from what was read.
        if known := known or (None if is_own else self._implying_equality(entry) or self._stricter(entry)):
            known.enforced |= entry.enforced and known.tree == entry.tree
            known.phrases += entry.phrases
        else:
            same.append(entry)
            self.entries.append(entry)

    def _implying_equality(self, entry: Candidate) -> Candidate | None:
        """After `b == a` and `c == a`, `c == b` is no news."""
        match entry.tree:
            case Compare("==", Apply(function, (Arg(a),)) as left, Apply(other, (Arg(b),)) as right):
                optional = self.page.optional
                if function != other or entry.products or not entry.enforced or b in optional:
                    return None
                (left_root, link), (right_root, other_link) = self._root(left), self._root(right)
                if left_root == right_root:
                    return link or other_link
                if a not in optional or link is None:
                    self._equal[left_root] = right_root, entry
        return None

    def _root(self, node: Expr) -> tuple[Expr, Candidate | None]:
        path = []
        while node in self._equal:
            path.append(node)
            node = self._equal[node][0]
        for step in path:  # Keeps the next search short.
            self._equal[step] = node, self._equal[step][1]
        return node, self._equal[path[0]][1] if path else None

    def _stricter(self, entry: Candidate) -> Candidate | None:
        """A limit on the same quantity that takes the entry in. Those that the entry takes in are removed."""
        quantity = None if entry.conditions or entry.is_list else _quantity(entry.claim)
        if quantity is None:
            return None
        rivals = self._limits.setdefault(quantity, [])
        for other in rivals[:_MOST_RIVALS]:
            if _covers(other, entry) and entails([other.claim], entry.claim, self.page.kinds):
                return other
            if (
                _covers(entry, other)
                and other.origin == entry.origin
                and entails([entry.claim], other.claim, self.page.kinds)
            ):
                entry.phrases += other.phrases
                self.remove(other)
        rivals.append(entry)
        return None

    def merge_implied(self) -> None:
        """Tensors of one shape have one rank and one element count, whichever the page says first."""
        for entry in list(self.entries):
            match entry.tree:
                case Compare("==", Apply("rank" | "numel" as function, (a,)), Apply(other, (b,))) if function == other:
                    (root, link), (other_root, other_link) = (self._root(apply("shape", side)) for side in (a, b))
                    if root == other_root and (stricter := link or other_link):
                        stricter.phrases += entry.phrases
                        self.remove(entry)

    def remove(self, entry: Candidate) -> None:
        self.entries.remove(entry)
        self._by_tree[entry.tree].remove(entry)
        rivals = self._limits.get(_quantity(entry.claim) or entry.claim, [])
        rivals[:] = [rival for rival in rivals if rival is not entry]

    def rule(self, entry: Candidate) -> Rule:
        """The finished rule. Its phrases learn its id."""
        rule_id = self.id_of(entry)
        for phrase in dict.fromkeys(entry.phrases):
            phrase.rules.append(rule_id)
        clauses = dict.fromkeys(phrase.clause for phrase in entry.phrases)
        return Rule.of(
            entry.tree,
            id=rule_id,
            products=entry.products,
            replaced_on=entry.replaced_on,
            code=_code(entry),
            enforced=entry.enforced,
            origin=entry.origin,
            places=tuple(dict.fromkeys(Place(line=clause.line, text=clause.text) for clause in clauses)),
            production=entry.production,
        )

    def id_of(self, entry: Candidate) -> str:
        """`dtype-self-3fa2c1`: the topic and parameter that the claim starts with, and a digest of the whole rule."""
        tree = entry.tree
        claim = show_in_full(tree.then if isinstance(tree, Implies) else tree)
        names = _NAME.findall(claim)
        topic = next((_TOPICS[name] for name, is_call in names if is_call and name in _TOPICS), "value")
        param = next((name for name, is_call in names if not is_call and name in self.page.params), "call")
        if topic == "rank" and not claim.lstrip("0123456789 <=").startswith(("rank", "all(rank", "all(1")):
            topic = "value"  # an axis, measured against a rank
        whole = show_in_full(tree) if isinstance(tree, Implies) else claim
        digest = blake2s(" ".join([whole, *sorted(entry.products)]).encode(), digest_size=3).hexdigest()
        return f"{topic}-{param}-{digest}"


def _code(entry: Candidate) -> int:
    passages = (phrase.clause.passage for phrase in entry.phrases)
    codes = [passage.code for passage in passages if passage.source is Source.RETURN_CODE and passage.code]
    if isinstance(entry.claim, Apply) and entry.claim.function == "present":
        return PARAM_NULLPTR if not entry.conditions or not codes or PARAM_NULLPTR in codes else codes[0]
    if codes and holds(entry.tree, "present"):
        return codes[0]
    return next((code for code in codes if code != PARAM_NULLPTR), PARAM_INVALID)
