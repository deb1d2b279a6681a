"""A rule that is put into Chinese words, and read back from a page, means what it meant."""

import random
import re

import pytest

from opspec.expr.nodes import conjuncts
from opspec.expr.parser import parse
from opspec.expr.wording import describe
from opspec.logic import entails
from tests.extract.sentence_cases import given_ids, spec_of

PARAMS = (
    "x:tensor w:tensor bias?:tensor mask?:tensor xs:tensor_list k:int n:int p:float mode:string flag:bool "
    "pads:int_list >y:tensor"
)
# What fills each `<slot>`. Slots of one kind get different values, while there are any left.
SLOTS = {
    "tensor": ("x", "w", "y"),
    "optional": ("bias", "mask"),
    "int": ("k", "n"),
    "dtype": ("float16", "float32", "bfloat16", "int8", "int32", "int64", "bool", "float8_e4m3fn"),
    "format": ("NCHW", "NHWC", "NCDHW", "FRACTAL_NZ"),
    "word": ('"sum"', '"mean"', '"none"', '"BSND"'),
    "small": ("2", "3", "4", "5"),
    "large": ("16", "64", "1024", "65535"),
    "axis": ("0", "1", "2", "-1", "-2"),
    "order": ("<", "<=", ">", ">="),
    "below": ("<", "<="),
}
CONDITIONS = """
flag
not flag
mode == <word>
mode != <word>
mode in {<word>, <word>}
<int> == <small>
<int> != <small>
<int> <order> <large>
present(<optional>)
not present(<optional>)
dtype(<tensor>) == <dtype>
dtype(<tensor>) != <dtype>
dtype(<tensor>) in {<dtype>, <dtype>}
format(<tensor>) == <format>
rank(<tensor>) == <small>
rank(<tensor>) <order> <small>
shape(<tensor>)[<axis>] <order> <large>
""".strip().splitlines()
OTHER_CLAIMS = """
dtype(<tensor>) not in {<dtype>, <dtype>}
dtype(<tensor>) == dtype(<tensor>)
promotable(x, w)
castable(dtype(x), dtype(y))
format(<tensor>) in {<format>, <format>}
format(<tensor>) != <format>
format(<tensor>) == format(<tensor>)
is_public(format(<tensor>))
contiguous(<tensor>)
rank(<tensor>) in {<small>, <small>}
1 <= rank(<tensor>) <= <small>
rank(<tensor>) == rank(<tensor>)
rank(<tensor>) == rank(<tensor>) + 1
numel(<tensor>) != 0
numel(<tensor>) <below> <large>
numel(<tensor>) == numel(<tensor>)
shape(<tensor>) == shape(<tensor>)
shape(<tensor>) == [<int>, <small>]
shape(<tensor>) == [<int>] or shape(<optional>) == [1]
shape(<tensor>)[:-1] == shape(<tensor>)[:-1]
shape(<tensor>)[1:] == shape(<tensor>)[1:]
shape(<tensor>)[:2] == shape(<tensor>)[:2]
shape(<tensor>)[-2:] == shape(<tensor>)[-2:]
broadcastable(shape(<tensor>), shape(<tensor>))
broadcasts_to(shape(<tensor>), shape(<tensor>))
shape(<tensor>)[<axis>] == <large>
shape(<tensor>)[<axis>] in {<small>, <large>}
shape(<tensor>)[<axis>] == shape(<tensor>)[<axis>]
shape(<tensor>)[<axis>] == <small> * shape(<tensor>)[<axis>]
shape(<tensor>)[<axis>] == <int> + 1
shape(<tensor>)[<axis>] == ceil_div(<int>, <large>)
shape(<tensor>)[<axis>] == <int> // <small>
shape(<tensor>)[<axis>] == (<int> - <small>) // <int> + 1
shape(<tensor>)[<axis>] % <large> == 0
shape(<tensor>)[<axis>] % <int> == 0
shape(<tensor>)[<int>] <below> <large>
all(d > 0 for d in shape(<tensor>))
<small> <below> <int> <below> <large>
<int> in {<small>, <small>, <large>}
<int> <order> <int>
<int> * <int> <below> <large>
<int> + <int> <below> <large>
<int> <below> shape(<tensor>)[<axis>]
<int> == -1 or <int> > 0
abs(<int>) <below> <large>
power_of_two(<int>)
0 <below> p <below> 1
p >= 0.5
finite(p)
not is_nan(p)
present(<optional>) or present(<optional>)
not present(<optional>) or not present(<optional>)
len(pads) in {<small>, <small>}
len(pads) == rank(<tensor>)
len(xs) <below> <large>
pads[0] <below> <large>
pads[1] == pads[0]
distinct(pads)
ascending(pads)
all(v <order> <small> for v in pads)
all(rank(t) == <small> for t in xs)
all(dtype(t) == dtype(<tensor>) for t in xs)
all(0 <= v < <int> for v in values(x))
ascending(values(x))
""".strip().splitlines()
CLAIMS = CONDITIONS + OTHER_CLAIMS


def filled(form, rng):
    left = {slot: rng.sample(values, len(values)) for slot, values in SLOTS.items()}
    return re.sub(r"<([a-z]+)>", lambda slot: left[slot[1]].pop() if left[slot[1]] else SLOTS[slot[1]][0], form)


def names_in(text):
    return set(re.findall(r"\b(?:x|w|y|bias|mask|k|n|mode|flag)\b", text))


def under_a_condition(claim, rng):
    """The claim, under one or two conditions about other parameters."""
    conditions = []
    for _ in range(rng.choice((1, 1, 2))):
        taken = names_in(" ".join([claim, *conditions]))
        drawn = (filled(form, rng) for form in rng.sample(CONDITIONS, len(CONDITIONS)))
        conditions.append(next(one for one in drawn if not names_in(one) & taken))
    return f"{rng.choice((' and ', ' or ')).join(conditions)} implies {claim}"


def fault_in_reading(text):
    rule = parse(text)
    words = describe(rule, "zh")
    spec = spec_of(PARAMS, [f"> {words}"])
    given = [one.tree for one in spec.rules if one.id in given_ids(PARAMS)]
    read = [one for one in spec.rules if one.id not in given_ids(PARAMS)]
    trees = [one.tree for one in read]
    is_same = all(entails([*given, rule], tree, spec.kinds) for tree in trees) and all(
        entails([*given, *trees], part, spec.kinds) for part in conjuncts(rule)
    )
    return None if is_same and not spec.unread else (text, words, [one.expr for one in read], len(spec.unread))


@pytest.mark.parametrize("form", CLAIMS)
def test_a_rule_in_words_reads_back_as_itself(form):
    rng = random.Random(form)
    rules = [filled(form, rng) for _ in range(3)] + [under_a_condition(filled(form, rng), rng) for _ in range(3)]
    assert list(filter(None, map(fault_in_reading, rules))) == []
