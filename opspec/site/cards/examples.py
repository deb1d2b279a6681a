"""Confirmed example calls, in the form that `opspec check` reads.

A call that merely meets the rules may still break a clause that was not read. So a call is generated only for a product
without such clauses. The other products get a call from the page's own example programs, or none.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from opspec.audit.values import is_complete
from opspec.cases.examples import example_call
from opspec.catalog.series import with_relatives
from opspec.document.parse import Document
from opspec.errors import OpspecError
from opspec.evidence.model import Evidence
from opspec.evidence.reader import EvidenceReader
from opspec.site.text.listings import listing_html
from opspec.site.text.scope import Scope, Scopes
from opspec.spec.model import OpSpec
from opspec.validate.arguments import ArgumentReader
from opspec.validate.checker import Checker


class Example(Struct, frozen=True):
    products: tuple[str, ...]  # Those on which it is valid; empty if the page lists none.
    from_page: bool
    html: str


class _Call(NamedTuple):
    args: str  # As JSON.
    from_page: bool


class PagePrograms:
    """The calls that a page's example programs make. That is slow to find out, so it waits for the first question."""

    def __init__(self, root: Path, specs: Sequence[OpSpec], document: Document, scopes: Scopes) -> None:
        self._root = root
        self._specs = specs
        self._document = document
        self._scopes = scopes
        self.read_other_files = False  # If so, the result depends on more than the page.

    def calls(self, spec: OpSpec, product: str | None) -> Iterator[_Call]:
        """A program for several products may run on only one, so it vouches only for the clauses that they share."""
        own = {clause for clause in spec.unread_on(product) if clause.products}
        for lines, named in self._programs if spec.layer == "aclnn" else ():
            meant_for = [each for each in spec.targets if not named or each in named]
            if product in meant_for and all(own.issubset(spec.unread_on(each)) for each in meant_for if own):
                for call in self._evidence.calls:
                    if call.spec is spec and call.line in lines and not call.unsettled and is_complete(call.args):
                        yield _Call(_json(call.as_call(product)["args"]), from_page=True)

    @cached_property
    def _programs(self) -> list[tuple[range, Scope]]:
        """The lines of each, and the products that the page gives it for."""
        document = self._document
        return [
            (range(fence.line, document.line_at(fence.end)), with_relatives(self._scopes.of_listing(fence.start)))
            for fence in document.fences
            if "main" in document.raw(fence.code)
        ]

    @cached_property
    def _evidence(self) -> Evidence:
        page = self._root / self._specs[0].doc
        [evidence] = EvidenceReader(self._root, self._root).read_each(self._specs, [page])
        self.read_other_files = bool(evidence.files - {page})
        return evidence


def examples_of(spec: OpSpec, programs: PagePrograms) -> list[Example]:
    """As few calls as give one to each product that can have one."""
    strict = replace(spec, rules=tuple(rule if rule.enforced else replace(rule, enforced=True) for rule in spec.rules))
    passing: set[tuple[str, tuple[str, ...]]] = set()  # A call and the ids of some rules, which products often share.
    calls: list[_Call] = []
    served: defaultdict[int, list[str]] = defaultdict(list)
    for product in spec.targets:
        has_unread = bool(spec.unread_on(product))
        for call in programs.calls(spec, product) if has_unread else _generated(spec, product, calls):
            key = call.args, tuple(rule.id for rule in spec.rules_for(product))
            if key in passing or _passes(call, Checker(strict, product)):
                passing.add(key)
                calls += [call] * (call not in calls)
                served[calls.index(call)] += filter(None, [product])
                break
    return [Example(tuple(ids), calls[at].from_page, _listing(spec, ids, calls[at])) for at, ids in served.items()]


def _generated(spec: OpSpec, product: str | None, earlier: Sequence[_Call]) -> Iterator[_Call]:
    yield from earlier
    if (case := example_call(spec, product)) and not case.caveat:
        yield _Call(_json(msgspec.to_builtins(case.for_json().args)), from_page=False)


def _passes(call: _Call, checker: Checker) -> bool:
    try:
        return not checker.broken(ArgumentReader(checker.spec).read(json.loads(call.args)))
    except OpspecError:
        return False


def _listing(spec: OpSpec, products: Sequence[str], call: _Call) -> str:
    """It shows one argument to a line, but is copied as the single line that a call file needs."""
    head = _json({"soc": next(iter(products), None), "api": spec.name, "doc": spec.doc}).removesuffix("}")
    args = json.loads(call.args)
    lines = ",\n".join(f"  {_json(name)}: {_json(value)}" for name, value in args.items() if value is not None)
    html = listing_html(f'{head}, "args": {{\n{lines}\n}}}}', "json").replace("\n", '<i class="break"></i>')
    return html.replace("class=s>", 'class="s soc">', 1) if products else html


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
