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


def test_an_untabulated_dtype_promotes_to_float32():
    assert {promote("hifloat8", other) for other in ("int8", "float64", "complex64")} == {"float32"}


def test_order_matters_only_where_it_does_in_opbase():
    uneven = {(a, b) for a, b in product(DTYPES, repeat=2) if promote(a, b) and promote(a, b) != promote(b, a)}
    assert uneven == set(product(("uint16", "uint32", "uint64"), ("complex64", "complex128")))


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
