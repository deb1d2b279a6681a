"""No proof may have a counterexample. Each test draws a call first, and then rules that this call is a model of."""

import os
from random import Random

import pytest

from opspec.expr.lower import evaluator
from opspec.expr.nodes import Not, arguments
from opspec.expr.parser import parse
from opspec.logic import always_passes, conflict, entails, no_call_passes, possible_values
from opspec.spec.call import Scalar, Tensor, Unknown
from opspec.validate.facts import facts_of
from tests.random_rules import PARAMS, random_rule
from tests.specs import make_spec

KINDS = make_spec(f"{PARAMS} w? k:int? flag:bool").kinds
SEEDS = range(int(os.environ.get("OPSPEC_LOGIC_SEEDS", "80")))

# Narrow grammars, whose rules often speak of the same terms.
LINKS = ["({B} or {B})", "({B} implies {B})", "({B} and {B})", "(not {B})"]
TESTS = ["{I} <= {I}", "{I} < {I}", "{I} == {I}", "{I} != {I}", "{I} in {{{C}, {C}}}", "{I} >= {C}", "{I} <= {C}"]
NUMBERS = {
    "C": ["-7", "-2", "-1", "0", "1", "2", "3", "4", "6", "80", "100"],
    "I": [
        *("n", "k", "n", "k", "rank(x)", "{C}", "({I} + {I})", "({I} - {I})", "({I} * {I})", "({I} * {C})"),
        *("({I} // {I})", "({I} % {I})", "({I} % {C})", "ceil_div({I}, {I})", "min({I}, {I})", "max({I}, {I})"),
        *("abs({I})", "({I} if {B} else {I})", "({I} if {B} else unknown())", "itemsize(dtype(x))", "pow({C}, 2)"),
    ],
    "B": ["flag", "power_of_two({I})", *TESTS, *TESTS, *LINKS],
}
SHAPES = {
    "C": ["-3", "-2", "-1", "0", "1", "2", "3"],
    "I": ["n", "{C}", "len({L})", "product({L})", "{L}[{C}]", "{L}[{C}]", "{L}[n]", "({I} * {I})"],
    "L": [
        *("shape(x)", "shape(y)", "shape(w)", "dims") * 2,
        *("[{I}]", "[{I}, {I}]", "{L}[{C}:]", "{L}[:{C}]", "{L}[{C}:{C}]", "{L}[:n]", "({L} + {L})"),
        *("broadcast({L}, {L})", "shape(xs[{C}])", "({L} if {B} else {L})"),
    ],
    "B": [
        *("present(w)", *TESTS, *LINKS, *["{L} == {L}"] * 5, "broadcastable({L}, {L})", "broadcasts_to({L}, {L})"),
        *("{I} in {L}", "all(d > {I} for d in {S})", "any(d == {I} for d in {S})"),
        *("all(shape(t) == {S} for t in xs)", "all({S}[i] <= {S}[i] for i in range(n))"),
    ],
    "S": ["shape(x)", "shape(y)", "dims", "shape(w)[1:]"],
}
OTHERS = {
    "C": ["-1", "0", "0.5", "1", "1.0", "2.5"],
    "F": ["p", "p", "alpha", "n", "{C}", "({F} / {F})", "({F} * {F})", "abs({F})"],
    "D": ["dtype(x)", "dtype(w)", "dtype(alpha)", "int8", "complex64", "promote({D}, {D})", "promote(alpha, {D})"],
    "B": [
        *("flag", "present(w)", 'mode == "a"', 'mode in {{"b", "c"}}', "is_public(format(x))", "format(x) == ND"),
        *("{F} < {F}", "{F} >= {F}", "{F} == {F}", "{F} in {{{C}, {C}}}", "{D} == {D}", "castable({D}, {D})"),
        *("promotable({D}, {D})", "{D} in {{int8, uint16, float16}}", "({B}) == ({B})", *LINKS),
    ],
}


def drawn(random, grammar, symbol="B", depth=2):
    if grammar is None:
        return random_rule(random, depth)

    class Parts:
        def __getitem__(self, inner):
            return drawn(random, grammar, inner, depth - 1)

    forms = [form for form in grammar[symbol] if depth > 0 or "{" not in form.replace("{C}", "")]
    return random.choice(forms).format_map(Parts())


def random_call(random):
    def dtype():
        return random.choice(["int8", "uint16", "float16", "complex64", "bool"])

    def shape():
        return tuple(random.choices([0, 1, 1, 2, 2, 2, 3], k=random.randrange(4)))

    def tensor():
        dims = random.choice([common, common[1:], shape()])
        return Tensor(dims, dtype(), random.choice(["ND", "FRACTAL_NZ"]), data=random.choice([None, (0.0, 2.0)]))

    def number():
        return random.choice([random.randint(-3, 4), random.randint(0, 4), random.randint(-100, 200)])

    common = shape()
    call = {
        "x": tensor(),
        "y": tensor(),
        "w": random.choice([None, tensor()]),
        "n": number(),
        "xs": tuple(tensor() for _ in range(random.randrange(3))),
        "k": random.choice([None, number(), number()]),
        "dims": random.choice([common, (-1, 2), shape()]),
        "flag": random.random() < 0.5,
        "p": random.choice([-0.0, 0.5, 1.0, 2.0, -1.0, float("inf"), float("nan")]),
        "alpha": random.choice([Scalar(None, "complex64"), Scalar(0.5, dtype()), Scalar(1, dtype())]),
        "mode": random.choice("abc"),
    }
    call |= {
        "z": tensor(), "from": number(), "keep": call["flag"], "flags": (True, False), "ps": (0.5, call["p"]),
        "alphas": (call["alpha"],), "to": dtype(), "layout": "ND", "handle": Unknown(),
    }  # fmt: skip
    return {name: facts_of(call[name]) for name in KINDS}


def plain_facts(random, call):
    """Some of the call's own values. With these known, a wrong inference soon meets a contradiction."""
    facts = [f"n == {call['n']}", f"dims == {list(call['dims'])}", "not p < 1", "not p >= 1"]
    for name in "xy":
        facts += [f"shape({name}) == {list(call[name].shape)}", f"dtype({name}) == {call[name].dtype}"]
    return [fact for fact in map(parse, facts) if evaluator(fact, KINDS)(call) and random.random() < 0.6]


@pytest.mark.parametrize("grammar", [NUMBERS, SHAPES, OTHERS, None], ids=["numbers", "shapes", "others", "all"])
def test_no_answer_is_refuted_by_a_call(grammar):
    for seed in SEEDS:
        random = Random(seed)
        call = random_call(random)
        texts = [drawn(random, grammar, depth=random.choice([1, 2, 2, 3])) for _ in range(random.choice([4, 12, 25]))]
        results = {rule: evaluator(rule, KINDS)(call) for rule in map(parse, texts)}
        results |= dict.fromkeys(plain_facts(random, call), True)
        facts = [rule if result else Not(rule) for rule, result in results.items() if result is not None]
        # The checks are not asked about integers that overflow.
        undecided = [parse(text) for text in texts if results[parse(text)] is None and "92233" not in text]
        passed = facts + undecided + [Not(rule) for rule in undecided]

        on_given = [fact for fact in facts if all(call[name] is not None for name in arguments(fact))]
        assert conflict(on_given, KINDS) is None, seed
        assert no_call_passes(passed, KINDS, {"w", "k"}) is None, seed
        if facts:
            assert not entails(facts[1:], Not(facts[0]), KINDS), seed
            assert not always_passes(passed[1:], Not(facts[0]), KINDS, {"w", "k"}), seed
        for term in map(parse, ["n", "rank(x)", "shape(y)[-1]", "dtype(x)", "mode", "flag"]):
            value, possible = evaluator(term, KINDS)(call), possible_values(facts, term, KINDS)
            assert value is None or possible is None or value in possible, (seed, term)
