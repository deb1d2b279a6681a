"""Random well-typed rules, and random calls for them, over one operator that has a parameter of every kind."""

import random

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.expr.nodes import Const, Named
from opspec.expr.printer import show
from opspec.spec.call import Scalar, Tensor, Unknown
from tests.specs import make_spec

PARAMS = (
    "x >y z? xs:tensor_list? alpha:scalar? alphas:scalar_list? n:int? from:int? dims:int_list? p:float? "
    "ps:float_list? keep:bool? flags:bool_list? mode:string? to:dtype? layout:format? handle:opaque?"
)
EXTREMES = [2**31, 2**32, 3037000500, 2**53 + 1, 2**62, 2**63 - 1]
COMMON_DTYPES = ["float32", "float16", "int32", "bool", "complex64", "uint16"]

# What an expression of each kind can be. `{kind}` is another expression, `{kind+item}` one that may use a loop's
# variable, and `<…>` a set.
LEAVES = {
    "int": ["n", "from", "0", "1", "2", "-1", "-3", "9223372036854775807", "rank({tensor})"],
    "float": ["p", "alpha", "0.5", "-2.0", "1e308", "0.0"],
    "bool": ["keep", "True", "present(z)", "present(n)", "present(handle)", "present(xs)", "contiguous({tensor})"],
    "ints": ["dims", "shape({tensor})", "shape({tensor})", "[]", "[2, 3]"],
    "tensor": ["x", "y", "z"],
    "dtype": ["to", "dtype({tensor})", "dtype({tensor})", "dtype(alpha)", "float32", "int32"],
    "format": ["layout", "format({tensor})", "ND"],
    "string": ["mode", '"mean"', '"a\\"??/\\\\"'],
}
FORMS = {
    "int": """({int} + {int}); ({int} - {int}); ({int} * {int}); ({int} // {int}); ({int} % {int}); (-{int})
        numel({tensor}); len({ints}); len(xs); len(ps); {ints}[{int}]; {ints}[-1]; product({ints}); axis({int}, {int})
        ceil_div({int}, {int}); abs({int}); min({int}, {int}); max({int}, {int}); ({int} if {bool} else {int})
        sum({int+int} for {var} in {ints}); sum({int+tensor} for {var} in xs)
        floor({number}); ceil({number}); floor({int} / {int}); ceil({int} / {int}); pow({int}, abs({int})); pow(2, n)
        itemsize({dtype}); len({string}); ({int} if {bool} else unknown())
        sum({int+int} for {var} in range(n % 5))""",
    "float": """({number} + {float}); ({float} - {number}); ({float} * {number}); ({number} / {number}); (-{float})
        abs({float}); min({float}, {number}); max({number}, {float}); ps[{int}]; alphas[{int}]; values(x)[0]
        pow({float}, {number}); pow({number}, {float}); pow({int}, -2); sqrt({number})
        ({float} if {bool} else {number}); sum({float+float} for {var} in ps)""",
    "bool": """({int} < {int}); ({int} <= {int}); ({int} == {int}); ({int} != {int}); ({int} > {int}); ({int} >= {int})
        ({float} < {number}); ({number} >= {float}); ({float} == {number}); ({float} != {float})
        ({ints} == {ints}); ({ints} != {ints}); ({dtype} == {dtype}); ({format} != {format}); ({string} == {string})
        ({bool} == {bool}); ({bool} != False); ({bool} and {bool}); ({bool} or {bool}); (not {bool})
        ({bool} implies {bool}); ({bool} if {bool} else {bool}); flags[{int}]; ({int} in {ints}); ({int} not in {ints})
        ({int} in <1, 2, {int}>); ({number} in <0.5, 2>); ({dtype} in <float32, float16>)
        ({dtype} not in <int32, {dtype}>)
        ({string} in <"mean", "sum">); ({format} in <ND, NCHW>); ({ints} in <[2], {ints}>); ({bool} in <True, {bool}>)
        is_public({format}); promotable({typed}, {typed}); castable({dtype}, {dtype}); broadcasts_to({ints}, {ints})
        broadcastable({ints}, {ints}); broadcastable({ints}, {ints}, {ints}); distinct_axes({ints}, {int})
        finite({number}); is_nan({number}); power_of_two({int}); all(0 <= {var} < n for {var} in values({tensor}))
        distinct({ints}); distinct(ps); ascending({ints}); ascending(ps); ascending(values(x))
        all({bool+int} for {var} in {ints}); any({bool+int} for {var} in {ints}); all({bool+tensor} for {var} in xs)
        any({bool+float} for {var} in alphas); all({bool+bool} for {var} in flags)
        any({bool+int} for {var} in range(from))""",
    "ints": """[{int}]; [{int}, {int}]; ({ints} + {ints}); {ints}[{int}:]; {ints}[:{int}]; {ints}[{int}:{int}]
        broadcast({ints}, {ints}); reduced({ints}, {int}, {bool}); reduced({ints}, {ints}, {bool})
        ({ints} if {bool} else {ints}); strides({tensor}); storage_shape({tensor})""",
    "tensor": "xs[{int}]",
    "dtype": "promote({typed}, {typed}); ({dtype} if {bool} else {dtype}); dtype(alphas[0])",
    "format": "({format} if {bool} else {format})",
    "string": "({string} if {bool} else {string})",
}
UNIONS = {"number": ["int", "float"], "typed": ["tensor", "dtype", "scalar"]}


# Names for values, with their kinds. Some look like a format, a built-in, a keyword or a parameter's name in C++.
NAMES = {"N": "int", "rank": "int", "ND": "ints", "R": "float", "is": "bool", "S1": "ints", "T": "dtype", "G": "int"}


def random_rule(rng: random.Random, depth=3, names=()):
    """The text of a rule, which may use these of `NAMES`."""
    return _expression(rng, "bool", depth, _in_scope(names), force=True)


def random_definitions(rng: random.Random, depth=2):
    """The text of a value for each of `NAMES`, which may use those before it."""
    texts = {}
    for name, kind in NAMES.items():
        texts[name] = _expression(rng, kind, depth, _in_scope(texts), force=True)
    return texts


def random_spec(rng: random.Random, count, depth=3):
    """Half of these have named values."""
    where = random_definitions(rng, depth=1) if rng.random() < 0.5 else {}
    return make_spec(PARAMS, *{random_rule(rng, depth, where): None for _ in range(count)}, where=where)


def _in_scope(names):
    return {show(Named(name, Const(0))): NAMES[name] for name in names}


def _expression(rng, kind, depth, bound, force=False):
    kind = rng.choice(UNIONS.get(kind, [kind]))
    if kind == "scalar":
        return "alpha"
    if force or (depth > 0 and rng.random() < (0.2 if kind == "tensor" else 0.55)):
        form = rng.choice([form.strip() for form in FORMS[kind].replace("\n", ";").split(";")])
    else:
        form = rng.choice(LEAVES[kind] + [name for name, its_kind in bound.items() if its_kind == kind] * 3)
    variable = f"v{len(bound)}"

    class Holes(dict):
        def __missing__(self, hole):
            wanted, _, item = hole.partition("+")
            return _expression(rng, wanted, depth - 1, bound | {variable: item} if item else bound)

    sets = form.replace("in <", "in {{").replace(">)", "}})")
    return sets.format_map(Holes(var=variable))


def random_arguments(rng: random.Random, graph_mode: bool):
    """Mostly small and alike, so that rules get past their first test; now and then extreme, unknown or absent."""

    def integer():
        if rng.random() < 0.12:
            return rng.choice([*EXTREMES, *(-number for number in EXTREMES), -(2**63)])
        return rng.randint(-3, 4)

    def real():
        return rng.choice(
            [0.5, -2.0, 0.0, 2.0, 1e308, 2.0**63, -(2.0**63), float("inf"), float("nan"), rng.uniform(-3, 3)]
        )

    def dim():
        return rng.choice(EXTREMES + [0] + [-1] * 4 * graph_mode) if rng.random() < 0.15 else rng.randint(1, 3)

    def several(make):
        return tuple(make() for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 3, 4] * 4 + [33, 70])))

    def dtype():
        return rng.choice(COMMON_DTYPES if rng.random() < 0.7 else list(DTYPES))

    def layout():
        return rng.choice(["ND", "ND", rng.choice(list(FORMATS))])

    def vague(value):
        return None if graph_mode and rng.random() < 0.05 else value

    usual = several(dim)

    def tensor():
        shape = vague(usual if rng.random() < 0.5 else several(dim))
        strided = shape is not None and rng.random() < 0.4
        strides = tuple(rng.choice([1, 1, 2, 3, integer()]) for _ in shape) if strided else None
        return Tensor(shape, vague(dtype()), vague(layout()), strides, None, rng.choice([None, shape, several(dim)]))

    def scalar():
        return Scalar(vague(real()), vague(dtype()))

    given = {
        "x": tensor(), "y": tensor(), "z": tensor(), "xs": several(tensor), "alpha": scalar(),
        "alphas": several(scalar),
        "n": integer(), "from": integer(), "dims": several(integer), "p": real(), "ps": several(real),
        "keep": rng.random() < 0.5, "flags": several(lambda: rng.random() < 0.7), "to": dtype(), "layout": layout(),
        "mode": rng.choice(["mean", "sum", "", "mean\0", 'a"??/\\', "均值"]), "handle": Unknown(),
    }  # fmt: skip
    if rng.random() < 0.2:
        given[rng.choice(["n", "dims", "p", "keep", "mode", "to", "xs"])] = Unknown()
    return {name: None if rng.random() < 0.04 else value for name, value in given.items()}
