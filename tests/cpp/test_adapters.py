"""Generated headers, built and run through each adapter. The expectations are in `programs/`."""

from msgspec.structs import replace

from opspec.cpp.header import render
from tests.cpp.building import run_program
from tests.cpp.definitions import make_definition
from tests.specs import make_spec


def with_fields(spec, field, values):
    return replace(spec, params=tuple(replace(each, **{field: values.get(each.name)}) for each in spec.params))


def test_aclnn(tmp_path):
    spec = make_spec(
        "x bias? parts:tensor_list alpha:scalar alphas:scalar_list dims:int_list scales:float_list mask:bool_list "
        "cube:int seed:int p:float keep:bool mode:string to:dtype layout:format count:int",
        ("dtype(x) in {float32, bfloat16}", {"replaced_on": ("ascend310p",)}),
        ("dtype(x) == float32", {"products": ("ascend310p",)}),
        "is_public(format(x))",
        "contiguous(x)",
        "strides(x)[-1] == 1",
        "all(len(storage_shape(t)) < 4 for t in parts)",
        "ceil(p * 10) <= 1 or p > 0.1",
        "shape(bias) == shape(x)",
        "all(format(t) == ND for t in parts)",
        "alpha <= 0.1 and alphas[0] <= 0.1",
        "distinct_axes(dims, rank(x))",
        "all(v <= 0.1 for v in scales)",
        "any(v for v in mask)",
        ("cube >= 0", {"code": 561002}),
        "seed >= 0 and count > 0",
        "0 <= p <= 0.1",
        'keep implies mode == "mean"',
        "to != undefined and layout == ND",
        products={"ascend910b": True, "ascend310p": True, "ascend310b": False},
    )
    spec = with_fields(spec, "ctype", {"cube": "int8_t", "seed": "uint64_t", "p": "const float", "count": "int64_t*"})
    done = run_program("aclnn.cpp", [render(replace(spec, name="aclnnDemo"), "AclnnDemo")], tmp_path)
    assert (done.returncode, done.stdout) == (0, "")


def test_tiling_and_shape_inference(tmp_path):
    definition = make_definition(
        'Input("x").ParamType(REQUIRED)',
        'Input("bias").ParamType(OPTIONAL)',
        'Input("parts").ParamType(DYNAMIC)',
        'Input("scale").ParamType(REQUIRED)',
        'Output("pieces").ParamType(DYNAMIC)',
        'Output("y").ParamType(REQUIRED)',
        'Attr("axis").Int()',
        'Attr("epsilon").Float()',
        'Attr("keep").Bool()',
        'Attr("mode").String()',
        'Attr("sizes").ListInt()',
        'Attr("scales").ListFloat()',
        'Attr("mask").ListBool()',
        'Attr("dst_type").Int()',
    )
    spec = make_spec(
        "dstType:dtype? gain x bias? parts:tensor_list >y >pieces:tensor_list mask:bool_list? scales:float_list? "
        "sizes:int_list? mode:string? keep:bool? epsilon:float? axis:int?",
        "dtype(x) == float32",
        "format(x) == ND",
        ("rank(x) == 1", {"products": ("ascend910_93",)}),
        "shape(bias) == shape(x)",
        "all(rank(t) == 1 for t in parts)",
        "numel(gain) == 1",
        "len(storage_shape(x)) < 4",
        "len(pieces) == len(parts)",
        "shape(y) == shape(x)",
        "0 <= axis < rank(x)",
        "epsilon >= 1e-6",
        "keep",
        'mode == "mean"',
        "len(sizes) == 2",
        "scales[0] <= 0.1",
        "mask[0]",
        "dstType == float16",
        layer="operator",
        products={"ascend910b": True, "ascend910_93": True, "ascend310b": False},
    )
    header = render(with_fields(spec, "ir_name", {"gain": "scale"}), "Demo", definition)
    done = run_program("op_host.cpp", [header], tmp_path)
    assert (header.left_out, done.returncode, done.stdout) == ([], 0, "")


def test_plain_structs(tmp_path):
    spec = make_spec(
        "x bias? parts:tensor_list sizes:int_list scales:float_list n:int",
        "contiguous(x)",
        "rank(bias) == 9",
        "all(rank(t) == 1 for t in parts)",
        "sizes[0] == n + 1",
        "scales[0] < 2",
        '"{}" == "{{"',
    )
    done = run_program("plain.cpp", [render(spec, "Demo")], tmp_path)
    assert done.returncode == 0
    *lines, braces = done.stderr.splitlines()
    assert braces.startswith('"{}" must be "{{" [')
    assert [line.partition("; got ")[2] for line in lines[1:]] == [
        "float32 [2, 3] [opspec contiguous(x)]",
        "rank(parts[i]) = 0, i = 1 [opspec all(rank(t) == 1 for t in parts)]",
        "sizes = [4], n = 7, n + 1 = 8 [opspec sizes[0] == n + 1]",
        "scales = [2.5] [opspec scales[0] < 2]",
    ]
