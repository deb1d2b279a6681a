import json
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
PAGE = "activation/log_softmax_grad/docs/aclnnLogSoftmaxBackward.md"
SOURCE = "ops/activation/log_softmax_grad/op_api/aclnn_log_softmax_backward.cpp"
X = {"shape": [2, 3], "dtype": "float32"}


@pytest.fixture
def check(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(PROJECT)

    def run(calls, *options):
        (tmp_path / "calls.jsonl").write_text("\n".join(map(json.dumps, calls)))
        return cli("check", "--engine", "wrapper", "--root", "ops", tmp_path / "calls.jsonl", *options)

    return run


def call(*args, **more):
    return {"api": "aclnnLogSoftmaxBackward", "soc": "A2", "args": list(args)} | more


def test_the_demo_wrapper_agrees_with_its_page(cli, check):
    cases = cli("gen", "tests", "--exhaustive", f"ops/{PAGE}", "--format", "jsonl").rows
    cases = [case for case in cases if case["expect"] != "unsupported" and case["args"].get("dim") is not None]
    verdicts = check([case | {"doc": PAGE} for case in cases], "--format", "jsonl").rows
    assert len(cases) > 100
    assert [verdict["status"] for verdict in verdicts] == [case["expect"] for case in cases]


def test_a_rejection_names_its_line(check):
    outcome = check([call(X, X, 2, X, id=7)], "--format", "jsonl")
    [verdict] = outcome.rows
    [violation] = verdict["violations"]
    assert (outcome.status, verdict["id"], violation["code"], violation["path"]) == (1, 7, 161002, SOURCE)
    assert violation["message"] == "dim must be in [-2, 1], not 2."
    assert "dim must be in" in (PROJECT / SOURCE).read_text().splitlines()[violation["line"] - 1]


def test_undecided_calls_give_the_cause_and_do_not_pass(check):
    brain = X | {"dtype": "bfloat16"}
    outcome = check([call(brain, brain, 0, brain, soc=None), {"api": "ApplyFtrl", "args": {}}])
    assert (outcome.status, outcome.out.count(": undecided")) == (1, 2)
    assert "names no product" in outcome.out
    assert "ApplyFtrl is not an aclnn API" in outcome.out


def test_an_unknown_argument_matters_only_where_it_is_read(check):
    unknown = {"unknown": True}
    rows = check([call(X, unknown, 0, None), call(X, X, unknown, X)], "--format", "jsonl").rows
    assert [row["status"] for row in rows] == ["nullptr", "undecided"]
    assert "the value of dim is not given" in rows[1]["cause"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (call(args={"dims": 0}), "no parameter 'dims'"),
        (call(X, X, 0, X, soc="ascend1"), "ascend1"),
        (call(X | {"dtype": "float33"}), "float33"),
        (call(X, X, 0.5, X), "dim"),
        (call(X, X, 1 << 64, X), "dim"),
    ],
)
def test_a_bad_call_is_an_error_and_later_ones_are_answered(check, bad, cause):
    outcome = check([bad, call(X, X, 0, X)], "--format", "jsonl")
    assert (outcome.status, [row["status"] for row in outcome.rows]) == (2, ["error", "ok"])
    assert cause in outcome.rows[0]["error"]


def test_the_root_of_a_plain_copy_is_the_folder_given(cli, wrapper, tmp_path):
    files = {"common/inc/limit.h": "const int MOST = 1;", "math/demo/docs/aclnnDemo.md": ""}
    wrapper("CHECK_RET(dim <= MOST, 161002);", '\n#include "limit.h"', files=files)
    calls = [{"doc": "math/demo/docs/aclnnDemo.md", "api": "aclnnDemo", "args": [None, dim]} for dim in (1, 2)]
    (tmp_path / "calls.jsonl").write_text("\n".join(map(json.dumps, calls)))
    rows = cli("check", "--engine", "wrapper", "--root", tmp_path, tmp_path / "calls.jsonl", "--format", "jsonl").rows
    assert [row["status"] for row in rows] == ["ok", "invalid"]
