"""A generated check never rejects what the operator's definition allows."""

import pytest

from opspec.cpp.header import render
from tests.cpp.definitions import make_definition
from tests.specs import make_spec

DEFINITION = make_definition(
    'Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16}).Format({ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ})',
    'Input("w").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_FLOAT})',
    'Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_BF16})',
    'Input("size").DataType({ge::DT_INT32, ge::DT_INT32})',
    'Output("y").DataType({ge::DT_FLOAT, ge::DT_BF16})',
    'Attr("axis").AttrType(OPTIONAL).Int(-1)',
    'AICore().AddConfig("ascend950")',
)
PRODUCTS = {"ascend950": True, "ascend310p": True}


def left_out(*rules, params="x w? parts:tensor_list size:int? other? >y axis:int?", products=PRODUCTS):
    header = render(make_spec(params, *rules, layer="operator", products=products), "Demo", DEFINITION)
    for omission in header.left_out:
        assert omission.text in header.text.partition("#ifndef")[0].replace("\n//    ", "")
        assert f'"{omission.rule}"' not in header.text
    return [omission.text for omission in header.left_out]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("dtype(x) in {float32, float16}", "the definition allows bfloat16 for x"),
        (("dtype(x) == float32", {"products": ("ascend950",)}), "the definition allows bfloat16 for x"),
        ("all(dtype(t) != bfloat16 for t in parts)", "the definition allows bfloat16 for parts"),
        ("dtype(w) == dtype(x)", "the definition allows float32 for w, bfloat16 for x"),
        ("is_public(format(x))", "the definition allows FRACTAL_NZ for x"),
        ("axis >= 0", "the definition allows axis to default to -1"),
        ("present(w)", "the definition makes w optional"),
        ("rank(x) == 1 implies not present(axis)", "axis has a default in the definition, so it is always given"),
        (
            "rank(other) == rank(x)",
            "the definition has no other; if it has another name there, add <!-- opspec: name other = NAME -->",
        ),
        ("size > 0", "size is of kind int on the page, but the definition has it as required input"),
    ],
)
def test_a_rule_is_left_out(rule, reason):
    assert left_out(rule) == [reason]


@pytest.mark.parametrize(
    "rule",
    [
        "dtype(x) in {float32, float16, bfloat16}",
        ("dtype(x) == float32", {"products": ("ascend310p",)}),
        "dtype(y) == dtype(x)",
        "rank(x) > 2 implies dtype(x) == float32",
        "present(w) implies rank(x) == 2",
        "-rank(x) <= axis < rank(x)",
    ],
)
def test_a_rule_is_kept(rule):
    assert left_out(rule) == []


def test_a_required_attribute_with_a_default_is_not_worth_a_report():
    assert left_out(params="axis:int") == []


def test_a_product_that_the_definition_configures_is_not_rejected():
    assert left_out(products={"ascend950": False}) == [
        "the page marks ascend950 as unsupported, but the definition configures it"
    ]


def test_a_list_that_the_page_calls_a_tensor():
    assert left_out(params="parts") == [
        "parts is one tensor on the page but a list in the definition; only its first is checked"
    ]
