"""A tree of the kinds of page that are hard to show: by product, wide, long, copied, or without a spec."""

PRODUCTS = """\
## 产品支持情况

| 产品 | 是否支持 |
| --- | --- |
| Ascend 950PR&950DT系列产品 | √ |
| Atlas A3系列产品 | √ |
| Atlas A2系列产品 | √ |
| Atlas推理系列产品 | √ |
| Atlas训练系列产品 | × |
"""
LONG_NAME = "aclnnFusedSparseWindowedRotaryBlendAttentionScoreV2"
LONG_QUOTE = "x的排布" + "须与上游的某种约定相匹配且" * 12 + "到此为止"
BLEND = "mix/blend_norm/docs/aclnnBlendNorm"

_COLUMNS = """\
| 参数名 | 输入/输出 | 描述 | 使用说明 | 数据类型 | 数据格式 | 维度(shape) | 非连续Tensor |
| --- | --- | --- | --- | --- | --- | --- | --- |
"""
_PROGRAM = """\
```cpp
int main() {
  int64_t shape[2] = {4, 6};
  aclTensor* x = aclCreateTensor(shape, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, shape, 2, nullptr);
  uint64_t size = 0;
  aclOpExecutor* executor;
  auto ret = NAMEGetWorkspaceSize(x, x, nullptr, 3, x, &size, &executor);
  return 0;
}
```
"""
_BY_PRODUCT = f"""\
- Atlas A3系列产品：x的数据类型不支持BFLOAT16。
- Atlas推理系列产品：参数x的数据类型不支持BFLOAT16。
- {LONG_QUOTE}。
- 当x的数据类型为FLOAT16时，mode必须大于0。
- Atlas推理系列产品：mode须遵守只有它才懂的某种约定。

## Tiling实现

块数为${"+".join(f"a_{index}" for index in range(20))}$。

<details>
<summary>分块</summary>

- Atlas A2系列产品：

| 块 | 说明 |
| --- | --- |
| 甲 | <a id="block"></a>只属于A2的表 |

</details>

<table>
<tr><th>项</th><th>Atlas A2系列产品</th><th>Atlas A3系列产品</th><th>Atlas推理系列产品</th><th>备注</th></tr>
<tr><td>一</td><td>甲列</td><td>乙列</td><td>丙列</td><td>尾一</td></tr>
<tr><td>二</td><td colspan="2">甲乙两列</td><td>丙列</td><td>尾二</td></tr>
</table>

| 名称 | {" | ".join(f"列{column}" for column in range(8))} |
|{"---|" * 9}
""" + "".join(f"| 行{row} |{' an_unbreakable_word_of_forty_characters_ |' * 8}\n" for row in range(30))


def api_page(name, constraints="无。", program=_PROGRAM, depth=3):
    return f"""\
# {name}

{PRODUCTS}
## 功能说明

接口功能：把两个张量混合后归一化。

## 函数原型

```cpp
aclnnStatus {name}GetWorkspaceSize(const aclTensor* x, const aclTensor* other, const aclTensor* countOptional,
  int64_t mode, aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor)
```

## {name}GetWorkspaceSize

- **参数说明**

{_COLUMNS}| x | 输入 | 主输入。 | - | FLOAT、FLOAT16、BFLOAT16 | ND | 1-8 | √ |
| other | 输入 | 另一个。 | 数据类型与x一致。 | FLOAT、FLOAT16、BFLOAT16 | ND | 1-8 | √ |
| countOptional | 可选输入 | 计数。 | - | INT32、BFLOAT16 | ND | 1 | √ |
| mode | 输入 | 模式。 | - | INT64 | - | - | - |
| out | 输出 | 结果。 | shape与x一致。 | FLOAT、FLOAT16、BFLOAT16 | ND | 1-8 | √ |

## 约束说明

{constraints}

## 调用示例

出错时返回161002。161002的含义见[返回码]({"../" * depth}docs/codes.md)。

{program.replace("NAME", name)}"""


def readme(name, note=""):
    return f"""\
# {name}

{PRODUCTS}
## 功能说明

算子功能：混合与归一化。

## 参数说明

| 参数名 | 输入/输出/属性 | 描述 | 数据类型 | 数据格式 |
| --- | --- | --- | --- | --- |
| x | 输入 | 输入张量。 | FLOAT、BFLOAT16 | ND |
| y | 输出 | 输出张量。 | FLOAT、BFLOAT16 | ND |

{note}
"""


PAGES = {
    ".opspec.yaml": "version: 1\n",
    "docs/codes.md": "# 返回码\n\n调用接口时常见的返回码见下表。\n\n| 值 | 含义 |\n|-|-|\n| 161002 | 参数有误 |\n",
    "docs/essay.md": "# Blend Norm 随笔\n\n" + "Blend norm. " * 80 + "[坏链接](gone.md) <!-- 内部备注 -->\n",
    "mix/blend_norm/README.md": readme("BlendNorm", "- Atlas推理系列产品：某些怪异参数（除了别的）不支持BFLOAT16。"),
    f"{BLEND}.md": api_page("aclnnBlendNorm", _BY_PRODUCT),
    "experimental/mix/blend_norm/docs/aclnnBlendNorm.md": api_page("aclnnBlendNorm", depth=4),
    f"mix/long/docs/{LONG_NAME}.md": api_page(
        LONG_NAME, "- x须遵守无人能懂的约定。\n\n见[别处](gone.md)。", program=""
    ),
    "mix/bare_op/README.md": f"# BareOp\n\n{PRODUCTS}\n## 功能说明\n\n只有产品表。\n",
    "mix/graph_op/docs/graph_op.md": f"# GraphOp\n\n{PRODUCTS}",
    "mix/stub_op/README.md": "# StubOp 算子\n",
    "mix/stub_op/op_host/stub_op_def.cpp": "",
    **{f"pool/p{n}/docs/aclnnPool{n}.md": api_page(f"aclnnPool{n}", program="") for n in range(9)},
}


def write_hard_tree(root):
    for name, text in PAGES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root
