import itertools
import random

import pytest

from opspec.diff.entailment import entails
from opspec.expr.lower import evaluator
from opspec.expr.parser import parse
from opspec.expr.types import Kind


@pytest.mark.parametrize(
    ("known", "claim", "proved"),
    [
        ("rank(x) <= 4", "rank(x) <= 8", True),
        ("rank(x) <= 8", "rank(x) <= 4", False),
        ("2 <= rank(x) <= 3", "rank(x) in {2, 3}", True),
        ("rank(x) < 9", "0 <= rank(x) <= 8", True),
        ("0 <= p <= 1", "p in {0, 1}", False),
        ("p > 0", "p >= 0 and p != 0", True),
        ("p >= 0", "p > 0", False),
        ("shape(a) == shape(b) and shape(c) == shape(b)", "shape(c) == shape(a)", True),
        ("dtype(y) == dtype(x) and dtype(x) == int8", "dtype(y) != bool", True),
        ("promotable(a, b)", "promotable(b, a)", True),
        ("castable(dtype(a), dtype(b))", "castable(dtype(b), dtype(a))", False),
        ("(a == 1 and b == 1) or (a == 2 and b == 2)", "(a == 2 and b == 2) or a == 3 or (a == 1 and b <= 1)", True),
        ("a == 1 or a == 2 or b == 3", "a == 1 or b == 3", False),
        ("a > 0 implies b == 1", "a > 5 implies b < 2", True),
        ("a > 5 implies b == 1", "a > 0 implies b == 1", False),
        ("keep implies b == 1", "keep and b == 2 implies c == 0", True),
        ("all(v > 0 for v in dims)", "all(d >= 0 for d in dims)", True),
        ("all(v > 0 for v in dims)", "all(v > 0 for v in pads)", False),
    ],
)
def test_what_follows(known, claim, proved):
    assert entails([parse(known)], parse(claim)) is proved


def random_claim(rng, depth):
    if depth and rng.random() < 0.6:
        link = rng.choice(["and", "or", "implies"])
        return f"({random_claim(rng, depth - 1)}) {link} ({random_claim(rng, depth - 1)})"
    if rng.random() < 0.3:
        return f"{rng.choice('ab')} {rng.choice(['in', 'not in'])} {set(rng.sample(range(3), 2))}"
    return f"{rng.choice('ab')} {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {rng.choice('ab012')}"


def test_no_proof_has_a_counterexample():
    rng = random.Random(0)
    kinds = dict.fromkeys("ab", Kind.FLOAT)
    calls = [{"a": a / 2, "b": b / 2} for a, b in itertools.product(range(-2, 7), repeat=2)]
    pairs = ((parse(random_claim(rng, 2)), parse(random_claim(rng, 2))) for _ in range(1500))
    proofs = [(known, claim) for known, claim in pairs if entails([known], claim)]
    assert len(proofs) > 100
    for known, claim in proofs:
        holds, follows = evaluator(known, kinds), evaluator(claim, kinds)
        assert all(follows(call) for call in calls if holds(call)), (known, claim)
