"""A generated check rejects no call that the tree makes."""

import shutil
import subprocess
from pathlib import Path

import pytest

from opspec.cpp.compiler import UPSTREAM_WARNINGS, compile_cpp
from opspec.cpp.header import render
from opspec.cpp.runtime import runtime_files
from opspec.cpp.selection import Refuted
from tests.audit.conftest import CASES, PAGE
from tests.cpp.test_ops import OPS, cmake
from tests.specs import make_spec

HEADER = "out/aclnn_demo_check.h"
MAIN = """#define OPSPEC_WITHOUT_CANN
#include "{header}"
#include "opspec/plain.h"
using namespace opspec;
void Log(const Reporter& to, const Violation& what) {{
    std::printf("%s:%s ", to.onFailure == OnFailure::LOG_ONLY ? "warning" : "error", what.rule);
}}
int main() {{
    const Reporter log{{Log, nullptr}};
    const plain::TensorDesc desc{{{{4, {dim}}}, DT_FLOAT16}};
    const Tensor x = plain::View(desc);
    std::printf("%d", {call});
}}
"""


def printed(demo, header, call, dim=2):
    demo.write("main.cpp", MAIN.format(header=header, call=call, dim=dim))
    compile_cpp([*UPSTREAM_WARNINGS, "-I", "out", "main.cpp", "-o", "main"])
    return subprocess.run(["./main"], capture_output=True, text=True, check=True).stdout.split()


def test_a_refuted_rule_is_logged_and_the_others_are_enforced(demo):
    demo.cases(("fp32", [2], 70))
    (rule,) = (each["rule"] for each in demo.findings())
    outcome = demo.cli("gen", "cpp", "-o", "out")
    assert f"{PAGE}:{demo.line(PAGE, '| count')}: {rule} is log-only: refuted by {CASES}:2" in outcome.out
    assert f"// Log-only: refuted by {CASES}:2\n    OPSPEC_WARN(" in demo.text(HEADER)
    calls = (f"CheckAclnnDemoRules(log, Product::ASCEND910B, x, Int(70), {out})" for out in ("x", "{}"))
    passing, failing = (printed(demo, HEADER, call) for call in calls)
    assert (passing, failing[-1]) == ([f"warning:{rule}", "0"], "161001")


def test_each_form_of_check_can_be_log_only(demo):
    null, each = ("present(y)", {"code": 161001}), "all(d > 0 for d in shape(x))"
    spec = make_spec("x y", null, each, products={"ascend910b": False, "ascend910": False})
    rules = [rule.id for rule in spec.rules]
    refuted = Refuted(dict.fromkeys([*rules, "negative-dim"], "a\\"), {"ascend910b": "b:1"})
    for name, text in (runtime_files() | {"demo.h": render(spec, "Demo", None, refuted).text}).items():
        demo.write(f"out/{name}", text)
    out = printed(demo, "demo.h", "CheckDemoRules(log, Product::ASCEND910B, x, {})", dim=-1)
    assert {"warning:unsupported-product", "warning:negative-dim", "warning:present(y)"} <= set(out)
    assert out[-1] == "0"
    out = printed(demo, "demo.h", "CheckDemoRules(log, Product::ASCEND910B, x, x)", dim=0)
    assert " ".join(out).endswith(f"warning:{each} 0")
    assert printed(demo, "demo.h", "CheckDemoRules(log, Product::ASCEND910, x, x)")[-1] == "161002"


def test_strict_and_check_follow_the_page(demo):
    demo.cli("gen", "cpp", "-o", "out")
    before = demo.text(HEADER)
    demo.cases(("fp32", [2], 70))
    assert demo.cli("gen", "cpp", "-o", "out", "--strict", "--check").status == 0
    assert demo.cli("gen", "cpp", "-o", "out", "--check").status == 1
    assert demo.text(HEADER) == before
    assert demo.replay(demo.findings()[0]["call"], "cpp")["status"] == "invalid"


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_a_build_follows_the_cases(demo):
    demo.write(
        "CMakeLists.txt",
        f'cmake_minimum_required(VERSION 3.16)\nproject(demo NONE)\ninclude("{OPS.parent}/opspec/cpp/opspec.cmake")\n'
        "opspec_generate_checks(safe PAGES math)\nopspec_generate_checks(strict PAGES math STRICT)\n",
    )
    cmake("-S", ".", "-B", "build")
    demo.cases(("fp32", [2], 70))
    cmake("--build", "build", "--target", "safe_generate", "strict_generate")
    texts = [Path("build", target, "aclnn_demo_check.h").read_text("utf-8") for target in ("safe", "strict")]
    assert ["OPSPEC_WARN" in text for text in texts] == [True, False]
