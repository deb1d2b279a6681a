"""Small specs for tests, written as parameters and rules instead of as pages."""

from msgspec.structs import replace

from opspec.catalog.codes import PARAM_NULLPTR
from opspec.expr.nodes import Named
from opspec.expr.parser import parse
from opspec.expr.typecheck import check_rule
from opspec.expr.types import Kind
from opspec.spec.model import OpSpec, Param, Place, Rule


def make_spec(params, *rules, layer="aclnn", products=None, where=None, **fields):
    """`params` reads like "x bias? dim:int >out": `?` is optional, `>` an output, and the default kind is tensor.

    A rule is its text, or a pair of its text and other fields. Its id is its text; its line is its position.
    `where` has the text of each named value, by name.
    """
    parsed = tuple(map(_param, params.split()))
    required = [(f"present({param.name})", {"code": PARAM_NULLPTR}) for param in parsed if not param.optional]
    pairs = [(rule, {}) if isinstance(rule, str) else rule for rule in (*rules, *required)]
    named = named_values(where or {})
    spec = OpSpec(
        doc="demo/README.md",
        name="Demo",
        layer=layer,
        products={"ascend910b": True} if products is None else products,
        params=parsed,
        rules=tuple(
            replace(Rule.of(parse(text, named), id=text, places=(Place(line=line, text=text),), **others), expr=text)
            for line, (text, others) in enumerate(pairs, 1)
        ),
        **fields,
    )
    for rule in spec.rules:
        check_rule(rule.tree, spec.kinds)
    return spec


def named_values(texts):
    named = ()
    for name, text in texts.items():
        named += (Named(name, parse(text, named)),)
    return named


def _param(word):
    name, _, kind = word.strip(">?").partition(":")
    role = "output" if word.startswith(">") else "input" if kind in ("", "tensor_list", "scalar") else "attr"
    return Param(name=name, role=role, kind=Kind(kind or "tensor"), optional=word.endswith("?"))


def tensor(*shape, dtype="float32", **fields):
    """A tensor as a call file describes it."""
    return {"shape": list(shape), "dtype": dtype, **fields}
