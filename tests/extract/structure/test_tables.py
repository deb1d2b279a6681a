"""Columns and kinds that only a table's contents tell, and pages that only look like an operator's."""

import json

import pytest

import opspec
from opspec.extract.page import read_page
from tests.extract.structure.test_outlines import API_PAGE, outline, signature
from tests.pages import line_of, pipe_table, readme

X = "x | 输入 | 数据。 | FLOAT、FLOAT16 | ND"

OTHER_TEMPLATE = f"""# Scale算子

## 算子概述

缩放一个向量。

## 接口

### aclvecScale

#### 产品支持情况

- Atlas A2系列产品：支持

#### 函数原型

```cpp
aclvecStatus_t aclvecScale(int n, float *x)
```

#### 参数说明

{pipe_table("参数名 | 输入/输出 | 参数类型 | 说明", "n | 输入 | int32_t | 个数", "x | 输入 | float* | 向量")}

## 约束说明

见[指南](guide.md)。
"""


def spec_of(text):
    (spec,) = read_page(text, "demo/README.md").specs
    return spec


@pytest.mark.parametrize("title", ["支持的精度", "Precision", "可用的数", ""])
def test_a_dtype_column_is_known_by_its_cells(title):
    rows = X, "n | 属性 | 个数。 | INT | -", "y | 输出 | 结果。 | 与x一致 | ND"
    found = spec_of(readme(*rows, header=f"参数名 | 输入/输出/属性 | 介绍 | {title} | 布局"))
    usual = spec_of(readme(*rows))
    assert found.params[0].dtypes == ("float32", "float16")
    assert (found.params, found.rules) == (usual.params, usual.rules)


UNREADABLE = [
    ("描述 | 支持的精度", "数据。 | 半精度、单精度"),
    ("描述 | 可用的数", "数据。 | 大多数时候用FLOAT16"),
    ("A2精度 | 950精度", "FLOAT | FLOAT、BFLOAT16"),
    ("数据类型（A2） | 数据类型（950）", "FLOAT | FLOAT、BFLOAT16"),
]


@pytest.mark.parametrize(("titles", "cells"), UNREADABLE)
def test_dtypes_that_cannot_be_read_are_an_error(titles, cells):
    text = readme(f"x | 输入 | {cells}", header=f"参数名 | 输入/输出 | {titles}")
    page = read_page(text, "demo/README.md")
    assert (page.specs, [(found.code, found.line) for found in page.diagnostics]) == (
        (),
        [("limit", line_of(text, "参数名"))],
    )


@pytest.mark.parametrize(
    "command", ["spec", "lint", "explain", "coverage", "gen tests", "gen cpp -o out", "site -o out", "test"]
)
def test_each_command_reports_dtypes_that_cannot_be_read(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ops").mkdir()
    text = readme("x | 输入 | 半精度", header="参数名 | 输入/输出 | 精度")
    (tmp_path / "ops/README.md").write_text(text, encoding="utf-8")
    done = cli(*command.split(), "ops")
    assert done.status == 2
    assert f"README.md:{line_of(text, '参数名')}: the column '精度'" in done.err


def test_check_and_load_report_dtypes_that_cannot_be_read(cli, tmp_path):
    page, calls = tmp_path / "README.md", tmp_path / "calls.jsonl"
    page.write_text(readme("x | 输入 | 半精度", header="参数名 | 输入/输出 | 精度"), encoding="utf-8")
    calls.write_text(json.dumps({"doc": "README.md", "api": "Demo", "args": {}}), encoding="utf-8")
    (verdict,) = cli("check", "--root", tmp_path, calls, "--format", "jsonl").rows
    assert "seems to hold dtypes" in verdict["error"]
    with pytest.raises(opspec.OpspecError, match="seems to hold dtypes"):
        opspec.load(page)


def test_another_column_of_text_is_read_as_notes():
    text = readme("x | 输入 | 数据。 | 必须是2维。", header="参数名 | 输入/输出 | 描述 | 要求")
    assert "rank(x) == 2" in [rule.expr for rule in spec_of(text).rules]


@pytest.mark.parametrize("cell", ["5HD、ND", "5HD（NC1HWC0）、ND"])
def test_5hd_is_a_format(cli, tmp_path, cell):
    text = readme(f"x | 输入 | 数据。 | FLOAT | {cell}")
    assert spec_of(text).params[0].formats == ("ND", "NC1HWC0")
    (tmp_path / "README.md").write_text(text, encoding="utf-8")
    assert cli("lint", tmp_path, "--select", "dtype").status == 0


@pytest.mark.parametrize(
    ("rows", "kinds"),
    [
        (["team | 输入 | 组名。 | STRING | ND", "size | 输入 | 组的大小。 | INT64 | ND"], "string int"),
        (["team | 输入 | 组名。 | STRING | ND", "counts | 输入 | 每个成员的份数。 | INT64 | ND"], "string tensor"),
        (["team | 输入 | 每个成员都相同。 | const char* | ND", "mode | 输入 | 模式。 | 字符串 | ND"], "string string"),
        (["words | 输入 | 字符串张量。 | STRING | ND"], "tensor"),
        (["peerNum | 输入 | 成员数。 | INT64 | ND", "listType | 输入 | list的种类。 | INT64 | ND"], "int int"),
        (["swapped | 输入 | 是否转置。 | BOOL | ND", "useBias | 输入 | true表示加上。 | BOOL | ND"], "bool bool"),
        (["lr | 输入 | 学习率，默认值为1。 | FLOAT | ND"], "tensor"),
        (["peerNum | 输入 | 成员数。 | INT64 | ND", "axis | 属性 | 轴。 | INT64 | -"], "tensor int"),
        (["liveMask | 输入 | 表示是否参与。 | BOOL | ND"], "tensor"),
        (["bias | 可选属性 | 表示偏置的输入张量。 | FLOAT | ND"], "tensor"),
        (["sizes | 属性 | host侧的aclIntArray。 | INT64 | -"], "int_list"),
        (['mode | 属性 | 模式。 | string："half"、"full" | -'], "string"),
    ],
)
def test_kinds_in_a_readme(rows, kinds):
    assert " ".join(param.kind.value for param in outline(readme(X, *rows)).params[1:]) == kinds


def test_a_first_input_of_strings_is_a_tensor_unless_it_is_a_name():
    assert signature(outline(readme("team | 输入 | 组的名字。 | STRING | ND"))) == "team:input:string"
    assert signature(outline(readme("text | 输入 | 待转换的字符串。 | STRING | ND"))) == "text:input:tensor"


def test_parameters_after_the_prototypes_of_both_phases():
    text = f"""# aclnnDemo
## 函数原型
### aclnnDemoGetWorkspaceSize
`aclnnStatus aclnnDemoGetWorkspaceSize(aclTensor* dst, uint64_t* workspaceSize, aclOpExecutor** executor)`
### aclnnDemo
`aclnnStatus aclnnDemo(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)`
## 参数说明
{pipe_table("参数名 | 输入/输出", "dst | 输出")}
"""
    assert signature(outline(text, API_PAGE)) == "dst:output:tensor"


def test_a_readme_may_show_how_another_library_calls_its_operator():
    assert signature(outline(readme(X) + "## 调用说明\n### aclmdlExecute\n")) == "x:input:tensor"


def test_a_page_of_another_template_gets_only_the_general_rules(cli, tmp_path):
    (tmp_path / "README.md").write_text(OTHER_TEMPLATE, encoding="utf-8")
    assert [found["rule"] for found in cli("lint", tmp_path, "--format", "jsonl").rows] == ["link/missing-file"]
    assert read_page(OTHER_TEMPLATE, "scale/README.md").specs == ()


def test_the_options_of_a_script_are_no_operator():
    text = "# dump解析脚本\n\n## 参数说明\n\n" + pipe_table("参数名 | 输入/输出 | 数据类型", "DIR | 输入 | str")
    assert read_page(text, "dump/README.md").specs == ()
