import pytest

from opspec.document.inline import plain
from opspec.document.links import explicit_anchors, heading_anchors, links
from opspec.document.parse import parse_document
from opspec.document.tags import tag_faults


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("**粗体：** `a<b>` [链接](../a(1).md) ![图](a.png)", "粗体： a<b> 链接"),
        ("a*b*c 与 2**31 与 T**", "a*b*c 与 2**31 与 T**"),
        ("a<!-- <br> <!-- b -->c <!-- d `<!--`", "ac <!-- d <!--"),
        ("0<n<5 且 a<b and c>d", "0<n<5 且 a<b and c>d"),
        ("[R1,...,Rj](1 < n)", "[R1,...,Rj](1 < n)"),
        ("INT32<sup>1</sup>、2<sup>-7</sup>、H<sub>in</sub>", "INT32^1、2^{-7}、H_in"),
        ("x\\_1 \\* &lt;&amp;&#20013;", "x_1 * <&中"),
        ("$a\\_b &lt; c*d**e**$", "$a\\_b < c*d**e**$"),
        ("<term>产品</term><BR/>a\u200bb\u3000 c<!-- 注 -->", "产品\nab c"),
    ],
)
def test_plain(raw, text):
    assert plain(raw) == text


def test_pieces_know_their_line_and_depth():
    document = parse_document(
        "<table><tr><td>甲：<ul>\n<li>乙<ul>\n<li>丙</li></ul></li>\n<li>丁<br>戊</li></ul></td></tr></table>"
    )
    pieces = document.pieces(document.tables[0].header[0])
    assert [(p.text, p.line, p.depth) for p in pieces] == [
        ("甲：", 1, 0),
        ("乙", 2, 1),
        ("丙", 3, 2),
        ("丁", 4, 1),
        ("戊", 4, 1),
    ]


def test_tag_faults():
    document = parse_document("<ul><li>a</ul>\n</b> <thread> <br> `<i>` 0<n>1 \\<u>\n<td>a</td>")
    faults = [(fault.kind, document.text[fault.start : fault.end]) for fault in tag_faults(document)]
    assert faults == [("unclosed", "<li>"), ("stray", "</b>"), ("unknown", "<thread>"), ("unknown", "<n>")]


def test_links_and_anchors():
    document = parse_document(
        '# A b!\n# A b\n[![i](i.png)](<a b.md>) `[x](no.md)` <a id="top" href="c.md#d">c</a>\n[ref]: ./e.md\n'
    )
    assert [(link.target, link.image) for link in links(document)] == [
        ("i.png", True),
        ("a b.md", False),
        ("c.md#d", False),
        ("./e.md", False),
    ]
    assert (heading_anchors(document), explicit_anchors(document)) == (["a-b", "a-b-1"], ["top"])


@pytest.mark.parametrize(("raw", "text"), [("${A}和**b**在${C}中", "${A}和b在${C}中"), ("``a`b``", "a`b")])
def test_code_and_math_end_where_the_page_scanner_ends_them(raw, text):
    assert plain(raw) == text
