"""A tree with one API, whose page and wrapper agree until a test changes one of them."""

import json
from pathlib import Path

import pytest

from tests.pages import PRODUCTS, line_of, pipe_table

PAGE, WRAPPER = "math/demo/docs/aclnnDemo.md", "math/demo/op_api/aclnn_demo.cpp"
CASES = "math/demo/tests/st/atk_aclnnDemo.json"
_TABLE = pipe_table(
    "参数名 | 输入/输出 | 描述 | 使用说明 | 数据类型 | 数据格式 | 维度(shape) | 非连续Tensor",
    "self | 输入 | 输入张量。 | - | FLOAT、FLOAT16、INT32 | - | 1-4 | √",
    "count | 输入 | 次数。 | 取值范围为[1, 64]。 | INT64 | - | - | -",
    "out | 输出 | 输出张量。 | shape与self一致。 | FLOAT、FLOAT16 | - | - | √",
)
_PAGE = f"""# aclnnDemo

## 产品支持情况

{PRODUCTS}

## 功能说明

示例。

## 函数原型

```cpp
aclnnStatus aclnnDemoGetWorkspaceSize(const aclTensor* self, int64_t count, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor)
```

## aclnnDemoGetWorkspaceSize

- **参数说明：**

{_TABLE}

## 约束说明

无。
"""
_WRAPPER = """#include "aclnn_kernels/common/op_error_check.h"
using namespace op;
static const std::initializer_list<DataType> INPUTS = {DT_FLOAT, DT_FLOAT16, DT_INT32};
static const std::initializer_list<DataType> OUTPUTS = {DT_FLOAT, DT_FLOAT16};

static bool CheckNotNull(const aclTensor* self, const aclTensor* out) {
    OP_CHECK_NULL(self, return false);
    OP_CHECK_NULL(out, return false);
    return true;
}

static bool CheckArguments(const aclTensor* self, int64_t count, const aclTensor* out) {
    OP_CHECK_DTYPE_NOT_SUPPORT(self, INPUTS, return false);
    OP_CHECK_DTYPE_NOT_SUPPORT(out, OUTPUTS, return false);
    OP_CHECK_MIN_DIM(self, 1, return false);
    OP_CHECK_MAX_DIM(self, 4, return false);
    OP_CHECK_SHAPE_NOT_EQUAL(self, out, return false);
    if (count < 1 || count > 64) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "count is %ld", count);
        return false;
    }
    // more
    return true;
}

aclnnStatus aclnnDemoGetWorkspaceSize(const aclTensor* self, int64_t count, aclTensor* out,
                                      uint64_t* workspaceSize, aclOpExecutor** executor) {
    CHECK_RET(CheckNotNull(self, out), ACLNN_ERR_PARAM_NULLPTR);
    // between
    CHECK_RET(CheckArguments(self, count, out), ACLNN_ERR_PARAM_INVALID);
    return ACLNN_SUCCESS;
}
"""


class Demo:
    def __init__(self, cli):
        self.cli = cli
        self.write(".opspec.yaml", "version: 1\n")
        self.write(PAGE, _PAGE)
        self.write(WRAPPER, _WRAPPER)

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())

    def text(self, name):
        return Path(name).read_bytes().decode()

    def change(self, name, old, new):
        assert old in self.text(name)
        self.write(name, self.text(name).replace(old, new))

    def page(self, old, new):
        self.change(PAGE, old, new)

    def code(self, old, new=""):
        self.change(WRAPPER, old, new)

    def check(self, condition):
        """Makes the wrapper reject the calls that meet a condition."""
        self.code("// more", f'if ({condition}) {{ OP_LOGE(1, "no"); return false; }}\n// more')

    def cases(self, *calls, file=CASES):
        """Each is a dtype, a shape and a count."""
        rows = [
            {
                "id": number,
                "aclnn_name": "Demo",
                "inputs": [
                    {"name": "self", "type": "tensor", "dtype": dtype, "shape": shape, "range_values": [0, 1]},
                    {"name": "count", "type": "attr", "dtype": "int", "shape": None, "range_values": count},
                ],
            }
            for number, (dtype, shape, count) in enumerate(calls)
        ]
        self.write(file, "[\n" + ",\n".join(map(json.dumps, rows)) + "\n]")

    def line(self, name, fragment):
        return line_of(self.text(name), fragment)

    def findings(self, *words):
        return self.cli("audit", "--format", "jsonl", *words).rows

    def verdict(self):
        (row,) = self.findings("--verdicts")
        return row

    def replay(self, call, engine):
        self.write("call.jsonl", json.dumps(call))
        return self.cli("check", "call.jsonl", "--format", "jsonl", "--engine", engine).rows[0]


@pytest.fixture
def demo(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Demo(cli)
