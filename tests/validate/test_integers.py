"""A number that its integer type cannot hold is an error, in `check` and in Python."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

import opspec
from opspec.validate.calls import CallChecker
from tests.specs import make_spec, tensor


def spec_of(kind, layer, **fields):
    spec = make_spec(f"p:{kind}", layer=layer)
    return replace(spec, params=(replace(spec.params[0], **fields),))


def verdicts(spec, value):
    """From a line of a call file on both engines, and from Python."""
    checker, line = CallChecker(lambda *_: spec), json.dumps({"api": "Demo", "args": {"p": value}}).encode()
    found = [checker.answer(line).verdict, checker.answer_with(lambda jobs: [[]] * len(jobs), [line])[0].verdict]
    try:
        opspec.validator(spec)(p=value)
    except opspec.InvalidCall as error:
        return [*found, error.verdict]
    return found


@pytest.mark.parametrize("layer", ["aclnn", "operator"])
@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("int", 2**64),
        ("int", -(2**63) - 1),
        ("int", str(2**70)),
        ("int", 1e30),
        ("int", 0.5),
        ("int", float("nan")),
        ("int_list", [0, 2**64]),
        ("int_list", [0.5, 1.5]),
        ("int_list", tensor(2, data=[0.5, 1.5])),
        ("float", 10**400),
        ("bool", 2**64),
        ("scalar", 2**64),
        ("scalar", {"value": 2**63, "dtype": "int64"}),
        ("scalar", {"value": 0.5, "dtype": "int32"}),
        ("tensor", tensor(2, dtype="int32", data=[0.5, 1.5])),
        ("tensor", tensor(2, dtype="int64", data=[0, 2**63])),
        ("tensor", tensor(1, dtype="int8", data=[128])),
        ("tensor", tensor(1, dtype="uint8", data=[-1])),
        ("tensor", [0, 2**64]),
        ("tensor_list", [tensor(1, dtype="int32", data=[float("inf")])]),
    ],
)
def test_an_impossible_number_is_an_error(kind, value, layer):
    found = verdicts(spec_of(kind, layer), value)
    assert [(verdict.status, verdict.error[0]) for verdict in found] == [("error", "p")] * 3


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("int", -(2**63)),
        ("int_list", [1.0, 2**63 - 1]),
        ("float", 10**30),
        ("string", str(2**70)),
        ("scalar", {"value": 10**30, "dtype": "float32"}),
        ("tensor", tensor(2, dtype="int8", data=[-128, 127.0])),
        ("tensor", tensor(1, dtype="uint64", data=[2**64 - 1])),
        ("tensor", tensor(2, data=[0.5, 10**30])),
    ],
)
def test_a_possible_number_is_accepted(kind, value):
    assert [verdict.status for verdict in verdicts(spec_of(kind, "aclnn"), value)] == ["ok", "ok"]


@pytest.mark.parametrize(("ctype", "status"), [("uint64_t", "ok"), ("int64_t", "error")])
def test_the_64th_bit_needs_an_unsigned_type(ctype, status):
    assert verdicts(spec_of("int", "aclnn", ctype=ctype), 2**63)[0].status == status


@pytest.mark.parametrize(("dtypes", "status"), [(("int32", "int64"), "error"), (("int32", "float32"), "ok")])
def test_a_bare_list_of_fractions_needs_a_float_dtype(dtypes, status):
    assert verdicts(spec_of("tensor", "operator", dtypes=dtypes), [0.5, 1.5])[0].status == status


@pytest.mark.parametrize("value", [np.array([0.5, 1.5]), np.arange(100) / 2, [10**5000]], ids=["few", "many", "long"])
def test_arrays_and_very_long_integers_in_python(value):
    with pytest.raises(opspec.InvalidCall, match=r"not an integer|does not fit"):
        opspec.validator(spec_of("int_list", "operator"))(p=value)
