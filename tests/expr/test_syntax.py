import random

import pytest

from checks.fuzzers import rules
from opspec.expr.nodes import Arg, Const, Implies
from opspec.expr.parser import MAX_DEPTH, MAX_LENGTH, ExprError, parse
from opspec.expr.printer import show
from opspec.expr.typecheck import check_rule
from tests.random_rules import random_rule

KINDS = rules.KINDS


def test_printing_and_parsing_are_inverse():
    rng = random.Random(1)
    for _ in range(1000):
        tree = parse(random_rule(rng))
        check_rule(tree, KINDS)
        assert parse(show(tree)) == tree


def test_damaged_rules_are_read_or_refused():
    for seed in range(2000):
        rules.check(rules.damaged(seed))


def test_implies_binds_loosest_and_to_the_right():
    assert parse("a or b implies c implies d") == Implies(parse("a or b"), Implies(Arg("c"), Arg("d")))


@pytest.mark.parametrize("name", ["from", "lambda", "ND", "float16", "implies", "in"])
def test_any_parameter_name_can_be_written(name):
    assert parse(show(Arg(name))) == Arg(name)


def test_a_string_stays_a_string():
    text = Const('a" implies #b\\')
    assert parse(show(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x.shape == y.shape", r"shape\(x\), not x.shape"),
        ("n in (1, 2)", r"\{a, b\}"),
        ("rnak(x) == 2", "rank"),
        ("len(dim) == 2", "dims"),
        ("dtype(x) == 2", "dtype is needed"),
        ("rank(x)", "bool is needed"),
        ("rank(x, y) == 1", "takes 1 operand"),
        ("all(n > 0 for n in dims)", "hides another name"),
        ("n < 9223372036854775808", "64 bits"),
        ("__import__('os').getcwd()", "not part of the rule language"),
        ("flag # and n > 0", "'#'"),
        ("-" * (MAX_DEPTH + 1) + "n == 1", "nested more than"),
        ("n + " * MAX_LENGTH, "longer than"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_rule_is_explained(text, message):
    with pytest.raises(ExprError, match=message):
        check_rule(parse(text), KINDS)
