import json
import random
from itertools import cycle

import jsonschema
import pytest
import yaml
from msgspec.structs import replace

from opspec.errors import OpspecError
from opspec.spec.files import dump_json, dump_yaml, file_names
from opspec.spec.reading import parse_specs, spec_schema
from tests.specs import make_spec

SPEC = make_spec("x n:int? >y", "dtype(x) in {float16, int8}", "n > 0 implies rank(y) == n")
AWKWARD = [
    "\nx：【1，2】",
    "【1，2】",
    "\u3000",
    *"-?:#&*!|>'\"%@`{}[],~ \t\n\r\0\x1b\x85\u2028\ufeff中😀",
    "null",
    "no",
    "1e5",
    "0x1",
    "910_93",
    "---",
    "<<",
    "=",
]
DEFAULTS = [None, True, 0, 1.0, 1e-5, 1e22, -(2**63), "1", "", (), (1, 2.5)]

# As the first release wrote it. Never edit this: every later release must still read it.
VERSION_1 = """\
format_version: 1
doc: math/abs/docs/aclnnAbs.md
name: aclnnAbs
layer: aclnn
line: 20
summary: 绝对值。
products: {ascend910b: true, ascend910: false}
product_lines: {ascend910b: 5, ascend910: 6}
params:
- {name: self, role: input, kind: tensor, optional: false, default: null, dtypes: [float32], formats: [ND],
   ctype: const aclTensor*, ir_name: null, description: 输入。, line: 30}
rules:
- {id: rank-self-1, expr: rank(self) <= 8, products: [], replaced_on: [], code: 161002, enforced: true, origin: table,
   places: [{line: 30, text: 0-8}]}
statements:
- {line: 30, text: 0-8, status: rule, rules: [rank-self-1]}
diagnostics:
- {line: 40, code: bad-comment, message: cannot read the rule}
"""


def test_the_first_format_still_opens():
    [spec] = parse_specs(VERSION_1, "a.yaml")
    assert (spec.name, spec.supported, spec.rules[0].expr) == ("aclnnAbs", ("ascend910b",), "rank(self) <= 8")


def test_any_text_and_default_load_back_and_fit_the_schema():
    rng = random.Random(0)
    texts = [*AWKWARD, *("".join(rng.choices(AWKWARD, k=3)) for _ in range(40))]
    schema = jsonschema.Draft202012Validator(spec_schema())
    for default, text in zip(cycle(DEFAULTS), texts):
        spec = replace(SPEC, summary=text, params=tuple(replace(param, default=default) for param in SPEC.params))
        for name, written in (("a.yaml", dump_yaml(spec)), ("a.json", dump_json(spec))):
            assert repr(parse_specs(written, name)) == repr([spec])
        assert yaml.safe_load(dump_yaml(spec)) == json.loads(dump_json(spec))
        schema.validate(json.loads(dump_json(spec)))
    schema.validate(json.loads(dump_json([SPEC, SPEC])))
    assert not schema.is_valid({"format_version": 1, "name": "Demo"})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version: 1", "format_version: 3", "1: format_version is 3.*upgrade opspec"),
        ("format_version: 1\n", "", "1: not a spec"),
        ("layer: aclnn", "layer: kernel", "4: 'kernel' is not one of"),
        ("summary:", "sumary:", "6: unknown field 'sumary'; did you mean 'summary'"),
        ("[float32]", "[flaot32]", "10: unknown dtype 'flaot32'; did you mean 'float32'"),
        ("rank(self) <= 8", "rank(slef) <= 8", "13: rule rank-self-1: .*slef"),
        ("rank(self) <= 8", "rank(self)", "13: rule rank-self-1: .*bool"),
        ("rank(self) <= 8", "self.exit()", "13: rule rank-self-1: "),
    ],
)
def test_mistakes_are_located(old, new, message):
    with pytest.raises(OpspecError, match=rf"^a\.yaml:{message}"):
        parse_specs(VERSION_1.replace(old, new), "a.yaml")


def test_mistakes_in_json_are_located():
    text = dump_json([SPEC, replace(SPEC, rules=SPEC.rules[:1] * 2)])
    line = text[: text.rindex('"id"')].count("\n") + 1
    with pytest.raises(OpspecError, match=rf"^a\.json:{line}: two rules have the id"):
        parse_specs(text, "a.json")
    with pytest.raises(OpspecError, match=r"^a\.jsonl:3: not valid JSON"):
        parse_specs("\n\n{", "a.jsonl")
    with pytest.raises(OpspecError, match="nested too deep"):
        parse_specs("[" * 1_000_000, "a.json")


def test_file_names_stay_inside_the_folder_and_apart():
    places = [("../a/aclnnA.md", "aclnnA"), ("/a/ACLNNA.md", "ACLNNA"), ("a/aclnnA.md", "../../B")]
    names = file_names([replace(SPEC, doc=doc, name=name) for doc, name in places], "json")
    assert list(names) == ["a/aclnnA.spec.json", "a/ACLNNA~2.spec.json", "a/aclnnA._B.spec.json"]
