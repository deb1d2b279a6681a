import ast
import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from opspec.cases.generate import Suite
from opspec.conformance.formats.harness import Harness, harness_of
from opspec.conformance.formats.render import render
from opspec.spec.call import Scalar, Tensor
from opspec.spec.model import Place

PROJECT = Path(__file__).parents[2]
X = Tensor((2, 3), "float32")
IDS = Tensor((3,), "int32", data=(0, 1, 4))
DEFINITION = """
class Scale : public OpDef {
public:
    explicit Scale(const char* name) : OpDef(name) {
        this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        this->Input("xs").ParamType(DYNAMIC).DataType({ge::DT_FLOAT});
        this->Input("ids").ParamType(REQUIRED).ValueDepend(OPTIONAL).DataType({ge::DT_INT32});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        this->Attr("mode").AttrType(OPTIONAL).String("sum");
        this->Attr("axes").AttrType(OPTIONAL).ListInt({-1});
        this->AICore().AddConfig("ascend950");
    }
};
OP_ADD(Scale);
"""


def rendered(spec, cases, format_name, harness=Harness(True, "NN")):  # noqa: B008
    outputs = render(Suite(spec, tuple(cases), (), ()), format_name, harness)
    assert all(output.written + output.left_out.total() == len(cases) for output in outputs)
    return outputs


def only_file(output):
    (text,) = output.files.values()
    return text


def csv_rows(output):
    plain = ("testcase_name", "api_name", "op_name", "remark")
    return [
        {key: cell if key in plain else ast.literal_eval(cell) for key, cell in row.items() if cell}
        for row in csv.DictReader(io.StringIO(only_file(output)))
    ]


@pytest.fixture
def api(make_spec, make_case):
    """A spec with a parameter of each kind, and a maker of its cases."""
    params = ["xs input tensor_list", "ids input tensor optional", "alpha input scalar", "out output tensor"]
    params += ["dims input int_list", "mode input string", "dtype input dtype"]
    rules = ["rank(out) == 2", ("present(out)", {"code": 161001}), "all(v >= 0 for v in values(ids))"]
    spec = make_spec(params, rules)
    valid = {"xs": (X,), "alpha": Scalar(2, "int8"), "out": X, "dims": (-1,), "mode": 'a,"b', "dtype": "float16"}
    return spec, lambda **changes: make_case(spec, **valid | changes)


@pytest.fixture
def operator(make_spec, make_case, write):
    """The page's order is not the definition's, and it lacks `bias` and `mode`."""
    write("op_host/scale_def.cpp", DEFINITION)
    params = ["ids input tensor", "xs input tensor_list", "axes attr int", "y output tensor"]
    rules = ["ascending(values(ids))", "shape(y) == shape(xs[0])", ("axes < 2", {"products": ("ascend950",)})]
    spec = make_spec(params, rules, layer="operator")
    return spec, lambda **changes: make_case(spec, **{"ids": IDS, "xs": (X, X), "axes": 1, "y": X} | changes)


def test_op_api_declares_each_argument_in_the_prototypes_order(api, write):
    spec, case = api
    write(
        "op_api/scale.h",
        "aclnnStatus aclnnScaleGetWorkspaceSize(const aclTensorList* xs, const aclTensor* ids, const aclScalar* a, "
        "aclTensor* out, const aclIntArray* dims, char* mode, aclDataType t, uint64_t* size, aclOpExecutor** e);",
    )
    (output,) = rendered(spec, [case(out=Tensor((2, 3), "bfloat16", strides=(1, 4)))], "gtest")
    text = output.files["tests/ut/op_api/test_aclnn_scale_opspec.cpp"]
    assert '#include "../../../op_api/scale.h"' in text
    assert [line.strip() for line in text[text.index("TEST_F") :].splitlines()] == [
        "TEST_F(aclnn_scale_opspec, case_ascend950_case)",
        "{",
        "op::SocVersionManager product(op::SocVersion::ASCEND950);",
        "auto xs = TensorListDesc(std::vector<TensorDesc>{TensorDesc({2, 3}, ACL_FLOAT, ACL_FORMAT_ND)});",
        "aclTensor* ids = nullptr;",
        "auto alpha = ScalarDesc(static_cast<int8_t>(2));",
        "auto out = TensorDesc({2, 3}, ACL_BF16, ACL_FORMAT_ND, {1, 4}, 0, {10});",
        "auto dims = IntArrayDesc(std::vector<int64_t>{-1});",
        'char mode[] = "a,\\"b";',
        "aclDataType dtype = ACL_FLOAT16;",
        "auto ut = OP_API_UT(aclnnScale, INPUT(xs, ids, alpha, out, dims, mode, dtype), OUTPUT());",
        "uint64_t workspaceSize = 0;",
        "EXPECT_EQ(ut.TestGetWorkspaceSize(&workspaceSize), ACLNN_SUCCESS);",
        "}",
    ]


def test_op_api_expects_the_pages_codes_and_counts_what_it_leaves_out(api):
    spec, case = api
    cases = [
        case(label="dim--1", breaks="r0", out=Tensor((1,), "float32")),
        case(label="dim-1", breaks="r1", expect="nullptr", out=None),
        case(breaks="r2", ids=Tensor((1,), "int32", data=(-1,))),
        case(alpha=Scalar(1.0, "bfloat16")),
        case(alpha=Scalar(300, "int8")),
        case(xs=()),
        case(soc="kirinx90"),
    ]
    (output,) = rendered(spec, cases, "gtest", Harness(False, "Math"))
    text = only_file(output)
    assert (output.written, len(output.left_out)) == (2, 5)
    assert "// Breaks r0, line 10: 句子0\nTEST_F(aclnn_scale_opspec, case_ascend950_dim_1)" in text
    assert text.index("ERR_PARAM_INVALID") < text.index("case_ascend950_dim_1_2") < text.index("ERR_PARAM_NULLPTR")
    assert "op::SetPlatformSocVersion(op::SocVersion::ASCEND950);" in text
    assert "TearDown" in text


def test_op_api_writes_nothing_that_the_header_would_not_compile_with(api, write):
    spec, case = api
    write("op_api/scale.h", "aclnnStatus aclnnScaleGetWorkspaceSize(aclTensor* x, uint64_t* s, aclOpExecutor** e);")
    (output,) = rendered(spec, [case()], "gtest")
    assert not output.files


@pytest.mark.parametrize(("declared", "written"), [("aclnnScale", 1), ("aclnnOther", 0)])
def test_op_api_looks_for_the_wrapper_in_the_whole_tree(make_spec, make_case, write, declared, written):
    write("../.opspec.yaml", "")
    write("../math/mul/op_api/mul.h", f"aclnnStatus {declared}GetWorkspaceSize(int n, uint64_t* s, aclOpExecutor** e);")
    spec = make_spec(["n input int"])
    (output,) = rendered(spec, [make_case(spec, n=1)], "gtest")
    assert "".join(output.files.values()).count('#include "../../../../math/mul/op_api/mul.h"') == written


def test_a_sentence_stays_in_its_comment(make_spec, make_case):
    spec = make_spec(["n input int"], [("n > 0", {"places": (Place(line=1, text="a\nabort();\\"),)})])
    lines = only_file(rendered(spec, [make_case(spec, "r0", n=0)], "gtest")[0]).splitlines()
    (line,) = (line for line in lines if "abort" in line)
    assert line.startswith("// Breaks r0")
    assert not line.endswith("\\")


def test_op_host_follows_the_definition(operator):
    spec, case = operator
    cases = [case(), case(soc="ascend910b"), case(label="y", breaks="r1", y=IDS), case(label="a", breaks="r2", axes=2)]
    tiling, infershape = rendered(spec, cases, "gtest", Harness(False, "Math"))
    text = tiling.files["tests/ut/op_host/arch35/test_scale_opspec_tiling.cpp"]
    assert (text.count("EXPECT_TRUE"), text.count("EXPECT_FALSE")) == (1, 2)
    assert "int32_t contents0[] = {0, 1, 4};" in text
    assert text.index("ge::DT_FLOAT") < text.index("{{{3}, {3}}, ge::DT_INT32, ge::FORMAT_ND, true, contents0}")
    assert "std::vector<uint32_t>{0, 2, 1}, std::vector<uint32_t>{1}" in text
    assert '{"mode", Ops::Math::AnyValue::CreateFrom<std::string>("sum")}' in text
    assert '{"axes", Ops::Math::AnyValue::CreateFrom<std::vector<int64_t>>({1})}' in text
    assert (infershape.written, len(infershape.left_out)) == (1, 3)
    assert "ExecuteTestCase(para, ge::GRAPH_SUCCESS, {std::vector<int64_t>{2, 3}});" in only_file(infershape)


def test_shape_inference_asserts_no_shape_that_the_page_leaves_open(operator, make_spec, make_case):
    spec = make_spec(["ids input tensor", "xs input tensor_list", "y output tensor"], ["rank(y) == 2"], "operator")
    _, infershape = rendered(spec, [make_case(spec, ids=IDS, xs=(X,), y=X)], "gtest")
    assert "ExecuteTestCase(para, ge::GRAPH_SUCCESS, {});" in only_file(infershape)


def test_an_operator_without_a_definition_is_counted(make_spec, make_case):
    spec = make_spec(["x input tensor"], layer="operator")
    (output,) = rendered(spec, [make_case(spec, x=X)], "ttk")
    assert "no definition" in next(iter(output.left_out))


def test_ttk_aclnn(api):
    spec, case = api
    cases = [case(soc="ascend910b"), case(ids=IDS, out=Tensor((2, 3), "float32", strides=(1, 2))), case(breaks="r0")]
    (output,) = rendered(spec, cases, "ttk")
    first, second = csv_rows(output)
    assert list(output.files) == ["tests/st/ttk_aclnn_scale_opspec.csv"]
    assert first["tensor_view_shapes"] == (((2, 3),), None, (2, 3))
    assert first["attributes"] == {"alpha": 2, "dims": [-1], "mode": 'a,"b', "dtype": 1}
    assert (first["scalar_dtypes"], first["output_tensor_indexes"]) == (("int8",), (2,))
    assert first["soc_series"] == ("Ascend910B",)
    assert second["input_data_ranges"][1] == (0, 4)
    assert (second["tensor_storage_shapes"][2], second["tensor_view_strides"]) == ((6,), (((3, 1),), (1,), (1, 2)))


def test_ttk_kernel(operator):
    spec, case = operator
    (row,) = csv_rows(rendered(spec, [case()], "ttk")[0])
    assert (row["op_name"], row["input_shapes"]) == ("scale", (None, ((2, 3), (2, 3)), (3,)))
    assert row["attributes"] == {"mode": "sum", "axes": [1], "ids": [0, 1, 4]}


@pytest.mark.parametrize("format_name", ["ttk", "atk"])
@pytest.mark.parametrize("rule", ["ascending(values(ids))", "distinct(values(ids))"])
def test_random_contents_cannot_stand_in_for_exact_ones(make_spec, make_case, format_name, rule):
    spec = make_spec(["ids input tensor"], [rule])
    assert rendered(spec, [make_case(spec, ids=IDS)], format_name)[0].written == 0


def test_atk_has_a_file_for_each_product_and_keeps_the_existing_executor(api, write):
    spec, case = api
    write("tests/st/aclnnScale/atk_aclnnScale.json", '[{"name": "torch.mul", "api_type": "function"}]')
    (output,) = rendered(spec, [case(ids=IDS), case(), case(soc="ascend910b"), case(dims=())], "atk")
    first, second = json.loads(output.files["tests/st/aclnnScale/atk_aclnnScale_ascend950_opspec.json"])
    assert len(output.files) == 2
    assert [second[key] for key in ("id", "name", "aclnn_name", "api_type")] == [1, "torch.mul", "Scale", "function"]
    entries = [entry[0] if isinstance(entry, list) else entry for entry in first["inputs"]]
    assert [(entry["type"], entry["dtype"], entry["range_values"]) for entry in entries] == [
        ("tensors", "fp32", [-2, 2]),
        ("tensor", "int32", [0, 4]),
        ("scalar", "int8", 2),
        ("attrs", "int", -1),
        ("attr", "string", 'a,"b'),
        ("attr", "torch_dtype", ["float16"]),
    ]


def test_the_harness_is_read_from_the_trees_headers(write, tmp_path):
    root = tmp_path / "scale"
    assert harness_of(root) == harness_of(root, "ops-nn")
    write("tests/ut/op_api/stub/opdev/platform.h", "void SetPlatformSocVersion(SocVersion version);")
    write("tests/ut/common/any_value.h", "namespace Ops {\nnamespace Cv {\n")
    assert harness_of(root) == Harness(False, "Cv")


@pytest.mark.parametrize(("format_name", "files"), [("gtest", 3), ("ttk", 2), ("atk", 1)])
def test_the_command_writes_the_trees_layout_once(cli, tmp_path, format_name, files):
    folder = "ops/activation/log_softmax_grad"
    words = ("gen", "tests", PROJECT / folder, "--soc=ascend950", "--format", format_name, "-o", tmp_path)
    first, again = cli(*words), cli(*words)
    assert (first.status, "left out" in first.out) == (0, True)
    assert len(list((tmp_path / folder / "tests").rglob("*opspec*"))) == files
    assert first.out.endswith(f"{files} of {files} files changed\n")
    assert again.out.endswith(f"0 of {files} files changed\n")


def test_an_operators_folder_gets_no_copy_of_the_layout(cli, tmp_path, monkeypatch):
    folder = tmp_path / "optim/apply_ftrl"
    shutil.copytree(PROJECT / "ops/optim/apply_ftrl", folder)
    (tmp_path / ".opspec.yaml").touch()
    monkeypatch.chdir(folder)
    assert cli("gen", "tests", "--soc=ascend950", "--format", "ttk", "-o", ".").status == 0
    assert [file.parent for file in tmp_path.rglob("*_opspec.csv")] == [folder / "tests/st"]


def test_the_command_needs_a_folder_for_files(cli):
    result = cli("gen", "tests", PROJECT / "ops", "--format", "ttk")
    assert (result.status, "-o DIR" in result.err) == (2, True)


def test_ttk_aliases_each_output_to_its_own_input_and_names_the_kernel_as_the_definition_does(
    make_spec, make_case, write
):
    slots = ['Input("xs").ParamType(DYNAMIC)', 'Input("mean")', 'Output("y")', 'Output("mean")']
    body = "".join(f"this->{slot}.DataType({{ge::DT_FLOAT}});" for slot in slots)
    body += 'OpAICoreConfig config; config.ExtendCfgInfo("opInterface.value", "scalev2");'
    body += 'this->AICore().AddConfig("ascend950", config);'
    write(
        "op_host/scale_def.cpp",
        f"class Scale : public OpDef {{ public: Scale(const char* n) : OpDef(n) {{ {body} }} }};",
    )
    spec = make_spec(["xs input tensor_list", "mean inout tensor", "y output tensor"], layer="operator")
    cases = [make_case(spec, soc=soc, xs=(X, X), mean=IDS, y=X) for soc in ("ascend950", "ascend910b")]
    (output,) = rendered(spec, cases, "ttk")
    (row,) = csv_rows(output)
    assert (row["op_name"], row["output_inplace_indexes"], row["soc_series"]) == ("scalev2", (None, 2), ("Ascend950",))
    assert row["attributes"] == {"mean": [0, 1, 4]}


def test_ttk_uses_the_headers_names_and_leaves_out_what_it_would_raise_on(make_spec, make_case, write):
    declared = "const aclScalar* gain, const char* how, aclTensor* y, uint64_t* s, aclOpExecutor** e"
    write("op_api/scale.h", f"aclnnStatus aclnnScaleGetWorkspaceSize({declared});")
    spec = make_spec(["alpha input scalar optional", "mode input string optional", "out output tensor"])
    whole = {"alpha": Scalar(1, "int8"), "mode": "a", "out": X}
    cases = [
        make_case(spec, **whole | change) for change in ({}, {"soc": "ascend910b"}, {"alpha": None}, {"mode": None})
    ]
    (row,) = csv_rows(rendered(spec, cases, "ttk")[0])
    assert (row["attributes"], row["soc_series"]) == ({"gain": 1, "how": "a"}, ("Ascend950", "Ascend910B"))


def test_atk_follows_the_inputs_and_the_settings_of_the_apis_own_cases(make_spec, make_case, write):
    inputs = [
        {"name": "x", "type": "tensor", "dtype": "fp16", "shape": [9]},
        {"name": "keep", "type": "attr", "dtype": "bool", "range_values": True},
        {"name": "format", "type": "attr", "dtype": "non_param", "range_values": "ND"},
    ]
    settings = {"api_type": "mine", "aclnn_api_type": "on_npu", "standard": {"acc": "single_bm"}}
    write("tests/st/aclnnScale/atk_aclnnScale.json", json.dumps([{"id": 7, **settings, "inputs": inputs}]))
    spec = make_spec(["self input tensor", "keepDim input bool", "out output tensor"])
    (case,) = json.loads(only_file(rendered(spec, [make_case(spec, self=X, keepDim=False, out=X)], "atk")[0]))
    assert settings.items() <= case.items()
    assert [(entry["name"], entry["dtype"], entry["range_values"]) for entry in case["inputs"]] == [
        ("x", "fp32", [-2, 2]),
        ("keep", "bool", False),
        ("format", "non_param", "ND"),
    ]


@pytest.mark.parametrize("format_name", ["gtest", "ttk", "atk"])
def test_every_format_says_that_a_case_is_unconfirmed(api, format_name):
    spec, case = api
    assert "unconfirmed: line 3" in only_file(
        rendered(spec, [replace(case(), caveat="unconfirmed: line 3")], format_name)[0]
    )


def collects(layer, suffix=""):
    folder = f"${{CMAKE_CURRENT_SOURCE_DIR}}{suffix}"
    return f"add_modules_ut_sources(UT_NAME ${{OP_{layer}_MODULE_NAME}} MODE PRIVATE DIR {folder})\n"


@pytest.fixture
def cmake_tree(write):
    write("../.opspec.yaml", "")
    write("../cmake/ut.cmake", "function(add_modules_ut_sources)\nendfunction()")
    for folder in ("tests", "tests/ut"):
        write(f"{folder}/CMakeLists.txt", "add_subdirectory(${SUB_DIR})")


def test_op_api_goes_where_the_operators_cmake_collects_it_or_says_what_to_add(api, cmake_tree, write):
    spec, case = api
    (advice,) = rendered(spec, [case()], "gtest")[0].unbuilt.values()
    assert advice == f"add `{collects('API').strip()}` to tests/ut/op_api/CMakeLists.txt"
    write("tests/ut/op_host/CMakeLists.txt", f"# {collects('API')}add_subdirectory(op_api)")
    write("tests/ut/op_host/op_api/CMakeLists.txt", collects("API"))
    (output,) = rendered(spec, [case()], "gtest")
    assert (list(output.files), output.unbuilt) == (["tests/ut/op_host/op_api/test_aclnn_scale_opspec.cpp"], {})


def test_a_tiling_test_names_its_product_where_the_harness_takes_one(operator, cmake_tree, write):
    spec, case = operator
    write("tests/ut/op_host/CMakeLists.txt", collects("TILING"))
    tiling, _ = rendered(spec, [case()], "gtest", harness_of(Path(), "ops-cv"))
    assert 'compileInfo, "Ascend950");' in tiling.files["tests/ut/op_host/test_scale_opspec_ascend950_tiling.cpp"]
    assert tiling.unbuilt == {}
    tiling, _ = rendered(spec, [case()], "gtest", harness_of(Path(), "ops-math"))
    assert (
        collects("TILING", "/arch35").strip() in tiling.unbuilt["tests/ut/op_host/arch35/test_scale_opspec_tiling.cpp"]
    )


def test_the_harness_of_ops_transformer(write, tmp_path):
    home = "tests/ut/framework_normal"
    write(f"{home}/op_api/stub/opdev/platform.h", "enum class SocVersion { ASCEND910_95 };")
    write(f"{home}/common/any_value.h", "namespace Ops {\nnamespace Transformer {\n Attr(AscendString(text));")
    write(f"{home}/common/tiling_context_faker.h", "TilingContextPara(void* info, std::string socVersion);")
    write(f"{home}/common/infer_shape_case_executor.h", "")
    assert harness_of(tmp_path / "scale") == harness_of(tmp_path, "ops-transformer")


def test_op_api_stores_an_nz_tensor_in_its_usual_blocks(make_spec, make_case):
    spec = make_spec(["w input tensor"])
    (output,) = rendered(spec, [make_case(spec, w=Tensor((32, 48), "float16", "FRACTAL_NZ"))], "gtest")
    assert "ACL_FORMAT_FRACTAL_NZ, {48, 1}, 0, {3, 2, 16, 16})" in only_file(output)
