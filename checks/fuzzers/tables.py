"""Pages with damaged tables, for the table scanner and the page reader behind it."""

import random

from opspec.document.limits import LimitError
from opspec.document.links import links
from opspec.document.parse import Document, parse_document, walk
from opspec.document.tags import tag_faults
from opspec.extract.page import read_page

NAMES = ("x", "y", "bias", "mode", "x（aclTensor*）", "x/y", "workspaceSize")
HEADERS = (
    "参数名",
    "输入/输出",
    "描述",
    "数据类型",
    "数据格式",
    "维度",
    "返回码",
    "x",
    "y数据类型",
    "bias",
    "mode",
    "算子类型(OpType)",
)
VALUES = (
    *NAMES, "输入", "输出", "可选属性", "FLOAT16", "FLOAT32/INT8", "null/INT32", "ND", "NCHW", "1-8", "-", "", "T", "1",
    "<ul><li>当mode为1时：<ul><li>shape与x一致。</li></ul></li></ul>", "与x一致", "默认值为1", "(B, H)", "√",
    "ACLNN_ERR_PARAM_INVALID", "161002", "<term>Atlas A2系列产品</term>",
)  # fmt: skip
SPLINTERS = (
    "<table>", "</table>", "<tr>", "</tr>", "<td>", "</td>", "<th>", '<td rowspan="3">', "<td colspan=2>",
    '<td rowspan="0">', "<td colspan=x>", "<td rowspan=²>", "<ul>", "</ul>", "<li>", "<br>", "<", ">", "|", "\\|",
    "|---|", "`", "```", "~~~", "$", "$$", "<!--", "-->", '<!-- npu="A3" id1 -->', "<!-- end id1 -->",
    "<!-- opspec: ignore -->", "\n", "\n\n", "\r\n", "\r", "\n- ", "\n    ", "\n## ", "\n> ", "\t", "\ufeff", "\u200b",
    "\x00", "\x05", "&#x110000;", "&lt;", "**", "[", "](", "<details><summary>", "</details>",
)  # fmt: skip
HEADINGS = ("参数说明", "约束说明", "产品支持情况", "aclnnFooGetWorkspaceSize", "返回值")
PROTOTYPE = (
    "## 函数原型\n\n```cpp\naclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* x, int64_t mode, aclTensor* y)\n```\n"
)
PARAMETERS = """## 参数说明

| 参数名 | 输入/输出 | 数据类型 |
|---|---|---|
| x | 输入 | FLOAT16、INT8 |
| bias | 可选输入 | INT32 |
| mode | 属性 | INT |
| y | 输出 | FLOAT16 |
"""


def random_table(rng: random.Random) -> str:
    width = rng.randint(1, 6)
    rows = [rng.choices(HEADERS, k=width), *(rng.choices(VALUES, k=width) for _ in range(rng.randint(0, 5)))]
    if rng.random() < 0.4:
        return "\n".join("|" + "|".join(row) + "|" for row in [rows[0], ["---"] * width, *rows[1:]])
    return (
        "<table>\n"
        + "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
        + "</table>"
    )


def damaged(seed: int) -> str:
    rng = random.Random(seed)
    sections = [f"## {rng.choice(HEADINGS)}\n\n{random_table(rng)}\n" for _ in range(rng.randint(1, 4))]
    text = "\n".join(["# Foo\n", *rng.choice(([], [PROTOTYPE], [PARAMETERS], [PARAMETERS])), *sections])
    for _ in range(rng.randint(0, 8)):
        start = rng.randrange(len(text))
        end = start + rng.choice((0, 0, 0, 1, 5, 30))
        text = text[:start] + rng.choice((*SPLINTERS, "", text[start // 2 : start])) + text[end:] + " "
    return text


def check(text: str) -> None:
    """Raises `AssertionError`, or whatever the reader itself raises, on a fault."""
    try:
        document = parse_document(text)
    except LimitError:
        return
    _check_document(document)
    for path in ("foo/README.md", "foo/docs/aclnnFoo.md"):
        for spec in read_page(text, path).specs:
            assert len({param.name for param in spec.params}) == len(spec.params)
            assert all(1 <= statement.line < len(document.line_starts) for statement in spec.statements)


def _check_document(document: Document) -> None:
    size = len(document.text)
    assert len(document.masked) == len(document.even) == size
    for section in document.sections:
        for block in walk(section.blocks):
            assert 0 <= block.start <= block.end <= size
            assert block.line == document.line_at(block.start)
    for table in document.tables:
        assert 1 <= table.header_rows <= len(table.rows)
        for row in table.rows:
            assert len(row.cells) >= table.width
            assert all(table.start <= cell.start <= cell.end <= size for cell in row.cells)
    assert all(document.text[fault.start] == "<" for fault in tag_faults(document))
    assert all(link.start <= link.end for link in links(document))
