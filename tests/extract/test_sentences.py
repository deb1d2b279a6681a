import re
from pathlib import Path

import pytest

from checks.fuzzers import clauses
from opspec.extract.syntax.sentences import MAX_CLAUSE, MAX_PHRASE
from tests.extract.sentence_cases import load_cases, outcome, spec_of

CASES = load_cases()
FULL_WIDTH = str.maketrans("(),:<=", "（），：＜＝")
HALF_WIDTH = str.maketrans("（），：", "(),:")
EDGE_OF_LATIN = re.compile(r"(?<=[\u4e00-\u9fff])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[\u4e00-\u9fff])")


def retyped(lines, change):
    """The text after each line's `>`, changed outside its formulas."""
    parts = [line.partition("> ") for line in lines]
    return [head + mark + (text if "$" in text else change(text)) for head, mark, text in parts]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.where)
def test_sentence(case):
    found = outcome(case.params, case.lines)
    assert case.allows(found), f"{case.lines} gave {found}, not {case.expected}"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.translate(FULL_WIDTH),
        lambda text: text.translate(HALF_WIDTH),
        lambda text: EDGE_OF_LATIN.sub(" ", text),
        lambda text: EDGE_OF_LATIN.sub("\u3000", text),
        lambda text: text if text.endswith(("：", ":")) else text + "。",
    ],
    ids=["full-width", "half-width", "spaced", "wide-spaced", "full-stop"],
)
def test_typing_habits_change_nothing(change):
    differing = {
        case.where: got for case in CASES if not case.allows(got := outcome(case.params, retyped(case.lines, change)))
    }
    assert differing == {}


def test_damaged_sentences_give_only_well_typed_rules():
    for seed in range(1500):
        clauses.check(clauses.damaged(seed))


@pytest.mark.parametrize(
    "text", ["rank(x)为2" + "或2" * MAX_CLAUSE, "rank(x)为" + "(" * MAX_PHRASE + "2" + ")" * MAX_PHRASE]
)
def test_a_clause_past_the_limits_is_unread(text):
    assert outcome("x:tensor", [f"> {text}"]) == ["unread"]


def test_an_id_depends_on_the_rule_alone():
    params = "x:tensor >y:tensor"
    alone = spec_of(params, ["> y的shape与x一致"]).rules[-1]
    among = spec_of(params, ["> x为2维", "!> x和y的shape不相同"]).rules
    assert alone.id.startswith("shape-y-")
    assert [rule.expr for rule in among if rule.id == alone.id] == [alone.expr]


def test_a_rule_stated_twice_has_both_places():
    rule = spec_of("x:tensor >y:tensor", ["y> shape与x一致", "!> x和y的shape不相同"]).rules[-1]
    assert [place.line for place in rule.places] == [1, 2]


def test_limits_that_no_call_meets_are_reported_and_not_enforced():
    spec = spec_of("x:tensor", ["> x为2维", "> x为3维"])
    assert [rule.expr for rule in spec.rules] == ["present(x)"]
    assert [(found.line, found.code) for found in spec.diagnostics] == [(2, "unsatisfiable"), (2, "contradiction")]


def documented_wordings():
    manual = (Path(__file__).parents[2] / "docs/wordings.md").read_text("utf-8")
    for section in manual.split("\n## "):
        source = "!>" if section.startswith("Return-code") else ">"
        for wording, rules in re.findall(r"^\| `([^<].*)` \| `(.*)` \|$", section, re.MULTILINE):
            yield f"{source} {wording}", rules.split("`<br>`")


@pytest.mark.parametrize(("line", "rules"), list(documented_wordings()))
def test_documented_wording(line, rules):
    tensors = "x:tensor w:tensor bias?:tensor index:tensor:INT64 xs:tensor_list alpha:scalar"
    assert outcome(f"{tensors} dim:int dims:int_list keepDim:bool k:int mode:string >y:tensor", [line]) == sorted(rules)
