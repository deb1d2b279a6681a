"""CSV files for TTK, CANN's test kit, in its aclnn and kernel modes. Cells are Python literals."""

import csv
import io
import math
from collections.abc import Callable, Sequence
from functools import partial

from opspec.cases.case import Case, Suite
from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.conformance.descriptions import Oracle, members, short_soc_name, storage_size, strides, tensors_in
from opspec.conformance.formats.output import (
    Inexpressible,
    Output,
    builds_of,
    require_contiguous,
    require_plain_storage,
    require_valid,
    safe_name,
    unique_names,
)
from opspec.conformance.formats.ranges import range_of, require_ranges_suffice
from opspec.conformance.formats.slots import attribute_of, tensors_of
from opspec.conformance.layout import Layout, Position
from opspec.conformance.tolerances import tolerance
from opspec.cpp.spelling import snake_case
from opspec.expr.types import TENSORS, Kind
from opspec.spec.call import Argument, Scalar, Tensor
from opspec.spec.model import Param

Row = dict[str, object]
_DTYPES = frozenset(
    {name for name, info in DTYPES.items() if info.in_acl and info.category != "other"} - {"float6_e3m2", "float6_e2m3"}
)
_SCALARS = (Kind.SCALAR, Kind.SCALAR_LIST)


def write_aclnn(suite: Suite) -> Output:
    return _write(suite, "aclnn", snake_case(suite.spec.name).removeprefix("aclnn_"), _aclnn_row)


def write_kernel(suite: Suite, layout: Layout) -> Output:
    # A kernel is named as the file of its definition; no rule of spelling gives `conv3d_v2` for `Conv3DV2`.
    name = safe_name(layout.definition.path.stem.removesuffix("_def").removesuffix("_aicpu"))
    return _write(suite, "kernel", name, partial(_kernel_row, layout, name))


def _write(suite: Suite, mode: str, name: str, make_row: Callable[[Oracle, Case], Row]) -> Output:
    output = Output(f"TTK {mode}")
    oracle = Oracle(suite.spec)

    def row_of(case: Case) -> Row:
        return {**make_row(oracle, case), "soc_series": tuple(map(short_soc_name, builds_of(oracle, case))) or None}

    rows = output.express(suite.cases, row_of)
    if not rows:
        return output
    names = unique_names(case for case, _ in rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, ["testcase_name", *rows[0][1]], lineterminator="\n")
    writer.writeheader()
    for case, row in rows:
        writer.writerow({"testcase_name": names[case.id], **row})
    output.files[f"tests/st/ttk_{mode}_{name}_opspec.csv"] = text.getvalue()
    return output


def _aclnn_row(oracle: Oracle, case: Case) -> Row:
    require_valid(case)
    require_plain_storage(case)
    require_ranges_suffice(oracle, case)
    params = oracle.spec.params
    tensor_params = [param for param in params if param.kind in TENSORS]
    tensors = [case.args[param.name] for param in tensor_params]
    outputs = [index for index, param in enumerate(tensor_params) if param.role in ("output", "inout")]
    outputs = [index for index in outputs if tensors[index] is not None]
    strided = any(tensor.strides is not None for tensor in tensors_in(*tensors))
    return {
        "api_name": safe_name(oracle.spec.name),
        "tensor_view_shapes": _column(tensors, _shape),
        "tensor_dtypes": _column(tensors, _dtype),
        "tensor_formats": _column(tensors, _format, "ND"),
        "tensor_storage_shapes": _column(tensors, _storage) if strided else None,
        "tensor_view_strides": _column(tensors, strides) if strided else None,
        "output_tensor_indexes": tuple(outputs),
        "output_inplace_indexes": tuple(index for index in outputs if tensor_params[index].role == "inout"),
        "attributes": {p.name: _aclnn_attribute(p, case.args[p.name]) for p in params if p.kind not in TENSORS},
        "scalar_dtypes": tuple(_scalar_dtypes(case.args[param.name]) for param in params if param.kind in _SCALARS),
        **_data_columns(tensors, [tensors[index] for index in outputs]),
    }


def _kernel_row(layout: Layout, name: str, oracle: Oracle, case: Case) -> Row:
    require_valid(case)
    require_contiguous(case)
    require_plain_storage(case)
    constants = [position for position in layout.inputs if position.slot.value_dependent]
    require_ranges_suffice(oracle, case, frozenset(position.param for position in constants))
    inputs = [_slot_argument(position, case) for position in layout.inputs]
    outputs = [_slot_argument(position, case) for position in layout.outputs]
    attributes = {position.slot.name: _literal(attribute_of(position, case)) for position in layout.attrs}
    for position in constants:
        for tensor in tensors_of(position, case):
            if tensor.data is None or position.slot.presence == "dynamic":
                raise Inexpressible("the host reads a tensor's contents, and no rule says what they are")
            attributes[position.slot.name] = _literal(tensor.data)
    row: Row = {"op_name": name}
    for side, arguments in (("input", inputs), ("output", outputs)):
        row[f"{side}_shapes"] = row[f"{side}_ori_shapes"] = _column(arguments, _shape)
        row[f"{side}_dtypes"] = _column(arguments, _dtype)
        row[f"{side}_formats"] = row[f"{side}_ori_formats"] = _column(arguments, _format, "ND")
    in_place = {position.param for position in layout.outputs} - {None}
    row["output_inplace_indexes"] = tuple(each.slot.index for each in layout.inputs if each.param in in_place)
    return row | {"attributes": attributes, **_data_columns(inputs, outputs)}


def _slot_argument(position: Position, case: Case) -> Argument:
    """A dynamic input is nested even with one member."""
    tensors = tensors_of(position, case)
    return tuple(tensors) if position.slot.presence == "dynamic" else next(iter(tensors), None)


def _data_columns(inputs: Sequence[Argument], outputs: Sequence[Argument]) -> Row:
    dtypes = [str(tensor.dtype) for tensor in tensors_in(*inputs)]

    def precision(tensor: Tensor) -> tuple[float, float]:
        """The relative tolerance, and the share of elements that may miss it."""
        return tolerance(str(tensor.dtype), dtypes), 0.0

    return {
        "input_data_ranges": _column(inputs, lambda tensor: range_of(tensor) or (None, None), (None, None)),
        "precision_tolerances": _column(outputs, precision, (0.0, 0.0)),
        "absolute_precision": max((precision(tensor)[0] for tensor in tensors_in(*outputs)), default=0.0),
    }


def _column(arguments: Sequence[Argument], read: Callable[[Tensor], object], absent: object = None) -> object:
    def cell(argument: Argument) -> object:
        if argument == ():
            raise Inexpressible("an empty tensor list would be read as a scalar tensor")
        if isinstance(argument, tuple):
            return tuple(map(cell, argument))
        return read(argument) if isinstance(argument, Tensor) else absent

    return tuple(map(cell, arguments))


def _shape(tensor: Tensor) -> object:
    return tensor.shape


def _dtype(value: Tensor | Scalar) -> object:
    if value.dtype not in _DTYPES:
        raise Inexpressible("TTK lacks the dtype")
    return value.dtype


def _format(tensor: Tensor) -> object:
    if FORMATS[tensor.format or "ND"].private:
        raise Inexpressible("a private format needs a storage shape, which opspec does not write for TTK")
    return tensor.format or "ND"


def _storage(tensor: Tensor) -> object:
    return tensor.shape if tensor.strides is None else (storage_size(tensor),)


def _scalar_dtypes(argument: Argument) -> object:
    dtypes = tuple(_dtype(member) for member in members(argument) if isinstance(member, Scalar))
    return dtypes if isinstance(argument, tuple) else next(iter(dtypes), None)


def _aclnn_attribute(param: Param, argument: Argument) -> object:
    if isinstance(argument, str) and param.kind in (Kind.DTYPE, Kind.FORMAT):
        return (DTYPES if param.kind is Kind.DTYPE else FORMATS)[argument].value
    return _literal(param.default if argument is None else argument)


def _literal(argument: Argument) -> object:
    if isinstance(argument, tuple):
        return [_literal(member) for member in argument]
    if isinstance(argument, Scalar):
        return _literal(argument.value)
    if argument is None or isinstance(argument, int | str) or (isinstance(argument, float) and math.isfinite(argument)):
        return argument
    raise Inexpressible("a value has no Python literal")
