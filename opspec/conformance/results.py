"""Give names to what a reference or a Python implementation returns."""

from collections.abc import Mapping, Sequence
from typing import Any

from opspec.expr.types import Kind
from opspec.sources.matching import fold
from opspec.spec.model import OpSpec


def output_names(spec: OpSpec) -> list[str]:
    return [param.name for param in spec.params if param.role in ("output", "inout")]


def named_results(returned: Any, spec: OpSpec, order: Sequence[str | None]) -> dict[str, Any]:
    """By parameter name, from a mapping, a named tuple, a sequence in the given order, one result, or None."""
    if returned is None:
        return {}
    names = {fold(param.name): param.name for param in spec.params}
    if hasattr(returned, "_fields") and all(fold(field) in names for field in returned._fields):
        returned = returned._asdict()
    if isinstance(returned, Mapping):
        return {names[fold(key)]: value for key, value in returned.items() if fold(key) in names}
    if not isinstance(returned, list | tuple) or _is_the_only_list(returned, spec, order):
        returned = [returned]
    return {name: value for name, value in zip(order, returned, strict=False) if name is not None}


def _is_the_only_list(returned: Sequence[Any], spec: OpSpec, order: Sequence[str | None]) -> bool:
    wrapped = len(returned) == 1 and isinstance(returned[0], list | tuple)
    return len(order) == 1 and spec.kinds.get(order[0] or "") is Kind.TENSOR_LIST and not wrapped
