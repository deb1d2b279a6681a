"""A generated call with its expected verdict, and the suite of one spec."""

from msgspec import Struct

from opspec.spec.call import Arguments, Status
from opspec.spec.model import Diagnostic, OpSpec


class Case(Struct, frozen=True, omit_defaults=True):
    """As JSON, this is a call that `opspec check` reads."""

    id: str  # Says what the case tests; unique in its spec.
    doc: str
    api: str
    soc: str | None
    args: Arguments  # In the order of the parameters, outputs included; None for an absent one.
    expect: Status
    breaks: tuple[str, ...]  # The ids of exactly the rules that `opspec check` reports.
    target: str | None = None  # The rule that it was made to break.
    caveat: str | None = None  # Why an implementation might rightly reject a valid case.


class Suite(Struct, frozen=True):
    spec: OpSpec
    cases: tuple[Case, ...]
    uncovered: tuple[str, ...] = ()  # The enforced rules that no case breaks.
    why_no_valid_call: tuple[Diagnostic, ...] = ()  # On some product: proofs, or else where the search got stuck.
