import json
import subprocess
from pathlib import Path

import pytest


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def commit():
    git("add", ".")
    git("commit", "-m", "change")


@pytest.fixture(autouse=True)
def checkout(ops):
    git("init", "-b", "main")
    commit()


@pytest.fixture
def changes(cli):
    def changes(*words):
        return [(row["kind"], row["subject"], row["breaking"]) for row in cli("diff", *words, "--format", "jsonl").rows]

    return changes


def test_the_witness_was_accepted_and_is_now_rejected(cli, edit):
    edit("INT32、INT64", "INT32")
    [row] = cli("diff", "HEAD", "--format", "jsonl").rows
    assert (row["kind"], row["subject"], row["old"], row["breaking"]) == ("dtypes-removed", "indices", ["int64"], True)
    Path("call.jsonl").write_text(json.dumps(row["call"]))
    assert cli("check", "--root", ".", "call.jsonl").status == 1
    git("checkout", ".")
    assert cli("check", "--root", ".", "call.jsonl").status == 0


def test_only_breaking_changes_fail_and_only_on_request(cli, edit):
    edit("INT32、INT64", "INT16、INT32、INT64")
    assert cli("diff", "HEAD", "--fail-on-breaking").status == 0
    edit("INT32、INT64", "INT32")
    assert [cli("diff", "HEAD", *option).status for option in ([], ["--fail-on-breaking"])] == [0, 1]


def test_rewording_moving_and_renaming_a_product_show_no_change(cli, page, edit):
    edit("数据类型与`x`一致", "数据类型需要与x保持相同")
    edit("FLOAT32、FLOAT16", "FLOAT16, FLOAT")
    assert cli("rename", "A3", "某某新产品").status == 0
    page.parent.rename("ops/moved 目录")
    outcome = cli("diff", "HEAD")
    assert (outcome.out, outcome.err) == ("", "No spec changed\n")


def test_renaming_a_product_changes_no_unread_clause(cli, edit):
    edit("## 约束说明\n", "## 约束说明\n\n- x的排布须与Atlas A3系列产品上的上游算子协商。\n")
    assert "1 unread clause" in cli("diff").err
    commit()
    assert cli("rename", "A3", "某某新产品").status == 0
    assert cli("diff", "HEAD").err == "No spec changed\n"


def test_a_path_must_exist_on_one_side(cli, changes):
    git("rm", "-r", "ops/optim")
    assert changes("HEAD", "--path", "ops/optim") == [("spec-removed", None, True)]
    outcome = cli("diff", "HEAD", "--path", "ops/opt")
    assert outcome.status == 2
    assert "ops/opt: no such file or folder" in outcome.err


def test_revisions_ranges_and_paths(changes, page, edit, monkeypatch):
    git("checkout", "-b", "topic")
    edit("推理产品</term> | ×", "推理产品</term> | √")
    commit()
    git("checkout", "main")
    Path("ops/optim/apply_ftrl/README.md").unlink()
    commit()
    added, restored = ("product-added", "ascend310b", False), ("spec-added", None, False)
    assert changes("main", "topic") == changes("main..topic") == [added, restored]
    assert changes("main...topic") == changes("main", "topic", "--path", page) == [added]
    assert changes("HEAD~") == [("spec-removed", None, True)]
    monkeypatch.chdir("ops/norm")
    assert changes("main", "topic") == []


def test_an_unreadable_page_is_not_taken_for_removed(cli, page):
    page.write_bytes(page.read_text("utf-8").encode("gbk"))
    outcome = cli("diff", "HEAD")
    assert (outcome.status, outcome.out) == (2, "")
    assert "not UTF-8" in outcome.err


def test_excluded_pages_are_left_out(changes, page):
    Path(".opspec.yaml").write_text("exclude: [index/]")
    page.unlink()
    assert changes("HEAD") == []


def test_text_stays_text_in_markdown(cli, page, edit):
    edit("INT32、INT64", "INT32")
    page.parent.rename("ops/<img>@team [a](b)")
    out = cli("diff", "HEAD", "--format", "markdown").out
    assert "- **Breaking:** indices no longer takes int64" in out
    assert "(ops/\\<img\\>@\u2060team \\[a\\](b)/README.md)" in out


@pytest.mark.parametrize(("revision", "message"), [("nope", "no revision 'nope'"), ("ops", "give a path with --path")])
def test_a_bad_revision(cli, revision, message):
    outcome = cli("diff", revision)
    assert outcome.status == 2
    assert message in outcome.err
