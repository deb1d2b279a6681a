from opspec.cases.examples import distinguishing_call, example_call
from tests.specs import make_spec

WIDE = make_spec("x n:int", "dtype(x) in {float32, int8}", "n <= 9")


def test_the_example_is_valid_on_a_supported_product():
    spec = make_spec("x", "rank(x) == 3", products={"ascend910": False, "ascend950": True})
    case = example_call(spec)
    assert (case.soc, case.expect, len(case.args["x"].shape)) == ("ascend950", "ok", 3)
    assert example_call(spec, "ascend910") is None


def test_contradictory_rules_have_no_example():
    spec = make_spec("n:int", "n > 3", "n < 2")
    assert example_call(spec) is None


def test_a_call_tells_a_narrower_spec_from_a_wider_one():
    narrow = make_spec("x n:int", "dtype(x) == float32", "n <= 8")
    assert distinguishing_call(WIDE, narrow).args["x"].dtype == "int8"
    case = distinguishing_call(WIDE, narrow, rule_id="n <= 8")
    assert (case.args["n"], case.breaks) == (9, ("n <= 8",))
    assert distinguishing_call(narrow, WIDE) is None


def test_a_new_required_parameter_and_a_dropped_product_reject_old_calls():
    assert distinguishing_call(WIDE, make_spec("x n:int extra")).expect == "nullptr"
    assert distinguishing_call(WIDE, make_spec("x n:int extra?", "n == 5 implies present(extra)")).args["n"] == 5
    assert distinguishing_call(WIDE, make_spec("x n:int", products={"ascend910b": False})).expect == "unsupported"
