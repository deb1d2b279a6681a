"""`gen reference`, and formulas in `test` and `audit`, on a copy of the demo tree."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

OPS = Path(__file__).parents[2] / "ops"
FOLDER = Path("ops/activation/log_softmax_grad")
GOLDEN = FOLDER / "tests/assets/golden.py"


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    shutil.copytree(OPS, tmp_path / "ops", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def run_tests(*words):
    command = [sys.executable, "-m", "opspec", "test", *map(str, words), "--case=*-valid*"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_hand_written_file_is_kept(cli):
    before = GOLDEN.read_bytes()
    outcome = cli("gen", "reference", "ops", "-o", ".", "--format", "jsonl")
    assert outcome.status == 0
    assert [(row["status"], row["file"]) for row in outcome.rows] == [("compiled", None)] * 5
    assert GOLDEN.read_bytes() == before


def test_plugins_of_other_names_are_not_hidden(cli):
    GOLDEN.rename(GOLDEN.with_name("spec.py"))
    (row, _) = cli("gen", "reference", FOLDER, "-o", ".", "--format", "jsonl").rows
    assert row["kept"].endswith("spec.py")
    assert not GOLDEN.exists()
    beside_input = Path("ops/optim/apply_ftrl/tests/assets/golden.py")
    beside_input.unlink()
    cli("gen", "reference", "ops/optim", "-o", ".")
    assert "__input__" not in beside_input.read_text("utf-8")


def test_a_generated_file_is_renewed_until_it_is_edited(cli):
    GOLDEN.unlink()
    cli("gen", "reference", FOLDER, "-o", ".")
    GOLDEN.write_bytes(GOLDEN.read_bytes().replace(b"\n", b"\r\n"))
    edit(FOLDER / "README.md", "grad - e", "grad + e")
    cli("gen", "reference", FOLDER, "-o", ".")
    edit(GOLDEN, "grad + np.exp", "grad - np.exp")
    edited = GOLDEN.read_bytes()
    assert "kept the hand-written" in cli("gen", "reference", FOLDER, "-o", ".").out
    assert GOLDEN.read_bytes() == edited


def test_one_page_does_not_drop_the_other_references_of_its_operator(cli):
    (row,) = cli("gen", "reference", FOLDER / "README.md", "-o", "out", "--format", "jsonl").rows
    registered = runpy.run_path(row["file"])["__golden__"]
    assert {mode: list(names) for mode, names in registered.items()} == {
        "kernel": ["log_softmax_grad"],
        "aclnn": ["aclnnLogSoftmaxBackward"],
    }


def test_a_tree_without_a_marked_root_keeps_its_layout(cli, tmp_path_factory):
    bare = tmp_path_factory.mktemp("bare")
    for page in Path("ops").glob("*/*/README.md"):
        (bare / "tree" / page.parent.name).mkdir(parents=True)
        shutil.copy(page, bare / "tree" / page.parent.name)
    assert cli("gen", "reference", bare / "tree", "-o", "out").status == 0
    assert len(list(Path("out").glob("*/tests/assets/golden.py"))) == 4


def test_an_unread_formula_has_a_located_cause_and_no_file(cli):
    page = Path("ops/optim/apply_ftrl/README.md")
    edit(page, "{lr} \\cdot var", "{rate} \\cdot var")
    outcome = cli("gen", "reference", page, "-o", "out")
    assert outcome.status == 1
    assert outcome.out.startswith(f"{page.as_posix()}:20: ApplyFtrl: unread: 'rate' is no parameter")
    assert not Path("out").exists()


def test_the_demo_operators_pass_on_their_formulas_alone():
    for name in ("golden.py", "input.py"):
        for path in Path("ops").rglob(name):
            path.unlink()
    done = run_tests("ops")
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("compared with the formula") == 5
    assert "not compared" not in done.stdout


def test_the_page_outranks_a_file_that_was_generated_from_it(cli):
    GOLDEN.unlink()
    cli("gen", "reference", FOLDER, "-o", ".")
    edit(FOLDER / "README.md", "grad - e", "grad + e")
    edit(FOLDER / "docs/aclnnLogSoftmaxBackward.md", "e^{output}", "e^{q}")
    done = run_tests(FOLDER)
    assert done.returncode == 1
    assert "elements differ" in done.stdout
    assert "not compared: the formula is unread: line 30: 'q' is no parameter" in done.stdout


def test_the_audit_finds_a_wrong_formula_with_its_input(cli):
    folder = Path("ops/norm/sync_batch_norm_backward_reduce")
    assert cli("audit", folder, "--references").status == 0
    edit(folder / "README.md", "\\cdot invert\\_std", "/ invert\\_std")
    assert cli("audit", folder).status == 0
    outcome = cli("audit", folder, "--references", "--format", "jsonl")
    (finding,) = outcome.rows
    assert (outcome.status, finding["kind"], finding["line"]) == (1, "formula-differs", 24)
    assert finding["source"]["path"].endswith("golden.py")
    assert finding["call"]["args"]["invert_std"]["data"]
    Path("call.jsonl").write_text(json.dumps(finding["call"]))
    assert cli("check", "--root", ".", "call.jsonl").status == 0
    cli("audit", folder, "--references", "--write-baseline")
    cli("audit", folder, "--write-baseline")
    assert cli("audit", folder, "--references").status == 0
