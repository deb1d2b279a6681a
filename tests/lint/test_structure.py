"""The groups marker, link, html and table, beyond their examples."""

import pytest

BESIDE = {
    "math/demo/docs/aclnnA&aclnnB.md": "# 标题 / 副标题 🚀\n## 约束\n## 约束\n<a id='Here'></a>",
    "math/demo/docs/非连续 Tensor.md": "",
    "math/demo/a.cpp": "",
}
HEAD = "<table><tr><th>a</th><th>b</th></tr>\n"


@pytest.mark.parametrize(
    "text",
    [
        "[a](docs/aclnnA&aclnnB.md#约束-1) [b](docs/aclnnA%26aclnnB.md#here) [c](./docs/aclnnA\\&aclnnB.md?x=1)",
        '<a href="docs/aclnnA&amp;aclnnB.md#标题-副标题">a</a> [b](docs/aclnnA&aclnnB.md#标题--副标题-)',
        "[a](docs/非连续%20Tensor.md) [b](<docs/非连续 Tensor.md>) [c](/math/demo/a.cpp#L3) [d](../demo/) [e](#)",
        "[a](https://example.com/x.md) [b](mailto:a@example.com) [c](//example.com)",
        "`[a](gone.md)` $[a](b)$\n```\n[a](gone.md)\n```\n<!-- [a](gone.md) -->",
        f"{HEAD}<tr><td>x[i](j)</td><td>0<n且n>1，List<int></td></tr></table>",
        f'{HEAD}<tr><td rowspan="2">输入</td></tr><tr><td>x</td></tr></table>',
        "| a | b |\n|---|---|\n| 1 \\| 2 | 3 | |",
        "第<thread>号线程",
        f"- 参数：\n\n  {HEAD}  </table>\n- 返回值：",
        f'{HEAD}<tr><td rowspan="0">1</td><td>2</td></tr><tr><td>3</td></tr></table>',
        '<!-- npu="A3,910b" id1 -->\n- Atlas A3系列产品：x\n- Atlas A2系列产品：y\n<!-- end id1 -->\n'
        "- Kirin X90 处理器系列产品：z",
        '<!-- npu="950" id1 -->\n- 不支持空Tensor。\n<!-- end id1 -->',
    ],
)
def test_innocent(lint, text):
    assert lint(text, "marker,link,html,table", beside=BESIDE) == []


@pytest.mark.parametrize(
    ("text", "rule", "message"),
    [
        ("![图](figures/a.png)", "link/missing-file", "the image `figures/a.png` does not exist"),
        ('<a href="gone.md#a">a</a>', "link/missing-file", "the link target `gone.md` does not exist"),
        ("[b][a]\n\n[a]: docs/gone.md", "link/missing-file", "`docs/gone.md`"),
        ("[a](a%00b.md)", "link/missing-file", "`a%00b.md`"),
        ("[a](docs/aclnnA&aclnnB.md#约束-2)", "link/missing-anchor", "has no anchor `#约束-2`"),
        (f"{HEAD}<tr><td>1</td></tr>\n<tr><td>2</td></tr></table>", "table/ragged-row", "but every row has 1"),
        (
            f'{HEAD}<tr><td rowspan="2">1</td><td>2</td></tr><tr><td>3</td><td>4</td></tr></table>',
            "table/ragged-row",
            "has 3",
        ),
        (f"- 参数：\n\n  {HEAD}  </table>\n  - 注", "html/swallowed-text", "not rendered"),
        ("<ul><il>a</il><il>b</il></ul>", "html/misspelt-tag", "`<il>`"),
        ("<ul><li>a</li\n</ul>", "html/unfinished-tag", "`</li` lacks"),
        ('<!-- npu="A3,A3" id1 -->\n<!-- end id1 -->', "marker/unknown-product", "twice"),
        ("<!-- opspec-lint: disable link -->", "marker/bad-suppression", "unknown action"),
    ],
)
def test_one_fault_is_one_finding(lint, text, rule, message):
    (found,) = lint(text, "marker,link,html,table", beside=BESIDE)
    assert found.rule == rule
    assert message in found.message


def test_a_bar_in_a_formula_is_fixed_only_on_request(fixed):
    text = "| a | b |\n|---|---|\n| y | $|x|$ |"
    assert fixed(text, "table") == text
    assert fixed(text, "table", "--unsafe-fixes").endswith("$\\vert x\\vert $ |")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("../docs/zh/terms.md", "../../docs/zh/terms.md"),
        ("../../../docs/zh/terms.md", "../../docs/zh/terms.md"),
        ("../../docs/terms.md#a", "../../docs/zh/terms.md"),
        ("../../docs/zh/Terms.md", "../../docs/zh/terms.md"),
        ("..\\..\\docs\\zh\\terms.md", "../../docs/zh/terms.md"),
        ("../abs/a.cpp", "../../index/abs/a.cpp"),
        ("other.cpp", None),
    ],
)
def test_a_broken_link_gets_a_guess(lint, written, meant):
    (found,) = lint(f"[a]({written})", "link", beside={"docs/zh/terms.md": "", "index/abs/a.cpp": ""})
    assert found.hint == (f"did you mean `{meant}`?" if meant else "")
