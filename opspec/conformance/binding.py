"""Match the parameters of a Python function with those of a page."""

import inspect
from collections.abc import Callable, Mapping
from inspect import Parameter
from typing import Any

from msgspec import Struct

from opspec.errors import OpspecError
from opspec.sources.matching import fold
from opspec.spec.model import OpSpec

PRODUCT_KEYWORD = "soc"
_NAMED = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


class Binding(Struct, frozen=True):
    """How to call a function. Parameters are named as the page names them."""

    positional: tuple[str, ...] = ()
    keywords: dict[str, str] = {}  # To the function's name for it.
    defaulted: frozenset[str] = frozenset()  # Left to the function's default when absent.
    takes_product: bool = False

    def takes(self, name: str) -> bool:
        return name in self.keywords or name in self.positional

    def call(self, function: Callable[..., Any], values: Mapping[str, Any], soc: str | None) -> Any:
        given = {name for name, value in values.items() if value is not None or name not in self.defaulted}
        positional = list(self.positional)
        while positional and positional[-1] not in given:
            positional.pop()
        keywords = {keyword: values[name] for name, keyword in self.keywords.items() if name in given}
        if self.takes_product:
            keywords[PRODUCT_KEYWORD] = soc
        return function(*(values[name] for name in positional), **keywords)


def bind(function: Callable[..., Any], spec: OpSpec) -> Binding:
    """By name if the page names all that the function needs; otherwise the page's inputs, in order.

    A function that cannot be called is refused here, or its TypeError would pass for a rejection of every call.
    """
    inputs = [param.name for param in spec.params if param.role != "output"]
    optional = {param.name for param in spec.params if param.optional}
    try:
        signature = inspect.signature(function).parameters
    except ValueError:  # A built-in function, such as torch.abs.
        return Binding(tuple(inputs), defaulted=frozenset(optional))
    takes_product = PRODUCT_KEYWORD in signature and PRODUCT_KEYWORD not in spec.kinds
    parameters = [each for each in signature.values() if not (takes_product and each.name == PRODUCT_KEYWORD)]
    needed = [each for each in parameters if each.default is each.empty and each.kind in (*_NAMED, *_POSITIONAL)]
    keywords = _keywords(parameters, spec)
    if keywords and all(each.name in keywords.values() for each in needed):
        defaulted = optional - {name for name, keyword in keywords.items() if signature.get(keyword) in needed}
        return Binding((), keywords, frozenset(defaulted), takes_product)
    if len(needed) > len(inputs) or any(each.kind is each.KEYWORD_ONLY for each in needed) or not parameters:
        raise OpspecError(
            f"the implementation of {spec.name} takes ({', '.join(signature)}), "
            f"but {spec.doc} has ({', '.join(spec.kinds)})"
        )
    if not any(each.kind is each.VAR_POSITIONAL for each in parameters):
        inputs = inputs[: sum(each.kind in _POSITIONAL for each in parameters)]
    return Binding(tuple(inputs), {}, frozenset(optional - set(inputs[: len(needed)])), takes_product)


def _keywords(parameters: list[Parameter], spec: OpSpec) -> dict[str, str]:
    by_folded = {fold(each.name): each.name for each in parameters if each.kind in _NAMED}
    keywords = {name: by_folded[fold(name)] for name in spec.kinds if fold(name) in by_folded}
    kinds = {each.kind for each in parameters}
    if Parameter.VAR_KEYWORD in kinds and Parameter.VAR_POSITIONAL not in kinds:
        return {param.name: param.name for param in spec.params if param.role != "output"} | keywords
    return keywords
