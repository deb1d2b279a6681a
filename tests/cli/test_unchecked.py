"""A verdict says what it does not cover."""

import json
import shlex
from pathlib import Path

import pytest

import opspec
from tests.specs import tensor

IDS = tensor(2, dtype="int32")
ARGS = {"x": tensor(4, 3), "indices": IDS, "segment_ids": IDS, "y": tensor(2, 3)}
UNREAD = ["x的排布须与上游算子协商", "indices必须满足某个无人能懂的条件"]


@pytest.fixture
def check(cli, ops):
    def run(*options, soc="ascend910b", **changes):
        Path("calls.jsonl").write_text(json.dumps({"api": "SparseSegmentMean", "soc": soc, "args": ARGS | changes}))
        return cli("check", "--root", ops, "calls.jsonl", *options)

    return run


@pytest.fixture
def unread(edit):
    edit("## 约束说明\n\n", "## 约束说明\n\n" + "".join(f"- {clause}。\n" for clause in UNREAD))


def test_a_page_that_was_read_in_full_has_no_note(check):
    (row,) = check("--format", "jsonl").rows
    assert (row["status"], row["unread"], "note" in row) == ("ok", 0, False)


@pytest.mark.parametrize("engine", ["python", "cpp"])
def test_unread_clauses_are_counted_with_a_command_that_shows_them(check, cli, unread, engine):
    (row,) = check("--format", "jsonl", "--engine", engine).rows
    assert (row["status"], row["unread"]) == ("ok", 2)
    assert row["note"].startswith("2 unread clauses were not checked")
    assert f"  {row['note']}\n" in check("--engine", engine).out
    shown = cli(*shlex.split(row["note"].split("`")[1])[1:]).out.partition("2 unread clauses")[2]
    assert all(clause in shown for clause in UNREAD)


@pytest.mark.parametrize("changes", [{"x": None}, {"soc": "ascend310b"}])
def test_a_rejection_counts_them_too(check, unread, changes):
    (row,) = check("--format", "jsonl", **changes).rows
    assert (row["status"] != "ok", row["unread"]) == (True, 2)


@pytest.mark.parametrize("soc", [None, "kirinx90"])
def test_without_a_listed_product_the_verdict_says_what_was_skipped(check, unread, soc):
    assert "product rules were skipped" in check("--format", "jsonl", soc=soc).rows[0]["note"]
    assert all(words in check(soc=soc).out for words in ("product rules were skipped", "\n  2 unread clauses"))


def test_a_validator_names_what_it_leaves_out(page, unread):
    validate = opspec.validator(opspec.load(page))
    assert [clause.text for clause in validate.unread] == UNREAD
    assert all(words in validate.note for words in ("product rules were skipped", "2 unread clauses"))
    with pytest.raises(opspec.InvalidCall) as raised:
        validate()
    assert raised.value.verdict.unread == 2
