"""A rule before it is final: other statements of the page may still narrow it, or rule it out."""

from functools import lru_cache

from msgspec import Struct

from opspec.expr.build import all_of, implies
from opspec.expr.nodes import Apply, Arg, Expr, walk
from opspec.extract.semantics.claims import Force
from opspec.extract.semantics.findings import Phrase
from opspec.extract.semantics.placeholders import CASE, holds
from opspec.spec.model import Origin

_FAMILIES = {"rank": "shape", "numel": "shape", "promotable": "dtype", "promote": "dtype"}


class Candidate(Struct, eq=False):
    conditions: tuple[Expr, ...]
    claim: Expr
    phrases: list[Phrase]
    origin: Origin = "prose"
    products: tuple[str, ...] = ()  # empty: whatever the product
    replaced_on: tuple[str, ...] = ()
    enforced: bool = True
    force: Force = "demand"
    production: str = ""
    blanket: bool = False  # it comes of a word such as "all inputs"
    of_shape: bool = False  # it is one of the rules for a written shape, which stand or fall together
    is_list: bool = False  # of dtypes or formats, as settled for each product

    @property
    def tree(self) -> Expr:
        return implies(all_of(self.conditions), self.claim) if self.conditions else self.claim

    @property
    def has_case(self) -> bool:
        return any(holds(condition, CASE) for condition in self.conditions)

    @property
    def line(self) -> int:
        return self.phrases[0].clause.line

    def holds_on(self, product: str | None) -> bool:
        return product in self.products if self.products else product not in self.replaced_on

    def leave(self, reason: str) -> None:
        for phrase in self.phrases:
            phrase.leave(reason)


@lru_cache(maxsize=1 << 15)
def touched(claim: Expr) -> frozenset[tuple[str, str]]:
    """Each parameter that a claim reads, with what it reads of it. Claims that share none cannot conflict."""
    found: set[tuple[str, str]] = set()
    read: set[str] = set()
    for node in walk(claim):
        if type(node) is Apply:
            for operand in node.args:
                if type(operand) is Arg and node.function not in ("min", "max", "abs", "ceil_div"):
                    found.add((operand.name, _FAMILIES.get(node.function, node.function)))
                    read.add(operand.name)
        elif type(node) is Arg and node.name not in read:
            found.add((node.name, "value"))
    return frozenset(found)
