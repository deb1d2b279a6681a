"""A named value keeps its name in everything that is made from a spec."""

import json

import pytest
from msgspec.structs import replace

import opspec
from opspec.diff.compare import compare
from opspec.errors import OpspecError
from opspec.spec.files import dump_yaml
from opspec.spec.reading import parse_specs
from tests.specs import make_spec, tensor

N2 = 'shape(key)[2] if layout == "BSND" else (shape(key)[1] if layout in {"BNSD", "TND"} else unknown())'
WORDS = 'N2 is dim 2 of key if layout is "BSND"; dim 1 of key if layout is "BNSD" or "TND"; otherwise unknown'


def attention(n2=N2):
    return make_spec("key heads:int layout:string", "G <= 64", "N2 <= 8", where={"N2": n2, "G": "heads // N2"})


@pytest.fixture
def spec_file(tmp_path):
    (path := tmp_path / "demo.spec.yaml").write_text(dump_yaml(attention()), "utf-8")
    return path


@pytest.mark.parametrize(
    ("layout", "heads", "message"),
    [
        ("BSND", 130, "N2 (dim 2 of key) is 2, G (heads // N2) is 65, but G must be at most 64"),
        ("BNSD", 9, "N2 (dim 1 of key) is 9, but N2 must be at most 8"),
    ],
)
def test_a_message_names_the_branch_of_the_call(spec_file, layout, heads, message):
    with pytest.raises(opspec.InvalidCall) as raised:
        opspec.validator(opspec.load(spec_file))(key=tensor(1, 9, 2, 4), heads=heads, layout=layout)
    assert [violation.message.partition(" (ACLNN")[0] for violation in raised.value.verdict.violations] == [message]


def test_another_layout_leaves_the_rules_unchecked(cli, spec_file):
    call = {"api": "Demo", "args": {"key": tensor(1, 9, 2, 4), "heads": 999, "layout": "BSH"}}
    (calls := spec_file.with_name("calls.jsonl")).write_text(json.dumps(call))
    [row] = cli("check", "--root", spec_file.parent, calls, "--format", "jsonl").rows
    assert (row["status"], row["unchecked"]) == ("ok", ["G <= 64", "N2 <= 8"])


def test_a_file_a_header_and_explain_define_it_once(cli, spec_file):
    assert spec_file.read_text("utf-8").count("shape(key)[2]") == 1
    cli("gen", "cpp", spec_file, "-o", spec_file.parent / "out")
    assert (spec_file.parent / "out/demo_check.h").read_text("utf-8").count("key.shape[2]") == 1
    out = cli("explain", spec_file).out
    assert (out.count(WORDS), out.count("shape(key)[2]"), out.count("N2 must be at most 8")) == (1, 1, 1)
    [row] = cli("explain", spec_file, "--format", "jsonl").rows
    assert row["definitions"][0] == {"name": "N2", "expr": N2, "words": WORDS}


def test_diff_notices_a_changed_definition():
    changes = compare((attention("shape(key)[2]"), attention("shape(key)[1]"))).changes
    assert [(change.kind, change.breaking, bool(change.witness)) for change in changes] == [
        ("rule-changed", True, True)
    ] * 2
    assert changes[1].message == (
        "now N2 must be at most 8 (N2 is dim 1 of key); before, N2 must be at most 8 (N2 is dim 2 of key)"
    )
    assert changes[1].new == ("N2 <= 8 where N2 = shape(key)[1]",)


def test_diff_ignores_a_new_name_for_the_same_value():
    named = make_spec("key", "N <= 8", where={"N": "shape(key)[1]"})
    assert not compare((make_spec("key", "shape(key)[1] <= 8"), named)).changes


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("expr: heads // N2", "expr: heads // G", "definition of G: there is no parameter 'G'"),
        ("expr: heads // N2", "expr: key", "definition of G: key is of kind tensor"),
        ("name: G", "name: N2", "two definitions have the name 'N2'"),
        ("name: G", "name: heads", "'heads' names a value, and also a parameter"),
        ("name: G", "nmae: G", "name"),
    ],
)
def test_a_mistake_in_a_definition_is_located(old, new, message):
    text = dump_yaml(attention())
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(OpspecError, match=rf"^a\.yaml:{line}: .*{message}"):
        parse_specs(text.replace(old, new), "a.yaml")


def test_a_parameter_may_be_called_like_a_built_in(cli, tmp_path):
    spec = make_spec(
        "x strides:int_list ceil:bool pow:int unknown:int named:int",
        "ceil implies strides == strides(x) and pow(pow, 2) == unknown + named",
    )
    (tmp_path / "demo.spec.yaml").write_text(dump_yaml(spec), "utf-8")
    calls = [json.dumps({"api": "Demo", "args": [tensor(2, 3), [3, 1], True, 3, 8, named]}) for named in (1, 2)]
    (tmp_path / "calls.jsonl").write_text("\n".join(calls))
    for engine in ("python", "cpp"):
        rows = cli("check", "--root", tmp_path, tmp_path / "calls.jsonl", "--engine", engine, "--format", "jsonl").rows
        assert [row["status"] for row in rows] == ["ok", "invalid"]


def test_cases_carry_storage_shapes_and_numbers_that_json_lacks(cli, tmp_path):
    spec = make_spec("w p:float", "storage_shape(w) == [1, 1, 16, 16]", "finite(p)")
    types = ("const aclTensor*", "double")
    params = tuple(replace(param, ctype=ctype) for param, ctype in zip(spec.params, types, strict=True))
    (path := tmp_path / "demo.spec.yaml").write_text(dump_yaml(replace(spec, params=params)), "utf-8")
    cases = cli("gen", "tests", path, "--format", "jsonl")
    (tmp_path / "cases.jsonl").write_text(cases.out)
    verdicts = cli("check", "--root", tmp_path, tmp_path / "cases.jsonl", "--format", "jsonl").rows
    assert [row["status"] for row in verdicts] == [row["expect"] for row in cases.rows]
    assert "inf" in [row["args"]["p"] for row in cases.rows]
    cli("gen", "tests", path, "--format", "gtest", "-o", tmp_path / "out")
    [text] = (file.read_text("utf-8") for file in (tmp_path / "out").rglob("*.cpp"))
    assert "ACL_FORMAT_ND, {3, 1}, 0, {1, 1, 16, 16})" in text and "INFINITY" in text
