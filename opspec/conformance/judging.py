"""An operator's own way to compare results with its reference, from the hooks of its TTK spec."""

from collections.abc import Iterator
from inspect import signature
from types import SimpleNamespace
from typing import Any

from opspec.cases.case import Case
from opspec.conformance.arrays import copy_value
from opspec.conformance.plugins import Plugins
from opspec.conformance.tolerances import Tolerance

Values = dict[str, Any]
_STANDARDS = {"binary_equal": Tolerance(0, 0), "BinaryCompareStandard": Tolerance(0, 0), "quant": Tolerance(0, 1)}


def prepared(plugins: Plugins, results: Values, expected: Values) -> tuple[Values, Values]:
    """After `pre_compare`, which changes its arguments or returns new ones."""
    if (hook := plugins.get("pre_compare")) is None:
        return results, expected
    given = [copy_value(side[name]) for side in (results, expected) for name in expected]
    returned = hook.value(*given)
    after = given if returned is None else list(returned)
    count = len(expected)
    return results | dict(zip(expected, after[:count], strict=True)), dict(zip(expected, after[count:], strict=True))


def verdict(plugins: Plugins, case: Case, values: Values, results: Values, expected: Values) -> list[str] | None:
    """The complaints of `compare`, or None if there is no such hook."""
    if (hook := plugins.get("compare")) is None:
        return None
    keywords = {}
    if "compare_context" in signature(hook.value).parameters:
        tensors = tuple(value for name, value in values.items() if hasattr(value, "shape") and name not in expected)
        keywords["compare_context"] = SimpleNamespace(
            api_name=case.api,
            testcase_name=case.id,
            input_tensors=tensors,
            input_scalars=(),
            attributes={name: value for name, value in values.items() if not hasattr(value, "shape")},
            csv_fields={},
        )
    answer = hook.value(*(side[name] for side in (results, expected) for name in expected), **keywords)
    return [
        str(item.get("error_info") or f"precision {item.get('precision')}")
        for item in _items(answer)
        if not item["pass"]
    ]


def _items(answer: Any) -> Iterator[dict[str, Any]]:
    if isinstance(answer, dict):
        yield answer
    else:
        yield from (item for each in answer for item in _items(each))


def declared_tolerance(plugins: Plugins, dtype: str, usual: Tolerance) -> Tolerance:
    """TTK's statistical standards and cross-checks are not imitated; they get the usual tolerance."""
    table = plugins.get("tolerance")
    entry = table.value.get(dtype) if table and isinstance(table.value, dict) else None
    if not isinstance(entry, dict):
        return usual
    relative, absolute = _STANDARDS.get(str(entry.get("standard")), usual)
    return Tolerance(entry.get("rtol", relative), entry.get("atol", absolute))
