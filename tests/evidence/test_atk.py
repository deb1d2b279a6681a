"""ATK's JSON files."""

import json

import pytest

from opspec.spec.call import Scalar, Tensor, Unknown

FILE = "tests/st/aclnnBlend/atk_aclnnBlend.json"


def entry(name, kind, dtype, values, shape=None):
    return {"name": name, "type": kind, "dtype": dtype, "shape": shape, "range_values": values}


X = entry("input", "tensor", "fp16", [-1, 1], [2, 3])
BIAS = entry("", "tensor", "bf16", [0, 1], [3])
ALPHA = entry("a", "scalar", "fp32", 2)
DIMS = [entry("dims", "attrs", "int", 0), entry("dims", "attrs", "int", [1, 1])]
MODE = entry("mode", "attr", "int", 3)


def cases(*inputs, **fields):
    rows = (json.dumps({"id": n, "aclnn_name": "Blend", "inputs": each, **fields}) for n, each in enumerate(inputs))
    return "[\n" + ",\n".join(rows) + "\n]"


def test_inputs_go_by_position_and_outputs_are_unknown(folder):
    layout = entry("format", "attr", "non_param", "NCHW")
    (call,) = folder.calls(FILE, cases([X, BIAS, ALPHA, DIMS, MODE, layout]))
    assert (call.kind, call.line, call.name, call.products) == ("atk", 2, "case 0", ())
    assert call.args == {
        "self": Tensor((2, 3), "float16", None),
        "bias": Tensor((3,), "bfloat16", None),
        "alpha": Scalar(2, "float32"),
        "dims": (0, 1),
        "mode": 3,
        "out": Tensor(None, None, None),
    }


def test_with_inputs_for_the_reference_the_rest_go_by_name(folder):
    (call,) = folder.calls(FILE, cases([X, BIAS, entry("antialias", "attr", "bool", True), MODE, ALPHA, DIMS]))
    assert (call.args["self"].shape, call.args["mode"], call.args["alpha"]) == ((2, 3), 3, Scalar(None, None))


@pytest.mark.parametrize("blank", [{"range_values": "default"}, {"shape": []}])
def test_a_value_that_is_drawn_and_a_placeholder_are_unknown(folder, blank):
    inputs = [X, BIAS | blank, ALPHA, DIMS, MODE | {"range_values": [0, 5]}]
    (call,) = folder.calls(FILE, cases(inputs))
    assert (call.args["mode"], call.unsettled) == (Unknown(), ("bias",))


@pytest.mark.parametrize(
    ("statement", "known"),
    [
        ("input_args[1] = None", {"self"}),
        ("data.kwargs['input'] = packed(data)", {"bias"}),
        ("data.kwargs['input'][0] = 1", {"bias"}),
        ("print(data.kwargs['input'])", {"self", "bias"}),
    ],
)
def test_what_the_executor_replaces_is_unknown(folder, statement, known):
    executor = f"@register('mine')\nclass Mine:\n    def init_by_input_data(self, data):\n        {statement}\n"
    folder.write("tests/st/aclnnBlend/executor_aclnnBlend.py", executor)
    (call,) = folder.calls(FILE, cases([X, BIAS, ALPHA, DIMS, MODE], aclnn_api_type="mine"))
    assert {name for name in ("self", "bias") if call.args[name].shape} == known


def test_a_case_whose_executor_may_replace_any_input_is_not_read(folder):
    executor = "@register('mine')\nclass Mine:\n    def start(self, at):\n        input_args[at] = None\n"
    folder.write("tests/st/aclnnBlend/executor_aclnnBlend.py", executor)
    assert folder.causes(FILE, cases([X, BIAS], api_type="mine")) == [(2, "no argument is known")]


def test_a_value_that_its_dtype_cannot_hold_is_unknown(folder):
    (call,) = folder.calls(FILE, cases([X, BIAS, entry("a", "scalar", "uint8", -1), DIMS, MODE]))
    assert call.args["alpha"] == Scalar(None, "uint8")


def test_what_is_not_read_is_counted_by_cause(folder):
    assert folder.causes(FILE, cases([X, BIAS, ALPHA, DIMS, MODE], 7)) == [(3, "the case has an unknown form")]
    assert folder.causes(FILE, cases([X], api_type="blend_abn")) == [(2, "the case may be meant to fail")]
    assert folder.causes(FILE, "[{") == [(1, "the file is not a JSON list of cases")]
    assert folder.causes(FILE, cases([X], aclnn_name="Other")) == [(2, "no page describes what it calls")]


@pytest.mark.parametrize(
    ("code", "has_shape", "has_dtype"),
    [
        ("old = data.args[0]; data.args[0] = old", True, True),
        ("if self.device in ['cpu', 'npu']: data.args[0] = 1", True, True),
        ("if self.device == 'pyaclnn': data.args[0] = 1", False, False),
        ("self.kind = data.args[0].dtype; data.args[0] = torch.ones(size, dtype=self.kind).npu()", False, True),
        ("data.args[0] = made.to(data.args[0].dtype)", False, True),
        ("data.args[0] = made.to(data.args[1].dtype)", False, False),
        ("kind = data.args[0].dtype; kind = torch.int8; data.args[0] = made.to(kind)", False, False),
        ("data.args[0] = made.to(data.args[0].dtype); data.args[0] = other", False, False),
    ],
)
def test_what_a_replacement_keeps_is_known(folder, code, has_shape, has_dtype):
    executor = f"@register('mine')\nclass Mine:\n    def init_by_input_data(self, data):\n        {code}\n"
    folder.write("tests/st/aclnnBlend/executor_aclnnBlend.py", executor)
    (call,) = folder.calls(FILE, cases([X, BIAS, ALPHA, DIMS, MODE], aclnn_api_type="mine"))
    assert (call.args["self"].shape is not None, call.args["self"].dtype is not None) == (has_shape, has_dtype)
