from random import Random

import msgspec
import pytest

from opspec.cases.generate import generate
from opspec.validate.arguments import ArgumentReader
from opspec.validate.plain import plain_reader
from tests.random_rules import PARAMS, random_rule
from tests.specs import make_spec, tensor

SPEC = make_spec("x n:int")
read = plain_reader(tuple(SPEC.kinds.items()), True)


def raw(args):
    return msgspec.Raw(msgspec.json.encode(args))


@pytest.mark.parametrize("seed", range(5))
def test_the_short_cut_reads_what_the_general_reader_does(seed):
    spec = make_spec(PARAMS, random_rule(Random(seed), depth=1))
    calls = [raw(case.args | {"handle": None}) for case in generate(spec).cases]  # It cannot read a handle.
    quick, general = plain_reader(tuple(spec.kinds.items()), True), ArgumentReader(spec).read
    assert msgspec.json.encode(list(map(quick, calls))) == msgspec.json.encode(
        list(map(general, map(msgspec.json.decode, calls)))
    )


@pytest.mark.parametrize(
    "given",
    [
        [tensor(-1), 1],
        [tensor(2, dtype="FLOAT"), 1],
        [tensor(2, data=[0]), 1],
        [tensor(2, strides=[1, 1]), 1],
        [tensor(2, stride=[2]), 1],
        [tensor(2), 2**63],
        [tensor(2), 1, 1],
        {"x": tensor(2), "m": 1},
    ],
)
def test_the_short_cut_declines_whatever_is_unusual(given):
    assert read(raw([tensor(2), 1])) is not None
    assert read(raw(given)) is None
