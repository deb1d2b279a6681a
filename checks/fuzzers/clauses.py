"""Sentence fixtures with words put in, taken out and swapped, for the clause grammar."""

import random

from opspec.expr.printer import show
from opspec.expr.typecheck import check_rule
from opspec.extract.text.vocabulary import LATIN_WORDS, WORDS
from tests.extract.sentence_cases import load_cases, spec_of

CASES = load_cases()
TEXTS = [line.partition("> ")[2] for case in CASES for line in case.lines]
SPLINTERS = (
    *WORDS, *LATIN_WORDS, *"0129-.$\"'\\^_。；\n²٣", "0.5", "1e999", "9" * 30, "2^63", "2^99", "FLOAT16", "ND", "N",
    "\\frac{", "\\lceil", "Atlas A2系列产品", "其他产品", "aclnnDemo",
)  # fmt: skip


def damaged(seed: int) -> tuple[str, list[str]]:
    """The parameters and lines of a fixture case."""
    rng = random.Random(seed)
    case = rng.choice(CASES)
    names = [word.split(":")[0].strip(">?") for word in case.params.split()]
    lines = []
    for line in case.lines:
        head, mark, text = line.partition("> ")
        for _ in range(rng.randint(0, 3)):
            start = rng.randint(len(text) - len(text.lstrip()), len(text))
            piece = rng.choice(("", rng.choice(names), rng.choice(SPLINTERS), rng.choice(TEXTS)[rng.randint(0, 8) :]))
            text = text[:start] + piece.lstrip(" ") + text[start + rng.choice((0, 0, 1, 2, 4)) :]
        lines.append(head + mark + text)
    return case.params, lines


def check(case: tuple[str, list[str]]) -> None:
    spec = spec_of(*case)
    for rule in spec.rules:
        tree = rule.tree
        check_rule(tree, {param.name: param.kind for param in spec.params})
        assert show(tree) == rule.expr
    ids = {rule.id for rule in spec.rules}
    assert len(ids) == len(spec.rules)
    assert not any(statement.rules for statement in spec.unread)
    assert all(ids.issuperset(statement.rules) for statement in spec.statements)
