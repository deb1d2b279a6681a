"""What writing a suite in one format gives: files, and a count of the cases that the format cannot express."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct, field

from opspec.cases.case import Case
from opspec.catalog.series import PARTS, build_ids
from opspec.conformance.descriptions import Oracle, tensors_in
from opspec.conformance.formats.cmake import Build, Layer
from opspec.spec.call import Arguments

T = TypeVar("T")


class Inexpressible(Exception):
    """The format cannot say what the case is about. The message is the reason, the same for like cases."""


class Output(Struct):
    kind: str  # Such as `tiling gtest`.
    files: dict[str, str] = field(default_factory=dict)  # By path, relative to the operator's folder.
    written: int = 0
    unbuilt: dict[str, str] = field(default_factory=dict)  # For a file that no CMake file collects, what to add.
    left_out: Counter[str] = field(default_factory=Counter)

    def add_test(self, build: Build, layer: Layer, folder: str, name: str, text: str) -> None:
        self.files[f"{folder}/{name}"] = text
        if advice := build.advice(layer, folder):
            self.unbuilt[f"{folder}/{name}"] = advice

    def express(self, cases: Iterable[Case], render: Callable[[Case], T]) -> list[tuple[Case, T]]:
        """Each case with its rendering. Every case is counted, as written or under its reason."""
        rendered = []
        for case in cases:
            try:
                rendered.append((case, render(case)))
            except Inexpressible as reason:
                self.left_out[str(reason)] += 1
        self.written += len(rendered)
        return rendered


def nothing(kind: str, cases: Sequence[Case], reason: str) -> Output:
    return Output(kind, left_out=Counter({reason: len(cases)}))


def require_fault(oracle: Oracle, case: Case, seen: Arguments, reason: str) -> None:
    """A rejected case must still be one with only what the format carries."""
    if case.expect != "ok" and seen != case.args and not oracle.forbids(seen, case.soc):
        raise Inexpressible(reason)


def builds_of(oracle: Oracle, case: Case) -> tuple[str, ...]:
    """The builds that a case is for. One build may serve both parts of a series, which must then agree on the case."""
    builds = build_ids(case.soc) if case.soc else ()
    for build in builds:
        others = (part for part in PARTS.get(build, ()) if part != case.soc and oracle.spec.supports(part))
        for part in others if build != case.soc else ():
            if case.expect == "unsupported" or oracle.forbids(case.args, part) != (case.expect != "ok"):
                raise Inexpressible("the format cannot tell the parts of a series apart")
    return builds


def require_valid(case: Case) -> None:
    if case.expect != "ok":
        raise Inexpressible("the format has no expected error")


def require_plain_storage(case: Case) -> None:
    if any(tensor.storage_shape not in (None, tensor.shape) for tensor in tensors_in(*case.args.values())):
        raise Inexpressible("a storage shape that differs from the shape is written only for gtest")


def require_contiguous(case: Case) -> None:
    if any(tensor.strides is not None for tensor in tensors_in(*case.args.values())):
        raise Inexpressible("the format has no strides")


def safe_name(text: str) -> str:
    """Safe as a file name, and after a prefix as a name in C++."""
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")


def unique_names(cases: Iterable[Case]) -> dict[str, str]:
    """An identifier for each case id. Ids that differ in punctuation alone, as with -1 and 1, get a number."""
    names: dict[str, str] = {}
    taken = set()
    for case in cases:
        name = base = safe_name(case.id)
        number = 1
        while name in taken:
            number += 1
            name = f"{base}_{number}"
        taken.add(name)
        names[case.id] = name
    return names
