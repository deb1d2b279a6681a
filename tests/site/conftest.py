"""A small tree with every kind of page, and its site."""

import json
import shutil
from pathlib import Path

import pytest

import opspec
from opspec.cli import main
from tests.site.hard_tree import BLEND, write_hard_tree

OPS = Path(__file__).parents[2] / "ops"

SCALE = """\
# Scale

## 产品支持情况

| 产品 | 是否支持 |
| --- | --- |
| <term>Ascend 950PR/Ascend 950DT</term> | √ |
| <term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term> | √ |
| <term>Atlas 推理系列产品</term> | × |

## 功能说明

算子功能：按伪量化系数缩放。

![示意图](../../docs/figure.png) ![远程图](https://example.invalid/remote.png)

<script>window.hijacked = true</script>
<img src="missing.png" onerror="window.hijacked = true">
<a href="javascript:window.hijacked = true">点我</a>

## 参数说明

| 参数名 | 输入/输出/属性 | 描述 | 数据类型 | 数据格式 |
| --- | --- | --- | --- | --- |
| x | 输入 | 待缩放的张量。 | FLOAT、INT8 | ND |
| y | 输出 | 结果，shape与x一致。 | FLOAT、INT8 | ND |

- <term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term>：不支持INT8。

## 约束说明

<!-- npu="950" id1 -->
- 专属于新产品的一句话。
<!-- end id1 -->
- x必须满足某个无人能懂的条件。

## 调用说明

见[样例](examples/test_scale.cpp)和[指南](../../docs/入门%20指南.md#第一步)。
"""


def write_tree(root):
    shutil.copytree(OPS, root, ignore=shutil.ignore_patterns("__pycache__"))
    (root / ".opspec.yaml").write_text("version: 1\n")
    (root / "quant/scale").mkdir(parents=True)
    (root / "quant/scale/README.md").write_text(SCALE, encoding="utf-8")
    (root / "docs/入门 指南.md").write_text("# 入门\n\n## 第一步\n\n看[缩放](../quant/scale/)。\n", encoding="utf-8")
    (root / "docs/figure.png").write_bytes(b"\x89PNG")
    (root / ".gitcode").mkdir()
    (root / ".gitcode/TEMPLATE.md").write_text("# Not for readers\n")
    return root


@pytest.fixture
def tree(tmp_path):
    return write_tree(tmp_path / "tree")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The site, two folders down from the one that a test server serves. The tree lies beside those."""
    top = tmp_path_factory.mktemp("served")
    site = top / "team/ops"
    words = ["site", write_tree(top / "tree"), "-o", site, "--no-cache", "--repo-url", "https://git.invalid/ops.git"]
    assert main([str(word) for word in words]) == 0
    return site


@pytest.fixture(scope="session")
def hard(built):
    """The site of the hard pages, beside the other one. An audit report refutes the rule on the shape of `out`."""
    top = built.parents[1]
    tree, site, report = write_hard_tree(top / "hard-tree"), top / "team/hard", top / "audit.jsonl"
    rule = next(rule for rule in opspec.load(tree / f"{BLEND}.md").rules if rule.expr == "shape(out) == shape(x)")
    source = {"path": "hard-tree/mix/blend_norm/tests/case.cpp", "line": 7}
    finding = {"doc": f"hard-tree/{BLEND}.md", "api": "aclnnBlendNorm", "kind": "refuted", "rule": rule.id}
    report.write_text(json.dumps(finding | {"source": source}))
    assert main([str(word) for word in ("site", tree, "-o", site, "--no-cache", "--audit", report)]) == 0
    return site
