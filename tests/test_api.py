import subprocess
import sys
from pathlib import Path

import pytest

import opspec

ROOT = Path(__file__).parents[1]
OPERATOR = ROOT / "ops/activation/log_softmax_grad"


def test_load_takes_a_page_or_a_folder_and_a_name():
    assert opspec.load(OPERATOR / "README.md").name == "LogSoftmaxGrad"
    assert opspec.load(str(OPERATOR), name="aclnnlogsoftmaxbackward").name == "aclnnLogSoftmaxBackward"


@pytest.mark.parametrize(
    ("path", "name", "message"),
    [
        (OPERATOR, None, "pick one by name"),
        (OPERATOR / "README.md", "LogSoftmaxGard", "did you mean 'LogSoftmaxGrad'"),
        (OPERATOR / "missing.md", None, "missing.md: cannot read"),
        (ROOT / "docs/checking.md", None, "describes no operator"),
    ],
)
def test_load_says_what_is_wrong(path, name, message):
    with pytest.raises(opspec.OpspecError, match=message):
        opspec.load(path, name)


def test_each_exported_name_exists_and_is_documented():
    manual = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
    assert [name for name in opspec.__all__ if not getattr(opspec, name) or f"`opspec.{name}" not in manual] == []


def test_validating_imports_no_array_library():
    script = f"""
import sys, opspec
assert [name for name in sys.modules if name.startswith("opspec.")] == []
opspec.validator(opspec.load({str(OPERATOR / "README.md")!r}))
assert not {{"numpy", "torch", "jsonschema"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_name_in_place_of_a_path_is_explained(tmp_path):
    with pytest.raises(opspec.OpspecError, match=r"load\(TREE, NAME\)"):
        opspec.load(tmp_path / "Relu")
