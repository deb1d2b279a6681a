import pytest
from msgspec.structs import replace

from opspec.catalog.products import PRODUCTS
from opspec.document.parse import parse_document
from opspec.extract.assemble import assemble
from opspec.extract.structure.layout import read_layout
from opspec.extract.structure.outlines import read_outlines
from opspec.spec.call import Tensor
from opspec.validate.checker import Checker
from tests.pages import readme


def broken(formula, weight, dtype="float16"):
    rows = [
        f"{name} | {role} | - | FLOAT16、INT32 | ND" for name, role in (("x", "输入"), ("w", "输入"), ("y", "输出"))
    ]
    page = readme(*rows).replace("## 参数说明", f"## 功能说明\n\n$$\n{formula}\n$$\n\n## 参数说明")
    document = parse_document(page)
    (outline,) = read_outlines(document, read_layout(document, "README.md"), "README.md", PRODUCTS)
    checker = Checker(assemble(replace(outline, layer="aclnn"), PRODUCTS))
    return checker.broken({"x": Tensor((2, 8), "float16"), "w": Tensor(weight, dtype), "y": Tensor((2, 4), "float16")})


def test_the_factors_of_a_formula_share_an_axis():
    assert not broken("y = x @ w", (8, 4))
    assert [rule.production for rule in broken("y = x @ w", (4, 8))] == ["matmul"]


@pytest.mark.parametrize(
    ("formula", "weight", "dtype"),
    [("y = x @ w^T", (4, 8), "float16"), ("y = x @ w", (1, 4), "int32"), ("y = x @ w", (1, 1, 16, 16), "float16")],
)
def test_a_transposed_packed_or_tiled_factor_is_free(formula, weight, dtype):
    assert not broken(formula, weight, dtype=dtype)
