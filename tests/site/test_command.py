import json
import re
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from html import unescape
from urllib.request import ProxyHandler, build_opener

import pytest

import opspec
from checks.site_audit import audit
from opspec.site.output import MANIFEST

SCALE = "quant/scale/index.html"


def read(file):
    return file.read_text(encoding="utf-8")


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_site_passes_the_audit(built):
    assert audit(built.parents[1] / "tree", built)


def test_the_audit_notices_damage(cli, tree, tmp_path, capsys):
    site = tmp_path / "site"
    cli("site", tree, "-o", site)
    (site / "docs/figure.png").unlink()
    (site / SCALE).write_text(read(site / SCALE).replace("<table", "<div").replace("<li", "<p"), encoding="utf-8")
    with (site / "docs/入门 指南.html").open("a", encoding="utf-8") as page:
        page.write('<p data-for="ascend950">如下：</p><p>内容</p>')
    assert not audit(tree, site)
    assert {"broken link", "lost table", "lost list nesting", "label hidden without its content"} <= set(
        re.findall(r"(?m)^([\w ]+):", capsys.readouterr().out)
    )


def test_an_operator_and_its_api_link_to_each_other(built):
    folder = built / "activation/log_softmax_grad"
    assert 'href="docs/aclnnLogSoftmaxBackward.html"' in read(folder / "index.html")
    assert 'href="../index.html"' in read(folder / "docs/aclnnLogSoftmaxBackward.html")


def test_files_outside_the_site_are_linked_in_the_repository(built):
    assert 'href="https://git.invalid/ops/blob/HEAD/quant/scale/examples/test_scale.cpp"' in read(built / SCALE)


def test_hidden_folders_are_not_published(built):
    assert not any(b"Not for readers" in content for content in contents(built).values())


def test_the_download_is_a_spec_file(built):
    name = re.search(r'class="download" href="([^"]*)"', read(built / SCALE))[1]
    assert opspec.load(built / "quant/scale" / name).supported == ("ascend950", "ascend910b")


def test_each_example_is_a_call_that_check_accepts(cli, built, tmp_path):
    calls = []
    for page in built.rglob("*.html"):
        for products, listing in re.findall(r'(?s)class="example" data-for="([^"]*)".*?(<pre.*?</pre>)', read(page)):
            [call] = map(json.loads, unescape(re.sub("<[^>]*>", "", listing)).splitlines())
            calls += [json.dumps(call | {"soc": product}) for product in products.split()]
    (tmp_path / "calls.jsonl").write_text("\n".join(calls))
    result = cli("check", "--root", built.parents[1] / "tree", tmp_path / "calls.jsonl", "--format", "jsonl")
    assert len(calls) > 6
    assert [row["status"] for row in result.rows] == ["ok"] * len(calls)


def test_health_counts_clauses_and_findings(cli, built):
    tree = built.parents[1] / "tree"
    unread = [
        s for row in cli("spec", tree, "--format", "jsonl").rows for s in row["statements"] if s["status"] == "unread"
    ]
    findings = cli("lint", tree, "--format", "jsonl").rows
    figures = re.findall(r"<dd>(.*?)</dd>", read(built / "opspec-site/health.html"))
    assert unread and findings
    assert figures[1:] == [str(len(unread)), str(len(findings))]


def test_a_rebuild_removes_its_own_stale_files_and_no_others(cli, tree, tmp_path):
    site = tmp_path / "site"
    assert cli("site", tree, "-o", site).status == 0
    for name in ("CNAME", "quant/mine.txt"):
        (site / name).write_text("mine")
    (tree / "quant/scale/README.md").unlink()
    assert cli("site", tree, "-o", site).status == 0
    assert not (site / "quant/scale").exists()
    assert read(site / "CNAME") == read(site / "quant/mine.txt") == "mine"
    assert cli("site", tree, "-o", tmp_path / "fresh").status == 0
    assert contents(tmp_path / "fresh").items() < contents(site).items()


@pytest.mark.parametrize("output", ["other", "tree", ".", "other/notes.txt"])
def test_a_folder_that_the_build_did_not_make_is_refused(cli, tree, tmp_path, output):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/notes.txt").write_text("mine")
    before = contents(tmp_path)
    assert cli("site", tree, "-o", tmp_path / output).status == 2
    assert contents(tmp_path) == before


def test_a_manifest_cannot_name_files_outside_the_site(cli, tree, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / MANIFEST).write_text('{"version": 1, "files": ["../tree/.opspec.yaml"]}')
    assert "leads outside" in cli("site", tree, "-o", tmp_path / "site").err
    assert (tree / ".opspec.yaml").exists()


def test_an_unreadable_page_is_named_and_the_rest_is_built(cli, tree, tmp_path):
    (tree / "old.md").write_bytes("# 旧文件".encode("gbk"))
    result = cli("site", tree, "-o", tmp_path / "site")
    assert (result.status, result.err.count("old.md:1: not UTF-8")) == (2, 1)
    assert "could not be read" in read(tmp_path / "site/old.html")
    assert (tmp_path / "site" / SCALE).exists()


def test_a_page_with_a_merge_conflict_shows_its_text_and_no_card(cli, tree, tmp_path):
    with (tree / "quant/scale/README.md").open("a", encoding="utf-8") as page:
        page.write("\n<<<<<<< HEAD\n一种说法。\n=======\n另一种说法。\n>>>>>>> other\n")
    assert cli("site", tree, "-o", tmp_path / "site").status == 2
    html = read(tmp_path / "site" / SCALE)
    assert "unresolved merge conflict" in html and "另一种说法" in html and "tablist" not in html


@pytest.mark.parametrize("part", ["activation", "activation/log_softmax_grad", "docs"])
def test_a_part_of_a_tree_is_a_site_too(cli, tree, tmp_path, part):
    assert cli("site", tree / part, "-o", tmp_path / "site").status == 0
    assert audit(tree / part, tmp_path / "site")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["."], "give -o DIR"),
        (["absent", "-o", "out"], "no such folder"),
        (["empty", "-o", "out"], "holds no Markdown pages"),
        (["empty", "-o", "out", "--audit", "absent.jsonl"], "absent.jsonl: no such file"),
        (["--repo-url", "git@host:a/b", "-o", "out"], "must be a web address"),
    ],
)
def test_bad_usage(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    result = cli("site", *words)
    assert result.status == 2
    assert message in result.err


def test_a_port_in_use_is_named(tree, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("site", tree, "--serve", "--port", str(taken.getsockname()[1]))
    assert (outcome.status, "choose another with --port" in outcome.err) == (2, True)


def test_the_preview_follows_edits_and_stops_on_ctrl_c(tree):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def wait_for(text):
        for _ in range(600):
            try:
                with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{SCALE}", timeout=30) as answer:
                    if text in answer.read().decode():
                        return
            except OSError:
                assert server.poll() is None
            time.sleep(0.1)
        pytest.fail(f"the preview never showed {text}")

    words = [sys.executable, "-m", "opspec", "site", tree, "--serve", "--port", str(port)]
    # A suite that a script starts in the background ignores Ctrl-C, and so would the server.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as server:
        try:
            wait_for("伪量化")
            (tree / "quant/scale/README.md").write_text("# 改过了\n", encoding="utf-8")
            wait_for("改过了")
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=30)[1]
        finally:
            server.kill()


def test_a_cached_build_equals_a_fresh_one_after_any_change(cli, tree, tmp_path, monkeypatch):
    monkeypatch.setattr("opspec.site.reference._PAGES_PER_CACHE", 4)
    api = tree / "activation/log_softmax_grad/docs/aclnnLogSoftmaxBackward.md"
    changes = [
        lambda: (tree / "quant/scale/missing.png").write_bytes(b"\x89PNG"),
        lambda: api.write_text(read(api).replace("LogSoftmaxBackward", "Renamed"), encoding="utf-8"),
        lambda: (tree / "optim/apply_ftrl/README.md").unlink(),
        lambda: (tree / ".opspec.yaml").write_text("products: {ascend950: {name: Nova}}\n"),
    ]
    cli("site", tree, "-o", tmp_path / "cached")
    for change in changes:
        change()
        cli("site", tree, "-o", tmp_path / "cached")
        cli("site", tree, "-o", tmp_path / "fresh", "--no-cache")
        assert contents(tmp_path / "cached") == contents(tmp_path / "fresh")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_page_whose_name_is_not_utf8_is_left_out(cli, tree, tmp_path):
    (tree / "quant/scale").rename(tree / "quant/\udcff")
    result = cli("site", tree, "-o", tmp_path / "site")
    assert "its name is not UTF-8" in result.err
    assert (tmp_path / "site/index.html").exists()
