"""Every command that writes respects read-only files and owners, and loses nothing to a run beside it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from opspec.tree.locking import locked
from opspec.tree.settings import load_settings

PAGE = "ops/index/sparse_segment_mean/README.md"
WRITERS = [
    (["lint", "--fix", PAGE], PAGE),
    (["lint", "--write-baseline", "ops"], "ops/.opspec-baseline.json"),
    (["spec", PAGE, "-o", "out"], "out/ops/index/sparse_segment_mean/README.spec.yaml"),
    (["gen", "cpp", PAGE, "-o", "out"], "out/sparse_segment_mean_check.h"),
    (["site", "ops/index", "-o", "out"], "out/sparse_segment_mean/index.html"),
]


@pytest.fixture(params=WRITERS, ids=lambda writer: " ".join(writer[0][:2]))
def writer(request, cli, edit):
    """A command, and a file that it has to change."""
    words, file = request.param
    cli(*words)
    edit("<term>Atlas推理系列产品</term> | √", "<term>Atlas 推理系列产品</term> | √")
    edit("维度至少为1", "维度至少为2")
    return words, Path(file)


def test_a_read_only_file_is_left_alone(cli, writer):
    words, file = writer
    before = file.read_bytes()
    file.chmod(0o444)
    result = cli(*words)
    assert (result.status, f"{file}: " in result.err, "read-only" in result.err) == (2, True, True)
    assert file.read_bytes() == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's file")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_file_keeps_its_owner_and_mode(cli, writer, monkeypatch, may_give_away):
    def refuse(*_):
        raise PermissionError

    words, file = writer
    before = file.read_bytes()
    os.chown(file, 1234, 2345)
    file.chmod(0o660)
    os.utime(file, (0, 0))
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    assert cli(*words).status != 2
    after = file.stat()
    assert (after.st_uid, after.st_gid, after.st_mode & 0o777, after.st_mtime > 0) == (1234, 2345, 0o660, True)
    assert file.read_bytes() != before
    assert not list(file.parent.glob(".opspec-*.tmp"))


def run_together(*commands):
    """Each has read the settings, and waits for the tree, before any goes on."""
    with locked([Path("ops")]):
        runs = [
            subprocess.Popen([sys.executable, "-m", "opspec", *words], stderr=subprocess.PIPE, encoding="utf-8")
            for words in commands
        ]
        waited = [run.stderr.readline().startswith("Waiting for another run") for run in runs]
    for run in runs:
        run.communicate()
    assert all(waited)
    return [run.returncode for run in runs]


def test_two_renames_at_once_keep_both_names(page):
    assert run_together(["rename", "A3", "甲系列产品", "ops"], ["rename", "A2", "乙系列产品", "ops"]) == [0, 0]
    assert {product.name for product in load_settings(Path("ops")).products.values()} == {"甲系列产品", "乙系列产品"}
    assert all(name in page.read_text("utf-8") for name in ("甲系列产品", "乙系列产品"))


def test_two_baselines_at_once_keep_both_parts(cli, ops):
    parts = ["ops/index", "ops/optim"]
    assert cli("lint", *parts).status == 1
    assert run_together(*(["lint", "--write-baseline", part] for part in parts)) == [0, 0]
    assert cli("lint", *parts).status == 0
