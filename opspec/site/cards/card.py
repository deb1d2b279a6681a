"""The card of each spec of a page."""

from collections.abc import Sequence

from msgspec import Struct

from opspec.catalog.products import Products
from opspec.site.cards.constraints import Constraint, ConstraintLister, Group, NamedValue, grouped
from opspec.site.cards.examples import Example, PagePrograms, examples_of
from opspec.site.cards.marks import Marks
from opspec.site.cards.matrix import Matrix, dtype_matrix
from opspec.site.inputs.refutations import Refutation
from opspec.spec.model import OpSpec
from opspec.validate.checker import UNSUPPORTED_PRODUCT


class Card(Struct, frozen=True):
    spec: OpSpec
    matrix: Matrix
    constraints: list[Constraint]
    groups: list[Group]
    named_values: list[NamedValue]
    examples: list[Example]
    refuted_support: Refutation | None  # The tree makes a call on a product that the page marks as unsupported.

    @property
    def checked(self) -> int:
        return sum(constraint.state == "checked" for constraint in self.constraints)


def cards_of(
    specs: Sequence[OpSpec], products: Products, marks: Marks, programs: PagePrograms, refutations: Sequence[Refutation]
) -> list[Card]:
    """The first spec's constraints go by their own ids, and the others' by the API's name and the id."""
    cards = []
    for number, spec in enumerate(specs):
        repeat = sum(other.name == spec.name for other in specs[1:number])
        lister = ConstraintLister(spec, f"{spec.name}{'~' * repeat}." if number else "", products, marks)
        refuted = {each.rule: each for each in refutations if each.api == spec.name}
        constraints = lister.constraints(refuted)
        groups, named_values = grouped(spec, constraints), lister.named_values(constraints)
        examples, support = examples_of(spec, programs), refuted.get(UNSUPPORTED_PRODUCT)
        cards.append(Card(spec, dtype_matrix(spec), constraints, groups, named_values, examples, support))
    return cards
