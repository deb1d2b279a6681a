"""Whether the generated check can replace the wrapper's own."""

from pathlib import Path

import pytest

from tests.audit.conftest import WRAPPER

OWN_CHECKS = "CHECK_RET(CheckNotNull(self, out), ACLNN_ERR_PARAM_NULLPTR);"


def kept(demo):
    verdict = demo.verdict()
    assert verdict["verdict"] == "keep-lines"
    return [(each["line"], each["why"]) for each in verdict["keep"]]


def test_a_check_that_the_page_lacks_must_stay(demo):
    demo.check("count == 2")
    assert kept(demo) == [(demo.line(WRAPPER, "count == 2"), "no rule covers it")]


def test_the_check_of_a_refuted_rule_must_stay(demo):
    demo.code("count > 64", "count > 99")
    demo.cases(("fp32", [2], 70))
    assert kept(demo) == [(demo.line(WRAPPER, "count is"), "its rule is refuted, so is only logged")]


def test_a_check_that_the_search_did_not_reach_must_stay(demo):
    demo.check("count * count == 1369")
    assert kept(demo) == [(demo.line(WRAPPER, "1369"), "no call was found that it rejects")]


def test_an_early_return_must_stay(demo):
    demo.code("// between", "if (self->IsEmpty()) { return ACLNN_SUCCESS; }")
    assert [line for line, _ in kept(demo)] == [demo.line(WRAPPER, "IsEmpty")]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("count > 64", "count > 99", "would reject calls that the wrapper accepts"),
        ("// more", "return Mystery(self);", "cannot be followed"),
        ("// more", "while (true) {}", "cannot be followed"),
        ("// more", "return false;", "no call was found that both"),
        ("OP_CHECK_NULL(out, return false);", "if (!out) { return Mystery(); }", "answer is not known"),
        ("aclnnDemoGet", "aclnnOtherGet", "does not define"),
    ],
)
def test_not_yet_says_why(demo, old, new, reason):
    demo.code(old, new)
    verdict = demo.verdict()
    assert (verdict["verdict"], reason in verdict["reasons"][0]) == ("not-yet", True)


@pytest.mark.parametrize("committed", [False, True])
def test_a_wrapper_that_calls_the_generated_check_has_switched(demo, committed):
    if committed:
        demo.cli("gen", "cpp", "-o", "generated")
    demo.code("using namespace", '#include "aclnn_demo_check.h"\nusing namespace')
    demo.code("CHECK_RET(CheckArguments(self, count, out), ACLNN_ERR_PARAM_INVALID);")
    demo.code(OWN_CHECKS, "auto got = opspec::CheckAclnnDemo(self, count, out); CHECK_RET(got == ACLNN_SUCCESS, got);")
    assert (demo.verdict()["verdict"], demo.findings()) == ("switched", [])
    demo.code("count, out); CHECK", "count, out, opspec::OnFailure::LOG_ONLY); CHECK")
    assert demo.verdict()["verdict"] == "not-yet"


def test_the_demo_tree_is_clean(cli):
    outcome = cli("audit", Path(__file__).parents[2] / "ops")
    assert (outcome.status, "no findings" in outcome.err) == (0, True)
