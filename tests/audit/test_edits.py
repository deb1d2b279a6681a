"""Proposed edits: in the page's wording, and only where they end the disagreement."""

import subprocess

import pytest

from tests.audit.conftest import PAGE

ON_A2 = "GetCurrentPlatformInfo().GetSocVersion() == SocVersion::ASCEND910B"


def applied(demo):
    """The page after the patch, which must leave nothing to find."""
    subprocess.run(["git", "apply"], input=demo.cli("audit", "--diff").out.encode(), check=True)
    assert demo.findings() == []
    return demo.text(PAGE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("FLOAT、FLOAT16、INT32", "FLOAT、FLOAT16、INT32、BFLOAT16"),
        ("FLOAT, FLOAT16, INT32", "FLOAT, FLOAT16, INT32, BFLOAT16"),
        ("float、float16或int32", "float、float16、bfloat16或int32"),
    ],
)
def test_a_dtype_that_the_cases_use_is_added(demo, before, after):
    demo.page("FLOAT、FLOAT16、INT32", before)
    demo.code("DT_INT32}", "DT_INT32, DT_BF16}")
    demo.cases(("bf16", [2], 1))
    assert f"| {after} |" in applied(demo)


def test_no_dtype_is_added_on_the_word_of_the_wrapper_alone(demo):
    demo.code("DT_INT32}", "DT_INT32, DT_BF16}")
    assert [(each["kind"], each["diff"]) for each in demo.findings()] == [("code-accepts", None)]


def test_a_dtype_that_the_wrapper_rejects_is_removed(demo):
    demo.write(PAGE, "\ufeff" + demo.text(PAGE).replace("\n", "\r\n"))
    before = demo.text(PAGE)
    demo.code("DT_FLOAT16, DT_INT32", "DT_INT32")
    assert applied(demo) == before.replace("FLOAT、FLOAT16、INT32", "FLOAT、INT32")


def test_a_dtype_that_fails_on_one_product_gets_a_note(demo):
    demo.check(f"{ON_A2} && self->GetDataType() == DT_INT32")
    assert "- <term>Atlas A2系列产品</term>：self的数据类型不支持INT32。\n\n## 约束说明" in applied(demo)


def test_notes_are_marked_on_a_page_that_has_markers(demo):
    demo.page("示例。", '<!-- npu="950" id7 -->\n- <term>Ascend 950PR&950DT系列产品</term>：示例。\n<!-- end id7 -->')
    demo.check(f"{ON_A2} && self->GetDataType() == DT_INT32")
    demo.check(f"{ON_A2} && out->GetDataType() == DT_FLOAT16")
    text = applied(demo)
    assert ('<!-- npu="910b" id8 -->' in text, "<!-- end id9 -->" in text) == (True, True)
    assert demo.cli("lint", "--select", "marker").status == 0


@pytest.mark.parametrize(("cell", "limit", "after"), [("1-4", 3, "1-3"), ("-", 8, "0-8")])
def test_a_rank_limit_is_written_in_its_cell(demo, cell, limit, after):
    demo.page("| 1-4 |", f"| {cell} |")
    demo.code("(self, 4,", f"(self, {limit},")
    if cell == "-":
        demo.code("OP_CHECK_MIN_DIM(self, 1, return false);")
    assert f"INT32 | - | {after} |" in applied(demo)


def test_a_product_that_the_wrapper_refuses_is_crossed(demo):
    demo.check(ON_A2)
    assert "A2系列产品</term> | × |" in applied(demo)
