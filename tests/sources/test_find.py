import json
from pathlib import Path

import pytest

from opspec.errors import OpspecError
from opspec.sources.find import OperatorSources, definition_for, header_for
from opspec.sources.matching import place

OPS = Path(__file__).parents[2] / "ops"


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8")


def test_definition_of_a_readme():
    definition = definition_for(OPS / "index/sparse_segment_mean/README.md", "SparseSegmentMean")
    assert [(slot.name, slot.dtypes) for slot in definition.inputs] == [
        ("x", ("float32", "float16", "bfloat16")),
        ("indices", ("int32", "int64")),
        ("segment_ids", ("int32", "int64")),
    ]


def test_ai_cpu_dtypes_are_pooled(tmp_path):
    code = 'class A : public OpDef { A(const char* n) { this->Input("x").DataType({%s}); } };'
    write(tmp_path, "op_host/a_def.cpp", "\ufeff" + code % "DT_FLOAT")
    write(tmp_path, "op_kernel_aicpu/a_aicpu_def.cpp", code % "DT_DOUBLE")
    assert definition_for(tmp_path / "README.md", "other title").inputs[0].dtypes == ("float32", "float64")
    assert definition_for(tmp_path / "op_host/README.md", "A") is None


def test_header_of_an_api_page(tmp_path):
    write(
        tmp_path,
        "op_host/op_api/aclnn_a.h",
        '#ifdef __cplusplus\nextern "C" {\n#endif\n/* aclnnBGetWorkspaceSize(int a); */\n'
        "ACLNN_API aclnnStatus aclnnAGetWorkspaceSize(const aclTensor *self,\n  aclOpExecutor * * executor);\n"
        "#ifdef __cplusplus\n}\n#endif\n",
    )
    prototype = header_for(tmp_path / "docs/aclnnA.md", "aclnnA")
    assert [(p.name, p.ctype, p.line) for p in prototype.params] == [
        ("self", "const aclTensor*", 5),
        ("executor", "aclOpExecutor**", 6),
    ]
    assert header_for(tmp_path / "docs/aclnnA.md", "aclnnB") is None


def test_proto(tmp_path):
    write(
        tmp_path,
        "op_graph/a_proto.h",
        """REG_OP(A)
        .INPUT(x, "T")  // .INPUT(gone, "T")
        .OPTIONAL_INPUT(bias, TensorType({DT_INT8,
                                          DT_BOOL}))
        .DYNAMIC_OUTPUT(y, TensorType::NumberType())
        .ATTR(axes, ListInt, {0, -1})
        .REQUIRED_ATTR(mode, String)
        .DATATYPE(T, TensorType({DT_BF16}))
        .OP_END_FACTORY_REG(A)""",
    )
    assert [(s.name, s.presence, s.line, s.dtypes, s.default) for s in OperatorSources(tmp_path).proto("A").slots] == [
        ("x", "required", 2, ("bfloat16",), None),
        ("bias", "optional", 3, ("int8", "bool"), None),
        ("y", "dynamic", 5, (), None),
        ("axes", "optional", 6, (), (0, -1)),
        ("mode", "required", 7, (), None),
    ]


def test_binaries(tmp_path):
    kernels = [
        {"inputs": [None, [{"name": "xs", "dtype": dtype, "format": "ND", "paramType": "dynamic"}]]}
        for dtype in ("float16", "double")
    ]
    write(tmp_path, "op_host/config/ascend950/a_binary.json", json.dumps({"op_type": "A", "op_list": kernels}))
    [binary] = OperatorSources(tmp_path).binaries("A")
    [xs] = binary.inputs
    assert (xs.index, xs.presence, xs.dtypes_by_product) == (1, "dynamic", {"ascend950": ("float16", "float64")})
    write(tmp_path, "op_host/config/ascend950/a_binary.json", "{")
    with pytest.raises(OpspecError, match=r"a_binary\.json"):
        OperatorSources(tmp_path).binaries("A")


def test_placing_page_parameters():
    definition = definition_for(OPS / "optim/apply_ftrl/README.md", "ApplyFtrl")
    params = [("var", "inout", None), ("lrPower", "attr", None), ("l1", "input", None), ("l2", "input", "typo")]
    placed = place(definition, [*params, ("penalty", "input", "l1"), ("accum", "output", None)])
    assert {name: (slot.role, slot.index) for name, slot in placed.items()} == {
        "var": ("input", 0),
        "lrPower": ("input", 7),
        "penalty": ("input", 5),
    }
