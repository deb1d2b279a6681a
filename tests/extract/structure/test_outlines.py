import random
from pathlib import Path

import msgspec
import pytest

from opspec.catalog.products import FIRST_PRODUCTS, PRODUCTS
from opspec.document.parse import parse_document
from opspec.extract.outline import Source
from opspec.extract.page import read_page
from opspec.extract.structure.layout import read_layout
from opspec.extract.structure.outlines import read_outlines
from tests.pages import HEADER, line_of, pipe_table, readme

OPS = Path(__file__).parents[3] / "ops"
X, Y = "x | 输入 | 输入。 | FLOAT | ND", "y | 输出 | 输出。 | FLOAT | ND"
API_PAGE = "demo/docs/aclnnDemo.md"


def outlines(text, path="demo/README.md"):
    document = parse_document(text)
    return read_outlines(document, read_layout(document, path), path, PRODUCTS)


def outline(text, path="demo/README.md"):
    (only,) = outlines(text, path)
    return only


def signature(found):
    return " ".join(f"{p.name}:{p.role}:{p.kind.value}{'?' * p.optional}" for p in found.params)


def api_page(arguments, body, name="aclnnDemo"):
    return f"""# {name}

## 函数原型

```cpp
aclnnStatus {name}GetWorkspaceSize({arguments}, uint64_t *workspaceSize, aclOpExecutor **executor)
aclnnStatus {name}(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream)
```

## {name}GetWorkspaceSize

- **参数说明：**

{body}

## {name}

- **参数说明：**

  - workspace(void*，入参)：内存。
"""


@pytest.mark.parametrize(
    "products",
    [
        pipe_table("产品 | 是否支持", "Atlas A2 训练系列产品/Atlas A2 推理系列产品 | √", "Atlas 推理系列产品 | x"),
        pipe_table("是否支持 | 产品", "Yes | Atlas A2系列产品", "No | Atlas推理系列产品"),
        pipe_table("产品 | Atlas A2系列产品 | Atlas推理系列产品", "是否支持 | ✓ | ✗"),
        "<table><tr><th>产品</th><th>是否支持</th></tr>"
        "<tr><td>Atlas A2系列产品<td>支持<tr><td>Atlas推理系列产品<td>不支持</table>",
        '<!-- npu="910b" id1 -->\n- <term>Atlas A2系列产品</term>：支持\n<!-- end id1 -->\n- Atlas推理系列产品: 不支持',
        "- Atlas A2系列产品\n- Atlas推理系列产品（暂不支持）\n\n注：Atlas A3系列产品正在适配。",
        "- Atlas A2系列产品：支持\n- Atlas推理系列产品：不支持\n- Atlas推理系列产品：支持的类型以后再补充。",
        "本算子支持Atlas A2系列产品，不支持Atlas推理系列产品。",
    ],
)
def test_product_support(products):
    text = readme(X, products=products)
    found = outline(text)
    assert found.products == {"ascend910b": True, "ascend310p": False}
    assert found.product_lines["ascend910b"] == line_of(text, "A2")


def test_other_products_and_unclear_marks():
    rows = "Atlas A2系列产品 | √", "Kirin xxx | √", "其他产品 | ×"
    found = outline(readme(X, products=pipe_table("产品 | 是否支持", *rows)))
    assert found.products == {product: product == "ascend910b" for product in ("ascend960", *FIRST_PRODUCTS)}
    assert [fault.code for fault in found.diagnostics] == ["unknown-product"]
    found = outline(readme(X, products=pipe_table("产品 | 是否支持", "Atlas A2系列产品 | ?")))
    assert (found.products, [fault.code for fault in found.diagnostics]) == ({}, ["unknown-support"])


@pytest.mark.parametrize(
    ("row", "expected", "default"),
    [
        ("a | 输入 | 标量。 | FLOAT | ND", "input:tensor", None),
        ("`a` | 可选输入 | 偏置。 | FLOAT | ND", "input:tensor?", None),
        ("a | 输入 | 可选，偏置。 | FLOAT | ND", "input:tensor?", None),
        ("a | 输入 | 支持空Tensor，不支持空指针。 | FLOAT | ND", "input:tensor", None),
        ("a | 输入 | 支持空Tensor。表示输入张量列表。 | FLOAT | ND", "input:tensor_list", None),
        ("a | 动态输入 | 数据。 | FLOAT | ND", "input:tensor_list", None),
        ("a | 输入（Ref，原地更新） | 权重。 | FLOAT | ND", "inout:tensor", None),
        ("a | 输入\\|输出 | 权重。 | FLOAT | ND", "inout:tensor", None),
        ("a | 输入 | 斜率。 | FLOAT | - ", "input:float", None),
        ("a | 输入 | 1D张量。 | INT32 | - ", "input:tensor", None),
        ("a | 输入 | 表示x的shape是否转置。 | bool | - ", "input:bool", None),
        ("a | 输入数组 | 起点。 | INT64 | - ", "input:int_list", None),
        ("a | 属性 | 可选值为1、2。 | INT | - ", "attr:int", None),
        ("a | 属性 | 步长，长度为4。 | INT64 | - ", "attr:int_list", None),
        ("a | 属性 | 默认值为[1, -1]。 | INT64 | - ", "attr:int_list?", (1, -1)),
        ("a | 属性 | 默认为1e-5f。 | FLOAT | - ", "attr:float?", 1e-5),
        ("a | 输入属性 | 默认False。 | Bool | - ", "attr:bool?", False),
        ("a | 属性（必选） | 默认“mean”。 | STRING | - ", "attr:string", "mean"),
        ("a | 可选属性 | 默认为DT_BF16。 | Type | - ", "attr:dtype?", "bfloat16"),
        ("a | 可选属性 | 默认mean。 | INT | - ", "attr:int?", None),
        ("a | 属性 | 填充。 | ListListInt | - ", "attr:opaque", None),
    ],
)
def test_readme_parameter(row, expected, default):
    found = outline(readme(row, X))
    assert (signature(found).split()[0], found.params[0].default) == (f"a:{expected}", default)


@pytest.mark.parametrize(
    ("written", "name"),
    [("m'", "m_prime"), ("m′", "m_prime"), ("x₀", "x0"), ("∇W(grad_w)", "grad_w"), ('<abbr title="轴">m</abbr>', "m")],
)
def test_a_name_written_as_in_a_formula_is_read(written, name):
    found = outline(readme(X, f"{written} | 属性 | 步长。 | INT64 | -", Y))
    assert [param.name for param in found.params] == ["x", name, "y"]


def test_rows_with_several_names_and_names_in_several_rows():
    found = outline(
        readme(X, "h/w | 属性 | 大小。 | INT | -", "t | 中间量 | - | - | -", "x | 输出 | 结果。 | FLOAT | ND")
    )
    assert signature(found) == "x:inout:tensor h:attr:int w:attr:int"


@pytest.mark.parametrize(
    "listing",
    [
        "- x（aclTensor*，计算输入）：数据。\n  - 说明：无。\n- y(aclTensor \\*, 计算输出): 结果。",
        "- 输入：\n  - x：数据。\n- 输出：\n  - y：结果。",
        f"### 输入\n\n{pipe_table('参数名 | 描述', 'x | 数据。')}\n\n"
        f"### 输出\n\n{pipe_table('参数名 | 描述', 'y | 结果。')}",
        pipe_table("DType | 类型 | Name", "FLOAT | 输入 | x", "FLOAT | 输出 | y"),
        "<table><tr><th>算子类型(OpType)</th><th colspan=3>Demo</th></tr>"
        "<tr><td></td><td>name</td><td>data type</td>"
        "<td>format</td></tr><tr><td rowspan=3>算子输入</td></tr>"
        "<tr><td>x</td><td>half</td><td>ND</td></tr>"
        "<tr><td>算子输出</td><td>y</td><td>half</td><td>ND</td></tr>"
        "<tr><td>核函数名</td><td colspan=3>demo</td></tr></table>",
        pipe_table(
            "算子类型 (OpType) | Demo", "算子输入 | name: x<br>format: ND", "算子输出 | name: y", "核函数名 | demo"
        ),
    ],
)
def test_other_ways_to_list_parameters(listing):
    assert signature(outline(readme(notes=listing))) == "x:input:tensor y:output:tensor"


def test_a_ragged_row_is_read_by_content_and_reported():
    text = readme("x | 输入 | 数据。 | 不支持空Tensor。 | FLOAT16、INT8 | ND", Y)
    found = outline(text)
    assert [(p.source, p.text) for p in found.passages if p.subject == "x"] == [
        (Source.DTYPE_CELL, "FLOAT16、INT8"),
        (Source.FORMAT_CELL, "ND"),
        (Source.DESCRIPTION, "数据。"),
        (Source.USAGE, "不支持空Tensor。"),
    ]
    assert [(fault.line, fault.code) for fault in found.diagnostics] == [(line_of(text, "| x"), "ragged-row")]


def test_rows_under_one_spanning_name_are_alternatives():
    table = "<table><tr><th>参数名<th>输入/输出<th>数据类型"
    table += "<tr><td rowspan=2>x<td rowspan=2>输入<td>INT8<tr><td>FLOAT16</table>"
    assert read_page(readme(notes=table), "README.md").specs[0].params[0].dtypes == ("float16", "int8")


def rules_of(table):
    (spec,) = read_page(readme(notes=table), "README.md").specs
    return {rule.expr for rule in spec.rules}


def test_the_prose_of_a_continued_row_is_read():
    table = "<table><tr><th>参数名<th>输入/输出<th>使用说明<th>数据类型"
    table += "<tr><td rowspan=2>x<td rowspan=2>输入<td>必须为2维。<td rowspan=2>INT8<tr><td>最后一维必须为4。</table>"
    assert {"rank(x) == 2", "shape(x)[-1] == 4"} <= rules_of(table)


def test_a_demand_in_a_column_of_unknown_meaning_is_read():
    table = pipe_table("参数名 | 输入/输出 | 数据类型 | 其他", "x | 输入 | INT8 | 必须为2维。")
    assert "rank(x) == 2" in rules_of(table)


def test_unread_words_in_a_dtype_cell_may_allow_the_dtype_that_they_name():
    table = pipe_table(
        "参数名 | 输入/输出 | 数据类型", "x | 输入 | FLOAT16；BFLOAT16 仅支持 Ascend910B 及更新的同代芯片"
    )
    assert "dtype(x) in {float16, bfloat16}" in rules_of(table)


def test_the_prototype_gives_order_names_and_types():
    arguments = "const aclTensor *selfRef, // 输入\n aclIntArray* keepDim\n char *mode, double eps, aclTensor *out"
    rows = "out | 输出", "self | 输入", "keepdim | 输入", "modus | 输入", "eps | 输入", "workspaceSize | 输出"
    found = outline(api_page(arguments, pipe_table("参数名 | 输入/输出", *rows)), API_PAGE)
    assert (
        signature(found)
        == "selfRef:inout:tensor keepDim:input:int_list mode:input:string eps:input:float out:output:tensor"
    )
    assert (found.name, found.params[0].ctype, found.diagnostics) == ("aclnnDemo", "const aclTensor*", ())


def test_rows_and_arguments_without_a_partner_are_reported():
    body = pipe_table("参数名 | 输入/输出", "x | 输入", "stale | 输入", "old | 输入")
    found = outline(api_page("aclTensor* x, aclTensor* out", body), API_PAGE)
    assert signature(found) == "x:input:tensor out:output:tensor"
    assert [fault.code for fault in found.diagnostics] == [
        "undescribed-parameter",
        "not-in-prototype",
        "not-in-prototype",
    ]


@pytest.mark.parametrize(
    ("usage", "null_failure", "optional"),
    [
        ("支持传入空指针。", "x是空指针。", True),
        ("预留参数，当前暂不支持。", "x是空指针。", True),
        ("其他情况传入nullptr即可。", "x是空指针。", True),
        ("当bias不为空指针时，长度为1。", "x是空指针。", True),
        ("可以为空。", "x是空指针。", True),
        ("-", "当mode为1时，bias是空指针。", True),
        ("可以为空。", "x、bias是空指针。", False),
        ("不能为空指针。", "x是空指针。", False),
        ("支持空Tensor。", "x是空指针。", False),
        ("此时x不可以为空指针。", "bias是空指针。", False),
    ],
)
def test_what_makes_a_pointer_optional(usage, null_failure, optional):
    parameters = pipe_table(
        "参数名 | 输入/输出 | 使用说明", "x | 输入 | -", f"bias | 输入 | {usage}", "mode | 输入 | -"
    )
    returns = pipe_table("返回码 | 错误码 | 描述", f"ACLNN_ERR_PARAM_NULLPTR | 161001 | {null_failure}")
    page = api_page("aclTensor* x, aclTensor* bias, int mode", f"{parameters}\n\n- **返回值：**\n\n{returns}")
    assert [param.optional for param in outline(page, API_PAGE).params] == [False, optional, False]


@pytest.mark.parametrize(
    "returns",
    [
        "\n<table><tr><th>返回值<th>错误码<th>描述"
        "<tr><td rowspan=2>ACLNN_ERR_PARAM_NULLPTR<td rowspan=2>361001<td>甲。"
        "<tr><td>ACLNN_ERR_PARAM_INVALID<td>161002<td>乙。<tr><td>丙。</table>",
        "\n```text\n第一段接口完成入参校验：\n161001(ACLNN_ERR_PARAM_NULLPTR)：1. 甲。\n"
        "(161002)ACLNN_ERR_PARAM_INVALID: 1.乙。\n  2. 丙。\n```",
        "\n```text\n161001 ACLNN_ERR_PARAM_NULLPTR: 1. 甲。\n161002 ACLNN_ERR_PARAM_INVALID: 1. 乙。\n  2. 丙。\n```",
        "  - `ACLNN_ERR_PARAM_NULLPTR` `161001`：甲。\n  - ACLNN_ERR_PARAM_INVALID/161002：乙。\n  - 161002：丙。",
        "\n| 返回码 | 描述 |\n|-|-|\n| 161001 | ACLNN_ERR_PARAM_NULLPTR: 1. 甲。 |\n"
        "| | ACLNN_ERR_PARAM_INVALID：乙。 |\n| 161002 | 丙。 |",
        "  aclnnStatus：返回状态码。\n  - 返回161001（ACLNN\\_ERR\\_PARAM\\_NULLPTR）：甲。\n"
        "  - 返回161002：\n    - 乙。\n    - 丙。",
    ],
)
def test_return_codes(returns):
    page = api_page("aclTensor* x", f"  - x(aclTensor*，计算输入)：数据。\n- **返回值**：\n{returns}")
    failures = [(p.code, p.text, p.line) for p in outline(page, API_PAGE).passages if p.source is Source.RETURN_CODE]
    assert failures == [
        (code, text, line_of(page, text)) for code, text in [(161001, "甲。"), (161002, "乙。"), (161002, "丙。")]
    ]


def test_two_apis_share_the_constraints():
    page = """# aclnnDemo&aclnnInplaceDemo
## 函数原型
- `aclnnStatus aclnnDemoGetWorkspaceSize(const aclTensor *self, aclTensor *out, aclOpExecutor **executor)`
- `aclnnStatus aclnnInplaceDemoGetWorkspaceSize(aclTensor *selfRef, aclOpExecutor **executor)`
## aclnnDemoGetWorkspaceSize
- self(aclTensor*，计算输入)：甲。
- out(aclTensor*，计算输出)：乙。
## aclnnCopiedGetWorkspaceSize
- selfRef(aclTensor*，计算输入|计算输出)：丙。
## 约束说明
丁。
"""
    first, second = outlines(page, API_PAGE)
    assert (first.name, [p.text for p in first.passages]) == ("aclnnDemo", ["甲。", "乙。", "丁。"])
    assert (second.name, [p.text for p in second.passages]) == ("aclnnInplaceDemo", ["丙。", "丁。"])
    assert (second.siblings, second.sibling_params) == (("aclnnDemo",), ("self", "out"))


def parents(found, source):
    return {p.text: p.parent and p.parent.text for p in found.passages if p.source is source}


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ("- A\n  - B\n- C", {"A": None, "B": "A", "C": None}),
        ("A：\n\n- B\n- C\n\nD：\n\nE", {"A：": None, "B": "A：", "C": "A：", "D：": None, "E": "D："}),
        ("- A：\n- B\n- C", {"A：": None, "B": "A：", "C": "A："}),
        ("- A：\n\nB\n\n- C", {"A：": None, "B": "A：", "C": None}),
        ("### A\n\nB\n\n#### C\n\nD\n\n### E\n", {"A": None, "B": "A", "C": "A", "D": "C", "E": None}),
        ("**A**\n\n- B\n\n**C**\n\nD", {"A": None, "B": "A", "C": None, "D": "C"}),
        (
            "<details>\n<summary>A</summary>\n\n- B\n  </details>\n\n"
            "<details><summary>C</summary>\n\nD\n</details>\n\nE",
            {"A": None, "B": "A", "C": None, "D": "C", "E": None},
        ),
    ],
)
def test_what_governs_a_constraint(constraints, expected):
    assert parents(outline(readme(X, constraints=constraints)), Source.CONSTRAINT) == expected


def test_lists_in_a_cell():
    found = outline(readme("x | 输入 | A<ul><li>B：<ul><li>C</li></ul></li><li>D</li></ul> | FLOAT<br>INT8 | ND"))
    assert parents(found, Source.DESCRIPTION) == {"A": None, "B：": None, "C": "B：", "D": None}
    assert parents(found, Source.DTYPE_CELL) == {"FLOAT；INT8": None}


def test_line_breaks_in_a_cell_do_not_move_its_line():
    text = readme("x | 输入 | 数据。 | 另见说明<br>与y一致 | ND", Y)
    assert {s.line for s in read_page(text, "README.md").specs[0].statements if "一致" in s.text} == {
        line_of(text, "| x")
    }


def test_markers_give_products():
    constraints = '<!-- npu="A3,950" id1 -->\n- A\n<!-- end id1 -->\n- B\n<!-- npu="future" id2 -->\n- C'
    found = outline(readme(X, constraints=constraints))
    scopes = [p.products for p in found.passages if p.source is Source.CONSTRAINT]
    assert scopes == [("ascend910_93", "ascend950"), (), ("future",)]


def test_comments_go_with_the_text_beside_them():
    constraints = "- A <!-- opspec: 2 -->\n- B\n  <!-- opspec: 3 -->\n  <!-- opspec: 4 -->\n- C\n\n<!-- opspec: 5 -->"
    found = outline(readme("x <!-- opspec: 1 --> | 输入 | 数据。 | FLOAT | ND", constraints=constraints))
    beside = {p.text: [d.text for d in p.directives] for p in found.passages if p.directives}
    assert (beside, [d.text for d in found.directives]) == ({"数据。": ["1"], "A": ["2"], "B": ["3", "4"]}, ["5"])


@pytest.mark.parametrize(
    ("text", "path", "codes"),
    [
        ("# Demo\n\n只有接口。\n", "demo/README.md", []),
        (readme(notes="见源码。"), "demo/README.md", ["no-parameters"]),
        (readme(X), "demo/docs/design.md", ["other-page"]),
        (readme(X, constraints="<ul>" * 100), "demo/README.md", ["limit"]),
        ("".join(f"## aclnnDemo{number}\n" for number in range(65)), API_PAGE, ["limit"]),
    ],
)
def test_pages_without_a_spec(text, path, codes):
    page = read_page(text, path)
    assert (page.specs, [fault.code for fault in page.diagnostics]) == ((), codes)


def meaning(text, path):
    specs = read_page(text, path).specs
    return [
        (
            spec.name,
            spec.products,
            [msgspec.structs.replace(param, line=0, description="") for param in spec.params],
            sorted((rule.expr, rule.products) for rule in spec.rules),
        )
        for spec in specs
    ]


VARIANTS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "front matter": lambda text: "---\ntitle: x\n---\n\n" + text,
    "badge": lambda text: "[![ci](ci.svg)](ci.html)\n\n" + text,
    "half-width": lambda text: text.translate(str.maketrans("（）：，", "():,")),
    "odd spaces": lambda text: text.replace("| ", "|\u00a0").replace("<td>", "<td>\u3000").replace("## ", "##\u3000"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "upper-case tags": lambda text: text.replace("td>", "TD>").replace("tr>", "TR>").replace("table>", "TABLE>"),
    "lower-case dtypes": lambda text: text.replace("FLOAT", "float"),
    "empty rows": lambda text: text.replace("<tbody>", "<tbody><tr><td></td></tr>").replace("-- |\n", "-- |\n| | |\n"),
    "blank lines in tables": lambda text: text.replace("</tr>", "</tr>\n"),
    "star bullets": lambda text: text.replace("- <", "* <").replace("- *", "* *"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_page_means_the_same_however_it_is_saved(variant):
    pages = [*OPS.glob("*/*/README.md"), *OPS.glob("*/*/docs/*.md")]
    assert len(pages) == 5
    for page in pages:
        text = page.read_text("utf-8")
        assert meaning(VARIANTS[variant](text), page.name) == meaning(text, page.name) != []


def test_the_order_of_columns_means_nothing():
    rows = [HEADER, X, "k | 属性 | 取值范围为[1, 8]。 | INT | -", Y]
    expected = meaning(readme(*rows[1:]), "README.md")
    for seed in range(20):
        order = random.Random(seed).sample(range(5), 5)
        header, *body = (" | ".join(row.split(" | ")[column] for column in order) for row in rows)
        assert meaning(readme(*body, header=header), "README.md") == expected
