import shutil
from pathlib import Path

import pytest

import opspec

OPS = Path(__file__).parents[2] / "ops"
DEFINITION = """class Demo : public OpDef {
    Demo(const char* name) : OpDef(name) {
        this->Input("var").DataType({DT_FLOAT, DT_BF16}).Format({FORMAT_ND, FORMAT_ND});
        this->Input("xs").ParamType(DYNAMIC).DataType({DT_INT8});
        this->Input("bias").ParamType(OPTIONAL).DataType({DT_INT32});
        this->Output("var").DataType({DT_FLOAT, DT_BF16});
        this->Attr("mode").AttrType(OPTIONAL).String("a|<b>");
        this->Attr("pads").AttrType(OPTIONAL).ListInt({0, 1});
        this->AICore().AddConfig("ascend950");
        OpAICoreConfig old;
        old.Input("var").DataType({DT_FLOAT});
        this->AICore().AddConfig("ascend310p", old);
    }
};"""
HEADER = """/** @param [in] self: 数据类型支持FLOAT16、INT8，数据格式支持ND。 */
aclnnStatus aclnnDemoGetWorkspaceSize(const aclTensor* self, const aclTensor* biasOptional, int64_t dim,
    const aclTensor* y, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDemo(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
aclnnStatus aclnnInplaceDemoGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceDemo(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);
"""


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"op_host/demo_def.cpp": DEFINITION, "op_api/aclnn_demo.h": HEADER}.items():
        Path("demo", name).parent.mkdir(parents=True)
        Path("demo", name).write_text(text, "utf-8")
    return Path("demo")


def summary(spec):
    return [(p.name, p.role, p.kind.value, p.optional, p.default, p.dtypes) for p in spec.params]


def test_a_readme_reads_back_as_its_definition(cli, demo):
    assert cli("new", demo / "op_host/demo_def.cpp").out == "demo/README.md\n"
    spec = opspec.load(demo / "README.md")
    assert spec.products == {"ascend950": True, "ascend310p": True}
    assert [row[:5] for row in summary(spec)] == [
        ("var", "inout", "tensor", False, None),
        ("xs", "input", "tensor_list", False, None),
        ("bias", "input", "tensor", True, None),
        ("mode", "attr", "string", True, "a|<b>"),
        ("pads", "attr", "int_list", True, (0, 1)),
    ]
    assert "dtype(var) == float32" in [rule.expr for rule in spec.rules_for("ascend310p")]
    assert "dtype(var) in {float32, bfloat16}" in [rule.expr for rule in spec.rules_for("ascend950")]
    assert "<b>" not in (demo / "README.md").read_text("utf-8")


def test_an_api_page_reads_back_as_its_header(cli, demo):
    assert cli("new", demo / "op_api/aclnn_demo.h").out == "demo/docs/aclnnDemo&aclnnInplaceDemo.md\n"
    [page] = (demo / "docs").iterdir()
    assert summary(opspec.load(page, name="aclnnDemo")) == [
        ("self", "input", "tensor", False, None, ("float16", "int8")),
        ("biasOptional", "input", "tensor", True, None, ("int32",)),
        ("dim", "input", "int", False, None, ()),
        ("y", "output", "tensor", False, None, ()),
    ]
    assert summary(opspec.load(page, name="aclnnInplaceDemo"))[0][:2] == ("selfRef", "inout")


def test_drafts_lint_clean_but_for_their_marks(cli, demo):
    shutil.copytree(OPS, "ops", ignore=shutil.ignore_patterns("*.md"))
    assert cli("new", demo, *(path.parent for path in Path("ops").glob("*/*/op_host"))).status == 0
    findings = cli("lint", "--extend-select", "drift", "--format", "jsonl").rows
    assert {finding["rule"] for finding in findings} == {"section/unfinished-draft"}
    assert len({finding["path"] for finding in findings}) == 7


def test_no_page_is_overwritten_or_doubled(cli, demo):
    (demo / "docs").mkdir()
    pages = [demo / "readme.md", demo / "docs/aclnnDemo.md"]
    for page in pages:
        page.write_text("mine")
    result = cli("new", demo)
    assert (result.status, result.out) == (2, "")
    assert "readme.md exists" in result.err
    assert {page: page.read_text() for page in demo.rglob("*.md")} == dict.fromkeys(pages, "mine")
    assert "# Demo\n" in cli("new", "--stdout", demo).out


def test_the_tree_s_product_names_are_used(cli, demo):
    Path(".opspec.yaml").write_text('product_names: "2026-08"\n')
    assert "<term>Ascend 950PR/Ascend 950DT</term>" in cli("new", "--stdout", demo).out


def test_nothing_is_written_through_a_link_that_leaves_the_tree(cli, demo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (demo / "docs").symlink_to(outside)
    assert cli("new", demo / "op_api/aclnn_demo.h").status == 2
    assert not list(outside.iterdir())


@pytest.mark.parametrize(("source", "message"), [("missing", "no such file"), ("demo/op_api", "found no class")])
def test_bad_sources_are_named(cli, demo, source, message):
    result = cli("new", source)
    assert result.status == 2
    assert f"{source}: {message}" in result.err


def test_the_current_folder_is_the_default(cli, demo, monkeypatch):
    monkeypatch.chdir(demo)
    assert cli("new").out.split() == ["README.md", "docs/aclnnDemo&aclnnInplaceDemo.md"]
