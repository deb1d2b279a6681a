"""No damage to a file makes the reader fail, or gives a call that `check` cannot read."""

import json
import random
import re

import pytest

from opspec.validate.arguments import ArgumentReader
from tests.evidence import test_atk as atk
from tests.evidence import test_examples as examples
from tests.evidence import test_op_api as op_api
from tests.evidence import test_op_host as op_host

FAKER = op_host.FAKER % ("IrInstanceNum({1, 1, 1}).InputShapes({&x, nullptr, &small})", op_host.KEEP)
FILES = [
    (op_api.FILE, op_api.HEAD + op_api.passing(1) + op_api.PARAMETERISED + op_api.FROM_CSV),
    (op_host.TILING, op_host.tiling(f"{{{op_host.X}}}, {{{op_host.Y}}}, {{{op_host.KEEP}}}, {{1, 0, 0}}, {{1}}")),
    (op_host.TILING, op_host.in_test(FAKER)),
    (examples.FILE, examples.PROGRAM),
    (atk.FILE, atk.cases([atk.X, atk.BIAS, atk.ALPHA, atk.DIMS, atk.MODE])),
]
ODD = ["", "-1", "{}", "[]", "null", "nullptr", "1e999", "99999999999999999999", '"x"', "(" * 300, "{" * 300]


@pytest.mark.parametrize(("name", "text"), FILES, ids=["op_api", "para", "faker", "example", "atk"])
def test_a_damaged_file_is_read_or_counted(folder, name, text):
    draw, tokens = random.Random(0), re.findall(r'"[^"]*"|\w+|\s+|.', text)
    places = [index for index, token in enumerate(tokens) if token.strip()]
    read = 0
    for _ in range(60):
        damaged = list(tokens)
        damaged[draw.choice(places)] = draw.choice(draw.choice([tokens, ODD]))
        for call in folder.read(name, "".join(damaged)).calls:
            line = json.loads(json.dumps(call.as_call(None), allow_nan=False))
            read += ArgumentReader(call.spec).read(line["args"]).keys() == call.args.keys()
    assert read
