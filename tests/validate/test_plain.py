from random import Random

import msgspec
import pytest

from opspec.cases.generate import generate
from opspec.validate.arguments import ArgumentReader
from opspec.validate.plain import plain_reader
from tests.cases.random_rules import PARAMS, random_rule
from tests.specs import make_spec, tensor

SPEC = make_spec("x n:int")
read = plain_reader(tuple(SPEC.kinds.items()), True)


@pytest.mark.parametrize("seed", range(5))
def test_the_short_cut_reads_what_the_general_reader_does(seed):
    spec = make_spec(PARAMS, random_rule(Random(seed), depth=1))
    calls = [msgspec.json.decode(msgspec.json.encode(case.args)) for case in generate(spec).cases]
    quick = [(args, plain_reader(tuple(spec.kinds.items()), True)(args)) for args in calls]
    assert [args for args, found in quick if found and msgspec.json.encode(found) != general(spec, args)] == []
    assert any(found for _, found in quick) or "values(" in spec.rules[0].expr


def general(spec, args):
    return msgspec.json.encode(ArgumentReader(spec).read(args))


@pytest.mark.parametrize(
    "given",
    [
        [tensor(-1), 1],
        [tensor(2, dtype="FLOAT"), 1],
        [tensor(2, data=[0, 1]), 1],
        [tensor(2, stride=[2]), 1],
        [tensor(2), 2**63],
        [tensor(2), 1, 1],
        {"x": tensor(2), "m": 1},
    ],
)
def test_the_short_cut_declines_whatever_is_unusual(given):
    assert read([tensor(2), 1]) is not None
    assert read(given) is None
