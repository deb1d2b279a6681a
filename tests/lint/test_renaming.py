import pytest

from opspec.tree.settings import load_settings

A3, NEW = "Atlas A3系列产品", "星河 S3系列产品"
PAGE = f"- <term>{A3}</term>、Atlas A3 训练系列产品/Atlas A3 推理系列产品、Atlas 训练系列产品：`{A3}`\n"


def test_rename_changes_one_product_and_makes_its_old_name_a_finding(tree, cli):
    root = tree({"a.md": PAGE})
    assert cli("rename", "A3", NEW).status == 0
    assert (root / "a.md").read_text("utf-8") == f"- <term>{NEW}</term>、{NEW}、Atlas 训练系列产品：`{A3}`\n"
    tree({"b.md": f"{A3}、{NEW}"})
    assert [row["hint"] for row in cli("lint", "b.md", "--format", "jsonl").rows] == [f"write `{NEW}`"]


def test_each_earlier_name_is_remembered(tree, cli):
    root = tree({"a.md": A3})
    for product, name in [(A3, "Nova 1"), ("nova 1", "Nova 1 Pro"), ("ascend910_93", "Nova 1 Pro"), ("A3", "Nova")]:
        assert cli("rename", product, name).status == 0
        assert (root / "a.md").read_text("utf-8") == name
    assert load_settings(root).catalog["ascend910_93"].earlier[:3] == ("Nova 1 Pro", "Nova 1", A3)


def test_a_chip_id_stays_even_if_the_new_name_is_like_it(tree, cli):
    root = tree({"a.md": "Ascend 950PR/Ascend 950DT：取值为ascend950"})
    cli("rename", "950", "Ascend 950")
    assert (root / "a.md").read_text("utf-8") == "Ascend 950：取值为ascend950"
    assert cli("lint").status == 0


def test_a_joint_name_is_written_out(tree, cli):
    root = tree({"a.md": "Kirin X90/Kirin 9030 处理器系列产品"})
    cli("rename", "kirinx90", "麒麟X90")
    assert (root / "a.md").read_text("utf-8") == "麒麟X90、Kirin 9030 处理器系列产品"


def test_paths_and_suppressions_limit_the_rename(tree, cli):
    kept = f"<!-- opspec-lint: ignore product -->\n{A3}"
    settings = "lint: {per_file_ignores: {CHANGELOG.md: [product]}}"
    files = {".opspec.yaml": settings, "a/b.md": kept, "a/CHANGELOG.md": A3, "a/c.md": A3, "d.md": A3}
    root = tree(files)
    cli("rename", "A3", NEW, "a")
    assert [path for path in files if (root / path).read_text("utf-8") != files[path]] == [".opspec.yaml", "a/c.md"]


def test_diff_shows_pages_and_settings_and_writes_neither(tree, cli):
    root = tree({"a.md": PAGE})
    result = cli("rename", "A3", NEW, "--diff")
    assert [line for line in result.out.splitlines() if line.startswith("+++")] == ["+++ b/.opspec.yaml", "+++ b/a.md"]
    assert [(file.name, file.read_text("utf-8")) for file in root.iterdir()] == [("a.md", PAGE)]


@pytest.mark.parametrize(
    "settings",
    [
        "# kept",
        "\ufeff# kept\r\nexclude: [x]\r\n",
        "---\nexclude: [x]  # kept\n...\n",
        "products:  # kept\nexclude: [x]\n",
        "products: {}  # kept\n",
        "Products：  # kept\n\u3000ascend910_93：\n\u3000\u3000Name： 旧名\n",
        "products:\n    # kept\n    ascend950: {name: 九五零}\n",
        "products:\n  ascend910_93:\n    name: 旧名  # kept\n    earlier: [更旧]\n",
        f"products:\n  ascend910_93:\n    earlier:\n    - 更旧  # kept\n    - {NEW}\n    name: 旧名\nexclude: [x]",
    ],
)
def test_the_settings_keep_their_comments_and_values(tree, cli, settings):
    root = tree({".opspec.yaml": settings, "a.md": ""})
    before = load_settings(root)
    assert cli("rename", "A3", NEW).status == 0
    after, text = load_settings(root), (root / ".opspec.yaml").read_bytes().decode()
    assert (after.catalog["ascend910_93"].name, after.exclude) == (NEW, before.exclude)
    assert after.catalog["ascend950"] == before.catalog["ascend950"]
    assert "# kept" in text
    assert text.count("\r") == (text.count("\n") if "\r" in settings else 0)


@pytest.mark.parametrize(
    ("product", "name", "cause"),
    [
        ("ascend910_94", NEW, "did you mean"),
        ("A3", "Atlas A2 系列产品", "already names ascend910b"),
        ("A3", " ", "one line of"),
        ("A3", "a|b", "markup"),
    ],
)
def test_a_bad_rename_changes_nothing(tree, cli, product, name, cause):
    root = tree({"a.md": PAGE})
    result = cli("rename", product, name)
    assert (result.status, cause in result.err) == (2, True)
    assert [(file.name, file.read_text("utf-8")) for file in root.iterdir()] == [("a.md", PAGE)]


def test_a_path_is_not_taken_for_a_forgotten_name(tree, cli):
    root = tree({"activation/a.md": A3})
    outcome = cli("rename", "A3", "activation")
    assert (outcome.status, "is a path" in outcome.err) == (2, True)
    assert (root / "activation/a.md").read_text("utf-8") == A3
