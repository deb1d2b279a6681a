"""However a page is typed, it gives the same rules or admits to an unread clause. It never gives another rule."""

import random
import re
from collections import defaultdict

import pytest

from opspec.extract.page import read_page
from tests.extract.sentence_cases import TEXT, load_cases
from tests.pages import pipe_table

CTYPES = {
    "tensor": "aclTensor*", "tensor_list": "aclTensorList*", "scalar": "aclScalar*", "scalar_list": "aclScalarList*",
    "int": "int64_t", "float": "double", "bool": "bool", "string": "char*", "dtype": "aclDataType",
    "int_list": "aclIntArray*", "float_list": "aclFloatArray*", "bool_list": "aclBoolArray*",
}  # fmt: skip
PAGE = """# aclnnDemo

## 产品支持情况

| 产品 | 是否支持 |
|---|---|
| <term>Ascend 950PR/Ascend 950DT</term> | √ |
| <term>Atlas A2系列产品</term> | √ |
| <term>Atlas推理系列产品</term> | √ |

## 函数原型

```cpp
aclnnStatus aclnnDemoGetWorkspaceSize({prototype}, uint64_t* workspaceSize, aclOpExecutor** executor)
```

## aclnnDemoGetWorkspaceSize

- **参数说明：**

{parameters}

- **返回值：**

{failures}

## 约束说明

{constraints}
"""
# Each group is the ways in which people type one mark.
MARKS = (
    ("，", ",", ", ", "， "),
    ("；", ";", "; "),
    ("：", ":", ": ", " ："),
    ("（", "(", " ("),
    ("）", ")", ") "),
    ("、", "、 "),
)
FULL_WIDTH = str.maketrans("<>=+~[]%0123456789", "＜＞＝＋～［］％０１２３４５６７８９")
BULLETS = ("- ", "* ", "+ ", "-   ", "1. ", "1) ")
EDGE_OF_LATIN = re.compile(r"(?<=[\u4e00-\u9fff])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[\u4e00-\u9fff])")


class Typist:
    """Without a seed, it types the text as it stands."""

    def __init__(self, seed=None):
        self.rng = None if seed is None else random.Random(seed)
        self.bullets = [self.pick(BULLETS) for _ in range(4)]
        self.indent = self.pick(("  ", "   ", "    ", "\t"))  # too little for some bullets, as on real pages
        self.item_end = self.pick(("\n", "\n\n", "  \n"))
        self.line_end = self.pick(("\n", "\r\n"))

    def pick(self, ways):
        return self.rng.choice(ways) if self.rng else ways[0]

    def sentence(self, text):
        if self.rng and "$" not in text:
            ways = {group[0]: group for group in MARKS}
            text = "".join(self.pick(ways.get(mark, mark)) for mark in text)
            text = self.pick((text, text, text.translate(FULL_WIDTH), re.sub(r'"(\w*)"', r"“\1”", text)))
            text = EDGE_OF_LATIN.sub(self.pick(("", " ", "\u00a0")), text)
            text += "" if text.rstrip().endswith((":", "：")) else self.pick(("", "。", "；"))
        return re.sub(r"([*|<])", r"\\\1", text) if "$" not in text else text

    def bullet(self, depth, text):
        return self.indent * depth + self.bullets[depth] + self.sentence(text) + self.item_end

    def cell(self, texts):
        return self.pick(("<br>", "<br/>", " <br> ")).join(map(self.sentence, texts)) or "-"


def page_of(params, lines, typist):
    cells, bullets = defaultdict(list), []
    for line in lines:
        subject, column, indent, text = TEXT.fullmatch(line).groups()
        if subject:
            cells[subject, column].append(text)
        else:
            bullets.append(typist.bullet(len(indent) - 1, text))
    prototype, rows = [], []
    for word in params.split():
        marked, kind, *dtypes = word.split(":")
        name = marked.strip(">?")
        role = "可选" * marked.endswith("?") + ("输出" if marked.startswith(">") else "输入")
        prose = [typist.cell(cells[name, column]) for column in (":", None)]
        columns = ["<br>".join(cells[name, column]) or "-" for column in ("/format", "/rank")]
        prototype.append(f"{CTYPES[kind]} {name}")
        rows.append(" | ".join([name, role, *prose, "".join(cells[name, "/dtype"] or dtypes) or "-", *columns]))
    failures = [f"ACLNN_ERR_PARAM_INVALID | 161002 | {typist.sentence(text)}" for text in cells["!", None]]
    page = PAGE.format(
        prototype=", ".join(prototype),
        parameters=pipe_table("参数名 | 输入/输出 | 描述 | 使用说明 | 数据类型 | 数据格式 | 维度(shape)", *rows),
        failures=pipe_table("返回值 | 错误码 | 描述", *failures),
        constraints="".join(bullets),
    )
    return page.replace("\n", typist.line_end)


def reading(page):
    (spec,) = read_page(page, "demo/docs/aclnnDemo.md").specs
    return {(rule.expr, rule.products, rule.enforced) for rule in spec.rules}, len(spec.unread)


CASES = load_cases()
BY_PARAMS = defaultdict(list)
for case in CASES:
    BY_PARAMS[case.params].append(case)


def drawn(seed):
    """The parameters and lines of a few cases that share their parameters."""
    rng = random.Random(seed)
    params = rng.choice(CASES).params
    return params, [line for case in rng.choices(BY_PARAMS[params], k=3) for line in case.lines]


def fault_in_retyping(params, lines, seed):
    rules, unread = reading(page_of(params, lines, Typist()))
    page = page_of(params, lines, Typist(seed))
    retyped, retyped_unread = reading(page)
    if retyped == rules or (retyped < rules and retyped_unread > unread):
        return None
    return f"gained {retyped - rules}, lost {rules - retyped}:\n{page}"


@pytest.mark.parametrize("seed", range(150))
def test_a_retyped_page_gives_no_other_rule(seed):
    assert fault_in_retyping(*drawn(seed), seed) is None


@pytest.mark.parametrize("seed", [None, 1, 2, 3])
def test_every_part_of_the_page_is_read(seed):
    lines = ["x/rank> 2", "k> 必须大于0", "!> k大于8", "> k为1时：", ">  x不支持空Tensor"]
    rules, _ = reading(page_of("x:tensor k:int", lines, Typist(seed)))
    expected = {"present(x)", "present(k)", "rank(x) == 2", "k > 0", "k <= 8", "k == 1 implies numel(x) != 0"}
    assert {expr for expr, _, _ in rules} == expected
