"""What a card shows of a spec."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

from opspec.catalog.products import PRODUCTS
from opspec.document.parse import parse_document
from opspec.extract.page import read_page
from opspec.site.cards.card import cards_of
from opspec.site.cards.dtypes import possible_dtypes
from opspec.site.cards.examples import PagePrograms
from opspec.site.cards.marks import Marks
from opspec.site.text.scope import Scopes
from opspec.spec.model import Statement
from tests.site.hard_tree import BLEND, PAGES, api_page
from tests.specs import make_spec


def cards(specs, text="", root=Path()):
    document = parse_document(text)
    scopes = Scopes(document, PRODUCTS)
    return cards_of(specs, PRODUCTS, Marks(document, scopes, specs), PagePrograms(root, specs, document, scopes), [])


def card_of(text, root):
    (root / "aclnnA.md").write_text(text, encoding="utf-8")
    [card] = cards(read_page(text, "aclnnA.md").specs, text, root)
    return card


BOTH, X_IS_FLOAT = "in {float32, int8}", "dtype(x) == float32"


@pytest.mark.parametrize(
    ("params", "rules", "name", "dtypes"),
    [
        ("x y", [X_IS_FLOAT, f"dtype(y) {BOTH}", "dtype(y) == dtype(x)"], "y", "float32"),
        ("x y?", [X_IS_FLOAT, f"dtype(y) {BOTH}", "dtype(y) == dtype(x)"], "y", "float32"),
        ("x? y", [X_IS_FLOAT, f"dtype(y) {BOTH}", "dtype(y) == dtype(x)"], "y", "float32 int8"),
        ("x y z", [X_IS_FLOAT, f"dtype(z) {BOTH}", "dtype(y) == dtype(x)", "dtype(z) == dtype(y)"], "z", "float32"),
        ("x y", [X_IS_FLOAT, f"dtype(y) {BOTH}", "dtype(y) == int8 implies dtype(x) == int8"], "y", "float32"),
        ("x y n:int", [X_IS_FLOAT, f"dtype(y) {BOTH}", "n > 0 implies dtype(y) == dtype(x)"], "y", "float32 int8"),
        ("x y:dtype", [X_IS_FLOAT, f"y {BOTH}", "y == dtype(x)"], "y", "float32"),
        ("x y", [X_IS_FLOAT, f"dtype(y) {BOTH}", ("dtype(y) == dtype(x)", {"enforced": False})], "y", "float32 int8"),
        ("x y", [X_IS_FLOAT, "dtype(y) in {int8, int32}", "dtype(y) == dtype(x)"], "y", "int32 int8"),
        (
            "x y:tensor_list",
            [X_IS_FLOAT, f"all(dtype(t) {BOTH} for t in y)", "all(dtype(t) == dtype(x) for t in y)"],
            "y",
            "float32",
        ),
    ],
)
def test_a_tick_allows_for_the_rules_that_tie_dtypes(params, rules, name, dtypes):
    assert sorted(possible_dtypes(make_spec(params, *rules), "ascend910b")[name]) == dtypes.split()


def test_the_matrix_and_the_main_input_differ_by_product(tmp_path):
    matrix = card_of(PAGES[f"{BLEND}.md"].replace("BlendNorm", "A"), tmp_path).matrix
    assert matrix.groups[0].names == ["x", "other"]
    assert (matrix.main.name, matrix.main.dtypes["ascend310p"]) == ("x", "float32 float16")


UNREAD = "- x须遵守无人能懂的约定。"
EVERY = ("ascend950", "ascend910_93", "ascend910b", "ascend310p")


@pytest.mark.parametrize(
    ("constraints", "edit", "examples"),
    [
        ("无。", ("", ""), [(EVERY, False)]),
        (UNREAD, ("", ""), [(EVERY, True)]),
        (UNREAD, ("int main", "int other"), []),
        (UNREAD, ("ACL_FLOAT16", "ACL_INT8"), []),
        (UNREAD, ("nullptr, 3,", "nullptr, rand(),"), []),
        (UNREAD, ("## 调用示例\n", "## 调用示例\n\n在Atlas A2系列产品上这样调用。\n"), [(("ascend910b",), True)]),
        (f"{UNREAD}\n- Atlas推理系列产品：x的数据类型不支持FLOAT16。", ("", ""), [(EVERY[:3], True)]),
        ("- Atlas推理系列产品：x须遵守无人能懂的约定。", ("", ""), [(EVERY[:3], False)]),
    ],
)
def test_an_example_is_confirmed_or_left_out(tmp_path, constraints, edit, examples):
    card = card_of(api_page("aclnnA", constraints).replace(*edit), tmp_path)
    assert [(example.products, example.from_page) for example in card.examples] == examples
    for example in card.examples:
        assert json.loads(unescape(re.sub("<[^>]*>", "", example.html)))["soc"] == example.products[0]


def test_ids_survive_an_edit_elsewhere(tmp_path):
    before, after = (card_of(api_page("aclnnA", first + UNREAD), tmp_path) for first in ("", "- mode必须大于0。\n"))
    assert {each.id for each in before.constraints} < {each.id for each in after.constraints}
    assert {rule.id for rule in before.spec.rules} < {each.id for each in before.constraints}


def test_ids_are_unique_in_a_page():
    spec = make_spec("x", statements=(Statement(line=1, text="128", status="unread"),) * 2)
    ids = [each.id for card in cards([spec] * 3) for each in card.constraints]
    assert len(set(ids)) == len(ids) == 9


def test_a_named_value_is_defined_once_and_rules_use_its_name():
    value = 'shape(x)[2] if layout == "BSND" else (shape(x)[1] if layout == "BNSD" else unknown())'
    [card] = cards([make_spec("x layout:string", "N2 >= 1", "N2 <= 8", where={"N2": value})])
    [named] = card.named_values
    assert [(each.words.english, each.case.english) for each in named.meanings] == [
        ("dim 2 of x", 'If layout is "BSND"'),
        ("dim 1 of x", 'If layout is "BNSD"'),
    ]
    assert [(each.words.english, each.uses) for each in card.constraints[:2]] == [
        ("N2 must be at least 1", (named.id,)),
        ("N2 must be at most 8", (named.id,)),
    ]


def test_an_unread_clause_stands_under_its_parameter_and_scenario():
    clause = Statement(line=9, text="128", status="unread", param="size", products=("ascend910b",), scenario="分页")
    [card] = cards([make_spec("size:int", statements=(clause,))])
    [group] = card.groups
    [listed] = group.scenarios["分页", "分页"]
    assert (group.param, listed.quotes[0].text, listed.shown_on) == ("size", "128", ("ascend910b",))
