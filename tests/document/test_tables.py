import random

import pytest

from checks.fuzzers import tables as fuzzer
from opspec.document.limits import MAX_PAGE_BYTES, LimitError
from opspec.document.parse import parse_document


def table(text):
    (only,) = parse_document(text).tables
    return only


def grid(text):
    return [[cell.text for cell in row.cells] for row in table(text).rows]


@pytest.mark.parametrize(
    "text",
    [
        "| a | b |\n|:--|--:|\n| 1 | 2 |",
        "a | b\n--- | ---\n1 | 2",
        "    | a | b |\n    |---|---|\n\n    | 1 | 2 |",
        "| a | b |\n|---|---|\n<!-- note -->\n| 1 | 2 |",
        "<table><tr><th>a</th><th>b</th></tr>\n\n        <tr><td>1</td><td>2</td></tr></table>",
        "<TABLE><thread><th>a<th>b</th></thread><TR><TD> 1 <td>2</TABLE>",
        "<table><tr><td></td></tr><tr><td>a</td><td>b</td></tr><td>1</td><td>2</td>\n## Next",
    ],
)
def test_one_grid_however_it_is_written(text):
    assert grid(text) == [["a", "b"], ["1", "2"]]


def test_bars_in_code_and_escapes_stay_in_their_cell():
    text = "| a | b |\n|---|---|\n| x\\|y | `p|q` |"
    assert grid(text)[1] == ["x|y", "p|q"]
    assert [(row.width, row.ragged) for row in table(text).body] == [(3, False)]


def test_ragged_and_empty_rows():
    found = table("|a|b|\n|-|-|\n|1|\n| | |\n|1|2|3|\n|1|2||")
    assert [(row.line, row.width, row.ragged) for row in found.body] == [(3, 1, True), (5, 3, True), (6, 3, False)]


def test_an_empty_row_uses_up_a_row_of_a_span():
    text = '<table><tr><td rowspan="2">a</td><td>b</td></tr><tr></tr><tr><td>1</td><td>2</td></tr></table>'
    assert grid(text) == [["a", "b"], ["1", "2"]]


def test_a_rowspan_of_zero_reaches_the_last_row():
    text = '<table><tr><td rowspan="0">a</td><td>b</td></tr><tr><td>1</td></tr><tr><td>2</td></tr></table>'
    assert (grid(text), table(text).header[0].rowspan) == ([["a", "b"], ["a", "1"], ["a", "2"]], 3)


def test_bad_spans_are_known():
    first, second = table("<table><tr><td rowspan=two>a</td><td colspan='0'>b</td></tr></table>").header
    assert (first.rowspan, second.colspan) == (0, 0)


def spanned_table(rng):
    """A random tiling of a rectangle, as HTML and as the grid that it stands for."""
    height, width = rng.randint(1, 6), rng.randint(1, 6)
    expected = [[""] * width for _ in range(height)]
    html = "<table>"
    for top, row in enumerate(expected):
        html += "<tr>"
        for left in (left for left in range(width) if not row[left]):
            free = next((at for at in range(left, width) if row[at]), width) - left
            # The first column never spans, so that each row has a cell of its own.
            down, across = rng.randint(1, height - top) if left else 1, rng.randint(1, free)
            html += f'<td rowspan="{down}" colspan={across}>{top}.{left}</td>' + rng.choice(["", "\n", "\n\n    "])
            for covered in expected[top : top + down]:
                covered[left : left + across] = [f"{top}.{left}"] * across
        html += "</tr>"
    return html + "</table>", expected


def test_spans_expand_to_the_rectangle():
    for seed in range(200):
        html, expected = spanned_table(random.Random(seed))
        assert grid(html) == expected
        assert not any(row.ragged for row in table(html).rows)


def test_damaged_pages_never_crash():
    for seed in range(300):
        fuzzer.check(fuzzer.damaged(seed))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("字" * (MAX_PAGE_BYTES // 3 + 1), 1, "larger than 8 MB"),
        ("".join("  " * depth + "- a\n" for depth in range(70)), 65, "nested"),
        ("\n<table><tr><td rowspan=99999999999>a</td></tr></table>", 2, "spans more than"),
        ("<table><tr>" + "<td colspan=1000>a</td>" * 600, 1, "add more than"),
        ("|a" * 1000 + "\n|-|\n" + "|a|\n" * 600, 503, "add more than"),
    ],
    ids=["size", "nesting", "span", "spans", "padding"],
)
def test_limits(text, line, cause):
    with pytest.raises(LimitError, match=cause) as refusal:
        parse_document(text)
    assert refusal.value.line == line
