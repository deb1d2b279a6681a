"""Options that are listed one to a line. A list allows those that were not understood too."""

import re
from collections.abc import Hashable, Iterable

from opspec.extract.semantics.findings import LOST_OPTION, Clause, Phrase

_STARTS_AS_OPTION = re.compile(r"[\d(（\[]")


def withdraw_incomplete_options(clauses: Iterable[Clause]) -> None:
    lists: dict[Hashable, list[Phrase]] = {}
    for clause in clauses:
        passage = clause.passage
        for phrase in clause.phrases[:1]:
            if _STARTS_AS_OPTION.match(phrase.text) and not phrase.scope.failure:
                place = passage.parent, passage.subject, passage.source, phrase.scope.conditions, phrase.scope.products
                lists.setdefault(place, []).append(phrase)
    for phrases in lists.values():
        if any(phrase.gaps and not phrase.findings for phrase in phrases):
            for phrase in phrases:
                if all(finding.force == "bare" for finding in phrase.findings):
                    phrase.withdraw(LOST_OPTION)
