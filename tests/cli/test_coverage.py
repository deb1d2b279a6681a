import pytest


@pytest.fixture(autouse=True)
def unread_clauses(edit):
    edit("## 约束说明\n", "## 约束说明\n\n- x必须与3号月亮同相。\n- indices 必须与12号月亮同相\n- y必须朝向正北。")


def test_counts_add_up_and_wordings_are_ranked(cli, page):
    rows = cli("coverage", "--format", "jsonl").rows
    [tree], pages, wordings = ([row for row in rows if row["type"] == kind] for kind in ("tree", "page", "wording"))
    assert {row["path"]: row["unread"] for row in pages if row["unread"]} == {str(page): 3}
    assert all(tree[status] == sum(row[status] for row in pages) > 0 for status in ("rule", "info", "unread"))
    assert [(row["count"], row["pattern"]) for row in wordings] == [
        (2, "<param>必须与<n>号月亮同相"),
        (1, "<param>必须朝向正北"),
    ]


def test_text_puts_the_worst_first(cli, page):
    out = cli("coverage", "--top", "1").out
    assert out.splitlines()[1].endswith(str(page))
    assert "and 4 more pages" in out
    assert "朝向正北" not in out


def test_unread_clauses_are_listed_with_their_lines(cli, page):
    place, _, text = cli("coverage", "--unread").out.splitlines()[-1].partition(": ")
    assert text in page.read_text("utf-8").splitlines()[int(place.removeprefix(f"{page}:")) - 1]


def test_fail_under(cli):
    assert [cli("coverage", "--fail-under", percent).status for percent in (50, 100)] == [0, 1]
