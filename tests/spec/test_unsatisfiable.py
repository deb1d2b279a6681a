import pytest

from opspec.spec.unsatisfiable import why_unsatisfiable
from tests.specs import make_spec

BOTH = {"ascend910b": True, "ascend950": True, "ascend910": False}


@pytest.mark.parametrize(
    ("rules", "refused"),
    [
        (["rank(x) == 1", "rank(x) == 2"], True),
        (["rank(bias) == 1", "rank(bias) == 2"], False),
        (["rank(x) == 1", ("rank(x) == 2", {"enforced": False})], False),
        (["rank(x) == 1", ("rank(x) == 2", {"products": ("ascend910",)})], False),
        (["shape(x)[-1] % 32 == 0", "0 < shape(x)[-1] < 16"], True),
        (["shape(x)[2] == 1", "shape(x)[2] == 2"], False),
        (["shape(x)[0] == 1", "rank(x) == 0"], False),
        (["shape(x)[0] == 1", "rank(x) == 0", "numel(y) > 1", "numel(y) < 1"], True),
    ],
)
def test_what_no_call_can_obey(rules, refused):
    assert bool(why_unsatisfiable(make_spec("x y bias?", *rules, products=BOTH))) is refused


def test_one_product_is_enough_and_the_message_names_it_with_the_rules():
    spec = make_spec("n:int", "n > 4", "n != 7", ("n < 3", {"products": ("ascend950",)}), products=BOTH)
    [found] = why_unsatisfiable(spec)
    assert (
        found.message
        == "no call on ascend950 can obey all of these rules: n > 4 (n > 4, line 1); n < 3 (n < 3, line 3)"
    )
    assert why_unsatisfiable(spec, ["ascend910b"]) == []


def test_a_page_that_lists_no_product():
    [found] = why_unsatisfiable(make_spec("n:int", "n != n", products={}))
    assert found.message.startswith("no call can obey this rule: n != n")
