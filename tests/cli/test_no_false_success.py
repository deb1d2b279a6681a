"""No command passes on a merge conflict, or with nothing to work on."""

import json
from pathlib import Path

import pytest

import opspec
from tests.pages import line_of

ROW = "| indices | 输入 |"
CONFLICT = "<<<<<<< HEAD\n| a | 输入 | 甲。 | INT32 | ND |\n=======\n| b | 输入 | 乙。 | INT32 | ND |\n>>>>>>> topic\n"
READERS = [
    ["spec"],
    ["coverage"],
    ["gen", "cpp", "-o", "out"],
    ["gen", "tests"],
    ["gen", "tests", "--format", "ttk", "-o", "out"],
    ["explain", "SparseSegmentMean"],
]


@pytest.mark.parametrize(
    "words",
    [
        *READERS,
        ["lint"],
        ["lint", "--select", "link", "--exit-zero"],
        ["lint", "--fix", "--unsafe-fixes"],
        ["rename", "A3", "新名字"],
        ["site", "-o", "out"],
    ],
    ids=" ".join,
)
def test_a_conflict_in_a_page_is_an_error_with_its_place(cli, page, edit, words):
    edit(ROW, CONFLICT + ROW)
    before = page.read_text("utf-8")
    result = cli(*words, page.parent)
    assert result.status == 2
    assert f"{page}:{line_of(before, '<<<<<<<')}: a merge conflict marker" in result.err
    assert page.read_text("utf-8") == before


def test_a_conflict_gives_no_verdict_and_no_spec(cli, page, edit):
    edit(ROW, CONFLICT + ROW)
    Path("calls.jsonl").write_text(json.dumps({"doc": str(page), "api": "SparseSegmentMean", "args": {}}))
    result = cli("check", "calls.jsonl")
    assert (result.status, "merge conflict" in result.out) == (2, True)
    for path in (page, page.parent):
        with pytest.raises(opspec.OpspecError, match="merge conflict"):
            opspec.load(path)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# 指南\n\n" + CONFLICT, 3),
        (("# 指南\n\n" + CONFLICT).replace("\n", "\r\n"), 3),
        ("\ufeff" + CONFLICT, 1),
        ("文字\n>>>>>>> topic\n", 2),
        ("| a |\n|---|\n| 1 |\n=======\n| 2 |\n", 4),
        ("## 函数原型\n\n```cpp\n" + CONFLICT + "```\n", 4),
        ("# 解决冲突\n\n```text\n" + CONFLICT + "```\n", None),
        ("标题\n=======\n\n>>>>>>>>>> 1\n\n`<<<<<<< HEAD`\n", None),
    ],
)
def test_what_counts_as_a_conflict(cli, ops, text, line):
    Path("guide.md").write_bytes(text.encode())
    result = cli("lint", "guide.md")
    assert (result.status, f"guide.md:{line}: a merge conflict" in result.err) == ((2, True) if line else (0, False))


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("ops/.opspec.yaml", ["lint", "ops"]),
        ("a.spec.yaml", ["spec", "a.spec.yaml"]),
        ("ops/.opspec-baseline.json", ["lint", "ops", "--write-baseline"]),
        ("ops/optim/apply_ftrl/op_host/apply_ftrl_def.cpp", ["gen", "cpp", "ops", "-o", "out"]),
        ("ops/optim/apply_ftrl/op_host/apply_ftrl_def.cpp", ["new", "ops/optim/apply_ftrl", "--stdout"]),
    ],
)
def test_a_conflict_in_another_file_is_named(cli, ops, file, words):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text("\n" + CONFLICT, "utf-8")
    result = cli(*words)
    assert (result.status, f"{file}:2: a merge conflict marker" in result.err) == (2, True)


def test_a_page_that_cannot_be_read_keeps_its_baseline_entries(cli, page, edit):
    cli("lint", "ops", "--write-baseline")
    before = Path("ops/.opspec-baseline.json").read_text("utf-8")
    assert "sparse_segment_mean/README.md" in before
    edit(ROW, CONFLICT + ROW)
    assert cli("lint", "ops", "--write-baseline").status == 2
    assert "sparse_segment_mean/README.md" in Path("ops/.opspec-baseline.json").read_text("utf-8")


@pytest.mark.parametrize("path", ["ops/docs", "ops/docs/zh/op_list.md"])
@pytest.mark.parametrize("words", [*READERS, ["spec", "-q", "--format", "json"]], ids=" ".join)
def test_a_path_with_no_operator_page_is_an_error(cli, ops, words, path):
    result = cli(*words, path)
    assert (result.status, result.out, "no operator" in result.err, Path("out").exists()) == (2, "", True, False)


def test_a_product_that_gives_no_case_is_an_error(cli, page):
    result = cli("gen", "tests", page, "--soc", "kirinx90")
    assert (result.status, "no case was generated for kirinx90" in result.err) == (2, True)


def test_lint_needs_a_page_unless_the_named_ones_are_excluded(cli, ops, page):
    Path("empty").mkdir()
    assert (cli("lint", "empty").status, cli("lint", "ops/CMakeLists.txt").status) == (2, 2)
    Path("ops/.opspec.yaml").write_text("exclude: [index/]")
    assert cli("lint", page).status == 0
