import shutil
from pathlib import Path

import pytest


@pytest.fixture
def ops(tmp_path, monkeypatch):
    """A copy of the demo tree, as `ops` in the current folder."""
    ignore = shutil.ignore_patterns("tests", "op_host", "op_api")
    shutil.copytree(Path(__file__).parents[2] / "ops", tmp_path / "ops", ignore=ignore)
    monkeypatch.chdir(tmp_path)
    return Path("ops")


@pytest.fixture
def page(ops):
    """SparseSegmentMean's README in that copy."""
    return ops / "index/sparse_segment_mean/README.md"


@pytest.fixture
def edit(page):
    """Replace some words of that page."""

    def edit(old, new):
        text = page.read_text("utf-8")
        assert old in text
        page.write_text(text.replace(old, new, 1), "utf-8")

    return edit
