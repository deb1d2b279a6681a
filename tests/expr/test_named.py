import pickle
import random

import msgspec
import pytest

from opspec.expr.loops import body_at
from opspec.expr.lower import evaluator
from opspec.expr.named import Definition, inlined, named_values, show_in_full
from opspec.expr.nodes import Apply, Arg, Compare, Const, Format, Named, Over, Var, arguments
from opspec.expr.parser import ExprError, parse
from opspec.expr.printer import show
from opspec.expr.typecheck import check_rule
from opspec.spec.files import dump_json, dump_yaml
from opspec.spec.model import OpSpec, Rule
from opspec.spec.reading import parse_specs
from opspec.validate.facts import facts_of
from tests.random_rules import random_arguments, random_spec
from tests.specs import make_spec

N2 = Named("N2", parse('shape(key)[2] if layout == "BSND" else unknown()'))
G = Named("G", parse("heads // N2", (N2,)))
KINDS = make_spec("key heads:int layout:string dims:int_list").kinds


def test_a_rule_shows_the_name_and_keeps_the_value():
    tree = Compare("<=", G, Const(64))
    rule = Rule.of(tree, id="g")
    assert (rule.expr, rule.tree, arguments(tree)) == ("G <= 64", tree, ("heads", "layout", "key"))
    spec = OpSpec(doc="", name="", layer="aclnn", rules=(rule, Rule.of(parse("N2 > 0", (N2,)), id="n")))
    assert spec.definitions == (Definition("N2", show(N2.value)), Definition("G", "heads // N2"))
    assert show_in_full(tree) == f"G <= 64 where N2 = {show(N2.value)}; G = heads // N2"
    assert show_in_full(parse("heads > 0")) == "heads > 0"


@pytest.mark.parametrize("name", ["ND", "float16", "rank", "all", "arg", "named", "in", "lambda", "None", "头数"])
def test_any_name_can_be_written_beside_what_it_looks_like(name):
    named = Named(name, Const(1))
    tree = Apply("f", (named, Format("ND"), Apply("rank", (Arg("x"),))))
    assert parse(show(tree), (named,)) == tree


@pytest.mark.parametrize("seed", range(20))
def test_trees_survive_files_the_cache_and_workers(seed):
    spec = random_spec(random.Random(seed), 5)
    copies = [
        *parse_specs(dump_yaml(spec), "a.yaml"),
        *parse_specs(dump_json(spec), "a.json"),
        msgspec.msgpack.decode(msgspec.msgpack.encode(spec), type=OpSpec),
        pickle.loads(pickle.dumps(spec)),
    ]
    for copy in copies:
        assert copy == spec
        assert [rule.tree for rule in copy.rules] == [rule.tree for rule in spec.rules]


def test_a_name_means_exactly_its_value():
    rng = random.Random(1)
    for _ in range(20):
        spec = random_spec(rng, 5, depth=2)
        # Written out, a value's loop could hide the variable of a loop around it.
        trees = [rule.tree for rule in spec.rules if " for " not in rule.expr]
        pairs = [(evaluator(tree, spec.kinds), evaluator(inlined(tree), spec.kinds)) for tree in trees]
        for _ in range(30):
            facts = {name: facts_of(given) for name, given in random_arguments(rng, True).items()}
            assert [named(facts) for named, _ in pairs] == [plain(facts) for _, plain in pairs]


def test_a_value_keeps_its_own_loop_variable():
    total = Named("T", parse("sum(v for v in dims)"))
    rule = parse("all(v < T for v in dims)", (total,))
    check_rule(rule, KINDS)
    assert body_at(rule, 0) == parse("dims[0] < T", (total,))
    assert evaluator(rule, KINDS)({"dims": (1, 2)}) is True


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (Compare(">", Named("heads", Const(1)), Const(0)), "also a parameter"),
        (Compare(">", Named("a b", Const(1)), Const(0)), "cannot name a value"),
        (Apply("contiguous", (Named("K", Arg("key")),)), "is of kind tensor"),
        (Over("all", "v", Arg("dims"), Compare(">", Named("N", Var("v")), Const(0))), "no parameter 'v'"),
        (Over("all", "N2", Arg("dims"), Compare(">", N2, Var("N2"))), "loop variable"),
    ],
)
def test_a_bad_name_is_explained(tree, message):
    with pytest.raises(ExprError, match=message):
        check_rule(tree, KINDS)


def test_a_name_has_one_value():
    with pytest.raises(ExprError, match="N2 has two values"):
        named_values([G, Named("N2", Const(1))])


def test_values_that_multiply_are_refused():
    named = (Named("A0", Arg("heads")),)
    with pytest.raises(ExprError, match="written out"):
        for number in range(1, 30):
            named += (Named(f"A{number}", parse(f"A{number - 1} + A{number - 1}", named)),)
