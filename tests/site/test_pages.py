"""The catalogue, the guides and the health pages of the hard tree, and the audit report."""

import json
import re

import pytest

from checks.site_audit import audit
from opspec.errors import OpspecError
from opspec.site.inputs.refutations import Refutation, read_refutations
from tests.site.hard_tree import BLEND, write_hard_tree


def read(file):
    return file.read_text(encoding="utf-8")


def test_the_site_passes_the_audit(hard):
    assert audit(hard.parents[1] / "hard-tree", hard)


def test_an_operator_without_a_spec_is_in_the_catalogue_with_its_products(hard):
    rows = re.findall(r'(?s)<th scope="row"><a [^>]*>(\w+)</a>(.*?)</tr>', read(hard / "index.html"))
    marks = {name: "".join(re.findall("[✓×]", cells)) for name, cells in rows}
    assert [marks[name] for name in ("BareOp", "GraphOp", "StubOp")] == ["✓✓✓✓×", "✓✓✓✓×", ""]
    assert re.findall(r'<li><a href="../([^"]*)"', read(hard / "opspec-site/guides.html")) == [
        "docs/codes.html",
        "docs/essay.html",
    ]
    assert [name for name, cells in rows if "experimental" in cells] == [name for name, _ in rows[-2:]]


def test_a_copy_is_labelled_and_leads_to_the_released_page(hard):
    copy = read(hard / f"experimental/{BLEND}.html")
    assert "aclnnBlendNorm (experimental) ·" in copy and f'href="../../../../{BLEND}.html"' in copy
    assert "experimental" not in read(hard / f"{BLEND}.html")


def test_a_spec_file_is_named_after_its_operator(hard):
    assert 'href="BlendNorm.spec.json" download' in read(hard / "mix/blend_norm/index.html")


def test_every_finding_is_listed_by_category_and_by_rule(cli, hard):
    findings = cli("lint", hard.parents[1] / "hard-tree", "--format", "jsonl").rows
    for folder in ("categories", "rules"):
        pages = "".join(map(read, (hard / "opspec-site/health" / folder).rglob("*.html")))
        assert sorted(map(int, re.findall(r">(\d+)</a>", pages))) == sorted(each["line"] for each in findings)
        assert "gone.md" in pages and "内部备注" not in pages


def finding(prefix="", **fields):
    source = {"path": f"{prefix}mix/blend_norm/tests/a.cpp", "line": 3}
    return json.dumps(
        {"doc": f"{prefix}{BLEND}.md", "api": "A", "kind": "refuted", "rule": "r", "source": source} | fields
    )


@pytest.mark.parametrize("prefix", ["", "tree/", "../../ci/checkout/", "/home/me/tree/"])
def test_a_report_may_come_from_any_folder_and_editor(tmp_path, prefix):
    tree, report = write_hard_tree(tmp_path / "tree"), tmp_path / "report"
    lines = [finding(prefix), "", finding(prefix, kind="code-accepts"), finding(f"{prefix}experimental/", rule="s")]
    report.write_bytes(("\ufeff" + "\r\n".join(lines)).encode())
    assert read_refutations(report, tree, tree / "mix")["blend_norm/docs/aclnnBlendNorm.md"] == [
        Refutation("A", "r", (), "blend_norm/tests/a.cpp", 3)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{finding()}\nsafe to switch", "report:2: not a finding"),
        ('{"doc": "a.md", "api": "A", "verdict": "safe"}', "report:1: not a finding .*`kind`"),
        (finding(doc="other/tree.md"), "names no page of"),
    ],
)
def test_a_bad_report_is_refused(tmp_path, text, message):
    (tmp_path / "report").write_text(text)
    with pytest.raises(OpspecError, match=message):
        read_refutations(tmp_path / "report", tmp_path, tmp_path)
