"""`*_def.cpp`: the `OpDef` classes that register an operator.

Definitions are programs: they fill dtype lists in loops, and declare inputs in helper functions and lambdas. Patterns
would misplace those, so the constructor is run.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.catalog.series import configured_product
from opspec.errors import OpspecError
from opspec.sources import syntax
from opspec.sources.cann import CANN, enums
from opspec.sources.cann.run import HostRun
from opspec.sources.language.arrays import Row
from opspec.sources.language.classes import ClassType
from opspec.sources.language.declarations import Declaration
from opspec.sources.language.library import Library
from opspec.sources.language.numbers import F32
from opspec.sources.language.program import Program
from opspec.sources.language.run import Fork, explore
from opspec.sources.language.scope import Scope
from opspec.sources.language.types import FLOAT, HandleType, type_of
from opspec.sources.language.values import MAX_LENGTH, Object, Site, Term, Text, Undecided, Value
from opspec.sources.model import Default, Definition, Presence, Role, Slot
from opspec.sources.preprocessor import Reader
from opspec.sources.stdlib.strings import String

_ROLES: tuple[Role, ...] = ("input", "output", "attr")
_PRESENCES: dict[str, Presence] = {"OPTIONAL": "optional", "DYNAMIC": "dynamic", "VIRTUAL": "optional"}
_ATTR_TYPE = re.compile(r"(?:List)*(?:Int|Float|Bool|String)")


class _Calls(Object):
    """An `OpParamDef` or `OpAttrDef`: the last argument list of each method that was called on it."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.arguments: dict[str, list[Value]] = {}

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        self.arguments[name] = list(map(simplified, arguments))
        return self

    def _first(self, *methods: str) -> Value:
        return next((self.arguments[method][0] for method in methods if self.arguments.get(method)), None)


_Slots = dict[tuple[Role, str], _Calls]


class _Config(Object):
    """An `OpAICoreConfig`, whose slots override the operator's on some chips."""

    def __init__(self) -> None:
        self.slots: _Slots = {}

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        return self

    def Input(self, name: Value) -> Value:
        return self._slot("input", name)

    def Output(self, name: Value) -> Value:
        return self._slot("output", name)

    def Attr(self, name: Value) -> Value:
        return self._slot("attr", name)

    def _slot(self, role: Role, name: Value) -> Value:
        if not isinstance(name := simplified(name), str):
            raise Undecided("cannot tell which parameter this call declares")
        return self.slots.setdefault((role, str(name)), _Calls(getattr(name, "line", 0)))


class _Operator(_Config):
    def __init__(self) -> None:
        super().__init__()
        self.products: dict[str, int] = {}
        self.overrides: dict[str, _Slots] = {}

    def AICore(self) -> Value:
        return self

    def AddConfig(self, chip: Value, config: Value = None) -> Value:
        if isinstance(chip := simplified(chip), str):
            product = configured_product(str(chip))
            self.products[product] = getattr(chip, "line", 0)
            # A copy, since one config is often changed and then added for the next chip.
            slots = config.slots if isinstance(config, _Config) else {}
            self.overrides[product] = {key: _snapshot(calls) for key, calls in slots.items()}
            for key, calls in self.overrides[product].items():
                self.slots.setdefault(key, calls)  # some operators declare their tensors in the configs alone
        return self


def _snapshot(calls: _Calls) -> _Calls:
    copy = _Calls(calls.line)
    copy.arguments = dict(calls.arguments)
    return copy


def simplified(value: Value) -> Value:
    """A copy in Python's own lists and strings."""
    if isinstance(value, Row):
        value = value._items
    if isinstance(value, list):
        return [member if isinstance(member, int) else simplified(member) for member in value]
    return value.text if isinstance(value, String) else value


LIBRARY = CANN | Library(
    names={
        "OpDef": HandleType("_Operator", lambda *_: _Operator()),
        "OpAICoreConfig": HandleType(
            "_Config", lambda *given: next((c for c in given if isinstance(c, _Config)), _Config())
        ),
    },
    namespaces=frozenset({"ops"}),
)


def read_definitions(path: Path, text: str, read: Reader) -> list[Definition]:
    """The operators that `text` defines. `read` gives the headers that it includes."""
    unit = Program(LIBRARY, read).unit(path, text)
    return [
        explore(partial(_attempt, Scope(unit, file, each.namespace), each), lambda *_: False, partial(_merged, path))
        for file in unit.files
        for each in file.index.all
        if each.kind == "class" and _derives_from_op_def(each)
    ]


def _derives_from_op_def(declaration: Declaration) -> bool:
    children = declaration.node.children
    return any(child.type == "base_class_clause" and "OpDef" in syntax.text(child) for child in children)


def _attempt(scope: Scope, declaration: Declaration, plan: Sequence[bool]) -> tuple[HostRun, Definition]:
    run, path = HostRun(plan), scope.unit.main.path
    run.site = Site(path, scope.unit.files[scope.file] or syntax.line(declaration.node))
    try:
        return run, run.execute(partial(_construct, scope.entity(declaration), *run.site))
    except Undecided as error:
        line = next(site.line for site in reversed([*run.stack, run.site]) if site.path == path)
        raise OpspecError(f"{path}:{line}: {error}") from None


def _merged(path: Path, fork: Fork, first: Definition, second: Definition | None) -> Definition:
    """What holds whichever way a test of an unknown value goes."""

    def outline(definition: Definition) -> object:
        return definition.products.keys(), [(slot.role, slot.name, slot.presence) for slot in definition.slots]

    if second is None or outline(first) != outline(second):
        line = fork.site.line if fork.site.path == path else first.line
        raise OpspecError(f"{path}:{line}: cannot tell which parameters this statement declares")

    def common(ours: tuple[Slot, ...], theirs: tuple[Slot, ...]) -> tuple[Slot, ...]:
        return tuple(
            one
            if one == other
            else Slot(one.name, one.role, one.index, one.presence, one.line, attr_type=one.attr_type)
            for one, other in zip(ours, theirs, strict=True)
        )

    return replace(
        first, **{role: common(getattr(first, role), getattr(second, role)) for role in ("inputs", "outputs", "attrs")}
    )


def _construct(kind: ClassType, path: Path, line: int) -> Definition:
    name = kind.word
    if kind.constructors is None:
        raise Undecided(f"the constructor of {name} is missing")
    operator = kind.construct([Text(name)]).base
    if not isinstance(operator, _Operator):
        raise Undecided(f"the base class of {name} is in no header that was found")
    inputs, outputs, attrs = (
        tuple(_slot(operator, key, index, line) for index, key in enumerate(k for k in operator.slots if k[0] == role))
        for role in _ROLES
    )
    return Definition(name, path, line, inputs, outputs, attrs, operator.products)


def _slot(operator: _Operator, key: tuple[Role, str], index: int, class_line: int) -> Slot:
    (role, name), calls = key, operator.slots[key]
    presence = _PRESENCES.get(getattr(calls._first("ParamType", "AttrType"), "name", ""), "required")
    line = calls.line or class_line
    if role == "attr":
        kind = next(filter(_ATTR_TYPE.fullmatch, calls.arguments), "")
        default = attr_default(kind, calls._first(kind)) if presence == "optional" else None
        return Slot(name, role, index, presence, line, attr_type=attr_type(kind), default=default)
    configs = {product: [slots, operator.slots] for product, slots in operator.overrides.items()}
    layers = list(configs.values()) or [[operator.slots]]
    dtypes = [_listed(slots, key, "DataType", _dtype) for slots in layers]
    by_product = list(zip(configs, dtypes, strict=False))
    return Slot(
        name,
        role,
        index,
        presence,
        line,
        dtypes=_pooled(dtypes),
        formats=_pooled(_listed(slots, key, "Format", _format) for slots in layers),
        dtypes_by_product={product: _pooled([listed]) for product, listed in by_product},
        dtype_columns={product: listed.names for product, listed in by_product if listed.aligned},
        value_dependent="ValueDepend" in calls.arguments,
    )


class _Listed(NamedTuple):
    names: tuple[str, ...] = ()  # with repeats; none unless all are known
    aligned: bool = False  # with the lists of the other slots


def _listed(layers: list[_Slots], key: tuple[Role, str], what: str, named: Callable[[Value], str | None]) -> _Listed:
    """The dtypes or formats of a slot, from the first layer that gives them."""
    for calls in (slots[key] for slots in layers if key in slots):
        if (given := calls._first(what, f"{what}List")) is not None:
            members = given if isinstance(given, list) else [given]
            if len(members) == 1 and isinstance(members[0], list):
                members = members[0]
            if len(members) == 2 and isinstance(members[0], int) and not named(members[0]):
                members = members[1:] * min(members[0], MAX_LENGTH)  # `{count, dtype}`
            names = tuple(filter(None, map(named, members)))
            aligned = what in calls.arguments
            return _Listed(names, aligned) if len(names) == len(members) else _Listed()
        if isinstance(followed := calls._first("Follow"), str):
            return _listed(layers, ("input", followed), what, named)
    return _Listed()


def _dtype(value: Value) -> str | None:
    if isinstance(value, Term):
        return dtype_named(value.name)
    return enums.DTYPE_NAMES.get(value) if type_of(value).name == enums.DATA_TYPE.name else None


def _format(value: Value) -> str | None:
    if isinstance(value, Term):
        return format_named(value.name)
    return format_named(enums.FORMAT_NAMES.get(value, "")) if type_of(value).name == enums.FORMAT.name else None


def _pooled(listed: Iterable[_Listed]) -> tuple[str, ...]:
    """The union of the lists, which is unknown (empty) if any of them is."""
    lists = [each.names for each in listed]
    return tuple(dict.fromkeys(name for names in lists for name in names)) if all(lists) else ()


def attr_type(kind: str) -> str | None:
    """`list_int` for `ListInt`."""
    return "_".join(re.findall(r"[A-Z][a-z]*", kind)).lower() or None


def attr_default(kind: str, value: Value) -> Default:
    """The value of an attribute whose type is `Int`, `ListFloat` and so on; None if it is not known."""
    if kind.startswith("List"):
        numbers = [_number(member) for member in value] if isinstance(value, list) else [None]
        return None if None in numbers else tuple(number for number in numbers if number is not None)
    if isinstance(value, str):
        return str(value)
    convert: Callable[[Value], Default] = {"Bool": bool, "Float": float}.get(kind, lambda number: number)
    return None if (number := _number(value)) is None else convert(number)


def _number(value: Value) -> int | float | None:
    if isinstance(value, F32):  # the shortest decimal that gives it, as the author wrote it
        return next(
            near
            for digits in range(1, 18)
            if FLOAT.convert(near := float(f"{value:.{digits}g}")) == value or digits == 17
        )
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value)
    return value if isinstance(value, bool | float) else None
