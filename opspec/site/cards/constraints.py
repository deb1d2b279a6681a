"""A spec's rules and unread clauses, as a page lists them."""

from functools import lru_cache
from typing import Literal, get_args

from msgspec import Struct

from opspec.catalog.products import Products
from opspec.expr.named import named_values
from opspec.expr.nodes import Apply, Expr, Implies, walk
from opspec.expr.printer import show
from opspec.expr.wording import describe, describe_definition
from opspec.spec.model import OpSpec, Place, Rule, Statement
from opspec.spec.unread import short_scenario

Topic = Literal["shape", "value", "dtype", "unread", "presence"]

_TOPICS = get_args(Topic)
_ABOUT_SHAPES = {"shape", "rank", "numel", "strides", "storage_shape"}
_ABOUT_DTYPES = {"dtype", "format", "promotable", "promote", "castable"}
_LONGEST_QUOTE = 120


class Constraint(Struct, frozen=True):
    id: str  # Of its element; unique in the page.
    topic: Topic
    checked: bool
    places: tuple[Place, ...]
    quote: str
    expr: str = ""  # Empty for an unread clause, as are the next three.
    chinese: str = ""
    english: str = ""
    needs_data: bool = False
    products: tuple[str, ...] = ()  # The only products that it holds on.
    shown_on: tuple[str, ...] = ()  # Empty for all.
    param: str | None = None  # This and the next are what stands over an unread clause.
    scenario: str = ""


class NamedValue(Struct, frozen=True):
    name: str
    expr: str
    chinese: str
    english: str


def named_values_of(spec: OpSpec) -> list[NamedValue]:
    return [
        NamedValue(named.name, show(named.value), describe_definition(named, "zh"), describe_definition(named, "en"))
        for named in named_values(rule.tree for rule in spec.rules if rule.definitions)
    ]


def constraints_of(spec: OpSpec, prefix: str, products: Products) -> list[Constraint]:
    """By topic, shapes first. `prefix` keeps apart the ids of two specs on one page."""
    found = [_of_rule(spec, rule, f"{prefix}-{number}", products) for number, rule in enumerate(spec.rules)]
    found += [_of_unread(one, f"{prefix}-{number}", products) for number, one in enumerate(spec.unread, len(found))]
    return sorted(found, key=lambda constraint: _TOPICS.index(constraint.topic))


def _of_unread(clause: Statement, element: str, products: Products) -> Constraint:
    return Constraint(
        element,
        "unread",
        False,
        (Place(line=clause.line, text=clause.text),),
        products.with_current_names(clause.text),
        products=clause.products,
        shown_on=clause.products,
        param=clause.param,
        scenario=products.with_current_names(short_scenario(clause)),
    )


def _of_rule(spec: OpSpec, rule: Rule, element: str, products: Products) -> Constraint:
    topic, chinese, english, needs_data = _worded(rule.tree)
    quote = products.with_current_names(rule.places[0].text) if rule.places else ""
    if len(quote) > _LONGEST_QUOTE:
        quote = quote[:_LONGEST_QUOTE] + "…"
    shown_on = (
        tuple(each for each in products.ids if rule.applies_to(spec.listed(each)))
        if rule.replaced_on
        else rule.products
    )
    # A row that merely lists a parameter states no constraint that a reader would look for a mark beside.
    places = rule.places[1:] if topic == "presence" and rule.origin == "table" else rule.places
    return Constraint(
        element, topic, rule.enforced, places, quote, rule.expr, chinese, english, needs_data, rule.products, shown_on
    )


@lru_cache(maxsize=20_000)
def _worded(tree: Expr) -> tuple[Topic, str, str, bool]:
    demand = tree
    while isinstance(demand, Implies):
        demand = demand.then
    used = _functions_in(demand)
    topic: Topic = "shape" if used & _ABOUT_SHAPES else "dtype" if used & _ABOUT_DTYPES else "value"
    if isinstance(tree, Apply) and tree.function == "present":
        topic = "presence"
    needs_data = "values" in (used if demand is tree else _functions_in(tree))
    return topic, describe(tree, "zh"), describe(tree, "en"), needs_data


def _functions_in(tree: Expr) -> set[str]:
    return {node.function for node in walk(tree) if isinstance(node, Apply)}
