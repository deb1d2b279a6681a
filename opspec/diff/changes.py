"""One difference between two versions of a spec."""

from typing import Literal

from msgspec import Struct

from opspec.cases.case import Case

ChangeKind = Literal[
    "spec-added",
    "spec-removed",
    "spec-renamed",
    "product-added",
    "product-removed",
    "product-listing",
    "param-added",
    "param-removed",
    "param-renamed",
    "param-changed",
    "params-reordered",
    "dtypes-added",
    "dtypes-removed",
    "rule-added",
    "rule-removed",
    "rule-changed",
    "unread-clause",
    "unread-part",
    "unread-file",
]


class Change(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    message: str
    breaking: bool = False  # Whether a caller who followed the old page may now be wrong.
    compared: bool = True  # False where opspec cannot tell, which leaves `breaking` false.
    line: int | None = None  # In the new page.
    subject: str | None = None  # The product or parameter, or the id of the rule.
    products: tuple[str, ...] = ()  # Empty if it concerns every product that both versions support.
    old: tuple[str, ...] = ()  # The dtypes or expressions that went.
    new: tuple[str, ...] = ()  # Those that came.
    witness: Case | None = None  # A call that the old spec accepts and the new one rejects.


class SpecChanges(Struct, frozen=True):
    doc: str
    api: str | None  # None where the changes are to a file that gave no spec.
    changes: tuple[Change, ...]
