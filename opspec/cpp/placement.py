"""A README's parameters in the operator's definition, and the rules that would reject what the definition allows."""

from collections.abc import Iterator
from typing import NamedTuple

from opspec.catalog.series import covered_by
from opspec.expr.lower import evaluator
from opspec.expr.nodes import Apply, Arg, arguments, walk
from opspec.expr.types import TENSORS, Kind
from opspec.sources.matching import place
from opspec.sources.model import Definition, Slot
from opspec.spec.call import Argument, Tensor, Unknown
from opspec.spec.model import OpSpec, Param, Rule
from opspec.validate.facts import facts_of

# The function of `op_host.h` that reads an attribute, by the page's kind and the definition's type.
_ATTR_ACCESSORS = {
    (Kind.INT, "int"): "IntAttr",
    (Kind.DTYPE, "int"): "DtypeAttr",
    (Kind.FLOAT, "float"): "FloatAttr",
    (Kind.BOOL, "bool"): "BoolAttr",
    (Kind.STRING, "string"): "StringAttr",
    (Kind.INT_LIST, "list_int"): "IntListAttr",
    (Kind.FLOAT_LIST, "list_float"): "FloatListAttr",
    (Kind.BOOL_LIST, "list_bool"): "BoolListAttr",
}
_TENSOR_ACCESSORS = {
    (Kind.TENSOR, "input", "required"): "RequiredInput",
    (Kind.TENSOR, "input", "optional"): "OptionalInput",
    (Kind.TENSOR, "input", "dynamic"): "FirstOfDynamicInput",
    (Kind.TENSOR_LIST, "input", "dynamic"): "DynamicInput",
    (Kind.TENSOR, "output", "required"): "Output",
    (Kind.TENSOR, "output", "optional"): "Output",
    (Kind.TENSOR, "output", "dynamic"): "Output",
    (Kind.TENSOR_LIST, "output", "dynamic"): "DynamicOutput",
}


class Placed(NamedTuple):
    slot: Slot
    accessor: str


class Placement:
    def __init__(self, spec: OpSpec, definition: Definition) -> None:
        self.spec = spec
        self.definition = definition
        self.placed: dict[str, Placed] = {}
        self._unplaced: dict[str, str] = {}  # the reason, by parameter
        slots = place(definition, [(param.name, param.role, param.ir_name) for param in spec.params])
        for param in spec.params:
            slot = slots.get(param.name)
            if slot and (accessor := _accessor(param, slot)):
                self.placed[param.name] = Placed(slot, accessor)
            else:
                self._unplaced[param.name] = _why_unplaced(param, slot)

    def left_out(self) -> dict[str, str]:
        """Why each rule that cannot be checked in graph mode is left out, by id."""
        reasons = {rule.id: next(self._objections(rule), None) for rule in self.spec.rules if rule.enforced}
        return {rule_id: reason for rule_id, reason in reasons.items() if reason}

    def _objections(self, rule: Rule) -> Iterator[str]:
        names = arguments(rule.tree)
        yield from (self._unplaced[name] for name in names if name in self._unplaced)
        slots = {name: self.placed[name].slot for name in names}
        for part in walk(rule.tree):
            match part:
                case Apply("present", (Arg(name),)) if slots[name].presence != "required":
                    if part == rule.tree and slots[name].presence == "optional":
                        yield f"the definition makes {name} optional"
                    elif slots[name].role == "attr":
                        yield f"{name} has a default in the definition, so it is always given"
        allowed = list(self._allowed(rule, slots))
        if not allowed:
            return
        test = evaluator(rule.tree, self.spec.kinds)
        unknown = {name: facts_of(self._described(name)) for name in names}
        for words, known in allowed:
            if test(unknown | {name: facts_of(argument) for name, argument in known.items()}) is False:
                yield f"the definition allows {words}"

    def _described(self, name: str, dtype: str | None = None, layout: str | None = None) -> Argument:
        kind = self.spec.kinds[name]
        if kind not in TENSORS or (kind is Kind.TENSOR_LIST and not dtype and not layout):
            return Unknown()
        tensor = Tensor(None, dtype, layout)
        return (tensor,) if kind is Kind.TENSOR_LIST else tensor

    def _allowed(self, rule: Rule, slots: dict[str, Slot]) -> Iterator[tuple[str, dict[str, Argument]]]:
        """What the definition allows the rule's parameters to be, in words and as arguments."""
        functions = {part.function for part in walk(rule.tree) if isinstance(part, Apply)}
        for name, slot in slots.items():
            if slot.default is not None and self.spec.kinds[name] is not Kind.DTYPE and "present" not in functions:
                yield f"{name} to default to {slot.default!r}", {name: slot.default}
            for layout in slot.formats if "format" in functions else ():
                yield f"{layout} for {name}", {name: self._described(name, layout=layout)}
        for row in self._dtype_rows(rule, slots) if functions & {"dtype", "promote", "promotable"} else ():
            words = ", ".join(f"{dtype} for {name}" for name, dtype in row.items())
            yield words, {name: self._described(name, dtype) for name, dtype in row.items()}

    def _holds_on(self, rule: Rule, product: str) -> bool:
        return any(rule.applies_to(self.spec.listed(each)) for each in covered_by(product, self.spec.products))

    def _dtype_rows(self, rule: Rule, slots: dict[str, Slot]) -> Iterator[dict[str, str]]:
        products = [product for product in self.definition.products if self._holds_on(rule, product)]
        for name, slot in slots.items():
            pooled = () if rule.products or rule.replaced_on else slot.dtypes
            by_product = (dtype for product in products for dtype in slot.dtypes_by_product.get(product, ()))
            yield from ({name: dtype} for dtype in dict.fromkeys([*pooled, *by_product]))
        for product in products:
            columns = {
                name: slot.dtype_columns[product] for name, slot in slots.items() if product in slot.dtype_columns
            }
            for row in dict.fromkeys(zip(*columns.values(), strict=False)) if len(columns) > 1 else ():
                yield dict(zip(columns, row, strict=True))


def _accessor(param: Param, slot: Slot) -> str | None:
    if slot.role == "attr":
        return _ATTR_ACCESSORS.get((param.kind, slot.attr_type or ""))
    return _TENSOR_ACCESSORS.get((param.kind, slot.role, slot.presence))


def _why_unplaced(param: Param, slot: Slot | None) -> str:
    if slot is None:
        hint = "" if param.ir_name else f"; if it has another name there, add <!-- opspec: name {param.name} = NAME -->"
        return f"the definition has no {param.ir_name or param.name}{hint}"
    declared = f"{slot.attr_type} attribute" if slot.role == "attr" else f"{slot.presence} {slot.role}"
    return f"{param.name} is of kind {param.kind.value} on the page, but the definition has it as {declared}"
