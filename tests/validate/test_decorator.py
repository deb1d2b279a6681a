import numpy as np
import pytest

import opspec
from tests.specs import make_spec

SPEC = make_spec("gradOutput dim:int >y >mask?", "0 <= dim < rank(gradOutput)", "shape(y) == shape(gradOutput)")
X = np.zeros((2, 3))


def test_bad_arguments_stop_the_call_and_defaults_count():
    calls = []

    @opspec.checked(SPEC)
    def backward(grad_output, dim=1, stream=None):
        calls.append(stream)
        return grad_output

    assert backward(X, stream="s") is X
    with pytest.raises(opspec.InvalidCall, match="dim is 1"):
        backward(X[0])
    assert (calls, backward.__name__) == (["s"], "backward")


@pytest.mark.parametrize("result", [X, (X, X[0]), (X, None), {"y": X}])
def test_results_stand_for_the_outputs(result):
    assert opspec.checked(SPEC)(lambda gradOutput, dim: result)(X, 0) is result


@pytest.mark.parametrize(
    ("result", "message"),
    [(X[0], r"y has shape \[3\]"), (None, "y was not returned"), ((X, X, X), "expected y, mask, but")],
)
def test_a_bad_result_is_not_blamed_on_the_caller(result, message):
    with pytest.raises(opspec.InvalidResult, match=message) as caught:
        opspec.checked(SPEC)(lambda **given: result)(gradOutput=X, dim=0)
    assert not isinstance(caught.value, opspec.InvalidCall)


def test_an_output_may_be_passed_in():
    function = opspec.checked(SPEC)(lambda gradOutput, dim, y: None)
    assert function(X, 0, X) is None
    with pytest.raises(opspec.InvalidCall):
        function(X, 0, X[0])


def test_a_function_that_lacks_a_required_parameter_is_refused_at_once():
    with pytest.raises(opspec.OpspecError, match=r"no parameter for 'dim'.*did you mean 'dims'"):
        opspec.checked(SPEC)(lambda gradOutput, dims: None)
