"""A rule yields on the products for which a sentence that was not read plainly says something else."""

import re
from collections.abc import Iterable

from opspec.expr.nodes import arguments
from opspec.extract.merge.candidates import Candidate
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.findings import Clause

_RANK = re.compile(r"(?<![第前后\w])(\d) ?(?:D|维(?!度))", re.ASCII)
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def spare_other_ranks(rules: list[Candidate], clauses: Iterable[Clause], page: Context) -> None:
    """`A2：x以4D shape传入` lifts the written shape of x there, if that has three dims."""
    for phrase in (phrase for clause in clauses for phrase in clause.phrases if phrase.gaps and phrase.scope.products):
        ranks = set(map(int, _RANK.findall(phrase.text)))
        if not ranks or "不" in phrase.text or phrase.scope.failure:
            continue
        elsewhere = tuple(product for product in page.supported if product not in (phrase.scope.products or ()))
        named = filter(None, map(page.names.param, _WORD.findall(phrase.text)))
        others = {name for name in named if name in page.ranks and ranks.isdisjoint(page.ranks[name])}
        for rule in rules if others and elsewhere else ():
            if rule.of_shape and not rule.products and not others.isdisjoint(arguments(rule.claim)):
                rule.products = elsewhere
