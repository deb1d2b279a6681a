"""The one interface through which an implementation is tested."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from msgspec import Struct

from opspec.cases.case import Case
from opspec.conformance.descriptions import Oracle
from opspec.spec.model import OpSpec


class Rejected(Exception):
    """The implementation refused the call. `code`, if given, is compared with the page's return code."""

    def __init__(self, message: str = "", code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class Unsupported(Exception):
    """The call cannot be put to this implementation at all. The case is skipped, and counted."""


class Crashed(Exception):
    """The implementation neither answered nor refused. The message says what happened."""


class Trial(Struct, frozen=True):
    """One call to make."""

    case: Case  # Its `soc` is the product, and its `args` describe each argument, formats included.
    values: dict[str, Any]  # By parameter: arrays, numbers, strings, lists of them, None. Outputs are allocated.
    oracle: Oracle
    products: tuple[str | None, ...]  # All that this run covers.

    @property
    def spec(self) -> OpSpec:
        return self.oracle.spec


@runtime_checkable
class Adapter(Protocol):
    def run(self, trial: Trial) -> Mapping[str, Any]:
        """Make the call, or raise `Rejected` or `Unsupported`.

        Returns NumPy arrays by parameter name. A result left out is read from `trial.values`, as written in place.
        """


@runtime_checkable
class StatusAdapter(Protocol):
    """For an implementation that accepts or rejects a call, and computes nothing."""

    def status(self, case: Case, oracle: Oracle) -> str:
        """Raise `Rejected`, `Crashed` or `Unsupported`, or return what to add if the call should not have passed."""


class ReferenceOnly:
    """Stands for no implementation: the reference itself is checked against the page."""


AnyAdapter = Adapter | StatusAdapter | ReferenceOnly
