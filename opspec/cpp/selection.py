"""Which rules a header checks, and what it must say that it does not."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from opspec.catalog.products import PRODUCTS
from opspec.expr.nodes import And, Apply, Expr, IfElse, Implies, Not, Or, Over, SetOf, applies, children
from opspec.spec.model import OpSpec, Rule
from opspec.spec.unread import in_context
from opspec.validate.checker import NEGATIVE_DIM, UNSUPPORTED_PRODUCT

Cause = Literal["unread", "contents", "duty", "left-out", "refuted"]


class Omission(NamedTuple):
    cause: Cause
    text: str  # the page's words, or why a rule is left out
    line: int
    rule: str | None = None


class Refuted(NamedTuple):
    """What is only logged, because the tree makes a call that breaks it. Each entry has that call's file and line."""

    rules: Mapping[str, str] = {}  # by id
    products: Mapping[str, str] = {}  # those that the page marks as unsupported


NOTHING_REFUTED = Refuted()


class Selection(NamedTuple):
    rules: list[Rule]
    unsupported: list[str]  # the products on which every call is rejected
    omissions: list[Omission]
    refuted: Refuted = NOTHING_REFUTED


def select(spec: OpSpec, left_out: Mapping[str, str] = {}) -> Selection:
    """`left_out` gives, by id, the reason for each rule that the header's layer cannot check."""
    rules = []
    omissions = [Omission("unread", in_context(each), each.line) for each in spec.unread]
    for rule in spec.rules:
        sentence = rule.places[0].text if rule.places else rule.expr
        reason = left_out.get(rule.id) or _unknown_product(rule)
        if not rule.enforced:
            omissions.append(Omission("duty", sentence, rule.line, rule.id))
            continue
        if applies(rule.tree, "values"):
            omissions.append(Omission("contents", sentence, rule.line, rule.id))
            if False not in _outcomes(rule.tree):
                continue
        if reason:
            omissions.append(Omission("left-out", reason, rule.line, rule.id))
        else:
            rules.append(rule)
    unsupported = [product for product in PRODUCTS.ids if spec.supports(product) is False]
    return Selection(rules, unsupported, omissions)


def relaxed(selection: Selection, spec: OpSpec, refuted: Refuted) -> Selection:
    """The selection with its refuted rules and products as log-only."""
    lines = {NEGATIVE_DIM: spec.line} if spec.layer == "aclnn" else {}
    lines |= {rule.id: rule.line for rule in selection.rules}
    rules = {rule: place for rule, place in refuted.rules.items() if rule in lines}
    listed = {product: spec.listed(product) or "" for product in selection.unsupported}
    products = {product: refuted.products[name] for product, name in listed.items() if name in refuted.products}
    notes = [Omission("refuted", place, lines[rule], rule) for rule, place in rules.items()]
    for name in dict.fromkeys(listed[product] for product in products):
        line = spec.product_lines.get(name, spec.line)
        notes.append(Omission("refuted", refuted.products[name], line, f"{UNSUPPORTED_PRODUCT} {name}"))
    return selection._replace(omissions=selection.omissions + notes, refuted=Refuted(rules, products))


def _unknown_product(rule: Rule) -> str | None:
    if rule.products and not any(product in PRODUCTS for product in rule.products):
        return f"generated checks cannot recognise {', '.join(rule.products)} at run time"
    return None


def _is_contents(node: Expr) -> bool:
    return isinstance(node, Apply) and node.function == "values"


def _outcomes(node: Expr) -> set[bool]:
    """The answers that a claim may give when no tensor has data. For a value, the set is empty if it is never known."""
    match node:
        case And(items) | Or(items):
            decisive = isinstance(node, Or)
            found = set()
            for item in items:
                own = _outcomes(item)
                found |= own & {decisive}
                if (not decisive) not in own:
                    return found
            return found | {not decisive}
        case Implies(condition, then):
            return _outcomes(Or((Not(condition), then)))
        case Not(operand):
            return {not outcome for outcome in _outcomes(operand)}
        case Over("all" | "any" as fold, _, source, body) if _outcomes(source):
            return _outcomes(body) | {fold == "all"}
        case IfElse(first) | Over(_, _, first) | SetOf((first, *_)):
            needed = [first]
        case _:
            needed = list(children(node))
    return {True, False} if not _is_contents(node) and all(map(_outcomes, needed)) else set()
