"""The meaning of each node and built-in, as docs/rule-language.md gives it."""

import pytest

from opspec.expr import lower
from opspec.expr.builtins import BUILTINS
from opspec.expr.nodes import Arg, Compare, Const
from opspec.expr.parser import parse
from opspec.expr.typecheck import check_rule
from opspec.expr.types import Kind
from opspec.spec.call import Scalar, Tensor, Unknown
from opspec.validate.facts import facts_of

BIG = 2**62
GIVEN = {
    "x": (Kind.TENSOR, Tensor((2, 3, 4), "float16")),
    "row": (Kind.TENSOR, Tensor((4,), "int32", data=(0, 1, 1, 5))),
    "point": (Kind.TENSOR, Tensor((), "uint16", "FRACTAL_NZ")),
    "turned": (Kind.TENSOR, Tensor((2, 3), "bool", strides=(1, 2))),
    "padded": (Kind.TENSOR, Tensor((2, 1, 3), "bool", strides=(3, 99, 1))),
    "blocked": (Kind.TENSOR, Tensor((32, 20), "int4", "FRACTAL_NZ", storage_shape=(2, -1, 16, 16))),
    "huge": (Kind.TENSOR, Tensor((BIG, 2), "int8")),
    "dynamic": (Kind.TENSOR, Tensor((2, -1, 4), "float16")),
    "vague": (Kind.TENSOR, Tensor(None, None, None)),
    "absent": (Kind.TENSOR, None),
    "parts": (Kind.TENSOR_LIST, (Tensor((2,), "int8"), Tensor((5,), "int8"))),
    "alpha": (Kind.SCALAR, Scalar(2, "float32")),
    "phase": (Kind.SCALAR, Scalar(None, "complex64")),
    "from": (Kind.INT, -1),
    "big": (Kind.INT, BIG),
    "unsaid": (Kind.INT, None),
    "hidden": (Kind.INT, Unknown()),
    "dims": (Kind.INT_LIST, (0, -1)),
    "nothing": (Kind.INT_LIST, ()),
    "word": (Kind.STRING, "均值"),
    "endless": (Kind.FLOAT, float("inf")),
    "mode": (Kind.STRING, "tanh"),
}
KINDS = {name: kind for name, (kind, _) in GIVEN.items()}
FACTS = {name: facts_of(argument) for name, (_, argument) in GIVEN.items()}

TRUE = """
dtype(x) in {float16, float32} and dtype(alpha) == float32
format(x) == ND and is_public(format(x)) and not is_public(format(point))
rank(x) == 3 and numel(x) == 24 and numel(point) == 1 and product(shape(x)[1:]) == 12
shape(x)[from] == 4 and shape(x)[:99] == [2, 3, 4] and shape(x)[:-1] + [7] == [2, 3, 7]
-7 // 2 == -4 and -7 % 2 == 1 and 7 / 2 == 3.5 and ceil_div(-7, 2) == -3 and ceil_div(7, 2) == 4
abs(from) == 1 and min(alpha, 3) == 2 and max(from, 0) == 0 and -alpha < 0
big + 1 == 4611686018427387904.0
alpha in {1, 2} and from in dims and from not in nothing and from in {-1, unsaid}
contiguous(x) and contiguous(padded) and not contiguous(turned)
promotable(x, row) and promote(x, row) == float16 and promote(alpha, x) == float16 and not promotable(point, x)
castable(int32, float16) and not castable(dtype(x), dtype(row))
broadcastable(shape(x), shape(row), shape(point)) and broadcast([3, 1], shape(row)) == [3, 4]
broadcast([0], [1]) == [0] and not broadcastable([0], [2])
broadcasts_to(shape(row), shape(x)) and not broadcasts_to(shape(x), shape(row))
reduced(shape(x), dims, True) == [1, 3, 1] and reduced(shape(x), from, False) == [2, 3]
len(reduced(shape(point), 0, True)) == 0 and axis(from, 0) == 0 and axis(from, 3) == 2
distinct_axes(dims, 3) and not distinct_axes(dims, 1) and distinct(dims)
ascending(values(row)) and not distinct(values(row)) and values(row)[-1] == 5
all(0 <= v < 6 for v in values(row)) and any(v > 4 for v in values(row))
sum(shape(t)[0] for t in parts) == 7 and sum(v / 2 for v in dims) == -0.5
all(any(shape(x)[i] == d for d in shape(x)) for i in range(rank(x)))
mode == "relu" implies dtype(absent) == int8
mode == "tanh" or unsaid > 0
(1 if mode == "tanh" else unsaid) == 1
all(v > unsaid for v in nothing)
present(hidden) and present(vague) and not present(absent)
rank(dynamic) == 3 and shape(dynamic)[2:] == [4] and (shape(dynamic) + [5])[3] == 5
shape(dynamic) != [2, 3] and [3, 3, 4] != shape(dynamic)
not broadcastable(shape(dynamic), [5]) and not broadcasts_to(shape(dynamic), [4])
dtype(phase) == complex64
floor(-7 / 2) == -4 and ceil(-7 / 2) == -3 and ceil(7 / 2) == 4 and floor(2.5) == 2 and ceil(-2.5) == -2
floor((big + 1) / 1) - big == 1 and ceil((big + 1) / 2) - big // 2 == 1 and floor(big + 1) - big == 1
pow(2, 62) == big and pow(-2, 63) < 0 and pow(0, 0) == 1 and pow(from, big + 1) == -1 and pow(3, 39) % 3 == 0
floor(2) < 2.5 and pow(2, -2) == 0.25 and pow(alpha, 3) == 8 and pow(4, 0.5) == 2 and sqrt(16) == 4 and sqrt(0) == 0
itemsize(dtype(x)) == 2 and itemsize(bool) == 1 and itemsize(complex128) == 16 and itemsize(hifloat8) == 1
finite(alpha) and finite(big) and not finite(endless) and not is_nan(endless) and is_nan(endless - endless)
power_of_two(1) and power_of_two(big) and not power_of_two(0) and not power_of_two(6) and not power_of_two(-2)
len(mode) == 4 and len(word) == 6 and len("") == 0
strides(x) == [12, 4, 1] and strides(turned) == [1, 2] and strides(point) == [] and strides(huge) == [2, 1]
len(storage_shape(blocked)) == 4 and storage_shape(blocked)[2:] == [16, 16] and shape(blocked) == [32, 20]
(1 if mode == "tanh" else unknown()) == 1
"""
UNDECIDED = """
dtype(absent) == int8 or True
unsaid == 1
mode == "tanh" and unsaid != 1
[unsaid] == [1, 2]
hidden != 1
mode == "tanh" implies [hidden] != [1, 2]
all(v >= 0 for v in values(x))
phase > 0
shape(x)[3] == 1
axis(3, 3) == 0
distinct_axes([0, 5], 3)
reduced(shape(x), nothing, True) == [1]
1 // 0 == 1
1 % 0 == 1
1 / 0 == 1
big * 2 > 0
numel(huge) > 0
sum(big for d in dims) > 0
all(i >= 0 for i in range(65537))
broadcast([2], [3]) == [3]
promote(point, x) == float32
dtype(vague) == int8
rank(vague) == 1
format(vague) == ND
mode == "tanh" implies is_public(format(vague))
shape(dynamic) == shape(x)
shape(dynamic) == shape(dynamic)
shape(dynamic)[1] > 0
numel(dynamic) > 0
broadcastable(shape(dynamic), shape(x))
broadcasts_to(shape(dynamic), shape(x))
reduced(shape(dynamic), 1, False) == [2, 4]
floor(1 / 0) == 0
floor(endless) > 0
ceil(endless - endless) > 0
ceil(1e19) > 0
pow(2, 63) > 0
pow(2, big) > 0
pow(2, from) > 0
pow(0, -1) > 0
pow(-8, 0.5) > 0
pow(10.0, 400) > 0
sqrt(from) > 0
itemsize(dtype(blocked)) == 1
itemsize(float6_e3m2) == 1
itemsize(string) == 1
itemsize(undefined) == 1
strides(dynamic)[-1] == 1
len(storage_shape(x)) == 3
storage_shape(blocked)[1] > 0
unknown() == unknown()
"""


def outcome(text):
    check_rule(parse(text), KINDS)
    return lower.evaluator(parse(text), KINDS)(FACTS)


@pytest.mark.parametrize("text", TRUE.strip().splitlines())
def test_a_true_rule_and_its_negation(text):
    assert outcome(text) is True
    assert outcome(f"not ({text})") is False


@pytest.mark.parametrize("text", UNDECIDED.strip().splitlines())
def test_an_undecided_rule_stays_so_when_negated(text):
    assert outcome(text) is None
    assert outcome(f"not ({text})") is None


def test_every_builtin_is_exercised():
    assert [name for name in BUILTINS if f"{name}(" not in TRUE] == []


def test_page_text_stays_out_of_the_source():
    name, text = 'a"]; raise SystemExit #', '"); raise SystemExit # {0}'
    rule = Compare("==", Arg(name), Const(text))
    assert "SystemExit" not in "".join(lower.Program().lower(rule, {name: Kind.STRING}))
    assert lower.evaluator(rule, {name: Kind.STRING})({name: text}) is True


def test_the_deepest_rule_that_parses_also_compiles():
    assert outcome("(" * 36 + "from" + " + 1)" * 36 + " == 35") is True
