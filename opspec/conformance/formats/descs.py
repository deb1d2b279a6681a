"""The arguments of an aclnn call as C++ declarations, on the descriptions that the op_api harness has."""

import re

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.conformance.descriptions import storage_size, strides, tensors_in
from opspec.conformance.formats.gtest import braced, number
from opspec.conformance.formats.output import Inexpressible
from opspec.conformance.prototypes import bare_type
from opspec.cpp.spelling import literal
from opspec.expr.types import Kind
from opspec.spec.call import Argument, Scalar, Tensor
from opspec.spec.model import Param

_ARRAYS = {
    Kind.INT_LIST: ("IntArrayDesc", "int64_t"),
    Kind.FLOAT_LIST: ("FloatArrayDesc", "float"),
    Kind.BOOL_LIST: ("BoolArrayDesc", "bool"),
}
_INTEGERS = {f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)}
C_TYPES = {"bool": "bool", "float32": "float", "float64": "double", **_INTEGERS}
_DTYPE_OF_C_TYPE = {ctype: name for name, ctype in C_TYPES.items()} | {"int": "int32", "size_t": "uint64"}
_PLAIN_TYPE = re.compile(r"[A-Za-z_]\w*\*{0,2}", re.ASCII)


def declaration(param: Param, variable: str, argument: Argument) -> str:
    ctype = bare_type(param.ctype)
    if not _PLAIN_TYPE.fullmatch(ctype):
        raise Inexpressible("the page gives no plain C type for a parameter")
    if argument is None and "*" in ctype:
        return f"{ctype} {variable} = nullptr;"
    if param.kind is Kind.STRING and ctype == "char*" and isinstance(argument, str):
        return f"char {variable}[] = {literal(argument)};"
    if "*" not in ctype:
        if argument is None and not param.optional:
            raise Inexpressible("C cannot leave out a parameter that is passed by value")
        return f"{ctype} {variable} = {_by_value(param, ctype, param.default if argument is None else argument)};"
    if not ctype.startswith("acl"):
        raise Inexpressible(f"the harness has no description of {ctype}")
    return f"auto {variable} = {_desc(param.kind, argument)};"


def _by_value(param: Param, ctype: str, argument: Argument) -> str:
    if param.kind is Kind.DTYPE and isinstance(argument, str):
        return dtype_enumerator(argument)
    if param.kind is Kind.FORMAT and isinstance(argument, str):
        return format_enumerator(argument)
    if argument is None or ctype not in _DTYPE_OF_C_TYPE:
        raise Inexpressible(f"the case has no value of the type {ctype}")
    return _fitting(argument, _DTYPE_OF_C_TYPE[ctype])


def _desc(kind: Kind, argument: Argument) -> str:
    if isinstance(argument, Tensor):
        return _tensor(argument)
    if isinstance(argument, Scalar):
        return _scalar(argument)
    if kind in _ARRAYS and isinstance(argument, tuple):
        desc, element = _ARRAYS[kind]
        return f"{desc}(std::vector<{element}>{braced(argument)})"
    if kind is Kind.TENSOR_LIST and argument:
        return f"TensorListDesc(std::vector<TensorDesc>{{{', '.join(map(_tensor, tensors_in(argument)))}}})"
    what = "an empty tensor list" if kind is Kind.TENSOR_LIST else f"a parameter of the kind {kind.value}"
    raise Inexpressible(f"the harness has no description of {what}")


def _tensor(tensor: Tensor) -> str:
    parts = [braced(tensor.shape or ()), dtype_enumerator(str(tensor.dtype)), format_enumerator(tensor.format or "ND")]
    if tensor.storage_shape is not None:
        parts += [braced(strides(tensor)), "0", braced(tensor.storage_shape)]
    elif tensor.strides is not None:
        parts += [braced(tensor.strides), "0", braced([storage_size(tensor)])]
    return f"TensorDesc({', '.join(parts)})"


def _scalar(scalar: Scalar) -> str:
    if scalar.dtype == "float16":
        return f"ScalarDesc(static_cast<float>({number(scalar.value)}), ACL_FLOAT16)"
    if scalar.dtype not in C_TYPES:
        raise Inexpressible("the harness has no scalar of the dtype")
    return f"ScalarDesc(static_cast<{C_TYPES[scalar.dtype]}>({_fitting(scalar.value, scalar.dtype)}))"


def _fitting(value: Argument, dtype: str) -> str:
    """A number that C++ would wrap or cut would make another call than the case's."""
    info, text = DTYPES[dtype], number(value)
    if info.category in ("signed", "unsigned") and isinstance(value, int | float):
        lowest = -(2 ** (info.bits - 1)) if info.category == "signed" else 0
        if not lowest <= value < lowest + 2**info.bits or value != int(value):
            raise Inexpressible("a value does not fit its C type")
    return text


def dtype_enumerator(name: str) -> str:
    if not DTYPES[name].in_acl:
        raise Inexpressible("aclDataType lacks the dtype")
    return "ACL_DT_UNDEFINED" if name == "undefined" else f"ACL_{DTYPES[name].enumerator}"


def format_enumerator(name: str) -> str:
    if not FORMATS[name].in_acl:
        raise Inexpressible("aclFormat lacks the format")
    return f"ACL_{name}" if name == "FRACTAL_Z_3D" else f"ACL_FORMAT_{name}"
