"""A generated call with its expected verdict, and the suite of one spec."""

from math import isfinite
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from opspec.spec.call import Arguments, Scalar, Status, Tensor
from opspec.spec.model import Diagnostic, OpSpec


class Case(Struct, frozen=True, omit_defaults=True):
    """Once through `for_json`, this is a call that `opspec check` reads."""

    id: str  # Says what the case tests; unique in its spec.
    doc: str
    api: str
    soc: str | None
    args: Arguments  # In the order of the parameters, outputs included; None for an absent one.
    expect: Status
    breaks: tuple[str, ...]  # The ids of exactly the rules that `opspec check` reports.
    target: str | None = None  # The rule that it was made to break.
    caveat: str | None = None  # Why a valid case is unconfirmed, so that an implementation might rightly reject it.
    source: str | None = None  # `path:line` of the known call that it was made from.

    def for_json(self) -> "Case":
        """With `"inf"` and `"nan"` in quotes. JSON has no such numbers, and msgspec would write null for them."""
        return replace(self, args={name: _quoted(argument) for name, argument in self.args.items()})


def _quoted(argument: Any) -> Any:
    if type(argument) is Tensor:
        return replace(argument, data=_quoted(argument.data)) if argument.data else argument
    if type(argument) is Scalar:
        return replace(argument, value=_quoted(argument.value))
    if type(argument) is tuple:
        return tuple(map(_quoted, argument))
    return str(argument) if type(argument) is float and not isfinite(argument) else argument


class Suite(Struct, frozen=True):
    spec: OpSpec
    cases: tuple[Case, ...]
    uncovered: tuple[str, ...] = ()  # The enforced rules that no case breaks.
    why_no_valid_call: tuple[Diagnostic, ...] = ()  # On some product: proofs, or else where the search got stuck.
    withheld: int = 0  # Valid calls that were left out, because an unread clause could touch them.
