import pytest

from opspec.catalog.products import PRODUCTS
from opspec.extract.page import read_page
from tests.pages import line_of, readme

ROWS = ("x | 输入 | 输入张量。 | FLOAT | ND", "k | 属性 | 个数。 | INT64 | -", "y | 输出 | 结果。 | FLOAT | ND")


def spec_with(constraints):
    text = readme(*ROWS, constraints=constraints)
    (spec,) = read_page(text, "op/README.md", PRODUCTS).specs
    return spec, text


def stated(spec):
    return {rule.expr: rule for rule in spec.rules if rule.origin != "table"}


def test_a_comment_supplies_the_rule_of_an_unread_sentence():
    spec, _ = spec_with("- k须是个好数。<!-- opspec: k % 3 == 0 -->")
    assert list(stated(spec)) == ["k % 3 == 0"]
    assert "unread" not in {statement.status for statement in spec.statements}


@pytest.mark.parametrize(
    ("comment", "rules"),
    [
        ("k < 9", ["k > 0", "k < 9"]),
        ("replace k >= 0", ["k >= 0"]),
        ("Replace：k ≥ 0", ["k >= 0"]),
        ("ignore", []),
    ],
)
def test_add_replace_and_ignore(comment, rules):
    assert list(stated(spec_with(f"- k必须大于0。<!-- opspec: {comment} -->")[0])) == rules


def test_ignore_covers_the_bullets_under_it():
    assert stated(spec_with("- 约束： <!-- opspec: ignore -->\n  - k必须大于0。")[0]) == {}


def test_ignore_by_id():
    text = "- k必须大于0且x为2维。"
    rule_id = stated(spec_with(text)[0])["k > 0"].id
    assert list(stated(spec_with(f"{text}\n\n<!-- opspec: ignore {rule_id} -->")[0])) == ["rank(x) == 2"]


def test_a_duty_is_not_enforced():
    spec, _ = spec_with("<!-- opspec: duty distinct(values(x)) -->")
    assert not stated(spec)["distinct(values(x))"].enforced


def test_a_comment_inherits_the_product():
    spec, _ = spec_with("- Atlas A2系列产品：\n  - k须是个好数。<!-- opspec: k == 3 -->")
    assert stated(spec)["k == 3"].products == ("ascend910b",)


def test_a_name_is_mapped():
    spec, _ = spec_with("<!-- opspec: name x = features -->")
    assert [param.ir_name for param in spec.params] == ["features", None, None]


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("rank(z) == 2", "no parameter 'z'"),
        ("rank(x) ==", "cannot read the rule"),
        ("rank(x)", "bool is needed"),
        ("ignore rank-x-000000", "no rule 'rank-x-000000'"),
        ("name x", "PARAMETER = NAME_IN_DEFINITION"),
        ("replace", "gives no rule"),
    ],
)
def test_a_bad_comment_is_located_and_changes_nothing(comment, message):
    spec, text = spec_with(f"- x为2维。\n- k必须大于0。<!-- opspec: {comment} -->")
    (fault,) = spec.diagnostics
    assert (fault.code, fault.line) == ("bad-comment", line_of(text, "<!-- opspec"))
    assert message in fault.message
    assert list(stated(spec)) == ["rank(x) == 2", "k > 0"]
