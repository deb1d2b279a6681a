"""A call that a tree makes, and what came of reading a set of files."""

from collections import Counter
from math import isfinite
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec import Struct, field

from opspec.expr.nodes import arguments
from opspec.spec.call import Argument, Arguments, Scalar, Tensor, Unknown
from opspec.spec.model import OpSpec, Rule
from opspec.validate.checker import Checker

Kind = Literal["op_api", "tiling", "infershape", "example", "atk", "ttk"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ON_DEVICE: frozenset[Kind] = frozenset({"example", "atk", "ttk"})  # A unit test shows only what host code lets by.
_UNKNOWN = {"unknown": True}


class Observed(Struct, frozen=True, kw_only=True):
    """One call, bound to a spec."""

    spec: OpSpec
    args: Arguments  # as `Checker.check` takes them; what the source does not give is unknown
    unsettled: tuple[str, ...] = ()  # optional parameters that the call may or may not give
    products: tuple[str, ...] = ()  # it runs on one of these; empty where the source names none that is known
    succeeds: bool = True  # as the source expects
    code: int | None = None  # the aclnn status of a call that fails, where the source states it
    kind: Kind
    path: Path
    line: int
    name: str = ""  # of the test or the case

    @property
    def targets(self) -> tuple[str | None, ...]:
        """The products to check it on. One of them that takes it is enough."""
        supported = tuple(product for product in self.products if self.spec.supports(product) is not False)
        return supported or self.products or self.spec.targets or (None,)

    def broken(self, checker: Checker) -> list[Rule]:
        """The rules that it surely breaks on the checker's product."""
        rules = checker.broken(self.args)
        return [rule for rule in rules if not any(name in self.unsettled for name in arguments(rule.tree))]

    def as_call(self, soc: str | None) -> dict[str, object]:
        """One line for `opspec check`."""
        args = {name: _as_json(argument) for name, argument in self.args.items()}
        return {"doc": self.spec.doc, "api": self.spec.name, "soc": soc, "args": args}


def _as_json(argument: Argument) -> object:
    if isinstance(argument, tuple):
        return list(map(_as_json, argument))
    if isinstance(argument, Tensor | Scalar):
        fields = {name: _as_json(value) for name, value in msgspec.to_builtins(argument).items()}
        return fields | {"format": _UNKNOWN} if fields.get("format", "") is None else fields
    if isinstance(argument, float) and not isfinite(argument):
        return str(argument)
    return _UNKNOWN if isinstance(argument, Unknown) else argument


class Unread(Struct, frozen=True):
    """A test, a program or a case that gave no call; or a file whose cases cannot be told apart, at line 1."""

    kind: Kind
    path: Path
    line: int
    cause: str  # one of a few fixed phrases, to count by
    detail: str = ""


class Evidence(Struct):
    calls: list[Observed] = []  # without repeats
    read: Counter[Kind] = field(default_factory=Counter)  # tests, programs and cases that gave a call, repeats too
    unread: list[Unread] = []
    files: set[Path] = set()  # all that was looked at, headers too; a file here may not exist

    def causes(self) -> Counter[tuple[Kind, str]]:
        return Counter((each.kind, each.cause) for each in self.unread)


class NotRead(Exception):
    """Gives up on one test, program or case."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail = cause, detail
