from itertools import product

import numpy as np
import pytest

from opspec.catalog.dtypes import DTYPES, dtype_named
from opspec.catalog.formats import format_named
from opspec.catalog.promotion import castable, promote, promote_scalar


@pytest.mark.parametrize(
    ("left", "right", "common"),
    [
        ("float16", "bfloat16", "float32"),
        ("int64", "float16", "float16"),
        ("int8", "uint8", "int16"),
        ("bool", "int32", "int32"),
        ("float64", "complex64", "complex128"),
        ("uint32", "int32", None),
    ],
)
def test_tensor_with_tensor(left, right, common):
    assert promote(left, right) == common


@pytest.mark.parametrize(
    ("tensor", "scalar", "common"),
    [("float16", "float64", "float16"), ("int8", "int64", "int8"), ("int32", "float64", "float32")],
)
def test_a_scalar_widens_only_the_category(tensor, scalar, common):
    assert promote_scalar(tensor, scalar) == common


def test_promotion_is_symmetric_and_can_be_cast_to():
    for left, right in product(DTYPES, repeat=2):
        common = promote(left, right)
        assert common == promote(right, left)
        assert common is None or castable(left, common), (left, right)


@pytest.mark.parametrize(
    "family", [("bool", "int8", "uint8", "int16", "int32", "int64"), ("float16", "float32", "float64", "complex64")]
)
def test_within_a_category_promotion_is_numpys(family):
    for left, right in product(family, repeat=2):
        assert promote(left, right) == np.promote_types(left, right).name


@pytest.mark.parametrize(
    ("source", "target", "allowed"),
    [
        ("float64", "float16", True),
        ("int64", "int8", True),
        ("float16", "int64", False),
        ("complex64", "float64", False),
        ("int8", "bool", False),
    ],
)
def test_casting(source, target, allowed):
    assert castable(source, target) is allowed


def test_spellings():
    assert [dtype_named(word) for word in ("FLOAT", "DT_BF16", "ACL_DOUBLE", "fp16", "FLAOT")] == [
        "float32", "bfloat16", "float64", "float16", None,
    ]  # fmt: skip
    assert [format_named(word) for word in ("NZ", "nchw", "N")] == ["FRACTAL_NZ", "NCHW", None]
