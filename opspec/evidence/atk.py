"""ATK's JSON files. A case gives the inputs of an aclnn API and is meant to succeed; it names no product or format."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from opspec.catalog.dtypes import dtype_named
from opspec.evidence.binding import MISFIT, by_name
from opspec.evidence.collector import Collector
from opspec.evidence.executors import Changes, changes_of
from opspec.evidence.model import NotRead
from opspec.expr.types import LISTS, TENSORS
from opspec.sources.matching import fold
from opspec.spec.call import Argument, Scalar, Tensor, Unknown
from opspec.spec.model import OpSpec, Param

_NO_DATA = ("default", "null", ["null"])  # The tensor is then left out or emptied, whatever its shape says.
_ABNORMAL = re.compile(r"_abn(?:ormal)?$")  # how the executors of such cases are named
_NAME_ENDING = re.compile(r"(?:_int|_double|_?optional)$", re.IGNORECASE)


class _Entry(msgspec.Struct, gc=False):
    type: str
    name: str | None = None
    dtype: str | None = None
    shape: Any = None
    range_values: Any = None


class _Case(msgspec.Struct, gc=False):
    inputs: list[_Entry | list[_Entry]]
    id: Any = None
    aclnn_name: str | None = None
    api_type: str | None = None
    aclnn_api_type: str | None = None
    expected_error_msg: Any = None


_Signature = tuple[tuple[str, str, bool], ...]  # each input's name, its type, and whether it is a list
_decode_case = msgspec.json.Decoder(_Case).decode


def read_atk(collector: Collector, text: str) -> None:
    data = text.encode()
    try:
        cases = msgspec.json.decode(data, type=list[msgspec.Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        raise NotRead("the file is not a JSON list of cases", str(error)) from None
    executors = [collector.read(path) or "" for path in sorted(collector.path.parent.glob("*.py"))]

    api_named = cache(collector.api)

    @cache
    def plan(api: str, signature: _Signature, classes: tuple[str | None, ...]) -> tuple[dict[int, Param], list[str]]:
        """With the parameters whose shape is not the one that the case gives."""
        spec, changes = api_named(api), changes_of(executors, classes)
        params, order = _plan(spec, signature, changes), list(spec.kinds)
        places = ((each.name, signature[at][0], {at, order.index(each.name)}) for at, each in params.items())
        return params, [name for name, own, positions in places if changes.reshapes(own, positions)]

    position, line = 0, 1
    for raw in cases:
        start = data.find(raw, position)
        position, line = start + 1, line + data.count(b"\n", position, start)
        with collector.case("atk", line):
            case = _case(raw)
            if _ABNORMAL.search(case.api_type or "") and not case.expected_error_msg:
                raise NotRead("the case may be meant to fail")
            api = case.aclnn_name or collector.path.parent.name
            api = api if api.startswith("acl") else f"aclnn{api}"
            params, reshaped = plan(api, tuple(map(_signature, case.inputs)), (case.api_type, case.aclnn_api_type))
            given = {param.name: _argument(case.inputs[index], param) for index, param in params.items()}
            given |= {name: _without_shape(given[name]) for name in reshaped}
            bound = by_name(api_named(api), given)
            collector.add(bound, "atk", line, f"case {case.id}", succeeds=not case.expected_error_msg)


def places_of(spec: OpSpec, case: object) -> dict[int, Param]:
    """The parameter that each input of a decoded case is, by position. Raises `msgspec.ValidationError`."""
    try:
        return _plan(spec, tuple(map(_signature, msgspec.convert(case, _Case).inputs)), Changes())
    except NotRead:
        return {}


def _case(raw: msgspec.Raw) -> _Case:
    try:
        return _decode_case(raw)
    except msgspec.DecodeError as error:
        raise NotRead("the case has an unknown form", str(error)) from None


def _signature(given: _Entry | list[_Entry]) -> tuple[str, str, bool]:
    entry = given if isinstance(given, _Entry) else given[0] if given else _Entry("attrs")
    return entry.name or "", "non_param" if entry.dtype == "non_param" else entry.type, isinstance(given, list)


def _plan(spec: OpSpec, signature: _Signature, changes: Changes) -> dict[int, Param]:
    """The parameter that each input is, where that is sure."""
    passed = [index for index, (_, kind, _) in enumerate(signature) if kind != "non_param"]
    inputs = [param for param in spec.params if param.role != "output"]
    # Files also list inputs that only the reference takes. Then only the tensors go by position, and the rest by name.
    tensors = [index for index in passed if signature[index][1].startswith("tensor")]
    plan = (
        _in_order(signature, passed, inputs)
        or _in_order(signature, passed, spec.params)
        or _in_order(signature, tensors, [param for param in inputs if param.kind in TENSORS])
    )
    free = {_plain(param.name): param for param in spec.params if param not in plan.values()}
    for index in passed:
        param = free.get(_plain(signature[index][0]))
        if index not in plan and param and _fits(signature[index], param):
            plan[index] = free.pop(_plain(param.name))
    if not plan:
        raise NotRead(MISFIT, f"no input of the case can be matched with a parameter of {spec.name}")
    order = list(spec.kinds)
    return {
        index: param
        for index, param in plan.items()
        if not changes.touches(signature[index][0], {index, order.index(param.name)})
    }


def _in_order(signature: _Signature, indexes: list[int], params: Sequence[Param]) -> dict[int, Param]:
    """Empty unless the kinds agree, and no input has the name of another parameter. ATK adds the outputs itself."""
    names = {_plain(param.name): param for param in params}
    plan = dict(zip(indexes, params, strict=False))
    if len(indexes) > len(params) or any(param.role == "input" for param in params[len(indexes) :]):
        return {}
    agree = (_fits(signature[at], p) and names.get(_plain(signature[at][0]), p) is p for at, p in plan.items())
    return plan if all(agree) else {}


def _plain(name: str) -> str:
    return fold(_NAME_ENDING.sub("", name))


def _fits(given: tuple[str, str, bool], param: Param) -> bool:
    _, kind, is_list = given
    return kind.startswith("tensor") == (param.kind in TENSORS) and is_list == (param.kind in LISTS)


def _argument(given: _Entry | list[_Entry], param: Param) -> Argument:
    if isinstance(given, list):
        members = tuple(_argument(entry, param) for entry in given)
        return Unknown() if Unknown() in members else members
    dtype = dtype_named(given.dtype or "")
    if given.type.startswith("tensor"):
        shape = given.shape
        if given.range_values in _NO_DATA or (param.optional and shape in ([], [0])):
            return Unknown()
        known = isinstance(shape, list) and all(type(dim) is int and dim >= 0 for dim in shape)
        return Tensor(tuple(shape) if known else None, dtype, None)
    value = _one_value(given.range_values)
    if given.type.startswith("scalar"):
        return Scalar(value if isinstance(value, int | float) else None, dtype)
    is_text = given.dtype in ("string", "torch_dtype") and value not in _NO_DATA
    return value if isinstance(value, int | float) or (is_text and isinstance(value, str)) else Unknown()


def _without_shape(argument: Argument) -> Argument:
    return Tensor(None, argument.dtype, None) if isinstance(argument, Tensor) else Unknown()


def _one_value(values: Any) -> Any:
    """A list is a range or a choice, from which ATK draws."""
    if isinstance(values, list):
        return values[0] if values and values.count(values[0]) == len(values) else None
    return values
