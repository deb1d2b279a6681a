"""Which dtypes each parameter can have on a product, once the rules that tie dtypes together are heeded."""

import re
from collections.abc import Mapping
from functools import lru_cache

from opspec.catalog.dtypes import dtype_named
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Index, Over, applies, arguments, walk
from opspec.expr.types import Kind
from opspec.logic import always_passes, possible_values
from opspec.spec.dtypes import dtype_list, dtypes_on
from opspec.spec.model import OpSpec

Dtypes = frozenset[str]

_REFUSAL = re.compile(r"不支持[^，。；,;]*")
_WORD = re.compile(r"\w+", re.ASCII)


def possible_dtypes(spec: OpSpec, product: str | None) -> dict[str, Dtypes]:
    """The listed dtypes, less those that are proved to break some rule in every call."""
    listed = {name: frozenset(dtypes) for name, dtypes in dtypes_on(spec, product).items()}
    rules = tuple(rule.tree for rule in spec.rules_for(product) if rule.enforced and _is_on_dtypes(rule.tree))
    ties = [rule for rule in rules if not dtype_list(rule)]
    if all(_joins_equal_lists(rule, listed) for rule in ties):
        return listed
    kinds, tied = tuple(spec.kinds.items()), {name for rule in ties for name in arguments(rule)}
    optional = frozenset(param.name for param in spec.params if param.optional)
    possible = {
        name: _unrefuted(name, dtypes, rules, kinds, optional)
        if name in tied and (len(dtypes) > 1 or name in optional)
        else dtypes
        for name, dtypes in listed.items()
    }
    # If no call at all can pass, the page is misread or at odds with itself, and its lists say more than blanks.
    return possible if all(dtypes or name in optional for name, dtypes in possible.items()) else listed


def doubted_dtypes(spec: OpSpec, product: str | None) -> Dtypes:
    """Those that a clause about this product seems to refuse. It is unread, so no rule says for which parameter."""
    clauses = (clause.text for clause in spec.unread_on(product) if product and clause.products and not clause.scenario)
    words = (word for text in clauses for refusal in _REFUSAL.findall(text) for word in _WORD.findall(refusal))
    return frozenset(filter(None, map(dtype_named, words)))


@lru_cache(maxsize=1 << 14)
def _is_on_dtypes(rule: Expr) -> bool:
    return applies(rule, "dtype") or any(isinstance(node, Dtype) for node in walk(rule))


def _joins_equal_lists(rule: Expr, listed: Mapping[str, Dtypes]) -> bool:
    """Most ties only equate parameters that have the same list. Such ties rule nothing out, and need no solver."""
    match rule.body if isinstance(rule, Over) else rule:
        case Compare("==", Apply("dtype"), Apply("dtype")):
            return len({listed.get(name) for name in arguments(rule)}) == 1
    return False


@lru_cache(maxsize=1024)
def _unrefuted(
    name: str, listed: Dtypes, rules: tuple[Expr, ...], typed: tuple[tuple[str, Kind], ...], optional: frozenset[str]
) -> Dtypes:
    """One quick question finds the suspects. It takes every optional argument as given, so each needs a proof."""
    kinds = dict(typed)
    argument: Expr = Arg(name)
    if kinds[name] in (Kind.TENSOR_LIST, Kind.SCALAR_LIST):
        argument = Index(argument, Const(0))
    elif kinds[name] not in (Kind.TENSOR, Kind.SCALAR, Kind.DTYPE):
        return listed
    term = argument if kinds[name] is Kind.DTYPE else Apply("dtype", (argument,))
    values = possible_values(rules, term, kinds)
    suspects = () if values is None else listed - values
    return listed - {
        each for each in suspects if always_passes(rules, Compare("!=", term, Dtype(each)), kinds, optional)
    }
