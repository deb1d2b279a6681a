"""Specs and cases built by hand, so that these tests depend on neither the page reader nor the case search."""

import pytest

from opspec.cases.case import Case
from opspec.expr.types import Kind
from opspec.spec.model import OpSpec, Param, Place, Rule

C_TYPES = {
    Kind.TENSOR: "const aclTensor*",
    Kind.TENSOR_LIST: "const aclTensorList*",
    Kind.SCALAR: "const aclScalar*",
    Kind.SCALAR_LIST: "const aclScalarList*",
    Kind.INT: "int64_t",
    Kind.INT_LIST: "const aclIntArray*",
    Kind.FLOAT: "double",
    Kind.STRING: "const char*",
    Kind.DTYPE: "aclDataType",
}


def _param(words):
    name, role, kind, *rest = words.split()
    return Param(name=name, role=role, kind=Kind(kind), optional=rest == ["optional"], ctype=C_TYPES.get(Kind(kind)))


@pytest.fixture
def make_spec(tmp_path):
    """Parameters are `"name role kind [optional]"`; rules are expressions or (expression, fields), named r0, r1..."""

    def make(params, rules=(), layer="aclnn"):
        built = []
        for index, rule in enumerate(rules):
            expr, fields = rule if isinstance(rule, tuple) else (rule, {})
            places = (Place(line=10 + index, text=f"句子{index}"),)
            built.append(Rule(**{"id": f"r{index}", "expr": expr, "places": places} | fields))
        page, name = ("docs/aclnnScale.md", "aclnnScale") if layer == "aclnn" else ("README.md", "Scale")
        return OpSpec(
            doc=str(tmp_path / "scale" / page),
            name=name,
            layer=layer,
            products={"ascend950": True, "ascend910b": True, "kirinx90": True},
            params=tuple(map(_param, params)),
            rules=tuple(built),
        )

    return make


@pytest.fixture
def make_case():
    def make(spec, breaks=None, soc="ascend950", expect=None, label="case", **args):
        return Case(
            id=f"{spec.name}-{soc}-{label}",
            doc=spec.doc,
            api=spec.name,
            soc=soc,
            args={param.name: args.get(param.name) for param in spec.params},
            expect=expect or ("invalid" if breaks else "ok"),
            breaks=(breaks,) if breaks else (),
            target=breaks,
        )

    return make


@pytest.fixture
def write(tmp_path):
    """Write a file in the operator's folder."""

    def write(name, text):
        path = tmp_path / "scale" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write
