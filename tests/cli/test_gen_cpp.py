import json
import shutil
from pathlib import Path

import pytest
import yaml

from opspec.spec.files import dump_json
from opspec.spec.model import Diagnostic
from tests.specs import make_spec

OPS = Path(__file__).parents[2] / "ops"
README = Path("ops/index/sparse_segment_mean/README.md")
HEADER = Path("out/sparse_segment_mean_check.h")


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    shutil.copytree(OPS / "index", tmp_path / "ops/index")
    (tmp_path / "ops/.opspec.yaml").write_text("version: 1\n")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gen(cli):
    return lambda *words, path="ops": cli("gen", "cpp", path, "-o", "out", *words)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_a_second_run_writes_nothing_from_whatever_folder(gen, cli, monkeypatch):
    assert gen().status == 0
    monkeypatch.chdir(README.parent)
    again = cli("gen", "cpp", "README.md", "-o", "../../../out", "--format", "jsonl")
    assert {row["state"] for row in again.rows} == {"unchanged"}


def test_check_fails_on_a_missing_stale_or_orphaned_header(gen):
    assert f"{HEADER}: missing" in gen("--check").out
    assert not HEADER.parent.exists()
    gen()
    HEADER.write_bytes(HEADER.read_bytes().replace(b"\n", b"\r\n"))
    assert gen("--check").status == 0
    edit(README, "INT32、INT64", "INT32、INT64、INT16")
    stale = gen("--check")
    assert (stale.status, stale.out) == (1, f"{HEADER}: stale\n")
    gen()
    edit(README, "# SparseSegmentMean", "# SegmentAverage")
    gen()
    orphaned = gen("--check")
    assert (orphaned.status, orphaned.out) == (1, f"{HEADER}: no page gives this header any more; delete it\n")


def test_a_dtype_that_the_page_forgets_keeps_working(gen):
    edit(README, "BFLOAT16", "FLOAT16")
    assert "1 rule left out: the definition allows bfloat16 for x" in gen().out
    assert "IsOneOf(x.dtype" not in HEADER.read_text("utf-8")


def test_a_comment_maps_a_name(gen):
    edit(README.with_name("op_host") / "sparse_segment_mean_def.cpp", '"indices"', '"rows"')
    assert "left out: the definition has no indices" in gen().out
    edit(README, "## 参数说明", "## 参数说明\n\n<!-- opspec: name indices = rows -->")
    assert gen().out == ""
    assert "indices = op_host::RequiredInput<1>(context)" in HEADER.read_text("utf-8")


def test_a_readme_without_a_definition_gets_the_plain_check(gen):
    shutil.rmtree(README.with_name("op_host"))
    assert "the operator has no *_def.cpp" in gen().out
    assert "TilingContext" not in HEADER.read_text("utf-8")


def test_operators_of_one_name_get_a_header_each_in_any_order(gen):
    shutil.copytree("ops/index", "ops/experimental/index")
    gen(path=README)
    first = HEADER.read_text("utf-8")
    gen(path="ops/experimental")
    assert HEADER.read_text("utf-8") == first
    assert "CheckExperimentalSparseSegmentMean(" in HEADER.with_name(f"experimental_{HEADER.name}").read_text("utf-8")
    assert gen("--check").status == 0


def test_an_api_page_keeps_its_name_from_a_readme_that_repeats_it(gen):
    folder = shutil.copytree(OPS / "activation/log_softmax_grad", Path("ops/activation/log_softmax_grad"))
    shutil.copyfile(folder / "docs/aclnnLogSoftmaxBackward.md", folder / "README.md")
    docs = {Path(row["path"]).name: row.get("doc") for row in gen("--format", "jsonl").rows}
    assert docs["aclnn_log_softmax_backward_check.h"] == f"{folder}/docs/aclnnLogSoftmaxBackward.md"


def contradict(*lines):
    edit(README, "## 约束说明\n", "## 约束说明\n\n" + "".join(f"{line}\n\n" for line in lines))
    text = README.read_text("utf-8").splitlines()
    return [text.index(line) + 1 for line in lines]


@pytest.mark.parametrize("options", [[], ["--check"]])
def test_a_header_that_no_call_can_pass_is_refused_and_the_others_are_written(gen, options):
    shutil.copytree(OPS / "optim", "ops/optim")
    first, second = contradict("- x的最后一维是32的倍数。", "- x的最后一维大于0且小于16。")
    done = gen(*options)
    [refusal] = [line for line in done.out.splitlines() if "refused" in line]
    assert (done.status, HEADER.exists(), Path("out/apply_ftrl_check.h").exists()) == (1, False, not options)
    assert all(words in refusal for words in (str(README), "% 32 == 0", "< 16", f"line {first}", f"line {second}"))


def test_a_refused_header_is_left_as_it_was(gen):
    gen()
    before = HEADER.read_bytes()
    contradict("<!-- opspec: rank(y) == 9 -->", "<!-- opspec: rank(y) < rank(indices) -->")
    [row] = [row for row in gen("--format", "jsonl").rows if row["state"] != "unchanged"]
    assert (row["path"], row["state"], HEADER.read_bytes()) == (str(HEADER), "refused", before)
    assert "rank(y) == 9" in row["reasons"][0]["message"]


@pytest.mark.parametrize(("code", "status"), [("unsatisfiable", 1), ("contradiction", 0)])
def test_a_contradiction_that_the_reader_took_out_counts_only_if_no_call_could_obey_it(gen, code, status):
    spec = make_spec("x", diagnostics=(Diagnostic(line=7, code=code, message="rank 1 and rank 2"),))
    Path("demo.spec.json").write_text(dump_json(spec), "utf-8")
    done = gen(path="demo.spec.json")
    assert (done.status, "rank 1 and rank 2" in done.out, Path("out/demo_check.h").exists()) == (
        status,
        status,
        not status,
    )


def test_a_hand_written_file_is_not_replaced(gen):
    HEADER.parent.mkdir()
    HEADER.write_text("// mine\n")
    done = gen()
    assert (done.status, HEADER.read_text()) == (2, "// mine\n")
    assert "opspec did not write it" in done.err


def test_the_hook_runs_the_check(gen, cli):
    hooks = yaml.safe_load((OPS.parent / ".pre-commit-hooks.yaml").read_text("utf-8"))
    _, *entry = next(hook["entry"] for hook in hooks if hook["id"] == "opspec-gen-cpp").split()
    assert cli(*entry, "ops", "-o", "out").status == 1
    gen()
    assert cli(*entry, "ops", "-o", "out").status == 0


def test_a_file_is_no_output_folder(gen):
    HEADER.parent.touch()
    assert gen().err == "opspec: out: is a file; -o takes a folder\n"


def test_no_page_is_an_error(gen):
    Path("empty").mkdir()
    assert gen(path="empty").status == 2


@pytest.mark.parametrize(("compiler", "said"), [("false", "false failed"), ("no-such-compiler", "apt-get install g++")])
def test_the_engine_needs_a_compiler(cli, monkeypatch, compiler, said):
    Path("calls.jsonl").write_text(json.dumps({"api": "SparseSegmentMean", "args": {}}))
    monkeypatch.setenv("CXX", compiler)
    done = cli("check", "--root", "ops", "--engine", "cpp", "calls.jsonl")
    assert (done.status, done.out, said in done.err) == (2, "", True)
