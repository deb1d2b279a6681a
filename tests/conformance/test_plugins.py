"""TTK's plugin conventions, ATK's executors, and references that are run on their own."""

import json

import numpy as np
import pytest

from opspec.conformance.adapter import ReferenceOnly, Unsupported
from opspec.conformance.function_adapter import FunctionAdapter
from opspec.conformance.runner import Nonconformance, Runner
from opspec.spec.call import Tensor

X = Tensor((2, 3), "float32")
NEGATES = "def golden(x, **_): return [-x]"


@pytest.fixture
def run(make_spec, make_case):
    spec = make_spec(
        ["x input tensor", "y output tensor"], ["shape(y) == shape(x)", "dtype(y) == dtype(x)"], "operator"
    )

    def run(function=None, x=X):
        adapter = FunctionAdapter(function) if function else ReferenceOnly()
        return Runner(spec, adapter, spec.targets).run(make_case(spec, x=x, y=x))

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("assets/scale_spec.py", f"__spec__ = {{'scale': 'S'}}\nclass S:\n  def __init__(self, a): pass\n  {NEGATES}"),
        ("assets/golden.py", f"class S:\n  {NEGATES}\n__spec__ = {{'scale': S}}"),
        ("golden/any.py", f"class ScaleTestSpec:\n  {NEGATES}"),
        ("assets/golden.py", "class ScaleTestSpec:\n  golden = 'numpy.negative'"),
        ("assets/golden.py", "class G:\n  def __call__(self, x): return -x\nclass ScaleTestSpec:\n  golden = G"),
        ("assets/golden.py", "__golden__ = {'kernel': {'scale_v1': 'f'}}\ndef f(x): return -x"),
        ("assets/golden.py", f"__golden__ = {{}}\n__golden__['kernel'] = {{'scale': 'golden'}}\n{NEGATES}"),
    ],
)
def test_each_way_to_register_a_reference(run, write, name, text):
    write(f"tests/{name}", text)
    write("tests/assets/other.py", "__golden__ = {'e2e': {'torch.neg': 'f'}}\nraise SystemExit")
    assert run(lambda x: -x) is True
    with pytest.raises(Nonconformance, match="differ from the reference"):
        run(lambda x: x)


def spec_with(*members):
    return "import numpy as np\nclass ScaleTestSpec:\n" + "".join(f"  {member}\n" for member in members)


def test_a_spec_shapes_its_inputs(run, write):
    write("tests/assets/golden.py", spec_with(NEGATES, "def customize_inputs(x, **_): return (np.full_like(x, 7),)"))
    assert run(lambda x: np.full_like(x, -7)) is True


@pytest.mark.parametrize(
    ("member", "right", "wrong"),
    [
        ("tolerance = {'float32': {'atol': 0.5}}", lambda x: 0.25 - x, lambda x: 1 - x),
        ("tolerance = {'float32': {'standard': 'binary_equal'}}", lambda x: -x, lambda x: 1e-5 - x),
        ("def pre_compare(y, gold): return np.sort(y), np.sort(gold)", lambda x: -x[:, ::-1], lambda x: x),
        (
            "def compare(y, gold): return {'pass': (y[0] == gold[0]).all(), 'precision': 1}",
            lambda x: -x[[0, 0]],
            lambda x: x,
        ),
    ],
)
def test_a_spec_has_its_own_way_to_compare(run, write, member, right, wrong):
    write("tests/assets/golden.py", spec_with(NEGATES, member))
    assert run(right) is True
    with pytest.raises(Nonconformance, match="from the reference"):
        run(wrong)


def test_a_reference_that_fails_on_random_indices_gets_small_ones(run, write):
    write("tests/assets/golden.py", spec_with("def golden(x, **_): return np.array([5, 6], 'int32')[x]"))
    assert run(lambda x: x + 5, x=Tensor((30,), "int32")) is True


@pytest.mark.parametrize(
    ("result", "words"),
    [("x.astype('float64')", None), ("x.T", r"float32\[3, 2\], which breaks shape"), ("x > 0", "bool.*breaks dtype")],
)
def test_a_reference_alone_is_checked_against_the_page(run, write, result, words):
    write("tests/assets/golden.py", spec_with(f"def golden(x, **_): return {result}"))
    if words is None:
        assert run() is False
    else:
        with pytest.raises(Nonconformance, match=words):
            run()


EXECUTOR = """
from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi
from atk.tasks.dataset.base_dataset import OpsDataset

@register("mine")
class Mine(BaseApi):
    def __init__(self, task_result):
        super().__init__(task_result)
        OpsDataset.seed_everything()

    def __call__(self, input_data, with_output=False):
        if self.device == "cpu":
            return input_data.kwargs["input"] * input_data.kwargs["gain"]
"""


def test_an_atk_executor_is_the_reference_where_there_is_no_other(make_spec, make_case, write):
    inputs = [
        {"name": "input", "type": "tensor"},
        {"name": "gain", "type": "attr", "dtype": "non_param", "range_values": 3},
    ]
    write("tests/st/aclnnScale/atk_aclnnScale.json", json.dumps([{"api_type": "mine", "inputs": inputs}]))
    spec = make_spec(["x input tensor", "out output tensor"])
    case = make_case(spec, x=X, out=X)
    write("tests/st/aclnnScale/executor_aclnnScale.py", "import no_such_kit")
    assert Runner(spec, FunctionAdapter(lambda x: x), spec.targets).run(case) is False
    with pytest.raises(Unsupported, match="needs no_such_kit"):
        Runner(spec, ReferenceOnly(), spec.targets).run(case)
    pytest.importorskip("torch")
    write("tests/st/aclnnScale/executor_aclnnScale.py", EXECUTOR)
    assert Runner(spec, FunctionAdapter(lambda x: x * 3), spec.targets).run(case) is True


def test_a_kernel_reference_gets_what_the_page_names_otherwise(make_spec, make_case, write):
    slots = ['Input("a")', 'Input("b")', 'Output("c")', 'Attr("gain").Float()', 'Attr("dst_type").Int()']
    body = "".join(f"this->{slot};" for slot in slots).replace(".Int()", ".AttrType(OPTIONAL).Int(9)")
    write("op_host/scale_def.cpp", f"class Scale : public OpDef {{ Scale(const char* n) : OpDef(n) {{ {body} }} }};")
    write(
        "tests/assets/golden.py", spec_with("def golden(a, b, *, gain, dst_type, **_): return a - b * gain + dst_type")
    )
    spec = make_spec(["x input tensor", "y input tensor", "alpha input float", "out output tensor"], layer="operator")
    runner = Runner(spec, FunctionAdapter(lambda x, y, alpha: x - y * alpha), spec.targets)
    assert runner.run(make_case(spec, x=X, y=X, alpha=2.0, out=X)) is True
