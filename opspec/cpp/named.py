"""The named values of a header: one constant for each, at the top of the function that checks the rules."""

from collections.abc import Sequence

from opspec.cpp.expressions import TYPES, Translator
from opspec.cpp.layout import Code, braced, call, statement
from opspec.cpp.spelling import identifier, string_literal
from opspec.expr.named import cases_of, named_values
from opspec.expr.nodes import Apply, Arg, Expr, IfElse, Named, Slice
from opspec.expr.typecheck import kind_of
from opspec.expr.types import Kind
from opspec.expr.wording import describe_briefly
from opspec.spec.model import Rule


class NamedValues:
    """No operation can fail, so a value may be worked out before the rules that guard it."""

    def __init__(self, rules: Sequence[Rule], translator: Translator) -> None:
        self._variables: dict[str, str] = {}
        self.translator = translator._replace(named=self._variables)
        self.declarations: list[str] = []
        for named in named_values(rule.tree for rule in rules if rule.definitions):
            variable, kind = self._new_variable(named.name), kind_of(named, translator.kinds)
            self._declare(f"Named<{TYPES[kind]}>", variable, self._with_meaning(named.value, kind, variable))

    def _new_variable(self, name: str) -> str:
        self._variables[name] = identifier(name, [*self.translator.variables.values(), *self._variables.values()])
        return self._variables[name]

    def _declare(self, type_name: str, variable: str, value: Code) -> None:
        self.declarations.append(statement(value, 1, f"const {type_name} {variable} = "))

    def _with_meaning(self, value: Expr, kind: Kind, owner: str) -> Code:
        """Each branch carries its words, so that a message can name the one that a call takes."""
        if isinstance(value, IfElse):
            chosen, last = cases_of(value)
            cases = [(self.translator.code(condition), then) for condition, then in chosen]
            cases += [("OTHERWISE", last)] if last else []
            rows = [braced([condition, self._with_meaning(then, kind, owner)]) for condition, then in cases]
            return call(f"FirstCase<{TYPES[kind]}>", braced(rows))
        code = self.translator.code(self._anchored(value, owner) if kind is Kind.INT_LIST else value, kind)
        return braced([code, string_literal(describe_briefly(value))])

    def _anchored(self, items: Expr, owner: str) -> Expr:
        """A named list is a view. What it views must outlive it, so a list that is built becomes a constant too."""
        match items:
            case IfElse(condition, then, otherwise):
                return IfElse(condition, self._anchored(then, owner), self._anchored(otherwise, owner))
            case Slice(base, start, stop):
                return Slice(self._anchored(base, owner), start, stop)
            case Arg() | Named() | Apply("shape" | "storage_shape"):
                return items
        name = f"{owner}·dims·{len(self._variables)}"  # An identifier, but none that a page would use.
        self._declare("Dims", self._new_variable(name), self.translator.code(items))
        return Named(name, items)
