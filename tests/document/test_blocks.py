import random

import pytest

from checks.commonmark_blocks import commonmark_landmarks, our_landmarks
from opspec.document.nodes import Fence, Item, Table
from opspec.document.parse import parse_document


def shape(text):
    """The blocks of the last section, as text, with each item's children in a tuple beside it."""
    document = parse_document(text)

    def describe(block):
        if isinstance(block, Table):
            return "TABLE"
        if isinstance(block, Fence):
            return f"FENCE {document.raw(block.code).strip()}"
        children = [*map(describe, block.children)] if isinstance(block, Item) else []
        return (document.plain(block), children) if children else document.plain(block)

    return [*map(describe, document.sections[-1].blocks)]


def headings(text):
    return [(heading.line, heading.level, heading.text) for heading in parse_document(text).headings]


TABLE = "<table><tr><td>a</td></tr></table>"


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("- a\n  - b\n    - c\n- d", [("a", [("b", ["c"])]), "d"]),
        ("1. a\n\n   b\n2. c", [("a", ["b"]), "c"]),
        ("- a\nstill a\n\nb", ["a\nstill a", "b"]),
        ("- a\n\t- b", [("a", ["b"])]),
        ("- a\n - b", ["a", "b"]),
        ("- a\n        - b", [("a", ["b"])]),
        ("a\n\n        b", ["a", "b"]),
        ("> - a\n>   - b", [("a", ["b"])]),
        ("a\n\n---\n\n* * *\n\nb", ["a", "b"]),
        ("- a\n<!-- note -->\n  - b", [("a", ["b"])]),
        (f"- a\n\n  {TABLE}\n  - b", [("a", ["TABLE", "b"])]),
        (f"{TABLE}after", ["TABLE", "after"]),
        (f"before{TABLE}{TABLE}", ["before", "TABLE", "TABLE"]),
        ("a\n| x | y |\n|---|---|\n| 1 | 2 |\nb", ["a", "TABLE", "b"]),
        ("$$\na\n\n- b \\\\ c\n$$", ["$a - b \\\\ c$"]),
        ("- a\n\n  ```c\n  - b\n  ```\n- c", [("a", ["FENCE - b"]), "c"]),
        ("````\n```\n````", ["FENCE ```"]),
        ("~~~\n```\n~~~", ["FENCE ```"]),
    ],
)
def test_blocks(text, blocks):
    assert shape(text) == blocks


def test_headings():
    text = "# A #\n\n##二\n\n### **B**<a name='b'></a>\n\nTitle\n=====\n\n一句话。\n---\n\n#hashtag\n```\n# code\n```\n"
    assert headings(text) == [(1, 1, "A"), (3, 2, "二"), (5, 3, "B"), (7, 1, "Title")]


def test_front_matter_is_no_text():
    document = parse_document("---\ntitle: x\n---\n# A\n")
    assert [(heading.line, heading.text) for heading in document.headings] == [(4, "A")]
    assert document.sections[0].blocks == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("```c\nint a;\n\n## Next\n\ntext", "int a;\n"),
        ("```c\nint a;\n```c\nint b;\n```", "int a;"),
        ("- item\n  ```c\n  int a;\n- next", "  int a;"),
        ("```c\nint a;", "int a;"),
    ],
)
def test_an_open_fence_does_not_swallow_the_page(text, code):
    document = parse_document(text)
    assert (document.fences[0].closed, document.raw(document.fences[0].code)) == (False, code)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_offsets_point_into_the_text_as_given(line_end):
    text = "\ufeff# 标题\n\n\u200b- 项目 `a`\n".replace("\n", line_end)
    document = parse_document(text)
    (heading,), (item,) = document.headings, document.sections[1].blocks
    assert (document.raw(heading), document.position(heading.start)) == ("标题", (1, 3))
    assert (document.raw(item), document.position(item.start)) == ("项目 `a`", (3, 4))


def test_masks_hide_code_math_and_comments():
    document = parse_document("a `b` $c$ <!-- d --> \\$e ${HOME} ${PATH} <td>`</td><td>`</td>")
    assert "".join(filter(str.isprintable, document.masked)) == "a    \\$e ${HOME} ${PATH} <td>`</td><td>`</td>"


def test_markers():
    text = (
        '<!-- npu="A3, 910b" id1 -->\n<!-- end id1 -->\n<!-- npu=“950” id2 -->\n<!-- end id3 -->\n<!-- end of list -->'
    )
    found = [
        (m.id, m.products, m.opener and m.opener.line, m.closer and m.closer.line) for m in parse_document(text).markers
    ]
    assert found == [("id1", ("A3", "910b"), 1, 2), ("id2", ("950",), 3, None), ("id3", (), None, 4)]


def well_formed(rng, depth=0):
    blocks = []
    for _ in range(rng.randint(1, 4)):
        choice = rng.choice(["text", "fence", "table", "item", "item", "heading"])
        if choice == "item" and depth < 4:
            bullet = rng.choice(["- ", "* ", "1. "])
            inner = well_formed(rng, depth + 1) if rng.random() < 0.6 else ""
            blocks.append(f"{bullet}项\n\n" + "\n".join(" " * len(bullet) + line for line in inner.split("\n")))
        elif choice == "heading" and not depth:
            blocks.append("#" * rng.randint(1, 6) + " 标题")
        else:
            forms = {"fence": "```c\n- a\n# b\n```", "table": "a | b\n--|--\n" + "1 | 2\n" * rng.randint(0, 3)}
            blocks.append(forms.get(choice, "文字\n更多文字"))
    return "\n\n".join(blocks)


def test_well_formed_pages_read_as_in_commonmark():
    for seed in range(200):
        text = well_formed(random.Random(seed))
        assert our_landmarks(text) == commonmark_landmarks(text), text
