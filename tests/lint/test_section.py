import pytest

from opspec.lint.rule import EXAMPLE_API_PAGE, EXAMPLE_README

TABLE = "| 参数名 | 输入/输出 | 描述 |\n|---|---|---|\n| x | 输入 | 被除数。 |\n"
README = f"# Demo\n## 产品支持情况\n## 功能说明\n## 参数说明\n{TABLE}## 约束说明\n## 调用说明\n"
API_PAGE = f"""\
# aclnnDemo
## 产品支持情况
## 功能说明
## 函数原型
```Cpp
aclnnStatus aclnnDemoGetWorkspaceSize(const aclTensor* x, uint64_t* workspaceSize, aclOpExecutor** executor)
aclnnStatus aclnnDemo(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)
```
## aclnnDemoGetWorkspaceSize
{TABLE}
## aclnnDemo
## 约束说明
## 调用示例
"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (EXAMPLE_README, README),
        (EXAMPLE_README, README.replace("约束说明", "约束与限制") + "### 参数说明\n## 性能说明\n"),
        (EXAMPLE_README, "# Demo\n\n本目录仅包含Demo算子对应的aclnn接口。"),
        ("math/demo/examples/README.md", f"# 样例\n## 参数说明\n{TABLE}"),
        ("docs/aclnn_return_code.md", "# 返回码\n## 功能说明\n## 功能说明"),
        (EXAMPLE_API_PAGE, API_PAGE),
    ],
)
def test_innocent(lint, path, text):
    assert lint(text, "section", path) == []


@pytest.mark.parametrize(
    ("old", "new", "rule", "hint"),
    [
        ("## aclnnDemo\n", "", "missing", "add `## aclnnDemo`"),
        ("## aclnnDemo\n", "## aclnnAbs\n", "other-api", "did you mean `aclnnDemo`?"),
        ("## 功能说明", "#### 功能说明", "wrong-level", "write `## 功能说明`"),
        ("## 约束说明", "## 约束说", "misspelt", "did you mean `约束说明`?"),
        ("# aclnnDemo\n## 产", "## 产", "wrong-title", "write `# aclnnDemo`"),
    ],
)
def test_one_fault_is_one_finding(lint, old, new, rule, hint):
    found = lint(API_PAGE.replace(old, new), "section", EXAMPLE_API_PAGE)
    assert [(finding.rule, finding.hint) for finding in found] == [(f"section/{rule}", hint)]


def test_a_title_that_says_more_is_not_reworded_by_default(fixed):
    text = README.replace("参数说明", "参数说明（Tensor形态）")
    assert fixed(text, "section/reworded") == text
