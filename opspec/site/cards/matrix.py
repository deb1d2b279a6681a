"""Which dtypes an operator takes on which product."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.series import with_relatives
from opspec.expr.types import TENSORS, Kind
from opspec.spec.dtypes import dtypes_on
from opspec.spec.model import OpSpec

ANY_PRODUCT = ""

_TYPED = TENSORS | {Kind.SCALAR, Kind.SCALAR_LIST, Kind.DTYPE}
_FAMILIES = ("float", "signed", "unsigned", "complex", "bool", "other")


class MatrixRow(Struct, frozen=True):
    products: tuple[str, ...]  # Empty if the page lists no supported product.
    dtypes: frozenset[str]


class MatrixGroup(Struct, frozen=True):
    """Parameters that have the same dtypes as each other on every product."""

    names: list[str]
    rows: tuple[MatrixRow, ...]


class Matrix(Struct, frozen=True):
    dtypes: list[str]
    groups: list[MatrixGroup]
    inputs: dict[str, str]  # Supported product, or ANY_PRODUCT, to the dtypes of the input tensors, spaced.


def dtype_matrix(spec: OpSpec) -> Matrix:
    by_product = {product: dtypes_on(spec, product or None) for product in spec.supported or (ANY_PRODUCT,)}
    names: defaultdict[tuple[MatrixRow, ...], list[str]] = defaultdict(list)
    for param in spec.params:
        if param.kind in _TYPED and (rows := _rows(param.name, by_product)):
            names[rows].append(param.name)
    dtypes = in_order(dtype for rows in names for row in rows for dtype in row.dtypes)
    groups = [MatrixGroup(group, rows) for rows, group in names.items()]
    return Matrix(dtypes, groups, _input_dtypes(spec, by_product))


def in_order(dtypes: Iterable[str]) -> list[str]:
    """Without repeats; floats, then integers, then the rest, and the widest first."""
    return sorted(set(dtypes), key=_rank)


def _rank(dtype: str) -> tuple[int, int, str]:
    info = DTYPES[dtype]

    return _FAMILIES.index(info.category), -info.bits, dtype


def _rows(name: str, by_product: dict[str, dict[str, tuple[str, ...]]]) -> tuple[MatrixRow, ...]:
    products: defaultdict[frozenset[str], list[str]] = defaultdict(list)
    for product, dtypes in by_product.items():
        if name in dtypes:
            products[frozenset(dtypes[name])].append(product)
    return tuple(MatrixRow(tuple(filter(None, ids)), dtypes) for dtypes, ids in products.items())


def _input_dtypes(spec: OpSpec, by_product: dict[str, dict[str, tuple[str, ...]]]) -> dict[str, str]:
    """An operator without input tensors, such as a generator, is known by its outputs."""
    tensors = [param for param in spec.params if param.kind in TENSORS]
    names = [param.name for param in tensors if param.role != "output"] or [param.name for param in tensors]
    taken = {
        product: [dtype for name in names for dtype in dtypes.get(name, ())] for product, dtypes in by_product.items()
    }
    by_choice: defaultdict[str, list[str]] = defaultdict(list)  # The selector also offers a series and its parts.
    for product, dtypes in taken.items():
        for choice in (*with_relatives((product,)), ANY_PRODUCT):
            by_choice[choice] += dtypes
    return {product: " ".join(in_order(dtypes)) for product, dtypes in by_choice.items()}
