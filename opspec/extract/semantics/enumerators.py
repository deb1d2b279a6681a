"""Integer parameters such as `dstType`, which give a dtype by its number in CANN's enum."""

import re

from opspec.catalog.dtypes import DTYPES, dtype_named
from opspec.expr.build import all_of, implies, one_of
from opspec.expr.nodes import Arg, Compare, Const, Dtype, Expr
from opspec.expr.types import Kind
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.frame import Operand
from opspec.extract.semantics.placeholders import EACH, NotRead, holds

_NUMBER = re.compile(r"(?<![\w.^-])\d{1,2}(?![\w.])", re.ASCII)
_PAIR = re.compile(r"(?<![\w.])(\d{1,2}) ?[:=(] ?([A-Za-z]\w+)|([A-Za-z]\w+) ?\((\d{1,2})\)", re.ASCII)
_BYTE = 8


def names_dtype(operand: Operand, page: Context) -> bool:
    """Whether a parameter's value is a dtype. A page may number dtypes in its own way, and then it is not."""
    if page.kind(operand.value) is Kind.DTYPE:
        return not operand.about
    if not isinstance(operand.value, Arg) or page.kind(operand.value) is not Kind.INT:
        return False
    text = page.names.texts[operand.value.name]
    pairs = [(a or d, dtype) for a, b, c, d in _PAIR.findall(text) if (dtype := dtype_named(b or c))]
    known = {
        str(DTYPES[dtype].value) for tensor in page.tensors("output") for dtype in page.dtypes.get(tensor.name, ())
    }
    numbers = set(_NUMBER.findall(text))
    agrees = all(number == str(DTYPES[dtype].value) for number, dtype in pairs)
    is_sure = bool(pairs) or (numbers <= known and not numbers <= {"0", "1", "2", "3"})
    return "type" in operand.value.name.lower() and agrees and is_sure


def has_dtype_numbered(dtype: Operand, number: Expr, page: Context) -> Expr:
    """One rule for each dtype of the table. One below a byte may be passed packed in a wider one."""
    listed = page.dtypes.get(getattr(dtype.owner, "name", ""), frozenset())
    carriers = [Dtype(name) for name in ("int32", "uint8") if name in listed]
    claims = [
        implies(
            Compare("==", number, Const(info.value)),
            one_of(dtype.value, [Dtype(name), *carriers * (info.bits < _BYTE)]),
        )
        for name, info in DTYPES.items()
        if name in listed
    ]
    if len(listed) < 2 or holds(dtype.value, EACH):
        raise NotRead
    return all_of(claims)
