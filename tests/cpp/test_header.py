"""What a header says, and that page text stays text in it."""

import random

import pytest
from msgspec.structs import replace

from opspec.cpp.header import render
from opspec.cpp.layout import WIDTH, comment
from opspec.cpp.spelling import identifiers, literal, snake_case
from opspec.spec.model import Place, Statement
from tests.cpp.building import run_program
from tests.random_rules import PARAMS, random_rule
from tests.specs import make_spec


def parts(spec):
    preface, _, code = render(spec, "Demo").text.partition("#ifndef")
    return preface, code


def test_the_preface_lists_what_is_not_checked():
    unread = Statement(line=9, text="其余情况参见附录", status="unread")
    contents, duty = "all(v >= 0 for v in values(x))", "rank(x) < 5"
    preface, code = parts(make_spec("x", contents, (duty, {"enforced": False}), statements=(unread,)))
    for text in (unread.text, contents, duty):
        assert text in preface
        assert text not in code


@pytest.mark.parametrize(
    ("rule", "checked"),
    [
        ("rank(x) == 1 and ascending(values(x))", True),
        ("rank(x) == 1 implies ascending(values(x))", False),
        ("values(x)[0] > 0 and rank(x) == 1", False),
        ("rank(x) not in {1, len(values(x))}", True),
        ("all(d > values(x)[0] for d in shape(x))", False),
        ("any(d > values(x)[0] for d in shape(x))", True),
    ],
)
def test_a_rule_on_contents_is_kept_if_it_can_fail_without_them(rule, checked):
    preface, code = parts(make_spec("x", rule))
    assert (rule in preface, rule in code) == (True, checked)


def test_line_numbers_stay_out():
    spec = make_spec("x", "rank(x) == 1")
    moved = tuple(replace(rule, places=(replace(rule.places[0], line=99),)) for rule in spec.rules)
    assert render(replace(spec, rules=moved), "Demo") == render(spec, "Demo")


def test_rules_share_their_condition():
    _, code = parts(make_spec("x y keep:bool", "keep implies rank(x) == 1", "keep implies rank(y) == 1"))
    assert code.count("if (keep) {") == 1


def test_awkward_names_and_text_stay_harmless(tmp_path):
    spec = make_spec(
        "int reporter:tensor? product:tensor_list Sum:int_list errno:float_list 模式:int",
        "contiguous(int)",
        'all(Sum[0] == arg("模式") for sum in product)',
    )
    text = 'a \\\n#error comment\r#error return */ "%s%n" \u202e ??/'
    rules = tuple(replace(rule, id=text, places=(Place(line=1, text=text),)) for rule in spec.rules)
    spec = replace(spec, name=text, doc=text, rules=rules, statements=(Statement(line=1, text=text, status="unread"),))
    done = run_program("plain.cpp", [render(spec, "Demo")], tmp_path, "-trigraphs")
    assert done.returncode == 0
    assert '"%s%n"   ??/]' in done.stderr


def test_lines_fit():
    rng = random.Random(5)
    spec = make_spec(PARAMS, *(random_rule(rng, depth=2) for _ in range(200)))
    spec = replace(spec, rules=tuple(replace(rule, id=f"rule-{n}") for n, rule in enumerate(spec.rules)))
    assert [line for line in render(spec, "Demo").text.splitlines() if len(line) > WIDTH] == []
    assert [len(line) for line in comment("维度，" * 30)] == [61, 35]


def test_spellings():
    assert list(identifiers(["N", "n", "class", "2d", "aclTensor"]).values()) == [
        "n", "nArg", "classArg", "arg2d", "argaclTensor",
    ]  # fmt: skip
    assert [snake_case(name) for name in ("aclnnMaxPool2dV2", "BNInferGrad")] == [
        "aclnn_max_pool2d_v2",
        "bn_infer_grad",
    ]
    assert [literal(each) for each in (True, -(2**63), 2**63, float("-inf"), float("nan"))] == [
        "true", "INT64_MIN", "9223372036854775808ULL", "-INFINITY", "NAN",
    ]  # fmt: skip
