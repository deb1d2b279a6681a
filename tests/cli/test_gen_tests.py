import json
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_the_repository(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_check_gives_each_case_the_verdict_that_it_expects(cli, tmp_path):
    generated = cli("gen", "tests", "ops", "--format", "jsonl")
    assert (generated.status, generated.err.count("\n")) == (0, 1)
    assert generated.err.endswith("0 rules with no case, 0 specs with no valid call\n")
    (tmp_path / "cases.jsonl").write_text(generated.out, encoding="utf-8")
    verdicts = cli("check", tmp_path / "cases.jsonl", "--format", "jsonl").rows
    assert [(case["id"], case["expect"], set(case["breaks"])) for case in generated.rows] == [
        (verdict["id"], verdict["status"], {v["rule"] for v in verdict["violations"]}) for verdict in verdicts
    ]
    assert {case["expect"] for case in generated.rows} == {"ok", "nullptr", "invalid", "unsupported"}


def test_a_product_can_be_picked_by_any_of_its_names(cli):
    assert {case["soc"] for case in cli("gen", "tests", "ops", "--soc", "A2", "--format", "jsonl").rows} == {
        "ascend910b"
    }
    assert "did you mean 'ascend950'" in cli("gen", "tests", "ops", "--soc", "ascend95").err


def test_a_spec_without_a_valid_call_is_a_finding(cli, page, edit):
    edit("## 约束说明\n", "## 约束说明\n\n- x的最后一维是32的倍数。\n- x的最后一维大于0且小于16。\n")
    done = cli("gen", "tests", page)
    assert (done.status, "% 32 == 0" in done.err, "1 spec with no valid call" in done.err) == (1, True, True)


def test_cases_start_from_the_users_calls(cli, tmp_path):
    page = "ops/activation/log_softmax_grad/docs/aclnnLogSoftmaxBackward.md"
    x = {"shape": [5, 7], "dtype": "float32"}
    lines = [
        {"api": "aclnnLogSoftmaxBackward", "args": [x, x, 1, x]},
        {"api": "aclnnLogSoftmaxBackward", "args": [x, x, 2, x]},
        {"api": "aclnnOther", "args": []},
    ]
    file = tmp_path / "calls.jsonl"
    file.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-8")
    done = cli("gen", "tests", page, "--calls", file, "--format", "jsonl")
    assert (done.rows[0]["args"]["output"], done.rows[0]["source"][-13:]) == (x, "calls.jsonl:1")
    assert "calls.jsonl:3: no case starts from this call" in done.err
    file.write_text(json.dumps(lines[0]) + '\n{"api": "aclnnLogSoftmaxBackward", "args": {"dims": 1}}')
    done = cli("gen", "tests", page, "--calls", file)
    assert (done.status, "calls.jsonl:2: aclnnLogSoftmaxBackward has no parameter 'dims'" in done.err) == (2, True)


def test_cases_start_from_the_trees_own_calls_and_follow_an_edit(cli, tmp_path):
    shutil.copytree("ops", tmp_path / "ops")
    folder = tmp_path / "ops/activation/log_softmax_grad"
    (folder / "tests/st").mkdir()
    for shape in ([3, 5], [3, 6]):
        (folder / "tests/st/ttk_aclnn_demo.csv").write_text(
            "testcase_name,api_name,tensor_view_shapes,tensor_dtypes,attributes\n"
            f"""one,aclnnLogSoftmaxBackward,"{(tuple(shape),) * 3}","('float32',)",{{'dim': 1}}\n"""
        )
        basic = cli("gen", "tests", folder / "docs", "--format", "jsonl").rows[0]
        assert (basic["args"]["out"]["shape"], basic["source"][-20:]) == (shape, "ttk_aclnn_demo.csv:2")
