import random
import re

import pytest

from opspec.expr.builtins import BUILTINS
from opspec.expr.nodes import arguments
from opspec.expr.parser import parse
from opspec.expr.types import Kind
from opspec.expr.wording import describe
from opspec.expr.wording.chinese import CHINESE
from opspec.expr.wording.english import ENGLISH
from tests.random_rules import random_rule

CASES = """
dtype(x) in {float32, float16, int8}
the dtype of x must be float32, float16 or int8
x的数据类型必须为float32、float16或int8

1 <= rank(x) <= 8
the rank of x must be between 1 and 8
x的维度数必须在1到8之间（含两端）

0 < p
p must be greater than 0
p必须大于0

-rank(x) <= dim < rank(x)
dim must be an axis of x
dim必须为x的一个轴

dtype(y) != dtype(x)
y must not have the same dtype as x
y的数据类型不能与x一致

numel(x) != 0 and shape(x)[-1] % 16 == 0
x must not be empty, and the last dim of x must be a multiple of 16
x不能为空Tensor，且x的最后一维必须为16的整数倍

mode == "tanh" and not keep implies not present(bias)
if mode is "tanh", and keep is false, then bias must not be given
当mode为"tanh"，且keep为false时，不能传入bias

not (a == 1 and b == 2)
a must not be 1, or b must not be 2
a不能为1，或者b不能为2

a == 1 or (b == 2 and c == 3)
a must be 1, or (b must be 2, and c must be 3)
a必须为1，或者（b必须为2，且c必须为3）

all(0 <= v < shape(x)[0] for v in values(indices))
every element of indices must be at least 0 and less than dim 0 of x
indices的每一个元素必须大于等于0且小于x的第0维

all(rank(a[i]) == rank(b[i]) for i in range(len(a)))
for every whole number below the length of a (call it i), item i of a must have the same rank as item i of b
对于小于a的长度的每一个非负整数（记为i），a的第i项的维度数必须与b的第i项一致

broadcastable(shape(a), shape(b), shape(c))
the shapes of a, b and c must be broadcastable together
a、b与c的shape必须满足broadcast关系

shape(y)[0] == values(ids)[-1] + 1
dim 0 of y must equal the last element of ids plus 1
y的第0维必须等于ids的最后一个元素加1

shape(y)[2] == (shape(x)[2] - k) // s + 1
dim 2 of y must equal (shape(x)[2] - k) // s + 1
y的第2维必须等于(shape(x)[2] - k) // s + 1
"""


@pytest.mark.parametrize(("rule", "english", "chinese"), [case.splitlines() for case in CASES.strip().split("\n\n")])
def test_wording(rule, english, chinese):
    assert (describe(parse(rule), "en"), describe(parse(rule), "zh")) == (english, chinese)


def test_both_languages_have_every_phrase_and_built_in():
    for part in ("claims", "values", "links"):
        assert getattr(ENGLISH, part).keys() == getattr(CHINESE, part).keys()
    for name, builtin in BUILTINS.items():
        assert name in (ENGLISH.claims if builtin.gives is Kind.BOOL else ENGLISH.values)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_any_rule_has_words_that_name_its_parameters_and_differ_from_its_opposite(language):
    rng = random.Random(0)
    for _ in range(500):
        text = random_rule(rng)
        words = describe(parse(text), language)
        assert set(arguments(parse(text))) <= set(re.findall(r"[A-Za-z_]+", words)), text
        assert words != describe(parse(f"not ({text})"), language), text
