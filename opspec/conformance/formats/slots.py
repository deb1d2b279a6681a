"""What a case puts in each slot of an operator's definition, where the page and the definition may disagree."""

from opspec.cases.case import Case
from opspec.catalog.dtypes import DTYPES
from opspec.conformance.descriptions import members, tensors_in
from opspec.conformance.formats.output import Inexpressible
from opspec.conformance.layout import Position
from opspec.spec.call import Argument, Tensor

_ACCEPTED = {"int": (int,), "float": (int, float), "bool": (bool,), "string": (str,)}
_MISMATCH = "the page and the definition disagree on the kind of a parameter"


def tensors_of(position: Position, case: Case) -> list[Tensor]:
    argument = position.argument(case.args)
    if argument is None and position.slot.presence != "optional":
        if position.param is None:
            raise Inexpressible("the page lacks a name of the definition: map it with `<!-- opspec: name A = B -->`")
        raise Inexpressible("the page lets a call omit a parameter that the definition requires")
    tensors = list(tensors_in(argument))
    if len(tensors) != len(members(argument)) or (isinstance(argument, tuple) and position.slot.presence != "dynamic"):
        raise Inexpressible(_MISMATCH)
    return tensors


def attribute_of(position: Position, case: Case) -> Argument:
    """Of the definition's type: a dtype becomes its number, and one number a list where a list is declared."""
    value, attr_type = position.argument(case.args), position.slot.attr_type or ""
    if value is None:
        raise Inexpressible("neither the case nor the definition gives an attribute a value")
    if attr_type == "int" and isinstance(value, str) and value in DTYPES:
        return DTYPES[value].value
    is_list = attr_type.startswith("list_")
    accepted = _ACCEPTED.get(attr_type.removeprefix("list_"), ())
    if (isinstance(value, tuple) and not is_list) or not all(isinstance(each, accepted) for each in members(value)):
        raise Inexpressible(_MISMATCH)
    return members(value) if is_list else value
