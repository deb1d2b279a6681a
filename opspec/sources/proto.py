"""`*_proto.h`: the operator's prototype in the graph IR."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from opspec.catalog.dtypes import dtype_named
from opspec.sources import syntax
from opspec.sources.cann.run import HostRun
from opspec.sources.definition import LIBRARY, attr_default, attr_type, simplified
from opspec.sources.language.program import Program
from opspec.sources.language.scope import Scope
from opspec.sources.language.values import Undecided
from opspec.sources.language.variables import constant
from opspec.sources.model import Default, Definition, Presence, Role, Slot
from opspec.sources.preprocessor import Reader, preprocess

_LONGEST_DEFAULT = 160  # which also bounds its nesting
_START = re.compile(r"\bREG_OP\s*\(\s*(\w+)\s*\)")
_CLAUSE = re.compile(r"\s*\.\s*([A-Z_]+)\s*\(\s*(\w+)\s*,?((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")
_KINDS: dict[str, tuple[Role, Presence]] = {
    "INPUT": ("input", "required"),
    "OPTIONAL_INPUT": ("input", "optional"),
    "DYNAMIC_INPUT": ("input", "dynamic"),
    "OUTPUT": ("output", "required"),
    "DYNAMIC_OUTPUT": ("output", "dynamic"),
    "ATTR": ("attr", "optional"),
    "REQUIRED_ATTR": ("attr", "required"),
}


def read_protos(path: Path, text: str, read: Reader) -> list[Definition]:
    """The operators that `text` registers. A family such as `TensorType::NumberType()` leaves the dtypes unknown."""
    code = preprocess(text, path, read)
    return [_operator(path, code, start) for start in _START.finditer(code)]


def _clauses(code: str, position: int) -> Iterator[re.Match[str]]:
    while clause := _CLAUSE.match(code, position):
        yield clause
        position = clause.end()


def _operator(path: Path, code: str, start: re.Match[str]) -> Definition:
    clauses = list(_clauses(code, start.end()))
    symbols = {f'"{clause[2]}"': clause[3] for clause in clauses if clause[1] == "DATATYPE"}
    first_line = code.count("\n", 0, start.start()) + 1
    slots: dict[Role, list[Slot]] = {"input": [], "output": [], "attr": []}
    for clause in (clause for clause in clauses if clause[1] in _KINDS):
        (role, presence), rest = _KINDS[clause[1]], clause[3].strip()
        common = (
            clause[2],
            role,
            len(slots[role]),
            presence,
            first_line + code.count("\n", start.start(), clause.end(2)),
        )
        if role == "attr":
            kind, _, default = (part.strip() for part in rest.partition(","))
            slots[role].append(Slot(*common, attr_type=attr_type(kind), default=_default(kind, default)))
        else:
            slots[role].append(Slot(*common, dtypes=_dtypes(symbols.get(rest, rest))))
    inputs, outputs, attrs = map(tuple, slots.values())
    return Definition(start[1], path, first_line, inputs, outputs, attrs)


def _dtypes(tensor_type: str) -> tuple[str, ...]:
    names = [dtype_named(word) for word in re.findall(r"\w+", tensor_type) if word not in ("TensorType", "ge")]
    return () if None in names or "TensorType::" in tensor_type else tuple(dict.fromkeys(filter(None, names)))


def _default(kind: str, expression: str) -> Default:
    if not 0 < len(expression) < _LONGEST_DEFAULT:
        return None
    try:
        return attr_default(
            kind, HostRun().execute(lambda: simplified(constant(syntax.expression(expression), _scope())))
        )
    except Undecided:
        return None


@cache
def _scope() -> Scope:
    return Program(LIBRARY, lambda _: None).unit(Path("proto.h"), "").scope
