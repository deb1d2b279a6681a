"""The function that checks a spec's rules on views of its arguments. Every layer calls this one function."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from opspec.catalog.codes import PARAM_INVALID, PARAM_NULLPTR
from opspec.catalog.products import FIRST_PRODUCTS, PRODUCTS
from opspec.catalog.series import listed_as
from opspec.cpp.catalog import product_constant, status_constant
from opspec.cpp.expressions import TYPES, Translator
from opspec.cpp.layout import INDENT, Code, Group, Prose, call, comment, flat, statement
from opspec.cpp.messages import message
from opspec.cpp.named import NamedValues
from opspec.cpp.selection import Selection
from opspec.cpp.spelling import comment_line, identifiers, string_literal
from opspec.expr import nodes
from opspec.expr.nodes import Apply, Arg, Expr, Implies, Over
from opspec.expr.types import TENSORS, Kind
from opspec.spec.model import OpSpec, Rule
from opspec.validate.checker import NEGATIVE_DIM, UNSUPPORTED_PRODUCT

_ABOUT = "// A check passes if it needs an argument that is absent, or a dim that is not known."


def view_type(kind: Kind) -> str:
    return TYPES[kind] if kind in (Kind.TENSOR, Kind.SCALAR) else f"Arg<{TYPES[kind]}>"


def parameter(type_name: str, variable: str, used: bool) -> str:
    return f"{type_name} {variable}" if used else f"{type_name} /* {variable} */"


def definition(head: str, parameters: Sequence[str], body: Iterable[str]) -> str:
    return "\n".join([statement(call(head, *parameters), 0, after=""), "{", *body, "}"])


class RulesFunction:
    def __init__(self, spec: OpSpec, title: str, selection: Selection) -> None:
        self.name = f"Check{title}Rules"
        self.spec = spec
        self.selection = selection
        self.variables = identifiers(spec.kinds)
        self._named = NamedValues(selection.rules, Translator(spec.kinds, self.variables))
        self._translator = self._named.translator
        self._dims_checked = [each.name for each in spec.params if spec.layer == "aclnn" and each.kind in TENSORS]
        self.used = {name for rule in selection.rules for name in nodes.arguments(rule.tree)}.union(self._dims_checked)
        self.uses_product = bool(selection.unsupported) or any(_scope(spec, rule) for rule in selection.rules)
        # The chip's full name is looked up only where the page needs it.
        needs_chip = any(product in PRODUCTS and product not in FIRST_PRODUCTS for product in spec.products)
        self.product_lookup = "CurrentChip" if needs_chip else "CurrentProduct"

    def text(self) -> str:
        nulls = [rule for rule in self.selection.rules if rule.code == PARAM_NULLPTR]
        others = [rule for rule in self.selection.rules if rule.code != PARAM_NULLPTR]
        blocks = [self._named.declarations, *self._blocks(nulls), self._supported(), self._dims()]
        blocks += self._blocks(others)
        body = ["\n".join(block) + "\n" for block in blocks if block]
        parameters = [
            parameter("const Reporter&", "reporter", bool(body)),
            parameter("Product", "product", self.uses_product),
            *(
                parameter(f"const {view_type(kind)}&", self.variables[name], name in self.used)
                for name, kind in self.spec.kinds.items()
            ),
        ]
        body.append(f"{INDENT}return STATUS_SUCCESS;")
        return f"{_ABOUT}\n" + definition(f"OPSPEC_RULES Status {self.name}", parameters, body)

    def _supported(self) -> list[str]:
        supported = " or ".join(filter(None, ", ".join(self.spec.supported).rsplit(", ", 1)))
        demand = f"the product must be {supported}" if supported else "no product is supported"
        pattern = Prose(demand.replace("{", "{{") + "; got {}")
        by_refutation: dict[str | None, list[str]] = {}
        for product in self.selection.unsupported:
            by_refutation.setdefault(self.selection.refuted.products.get(product), []).append(product)
        lines = []
        for place, products in by_refutation.items():
            condition = Group("!", (call("IsOneOf", "product", *map(product_constant, products)),))
            check = call(_macro(place), condition, string_literal(UNSUPPORTED_PRODUCT), pattern, "product")
            lines += [*_why_log_only(place, 1), statement(check, 1)]
        return lines

    def _dims(self) -> list[str]:
        place = self.selection.refuted.rules.get(NEGATIVE_DIM)
        checks = [f"{INDENT}{_macro(place)}_DIMS({self.variables[name]});" for name in self._dims_checked]
        return checks and [*_why_log_only(place, 1), *checks]

    def _blocks(self, rules: list[Rule]) -> Iterator[list[str]]:
        """Paragraphs of checks: those for every product, then one `if` for each set of products."""
        by_scope: dict[Code | None, list[Rule]] = {None: []}
        for rule in rules:
            by_scope.setdefault(_scope(self.spec, rule), []).append(rule)
        yield from self._paragraphs(by_scope.pop(None), 1)
        for scope, scoped in by_scope.items():
            assert scope
            yield _guarded(scope, self._paragraphs(scoped, 2), 1)

    def _paragraphs(self, rules: list[Rule], depth: int) -> Iterator[list[str]]:
        """Neighbours share their condition's `if`, and the comment with their sentence."""
        for condition, guarded in groupby(rules, _condition):
            inner = depth + bool(condition)
            paragraphs = [
                [*(comment(sentence, inner) if sentence else ()), *(self._check(rule, inner) for rule in same)]
                for sentence, same in groupby(guarded, _sentence)
            ]
            yield from [_guarded(self._translator.code(condition), paragraphs, depth)] if condition else paragraphs

    def _check(self, rule: Rule, depth: int) -> str:
        place = self.selection.refuted.rules.get(rule.id)
        return "\n".join([*_why_log_only(place, depth), statement(self._test(rule, place), depth)])

    def _test(self, rule: Rule, refuted_at: str | None) -> Code:
        rule_id, macro = string_literal(rule.id), _macro(refuted_at)
        if required := required_name(rule):
            return call(f"{macro}_REQUIRED", self.variables[required], rule_id)
        tested = rule.tree.then if isinstance(rule.tree, Implies) else rule.tree
        translator, loop = self._translator, None
        leading = []
        if rule.code != PARAM_INVALID and not refuted_at:
            macro, leading = "OPSPEC_CHECK_WITH_STATUS", [status_constant(rule.code)]
        elif isinstance(tested, Over) and tested.fold == "all" and _outlives_statement(tested.source):
            translator, loop, tested = translator.inside(tested), tested, tested.body
            macro, leading = f"{macro}_EACH", [translator.variables[loop.var], flat(translator.source(loop))]
        pattern, values = message(rule.tree, tested, translator.kinds, loop)
        shown = [code for value in values for code in _shown(value, translator)]
        arguments = (translator.code(tested), rule_id, Prose(pattern), *shown)
        return call(macro, *leading, *arguments)


def _macro(refuted_at: str | None) -> str:
    return "OPSPEC_WARN" if refuted_at else "OPSPEC_CHECK"


def _why_log_only(refuted_at: str | None, depth: int) -> list[str]:
    """On one line, however long, so that an editor can follow the path."""
    return [INDENT * depth + comment_line(f"Log-only: refuted by {refuted_at}")] if refuted_at else []


def _shown(value: Expr, translator: Translator) -> list[Code]:
    """What fills the holes of a message for one value."""
    code = translator.code(value)
    return [f"{flat(code)}.meaning", code] if isinstance(value, nodes.Named) else [code]


def _outlives_statement(items: Expr) -> bool:
    """False for a list that may be a view of a temporary, over which a loop cannot run."""
    if isinstance(items, nodes.Slice):
        return _outlives_statement(items.base)
    return isinstance(items, (Arg, nodes.Named)) or (isinstance(items, Apply) and items.function in ("shape", "range"))


def _scope(spec: OpSpec, rule: Rule) -> Code | None:
    """The test for the products on which a rule applies; None if that is all of them."""
    scope = rule.products or rule.replaced_on
    named = [product_constant(product) for product in PRODUCTS.ids if listed_as(product, spec.products) in scope]
    if not named:
        return None
    if len(named) == 1:
        return f"product {'==' if rule.products else '!='} {named[0]}"
    return call("IsOneOf" if rule.products else "!IsOneOf", "product", *named)


def _guarded(condition: Code, paragraphs: Iterable[list[str]], depth: int) -> list[str]:
    body = "\n\n".join("\n".join(paragraph) for paragraph in paragraphs)
    return [statement(condition, depth, "if (", ") {"), body, INDENT * depth + "}"]


def _condition(rule: Rule) -> Expr | None:
    return rule.tree.condition if isinstance(rule.tree, Implies) else None


def required_name(rule: Rule) -> str | None:
    match rule.tree:
        case Apply("present", (Arg(name),)) if rule.code == PARAM_NULLPTR:
            return name
    return None


def _sentence(rule: Rule) -> str:
    """The page's words for a rule. A cell such as `1-8` says little by itself, and a parameter's name nothing."""
    text = rule.places[0].text if rule.places else ""
    if required_name(rule):
        return ""
    return f"In the table: {text}" if rule.origin == "table" and text and text.replace("、", "").isascii() else text
