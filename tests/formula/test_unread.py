"""A formula that could mean two things gives a cause and its line, and no reference."""

import pytest

from opspec.formula.nodes import Unread
from tests.formula.building import page, source_of
from tests.pages import line_of


@pytest.mark.parametrize(
    ("params", "text", "cause", "place"),
    [
        ("x >y", "y = k x", "'k' is no parameter", "y = k"),
        ("x >y", "y = z + 1", "'z' is no parameter", "y = z"),
        ("a b >y", "y = x + 1", "'x' is no parameter", "y = x"),
        ("x >y", r"y = \sum_i x_i", "over which axis", "y ="),
        ("x >y", r"y = \mathrm{softmax}(x)", "over which axis", "y ="),
        ("x @axis:INT64=量化的轴。 >y", "y = x - E(x)", "over which axis", "y ="),
        ("x >y", "y = Quant(x)", "'Quant' is not known", "y ="),
        ("x w >y", "y = 1 / 2x + w", "needs brackets", "y ="),
        ("x w >y", "y = 1 / x(1 + w)", "needs brackets", "y ="),
        ("x >y", r"y = \sin 2x", "where the argument of sin ends", "y ="),
        ("x @dim:INT64 >y", r"y = \sum(x) \cdot x", "where the sum ends", "y ="),
        ("x w >y", "y = x", "does not use w", "| w |"),
        ("x @dim?:INT64=默认值为0。 >y", "y = x", "does not use dim", "| dim |"),
        ("x >y >z", "y = x", "no formula gives z", "| z |"),
        ("x >y", "$$y = x$$\n\n$$y = 2x$$", "no output depends", "y = x"),
        ("x >y", "量化场景：\n\n$$y = x$$", "cannot read the condition", "y = x"),
        ("x >y", "当输入较大时：\n\n$$y = x$$", "cannot read the condition", "y = x"),
        ("x >y", "否则：\n\n$$y = x$$", "no condition stands before", "y = x"),
        ("x >y", '<!-- npu="910b" id1 -->\n$$y = x$$\n<!-- end id1 -->', "some products only", "y = x"),
        ("x >y", "$$y = t$$\n\n其中$t = 2x$，再裁剪至[0, 1]。", "words after this formula", "t = 2x"),
        ("<>x", r"x_{t+1} = x_t - x_{t-1}", "two earlier steps", "x_{t"),
        ("x >y", r"y = a \\ a = b \\ b = a + x", "'a' is no parameter", "y = a"),
        ("x >y", r"y = f(x) \\ f(u) = f(u) + 1", "calls itself", "y = f"),
        ("a b c >y", "矩阵乘。\n\n$$y = a * b * c$$", "which products are matrix products", "y = a"),
        ("x >y", r"y = \sum_{n=0}^{\infty} x^n", "infinite series", "y ="),
        ("x @dim:INT64 >y", r"y_n = \sum_{i=1}^{n} x_i", "cannot tell over which", "y_n"),
        ("x w >y", "y = x - {w + 1}", "braces do not show", "y ="),
        ("x w >y", "y = (x + w) (x > 0)", "condition in brackets", "y ="),
        ("x >y", "y = x^{(2)}", "is a label", "y ="),
        ("x >y", r"y = \begin{cases} 0, & otherwise \\ x, & x > 0 \end{cases}", "last row", "y ="),
        ("a b >y", "a和b是矩阵。\n\n$$y = a \\cdot b$$", "which products are matrix products", "y = a"),
        ("x >y", "$x$，" * 1001 + "\n\n$$y = x$$", "pieces of math", "$x$"),
        ("x >y", "按位取反。\n\n$$y = \\lnot x$$", "speaks of bits", "y ="),
        ("x >y", "y = x + y", "reads the output y", "y ="),
        ("x >y", r"y_i = x_{i+1}", "no range for i", "y_i"),
        ("x >y", "y = " + "(" * 100 + "x" + ")" * 100, "nested more than", "y ="),
        ("x >y", "y = " + "x + " * 900 + "x", "more than 200 operands", "y ="),
        ("x >y", "y = " + "x + " * 9000 + "x", "longer than", "y ="),
        ("x >y", "$$y = p$$\n<!-- opspec: symbol p = xx -->", "no parameter 'xx'; did you mean 'x'", "symbol"),
        ("x >y", "$$y = \\sum x$$\n<!-- opspec: formula-axis last -->", "write axis numbers", "formula-axis"),
        ("x >y", "<!-- opspec: formula y = __import__('os') -->", "cannot read", "formula y"),
    ],
    ids=lambda value: value[:30],
)
def test_cause(params, text, cause, place):
    text = page(params, text)
    with pytest.raises(Unread, match=cause) as caught:
        source_of(text)
    assert caught.value.line == line_of(text, place)
