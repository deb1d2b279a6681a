"""The named values of a header: one constant for each, at the top of the function that checks the rules."""

from collections.abc import Sequence

from opspec.cpp.expressions import TYPES, Translator
from opspec.cpp.layout import statement
from opspec.cpp.spelling import identifier
from opspec.expr.named import named_values
from opspec.expr.nodes import Apply, Arg, Expr, IfElse, Named, Slice
from opspec.expr.typecheck import kind_of
from opspec.expr.types import Kind
from opspec.spec.model import Rule


class NamedValues:
    def __init__(self, rules: Sequence[Rule], translator: Translator) -> None:
        self._kinds = translator.kinds
        self._constants: list[Named] = []
        for named in named_values(rule.tree for rule in rules if rule.definitions):
            is_view = self._kind(named) is Kind.INT_LIST and not _is_built(named.value)
            self._constants.append(Named(named.name, self._anchored(named.value, named.name)) if is_view else named)
        variables: dict[str, str] = {}
        for named in self._constants:
            variables[named.name] = identifier(named.name, [*translator.variables.values(), *variables.values()])
        self.translator = translator._replace(named=variables)

    def declarations(self) -> list[str]:
        """No operation can fail, so a value may be worked out before the rules that guard it."""
        lines = []
        for named in self._constants:
            kind = self._kind(named)
            type_name = "Dims" if kind is Kind.INT_LIST and _is_built(named.value) else TYPES[kind]
            opening = f"[[maybe_unused]] const {type_name} {self.translator.named[named.name]} = "
            lines.append(statement(self.translator.code(named.value), 1, opening))
        return lines

    def _kind(self, named: Named) -> Kind:
        return kind_of(named.value, self._kinds)

    def _anchored(self, items: Expr, owner: str) -> Expr:
        """A view of a list that is built would outlive that list, unless it too becomes a constant."""
        match items:
            case IfElse(condition, then, otherwise):
                return IfElse(condition, self._anchored(then, owner), self._anchored(otherwise, owner))
            case Slice(base, start, stop):
                return Slice(self._anchored(base, owner), start, stop)
        if not _is_built(items):
            return items
        self._constants.append(Named(f"{owner}·{len(self._constants)}", items))  # No page has such a name.
        return self._constants[-1]


def _is_built(items: Expr) -> bool:
    """Whether an int list is a `Dims`, which holds its own items."""
    is_fact = isinstance(items, Apply) and items.function in ("shape", "storage_shape")
    return not is_fact and not isinstance(items, (Arg, Named, IfElse, Slice))
