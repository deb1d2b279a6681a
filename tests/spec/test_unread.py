import json

import pytest
from msgspec.structs import replace

from opspec.catalog.products import PRODUCTS
from opspec.cpp.header import render
from opspec.diff.gaps import PageGaps, gap_changes
from opspec.spec.coverage import Tally, clauses_by_page, tally
from opspec.spec.files import dump_json
from opspec.spec.model import OpSpec, Statement
from opspec.spec.reading import parse_specs
from opspec.spec.unread import in_context
from opspec.validate.checker import Checker

BARE = Statement(line=9, text="128", status="unread")
CLAUSE = replace(BARE, param="size", products=("ascend910b",), scenario="分页", reason="it is unclear", stopped=0)
SHOWN = "128 [for size; on ascend910b; under 分页]"
RULE = replace(BARE, status="rule")


def spec_with(*statements):
    products = dict.fromkeys(("ascend910b", "ascend310p", "ascend950", "ascend950pr", "ascend950dt"), True)
    return OpSpec(doc="a.md", name="aclnnA", layer="aclnn", products=products, statements=statements)


def test_every_list_gives_the_context(cli, tmp_path):
    spec, file = spec_with(CLAUSE), tmp_path / "a.spec.json"
    file.write_text(dump_json(spec), "utf-8")
    assert f"line 9: {SHOWN}\n      it is unclear" in cli("explain", file).out
    assert "128" not in cli("explain", file, "--soc", "ascend310p").out.partition("Products")[2]
    assert SHOWN in cli("coverage", file, "--unread").out
    assert cli("coverage", file, "--unread", "--format", "jsonl").rows[0]["scenario"] == "分页"
    assert SHOWN in render(spec, "AclnnA").text


def test_a_long_scenario_keeps_its_ends():
    shown = in_context(replace(BARE, scenario="first\n" + "长" * 500 + "last"))
    assert shown.startswith("128 [under first 长")
    assert shown.endswith("长last]")
    assert len(shown) < 100


@pytest.mark.parametrize("change", [{"param": "other"}, {"products": ()}, {"scenario": "不分页"}])
def test_diff_sees_another_context_in_a_spec_file(change):
    old, new = (PageGaps("", "a.md", PRODUCTS).of_spec(spec_with(one)) for one in (replace(CLAUSE, **change), CLAUSE))
    assert [one.message for one in gap_changes(old, new, {})] == [
        f"an unread clause has another subject or condition: {SHOWN}"
    ]


@pytest.mark.parametrize(
    ("soc", "count"),
    [(None, 3), ("ascend910b", 2), ("ascend310p", 1), ("ascend950", 2), ("ascend950pr", 2), ("ascend950dt", 1)],
)
def test_a_verdict_counts_no_clause_about_other_products(soc, count):
    spec = spec_with(BARE, CLAUSE, replace(BARE, products=("ascend950pr",)))
    verdict = Checker(spec, soc).check({})
    assert verdict.unread == count
    assert (f"--soc {soc}" in verdict.note) == bool(soc)


def test_a_file_holds_only_the_context_that_there_is():
    spec = spec_with(BARE, CLAUSE)
    bare, full = json.loads(dump_json(spec))["statements"]
    assert list(bare) == ["line", "text", "status", "rules"]
    assert full["stopped"] == 0
    assert parse_specs(dump_json(spec), "a.json") == [spec]


def test_coverage_leaves_info_out():
    assert [Tally(*counts).percent_read for counts in ((3, 96, 1), (0, 5, 0), (0, 5, 1))] == [75, 100, 0]


def test_a_clause_read_in_part_counts_on_both_sides_and_a_shared_one_once():
    def counted(*specs):
        return tally(clauses_by_page(specs)["a.md"])

    assert counted(spec_with(RULE, BARE), spec_with(RULE, CLAUSE)) == Tally(1, 0, 1)
    assert counted(spec_with(RULE), spec_with(BARE)) == counted(spec_with(BARE), spec_with(RULE)) == Tally(0, 0, 1)
