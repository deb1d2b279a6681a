"""A parser for a grammar of productions. It gives every complete reading, each with its cost.

The kinds of a phrase's tokens are parsed once, in two passes: which symbols reach which positions, and then only the
derivations that cover the whole phrase. The trees are built from those.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

from opspec.extract.text.tokens import Token, Tokens

_COST = itemgetter(0)
MAX_READINGS = 16  # for each symbol and stretch; the cheapest are kept


class Production(NamedTuple):
    """`symbols` holds rules and kinds of token. `a|b` is either kind, and `?`, `*` and `+` repeat as usual."""

    rule: str
    symbols: str
    build: Callable[..., Any]  # takes one value for each symbol: a token, a tree, None, or a tuple for a repeat
    cost: int = 0  # a reading that costs more is used only if no cheaper one has a meaning
    with_tokens: bool = False  # `build` takes all the tokens that it covers first


class _Ending(NamedTuple):
    production: Production
    slots: tuple[int, ...]  # the argument of `build` that each matched symbol is
    defaults: tuple[object, ...]  # the arguments, for the symbols that were left out


class _State:
    """A node in the tree of a rule's productions, which share their first symbols."""

    __slots__ = ("by_kind", "endings", "rules", "rules_by_kind")

    def __init__(self) -> None:
        self.by_kind: dict[str, _State] = {}
        self.rules: dict[str, _State] = {}
        self.rules_by_kind: dict[str, list[tuple[str, _State]]] = {}  # those that can start with a kind
        self.endings: list[_Ending] = []

    def below(self) -> Iterator["_State"]:
        yield self
        for state in (*self.by_kind.values(), *self.rules.values()):
            yield from state.below()


class _Derivation(NamedTuple):
    cost: int
    ending: _Ending
    start: int
    end: int
    parts: tuple["_Derivation | int", ...]  # an int is the position of a token


class Grammar:
    """No rule may start with itself or match nothing."""

    def __init__(self, productions: Sequence[Production]) -> None:
        self.productions = productions
        self._parsed = lru_cache(maxsize=1 << 15)(self._parse)

    def readings(self, rule: str, tokens: Tokens, dearer: bool) -> tuple[list[tuple[int, Any]], int]:
        """The cheapest trees, or all the others, with their costs; and how many tokens some reading got through."""
        derivations, reached = self._parsed(rule, tuple([token.kind for token in tokens]), dearer)
        kept = [found for found in derivations if not dearer or found.cost > derivations[0].cost]
        return [(derivation.cost, _built(derivation, tokens)) for derivation in kept], reached

    def _parse(self, rule: str, kinds: tuple[str, ...], keeps_dearer: bool) -> tuple[list[_Derivation], int]:
        chart = _Chart(self._roots, (*kinds, ""), keeps_dearer)
        complete = chart.ends(rule, 0) >> len(kinds) & 1
        return chart.derivations(rule, 0, len(kinds)) if complete else [], chart.reached

    @cached_property
    def _roots(self) -> dict[str, _State]:
        roots = {production.rule: _State() for production in self.productions}
        pending = list(self.productions)
        for production in pending:
            symbols = production.symbols.split()
            for repeated in (symbol[:-1] for symbol in symbols if symbol[-1] in "*+"):
                if (name := f"{repeated}…") not in roots:
                    roots[name] = _State()
                    pending.append(Production(name, f"{repeated} {name}?", lambda one, more: (one, *(more or ()))))
            _add(roots, production, symbols)
        _index_by_first_kind(roots)
        return roots


def _add(roots: dict[str, _State], production: Production, symbols: list[str]) -> None:
    choices: list[Sequence[str | None]] = []
    for symbol in symbols:
        name = symbol[:-1] + "…" if symbol[-1] in "*+" else symbol.rstrip("?")
        choices.append([*([name] if name in roots else name.split("|")), *[None] * (symbol[-1] in "?*")])
    defaults = tuple(() if symbol[-1] == "*" else None for symbol in symbols)
    for path in product(*choices):
        state = roots[production.rule]
        for step in filter(None, path):
            edges = state.rules if step in roots else state.by_kind
            state = edges.get(step) or edges.setdefault(step, _State())
        if any(path):
            state.endings.append(_Ending(production, tuple(at for at, step in enumerate(path) if step), defaults))


def _index_by_first_kind(roots: dict[str, _State]) -> None:
    @cache
    def first(rule: str) -> frozenset[str]:
        return frozenset(roots[rule].by_kind).union(*map(first, roots[rule].rules))

    for root in roots.values():
        for state in root.below():
            for rule, after in state.rules.items():
                for kind in first(rule):
                    state.rules_by_kind.setdefault(kind, []).append((rule, after))


class _Chart:
    """Sets of positions are the bits of an int."""

    def __init__(self, roots: dict[str, _State], kinds: tuple[str, ...], keeps_dearer: bool) -> None:
        self._keeps_dearer = keeps_dearer
        self._roots = roots
        self._kinds = kinds
        self._ends: dict[tuple[_State, int], int] = {}
        self._derived: dict[tuple[str, int, int], list[_Derivation]] = {}
        self.reached = 0

    def ends(self, rule: str, start: int) -> int:
        return self._ends_from(self._roots[rule], start)

    def _ends_from(self, state: _State, at: int) -> int:
        found = self._ends.get((state, at))
        if found is not None:
            return found
        if at > self.reached:
            self.reached = at
        kind = self._kinds[at]
        found = 1 << at if state.endings else 0
        if after := state.by_kind.get(kind):
            found |= self._ends_from(after, at + 1)
        for rule, after in state.rules_by_kind.get(kind, ()):
            middles = self._ends_from(self._roots[rule], at)
            while middles:
                middle = middles.bit_length() - 1
                middles ^= 1 << middle
                found |= self._ends_from(after, middle)
        self._ends[state, at] = found
        return found

    def derivations(self, rule: str, start: int, end: int) -> list[_Derivation]:
        found = self._derived.get((rule, start, end))
        if found is None:
            paths = self._paths(self._roots[rule], start, end)
            found = [_Derivation(cost, ending, start, end, parts) for cost, ending, parts in paths]
            self._derived[rule, start, end] = found
        return found

    def _paths(self, state: _State, at: int, end: int) -> list[tuple[int, _Ending, tuple[_Derivation | int, ...]]]:
        if at == end:
            return [(ending.production.cost, ending, ()) for ending in state.endings]
        kind, ends = self._kinds[at], self._ends
        paths: list[tuple[int, _Ending, tuple[_Derivation | int, ...]]] = []
        if (after := state.by_kind.get(kind)) and ends[after, at + 1] >> end & 1:
            paths += [(cost, ending, (at, *parts)) for cost, ending, parts in self._paths(after, at + 1, end)]
        for rule, after in state.rules_by_kind.get(kind, ()):
            middles = ends[self._roots[rule], at] & ((2 << end) - 1)
            while middles:
                middle = middles.bit_length() - 1
                middles ^= 1 << middle
                if ends[after, middle] >> end & 1:
                    rests = self._paths(after, middle, end)
                    paths += [
                        (head.cost + cost, ending, (head, *parts))
                        for head in self.derivations(rule, at, middle)
                        for cost, ending, parts in rests
                    ]
        if len(paths) > 1:
            paths.sort(key=_COST)
            paths = (
                paths[:MAX_READINGS] if self._keeps_dearer else [p for p in paths[:MAX_READINGS] if p[0] == paths[0][0]]
            )
        return paths


def _built(derivation: _Derivation, tokens: Sequence[Token]) -> Any:
    production, slots, defaults = derivation.ending
    arguments = list(defaults)
    for slot, part in zip(slots, derivation.parts, strict=True):
        arguments[slot] = tokens[part] if isinstance(part, int) else _built(part, tokens)
    if production.with_tokens:
        return production.build(tokens[derivation.start : derivation.end], *arguments)
    return production.build(*arguments)
