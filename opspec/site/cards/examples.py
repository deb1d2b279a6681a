"""Valid example calls, in the form that `opspec check` reads."""

import json
from collections import defaultdict

import msgspec
from msgspec import Struct

from opspec.cases.case import Case
from opspec.cases.examples import example_call
from opspec.site.text.listings import listing_html
from opspec.spec.model import OpSpec
from opspec.validate.checker import Checker


class Example(Struct, frozen=True):
    products: tuple[str, ...]  # Those on which it is valid; empty if the page lists none.
    html: str


def examples_of(spec: OpSpec) -> list[Example]:
    """As few calls as give each supported product one. A call that may break an unread clause is no example."""
    if not spec.supported:
        case = example_call(spec)
        return [Example((), _listing(spec, None, case))] if case and not case.caveat else []
    alike: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)  # Products, by the ids of their rules.
    for product in (product for product in spec.supported if not spec.unread_on(product)):
        alike[tuple(rule.id for rule in spec.rules_for(product))].append(product)
    calls: list[tuple[Case, list[str]]] = []
    for products in alike.values():
        for earlier, served in calls:
            if not Checker(spec, products[0]).broken(earlier.args):
                served += products
                break
        else:
            if case := example_call(spec, products[0]):
                calls.append((case, products))
    return [Example(tuple(served), _listing(spec, served[0], case)) for case, served in calls]


def _listing(spec: OpSpec, product: str | None, case: Case) -> str:
    """It shows one argument to a line, but is copied as the single line that a call file needs."""
    head = _json({"api": spec.name, "doc": spec.doc, "soc": product}).removesuffix("}")
    args = case.for_json().args
    lines = ",\n".join(f"  {_json(name)}: {_json(value)}" for name, value in args.items() if value is not None)
    return listing_html(f'{head}, "args": {{\n{lines}\n}}}}', "json").replace("\n", '<i class="break"></i>')


def _json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
