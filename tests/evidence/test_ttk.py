"""TTK's CSV files."""

import csv
import io

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from opspec.spec.call import Scalar, Tensor, Unknown

KERNEL = {
    "testcase_name": "first",
    "op_name": "blend",
    "input_shapes": "((1,2,16,16), None, (2,))",
    "input_ori_shapes": "((32,16), None, (2,))",
    "input_dtypes": "('float16', 'float16', 'int64')",
    "input_formats": "('FRACTAL_NZ', 'ND', 'ND')",
    "output_shapes": "[[32]]",
    "output_dtypes": "float32",
    "attributes": "{'axes': [-1], 'sizes': [4, 8]}",
}
ACLNN = {
    "api_name": "aclnnBlend",
    "tensor_view_shapes": "((2,3), None, ())",
    "tensor_dtypes": "('bfloat16',)",
    "tensor_view_strides": "((1,2), None, None)",
    "attributes": "{'alpha': 0.5, 'dims': (0, 1)}",
    "scalar_dtypes": "('float32',)",
}
FILE = "tests/st/ttk_kernel_blend_st.csv"


def table(*rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(key for row in rows for key in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def test_a_kernel_row_is_bound_through_the_definition(folder):
    (call,) = folder.calls("tests/st/arch35/ttk_kernel_blend_st.csv", table(KERNEL))
    assert (call.spec.name, call.kind, call.line, call.name) == ("Blend", "ttk", 2, "first")
    assert call.products == ("ascend950",)
    assert call.args == {
        "x": Tensor((32, 16), "float16", "FRACTAL_NZ", storage_shape=(1, 2, 16, 16)),
        "offset": None,
        "sizes": Tensor((2,), "int64", data=(4, 8), storage_shape=(2,)),
        "axes": (-1,),
        "keepDims": False,
        "y": Tensor((32,), "float32", None, storage_shape=(32,)),
    }


def test_an_aclnn_row_leaves_unknown_what_it_does_not_give(folder):
    (call,) = folder.calls("tests/st/ttk_aclnn_blend_st.csv", table(ACLNN))
    assert call.args == {
        "self": Tensor((2, 3), "bfloat16", None, (1, 2)),
        "bias": None,
        "alpha": Scalar(0.5, "float32"),
        "dims": (0, 1),
        "mode": Unknown(),
        "out": Tensor((), "bfloat16", None),
    }
    assert call.targets == ("ascend910b", "ascend950")


def test_each_listed_product_gets_a_call(folder):
    calls = folder.calls(FILE, table(KERNEL | {"soc_series": "('Ascend910B', 'Ascend910_95', 'Other')"}))
    assert [call.products for call in calls] == [("ascend910b",), ("ascend950",), ()]


def test_repeats_are_counted_and_dropped_and_disabled_rows_are_no_cases(folder):
    evidence = folder.read(FILE, table(KERNEL, KERNEL, KERNEL | {"is_enabled": "FALSE", "attributes": "{}"}))
    assert (len(evidence.calls), evidence.read["ttk"], evidence.unread) == (1, 2, [])


def test_a_spreadsheet_file_reads_as_a_clean_one(folder):
    clean = folder.calls(FILE, table(KERNEL))
    assert folder.calls(FILE, "\ufeff" + table(KERNEL).replace("op_name", " OP_NAME") + ",,,\r\n") == clean


def test_cells_are_never_run(folder, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (call,) = folder.calls(FILE, table(KERNEL | {"attributes": f"{{'axes': {code}}}", "output_shapes": "ELEWISE"}))
    assert (call.args["axes"], call.args["y"].shape) == (Unknown(), None)
    assert not (tmp_path / "ran").exists()


def test_the_older_columns_leave_constant_inputs_out(folder):
    row = {"op_name": "blend", "dyn_inputs": "()", "stc_inputs": "((4,), (2,))", "const_input_indexes": "(1,)"}
    (call,) = folder.calls(FILE, table(row))
    assert (call.args["x"].shape, call.args["sizes"].shape) == ((4,), (2,))
    assert call.unsettled == ("offset",)


def test_rows_that_are_not_read_are_counted_by_cause(folder):
    rows = (KERNEL | {"op_name": "other"}, KERNEL | {"input_shapes": "((1,),) * 3"}, KERNEL)
    assert folder.causes(FILE, table(*rows)) == [
        (2, "the folder does not define the operator that it calls"),
        (3, "a cell is not a literal"),
    ]


CELLS = st.recursive(st.none() | st.integers(-2, 3) | st.sampled_from(["ND", "int8", ""]), st.lists, max_leaves=6)


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([KERNEL, ACLNN]), st.data())
def test_any_row_is_read_or_counted(folder, row, data):
    odd = data.draw(st.dictionaries(st.sampled_from(list(row)), CELLS.map(repr) | st.text("([,1'{:", max_size=5)))
    evidence = folder.read(FILE, table(row | odd | {"remark": "-"}))
    assert evidence.read["ttk"] + len(evidence.unread) == 1
