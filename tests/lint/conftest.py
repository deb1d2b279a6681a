import shutil

import pytest

from opspec.lint.engine import lint_tree
from opspec.lint.rule import EXAMPLE_README
from opspec.lint.selection import Selection
from opspec.tree.pages import find_trees


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Write files into a tree, which is the current folder, and give its root."""
    root = tmp_path / "tree"
    root.mkdir()
    monkeypatch.chdir(root)

    def write(files):
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        return root

    return write


@pytest.fixture
def lint(tree):
    """The findings on one page of a tree that holds only that page and the files beside it."""

    def run(text, select, path=EXAMPLE_README, beside=None):
        for old in tree({}).iterdir():
            shutil.rmtree(old) if old.is_dir() else old.unlink()
        root = tree({path: text, **(beside or {})})
        report = lint_tree(find_trees([root / path], cache=False)[0], Selection((select,)), cache=False)
        assert not report.errors
        return report.findings

    return run


@pytest.fixture
def fixed(tree, cli):
    """A page's text after `--fix`. A second run must change nothing."""

    def run(text, select, *options, path=EXAMPLE_README, beside=None):
        file = tree({path: text, **(beside or {})}) / path
        versions = []
        for _ in range(2):
            result = cli("lint", "--fix", "--no-cache", "--select", select, *options, path)
            assert "opspec:" not in result.err
            versions.append(file.read_bytes().decode())
        assert versions[0] == versions[1]
        return versions[0]

    return run
