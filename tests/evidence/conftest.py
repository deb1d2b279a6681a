"""An operator's folder to put tests, examples and case files in."""

import pytest
from msgspec.structs import replace

from opspec.evidence.reader import EvidenceReader
from tests.specs import make_spec

DEFINITION = """
class Blend : public OpDef {
public:
    explicit Blend(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        this->Input("sizes").ParamType(OPTIONAL).DataType({ge::DT_INT64}).ValueDepend(OPTIONAL);
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        this->Attr("keep_dims").AttrType(OPTIONAL).Bool(false);
        this->Attr("axes").AttrType(REQUIRED).ListInt();
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Blend);
"""
PRODUCTS = {"ascend910b": True, "ascend950": True, "ascend310p": False}


class Folder:
    def __init__(self, root):
        self.root = root
        self.write("op_host/blend_def.cpp", DEFINITION)
        # The README's order is not the definition's, and it has its own name for the bias.
        self.describe_operator("offset? x sizes? axes:int_list keepDims:bool? >y")
        self.describe("self bias? alpha:scalar dims:int_list mode:int >out")

    def describe_operator(self, params):
        spec = make_spec(params, layer="operator", products=PRODUCTS)
        named = tuple(replace(p, ir_name="bias") if p.name == "offset" else p for p in spec.params)
        self.readme = replace(spec, name="Blend", doc="math/blend/README.md", params=named)

    def describe(self, params, *rules):
        spec = make_spec(params, *rules, products=PRODUCTS)
        self.api = replace(spec, name="aclnnBlend", doc="math/blend/docs/aclnnBlend.md")

    def write(self, name, text):
        path = self.root / "math/blend" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name=None, text=None):
        if name:
            self.write(name, text)
        return EvidenceReader(self.root, self.root).read([self.readme, self.api])

    def calls(self, name, text):
        evidence = self.read(name, text)
        assert evidence.unread == []
        return evidence.calls

    def causes(self, name, text):
        return [(each.line, each.cause) for each in self.read(name, text).unread]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
