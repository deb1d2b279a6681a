"""Tiling and shape-inference gtests."""

import pytest

from opspec.spec.call import Tensor, Unknown
from tests.evidence.conftest import DEFINITION

TILING = "tests/ut/op_host/test_blend_tiling.cpp"
SHAPES = "tests/ut/op_host/test_blend_infershape.cpp"
X = "{{{2, 3}, {2, 3}}, ge::DT_FLOAT16, ge::FORMAT_NCHW}"
Y = "{{{2}, {2}}, ge::DT_FLOAT, ge::FORMAT_ND}"
KEEP = '{"keep_dims", Ops::Math::AnyValue::CreateFrom<bool>(true)}'
AXES = '{"axes", Ops::NN::AnyValue::CreateFrom<std::vector<int64_t>>({1})}'
SEEN_X = Tensor((2, 3), "float16", "NCHW", storage_shape=(2, 3))


def in_test(body):
    return f"TEST(Blend, one) {{\n{body}\n}}\n"


def tiling(arguments, then="ExecuteTestCase(para, ge::GRAPH_SUCCESS, 1, {16});"):
    return in_test(f'int64_t sizes[] = {{4, 8}};\ngert::TilingContextPara para("Blend", {arguments});\n{then}')


def test_a_tiling_para_is_bound_through_the_definition(folder):
    sizes = "{{{2}, {2}}, ge::DT_INT64, ge::FORMAT_ND, true, sizes}"
    text = tiling(f'{{{X}, {sizes}}}, {{{Y}}}, {{{KEEP}, {AXES}}}, {{1, 0, 1}}, {{1}}, nullptr, "Ascend310P3", 8')
    (call,) = folder.calls(TILING, text)
    assert (call.spec.name, call.kind, call.line, call.products) == ("Blend", "tiling", 4, ("ascend310p",))
    assert call.args == {
        "x": SEEN_X,
        "offset": None,
        "sizes": Tensor((2,), "int64", data=(4, 8), storage_shape=(2,)),
        "axes": (1,),
        "keepDims": True,
        "y": Tensor((2,), "float32", storage_shape=(2,)),
    }


@pytest.mark.parametrize(
    ("then", "succeeds"),
    [
        ("ExecuteTestCase(para);", False),
        ("TilingInfo info; ASSERT_TRUE(ExecuteTiling(para, info));", True),
        ("TilingInfo info; bool done = ExecuteTiling(para, info); EXPECT_FALSE(done);", False),
    ],
)
def test_the_outcome_and_the_folders_product(folder, then, succeeds):
    (call,) = folder.calls(TILING.replace("op_host", "op_host/arch22"), tiling(f"{{{X}}}, {{{Y}}}, nullptr", then))
    assert (call.succeeds, call.products) == (succeeds, ("ascend910b", "ascend910_93"))


def test_placeholders_say_nothing(folder):
    blank = "{{{}, {}}, ge::DT_FLOAT, ge::FORMAT_ND}"
    (call,) = folder.calls(TILING, tiling(f"{{{X}, {blank}}}, {{{blank}}}, nullptr"))
    assert (call.args["y"].shape, call.args["sizes"], call.unsettled) == (None, None, ("offset", "keepDims"))


def test_attributes_in_another_order_or_of_another_type_are_unknown(folder):
    for attrs in (f"{AXES}, {KEEP}", '{"keep_dims", Ops::NN::AnyValue::CreateFrom<int64_t>(1)}'):
        (call,) = folder.calls(TILING, tiling(f"{{{X}}}, {{{Y}}}, {{{attrs}}}, nullptr"))
        assert (call.args["axes"], call.args["keepDims"]) == (Unknown(), Unknown())


def test_contents_of_another_type_are_unknown(folder):
    (call,) = folder.calls(
        TILING, tiling(f"{{{{{{{{2}}, {{2}}}}, ge::DT_INT32, ge::FORMAT_ND, true, sizes}}}}, {{{Y}}}")
    )
    assert call.args["x"].data is None


def test_shape_inference_knows_neither_formats_nor_outputs(folder):
    unranked = "{{{-2}, {-2}}, ge::DT_INT8, ge::FORMAT_ND}"
    para = f'gert::InfershapeContextPara para("Blend", {{{X}, {unranked}}}, {{{Y}}}, {{{KEEP}}});'
    (call,) = folder.calls(SHAPES, in_test(para + "ExecuteTestCase(para, ge::GRAPH_SUCCESS, {{2}});"))
    assert (call.kind, call.args["keepDims"]) == ("infershape", True)
    assert [call.args[name] for name in ("x", "offset", "y")] == [
        Tensor((2, 3), "float16", None),
        Tensor(None, "int8", None),
        Tensor(None, None, None),
    ]


FAKER = """
    auto entry = gert::OpImplRegistry::GetInstance().GetOpImpl(std::string("Blend").c_str());
    ASSERT_NE(entry, nullptr);
    fe::PlatFormInfos platform;
    std::map<std::string, std::string> version = {{"Short_SoC_version", "Ascend950"}}, other;
    ReadHardware(other);
    auto parsing = gert::KernelRunContextFaker().Inputs({(void*)"{}", reinterpret_cast<void*>(&platform)}).Build();
    parsing.GetContext<gert::TilingParseContext>()->GetPlatformInfo()->SetPlatformRes("version", version);
    ASSERT_EQ(entry->tiling_parse(parsing.GetContext<gert::KernelContext>()), ge::GRAPH_SUCCESS);
    gert::StorageShape x = {{2, 3}, {2, 3}}, small;
    small.MutableOriginShape().AppendDim(4);
    auto holder = gert::TilingContextFaker().NodeIoNum(3, 1).%s
        .OutputShapes({&x}).PlatformInfo(reinterpret_cast<char*>(&platform))
        .NodeInputTd(0, ge::DT_FLOAT16, ge::FORMAT_ND, ge::FORMAT_NCHW)
        .NodeAttrs({%s}).TilingData(Buffer().get()).Build();
    gert::TilingContext* context = holder.GetContext<gert::TilingContext>();
    EXPECT_EQ(entry->tiling(context), ge::GRAPH_SUCCESS);
    if (context->GetTilingKey() > 3) { return; }
"""


@pytest.mark.parametrize(
    "inputs",
    [
        "IrInstanceNum({1, 1, 1}).InputShapes({&x, nullptr, &small}).NodeInputTd(2, ge::DT_INT64, 2, 2)",
        "IrInstanceNum({1, 0, 1}).InputShapes({&x, &small}).NodeInputTd(1, ge::DT_INT64, 2, 2)",
    ],
)
def test_a_faker_marks_an_absent_input_in_either_way(folder, inputs):
    (call,) = folder.calls(TILING, in_test(FAKER % (inputs, KEEP)))
    assert (call.products, call.succeeds, call.args["keepDims"]) == (("ascend950",), True, True)
    assert [call.args[name] for name in ("x", "offset", "sizes")] == [SEEN_X, None, Tensor((4,), "int64")]


def test_a_dynamic_input_takes_its_count_of_tensors(folder):
    folder.write("op_host/blend_def.cpp", DEFINITION.replace('"x").ParamType(REQUIRED', '"x").ParamType(DYNAMIC'))
    folder.describe_operator("x:tensor_list bias? >y")
    inputs = "IrInstanceNum({2, 1, 0}, {1}).InputShapes({&x, &x, &small}).NodeInputTd(1, ge::DT_INT8, 2, 2)"
    (call,) = folder.calls(TILING, in_test(FAKER % (inputs, "")))
    assert (call.args["x"], call.args["bias"]) == ((SEEN_X, SEEN_X), Tensor((4,), "int8"))


def test_a_shape_inference_faker(folder):
    body = """auto infer = gert::OpImplRegistry::GetInstance().GetOpImpl("Blend")->infer_shape;
    gert::Shape x = {-1, 3};
    auto holder = gert::InferShapeContextFaker().NodeIoNum(1, 1).InputShapes({&x}).Build();
    ASSERT_NE(infer(holder.GetContext<gert::InferShapeContext>()), ge::GRAPH_SUCCESS);"""
    (call,) = folder.calls(SHAPES, in_test(body))
    assert (call.args["x"], call.succeeds) == (Tensor((-1, 3), None, None), False)


def test_a_graph_operator_goes_by_name(folder):
    body = """ge::op::Blend op;
    op.SetAttr("axes", std::vector<int64_t>{0});
    op.UpdateInputDesc("bias", create_desc({3}, ge::DT_INT8));
    TENSOR_INPUT_WITH_SHAPE(op, x, std::vector<int64_t>({2, 3}), ge::DT_FLOAT, ge::FORMAT_ND, {});
    EXPECT_EQ(InferShapeTest(op), ge::GRAPH_SUCCESS);"""
    (call,) = folder.calls(SHAPES, in_test(body))
    assert (call.args["x"].shape, call.args["offset"].dtype, call.args["axes"]) == ((2, 3), "int8", (0,))
    assert call.unsettled == ("sizes", "keepDims")


def test_a_page_with_its_own_names_is_bound_by_order_only_where_that_is_sure(folder):
    text = tiling(f"{{{X}}}, {{{Y}}}, nullptr")
    folder.describe_operator("input bias? sizes? >out")
    (call,) = folder.calls(TILING, text)
    assert (call.args["input"], call.args["out"].shape) == (SEEN_X, (2,))
    folder.describe_operator("input other >first >second")
    assert folder.causes(TILING, text) == [(1, "the page's parameters are not in the definition")]
