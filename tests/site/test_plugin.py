from pathlib import Path

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort


def build_project(folder, settings):
    (folder / "docs").mkdir()
    (folder / "docs/index.md").write_text("# Handbook\n\nSee [scale](../tree/quant/scale/README.md) & wombats.\n")
    (folder / "mkdocs.yml").write_text(f"site_name: Team\nstrict: true\n{settings}")
    build(load_config(str(folder / "mkdocs.yml")))
    return folder / "site"


@pytest.mark.parametrize("theme", ["mkdocs", "opspec"])
def test_the_reference_joins_a_manual(tree, tmp_path, theme):
    site = build_project(tmp_path, f"theme: {theme}\nplugins:\n- opspec: {{tree: tree, path: ref/ops}}\n")
    manual = (site / "index.html").read_text(encoding="utf-8")
    assert 'href="ref/ops/index.html"' in manual
    assert 'href="ref/ops/quant/scale/"' in manual
    assert 'href="../../index.html"' in (site / "ref/ops/index.html").read_text(encoding="utf-8")
    assert (site / "ref/ops/docs/figure.png").exists()
    assert any(b"wombats" in file.read_bytes() for file in site.glob("ref/ops/opspec-site/search/terms-*"))


@pytest.mark.parametrize(
    ("options", "more", "message"),
    [
        ("{tree: tree, path: ''}", "", "also gives index.html"),
        ("{tree: tree, path: ../up}", "", "must lie inside the site"),
        ("{tree: tree/quant}", "site_dir: tree\n", "MkDocs empties"),
    ],
)
def test_settings_that_would_lose_files_are_refused(tree, tmp_path, caplog, options, more, message):
    with pytest.raises(Abort):
        build_project(tmp_path, f"plugins:\n- opspec: {options}\n{more}")
    assert message in caplog.text
    assert (tree / "quant/scale/README.md").exists()


def test_this_project_publishes_its_manual_with_the_reference(tmp_path):
    build(load_config(str(Path(__file__).parents[2] / "mkdocs.yml"), site_dir=str(tmp_path), strict=True))
    assert (tmp_path / "site/index.html").exists()
    assert (tmp_path / "reference/optim/apply_ftrl/index.html").exists()
