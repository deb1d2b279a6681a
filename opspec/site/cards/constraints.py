"""A spec's rules and unread clauses, as a page lists them: by parameter, then by scenario."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from opspec.catalog.products import Products
from opspec.catalog.series import with_relatives
from opspec.expr.named import cases_of, named_values
from opspec.expr.nodes import And, Apply, Expr, Implies, applies, arguments, flatten
from opspec.expr.printer import show
from opspec.expr.wording import describe, describe_condition, describe_value
from opspec.site.cards.marks import Marks
from opspec.site.inputs.refutations import Refutation
from opspec.site.text.scope import Scope, union
from opspec.spec.model import OpSpec, Place, Rule, Statement
from opspec.tree.cache import digest

State = Literal["checked", "refuted", "duty", "unread"]

_with_current_names = lru_cache(maxsize=4096)(Products.with_current_names)  # Most quotes are stock cells.


class Words(NamedTuple):
    chinese: str
    english: str


class Quote(NamedTuple):
    text: str
    shown_on: Scope = ()


class Constraint(Struct, frozen=True, kw_only=True):
    id: str  # Of its element. It comes from what the constraint says, so an edit elsewhere keeps it.
    state: State
    param: str | None
    scenario: Words | None
    quotes: list[Quote]
    products: Scope  # The only products that it holds on.
    shown_on: Scope
    words: Words | None = None  # What it demands in its scenario. An unread clause has none, nor any of the rest.
    expr: str = ""
    code: int | None = None
    needs_data: bool = False
    uses: tuple[str, ...] = ()  # The ids of its named values.
    refutation: Refutation | None = None


class Meaning(NamedTuple):
    """What a name stands for in one case."""

    words: Words
    expr: str
    case: Words | None


class NamedValue(Struct, frozen=True):
    id: str
    name: str
    meanings: list[Meaning]
    shown_on: Scope


class Group(Struct, frozen=True):
    param: str | None
    scenarios: dict[Words | None, list[Constraint]]  # What always holds comes first.


class ConstraintLister:
    """Lists the constraints of one spec, and gives each its marks in the text."""

    def __init__(self, spec: OpSpec, prefix: str, products: Products, marks: Marks) -> None:
        """`prefix` keeps apart the ids of two specs on one page."""
        self._spec = spec
        self._prefix = prefix
        self._products = products
        self._marks = marks
        self._repeats: Counter[str] = Counter()

    def constraints(self, refuted: Mapping[str, Refutation]) -> list[Constraint]:
        rules = [self._of_rule(rule, refuted.get(rule.id)) for rule in self._spec.rules]
        return rules + list(map(self._of_unread, self._spec.unread))

    def named_values(self, constraints: Iterable[Constraint]) -> list[NamedValue]:
        users: defaultdict[str, list[Scope]] = defaultdict(list)
        for constraint in constraints:
            for used in constraint.uses:
                users[used].append(constraint.shown_on)
        return [
            NamedValue(element := self._value_id(named.name), named.name, _meanings(named.value), union(users[element]))
            for named in named_values(rule.tree for rule in self._spec.rules if rule.definitions)
        ]

    def _of_rule(self, rule: Rule, refutation: Refutation | None) -> Constraint:
        spec, element = self._spec, self._prefix + rule.id
        param, scenario, words, needs_data = _worded(rule.tree)
        shown_on = rule.products
        if rule.replaced_on:
            shown_on = tuple(each for each in self._products.ids if rule.applies_to(spec.listed(each)))
        # A row that merely lists a parameter states no constraint that a reader would look for a mark beside.
        merely_listed = rule.origin == "table" and isinstance(rule.tree, Apply) and rule.tree.function == "present"
        quoted = self._quoted_places(rule)
        self._marks.add(element, shown_on, rule.places[merely_listed:], list(quoted))
        return Constraint(
            id=element,
            state="duty" if not rule.enforced else "refuted" if refutation else "checked",
            param=param,
            scenario=scenario,
            quotes=[self._quote(*each) for each in quoted.items()],
            products=rule.products,
            shown_on=shown_on,
            words=words,
            expr=rule.expr,
            code=rule.code if rule.enforced and spec.layer == "aclnn" else None,
            needs_data=needs_data,
            uses=tuple(self._value_id(definition.name) for definition in rule.definitions),
            refutation=refutation,
        )

    def _of_unread(self, clause: Statement) -> Constraint:
        name = digest(repr((clause.text, clause.param, clause.products, clause.scenario)).encode()).hex()[:6]
        self._repeats[name] += 1
        element = f"{self._prefix}unread-{name}" + f"-{self._repeats[name]}" * (self._repeats[name] > 1)
        place = Place(line=clause.line, text=clause.text)
        self._marks.add(element, clause.products, [place], [place])
        scenario = self._products.with_current_names(" ".join(clause.scenario.split()))
        return Constraint(
            id=element,
            state="unread",
            param=clause.param,
            scenario=Words(scenario, scenario) if scenario else None,
            quotes=[self._quote(place)],
            products=clause.products,
            shown_on=clause.products,
        )

    def _quoted_places(self, rule: Rule) -> dict[Place, Scope]:
        """Where several sentences give one rule, each product gets the first that is not about other products."""
        if len(rule.places) < 2 or not self._marks.products_at(rule.places[0]):
            return dict.fromkeys(rule.places[:1], ())
        spoken_of = {place: with_relatives(self._marks.products_at(place)) for place in rule.places}
        readers: defaultdict[Place, Scope] = defaultdict(tuple)
        for product in rule.products or filter(rule.applies_to, self._spec.supported):
            fitting = (place for place, scope in spoken_of.items() if not scope or product in scope)
            readers[next(fitting, rule.places[0])] += (product,)
        return readers if len(readers) > 1 else dict.fromkeys(readers or rule.places[:1], ())

    def _quote(self, place: Place, shown_on: Scope = ()) -> Quote:
        return Quote(_with_current_names(self._products, place.text), shown_on)

    def _value_id(self, name: str) -> str:
        return f"{self._prefix}named-{name}"


def grouped(spec: OpSpec, constraints: Iterable[Constraint]) -> list[Group]:
    """In the order of the parameters. What stands under no parameter comes last."""
    groups = {name: Group(name, {None: []}) for name in (*spec.kinds, None)}
    for constraint in constraints:
        groups.get(constraint.param, groups[None]).scenarios.setdefault(constraint.scenario, []).append(constraint)
    return [group for group in groups.values() if any(group.scenarios.values())]


@lru_cache(maxsize=20_000)
def _worded(tree: Expr) -> tuple[str | None, Words | None, Words, bool]:
    """A rule's parameter, its scenario, its demand, and whether it reads the data of a tensor."""
    conditions, demand = [], tree
    while isinstance(demand, Implies):
        conditions.append(demand.condition)
        demand = demand.then
    scenario = _case(flatten(And, conditions)) if conditions else None
    param = next(iter(arguments(demand) or arguments(tree)), None)
    return param, scenario, Words(describe(demand, "zh"), describe(demand, "en")), applies(tree, "values")


def _meanings(value: Expr) -> list[Meaning]:
    """A line for each case, in place of a nest of conditionals."""
    cases, last = cases_of(value)
    worded: list[tuple[Expr, Words | None]] = [(then, _case(condition)) for condition, then in cases]
    worded += [(last, Words("其他情况", "Otherwise") if cases else None)] if last else []
    return [
        Meaning(Words(describe_value(each, "zh"), describe_value(each, "en")), show(each), case)
        for each, case in worded
    ]


def _case(condition: Expr) -> Words:
    return Words(f"当{describe_condition(condition, 'zh')}时", f"If {describe_condition(condition, 'en')}")
