"""What is known so far: which terms are equal, and the values that each may take."""

from collections import deque
from collections.abc import Hashable
from typing import Any

from opspec.expr.types import LISTS, Kind
from opspec.logic.domains import Domain, fixed, meet
from opspec.logic.formulas import Each, Formula
from opspec.logic.terms import Term, first_domain, length


class Refuted(Exception):
    """The assumptions cannot all hold."""


class State:
    __slots__ = ("_domains", "_parents", "_signatures", "_users", "agenda", "lemmas", "loops", "seen")

    def __init__(self) -> None:
        self._parents: dict[Term, Term] = {}  # union-find; a root has no entry
        self._domains: dict[Term, Domain] = {}  # of each term met, and up to date for roots
        self._users: dict[Term, tuple[Term, ...]] = {}  # by root: the terms to look at again when it changes
        self._signatures: dict[Hashable, Term] = {}
        self.agenda: deque[Term] = deque()
        self.lemmas: list[Formula] = []  # derived, and still to be assumed
        self.loops: tuple[Each, ...] = ()
        self.seen: set[Hashable] = set()  # what is to be done once only

    def copy(self) -> "State":
        twin = State()
        twin._parents, twin._domains, twin._users = self._parents.copy(), self._domains.copy(), self._users.copy()
        twin._signatures, twin.loops, twin.seen = self._signatures.copy(), self.loops, self.seen.copy()
        return twin

    def terms(self, *ops: str) -> list[Term]:
        return [term for term in self._domains if term.op in ops]

    def root(self, term: Term) -> Term:
        while term in self._parents:
            term = self._parents[term]
        return term

    def domain(self, term: Term) -> Domain:
        return self._domains.get(self.root(term)) or first_domain(term)

    def value(self, term: Term) -> Any:
        """The term's value if only one is left, or None."""
        return fixed(self.domain(term))

    def users(self, term: Term) -> tuple[Term, ...]:
        return self._users.get(self.root(term), ())

    def first_time(self, *task: Hashable) -> bool:
        new = task not in self.seen
        self.seen.add(task)
        return new

    def add(self, term: Term) -> Term:
        """Start to track a term. Gives its root."""
        if term in self._domains:
            return self.root(term)
        self._domains[term] = first_domain(term)
        if term.args or term.op == "list":
            self.watch(term, term, *term.args)
            self.agenda.append(term)
        if term.kind in LISTS:
            self.add(length(term))
        return term

    def watch(self, user: Term, *terms: Term) -> None:
        for term in terms:
            if term.op != "const":
                root = self.add(term)
                if user not in (users := self._users.get(root, ())):
                    self._users[root] = (*users, user)

    def narrow(self, term: Term, domain: Domain) -> None:
        root = self.add(term)
        old = self._domains[root]
        new = meet(old, domain)
        if not new:
            raise Refuted
        if new != old:
            self._domains[root] = new
            self.agenda += self._users.get(root, ())

    def unite(self, one: Term, other: Term) -> None:
        one, other = self.add(one), self.add(other)
        if one == other:
            return
        self.narrow(one, self._domains[other])
        self._parents[other] = one
        self._users[one] = tuple(dict.fromkeys(self._users.get(one, ()) + self._users.pop(other, ())))
        self.agenda += self._users[one]

    def identity(self, term: Term) -> Hashable:
        """The same for two terms that are known to be equal."""
        value = None if term.kind is Kind.FLOAT else self.value(term)  # 0.0 and -0.0 share a place
        return self.root(term) if value is None else value

    def unite_alike(self, term: Term, signature: Hashable) -> None:
        """One function of equal operands has one value."""
        twin = self._signatures.setdefault(signature, term)
        if twin is not term:
            self.unite(twin, term)
