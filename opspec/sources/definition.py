"""`*_def.cpp`: the `OpDef` classes that register an operator."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from opspec.catalog.dtypes import DTYPES, dtype_named
from opspec.catalog.formats import format_named
from opspec.catalog.series import configured_product
from opspec.errors import OpspecError
from opspec.sources import syntax
from opspec.sources.interpreter import Function, Interpreter, Unfollowable
from opspec.sources.model import Default, Definition, Presence, Role, Slot
from opspec.sources.preprocessor import Reader, preprocess
from opspec.sources.values import UNKNOWN, Builder, Choices, Enumerator, Value, construct, copied, is_number

_ROLES: dict[str, Role] = {"Input": "input", "Output": "output", "Attr": "attr"}
_PRESENCES: dict[str, Presence] = {"OPTIONAL": "optional", "DYNAMIC": "dynamic", "VIRTUAL": "optional"}
_ATTR_TYPE = re.compile(r"(?:List)*(?:Int|Float|Bool|String)")


class _Calls(Builder):
    """An `OpParamDef` or `OpAttrDef`: the last argument list of each method that was called on it."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.arguments: dict[str, list[Value]] = {}

    def call(self, method: str, arguments: list[Value]) -> Value:
        self.arguments[method] = list(map(copied, arguments))
        return self

    def first(self, *methods: str) -> Value:
        return next((self.arguments[method][0] for method in methods if self.arguments.get(method)), None)


_Slots = dict[tuple[Role, str], _Calls]


class _Config(Builder):
    """An `OpAICoreConfig`, whose slots override the operator's on some chips."""

    def __init__(self) -> None:
        self.slots: _Slots = {}

    def call(self, method: str, arguments: list[Value]) -> Value:
        if method not in _ROLES:
            return self
        return self.slots.setdefault((_ROLES[method], str(arguments[0])), _Calls(getattr(arguments[0], "line", 0)))


class _Operator(_Config):
    def __init__(self) -> None:
        super().__init__()
        self.products: dict[str, int] = {}
        self.overrides: dict[str, _Slots] = {}

    def call(self, method: str, arguments: list[Value]) -> Value:
        if method == "AddConfig" and arguments and isinstance(arguments[0], str):
            product, config = configured_product(str(arguments[0])), arguments[-1]
            self.products[product] = getattr(arguments[0], "line", 0)
            # A copy, since one config is often changed and then added for the next chip.
            slots = config.slots if isinstance(config, _Config) else {}
            self.overrides[product] = {key: _snapshot(calls) for key, calls in slots.items()}
            for key, calls in self.overrides[product].items():
                self.slots.setdefault(key, calls)  # some operators declare their tensors in the configs alone
        return super().call(method, arguments)


def _snapshot(calls: _Calls) -> _Calls:
    copy = _Calls(calls.line)
    copy.arguments = dict(calls.arguments)
    return copy


def read_definitions(path: Path, text: str, read: Reader) -> list[Definition]:
    """The operators that `text` defines. `read` gives the headers that it includes."""
    interpreter = Interpreter({"OpAICoreConfig": _Config})
    try:
        classes = list(interpreter.load(syntax.parse(preprocess(text, path, read))))
        return [_construct(node, interpreter, path) for node in classes if _derives_from_op_def(node)]
    except Unfollowable as error:
        raise OpspecError(f"{path}:{error.line}: {error}") from None
    except RecursionError:
        raise OpspecError(f"{path}: the code is nested too deeply") from None


def _derives_from_op_def(node: Node) -> bool:
    return any(child.type == "base_class_clause" and "OpDef" in syntax.text(child) for child in node.children)


def _construct(node: Node, interpreter: Interpreter, path: Path) -> Definition:
    name, line = syntax.plain_name(node.child_by_field_name("name")), syntax.line(node)
    operator = interpreter.scope["this"] = _Operator()
    constructor = interpreter.scope.get(name)
    if not isinstance(constructor, Function) or constructor.node.has_error:
        raise Unfollowable(node, f"the constructor of {name} is missing or is not valid C++")
    interpreter.invoke(constructor, [name])
    inputs, outputs, attrs = (
        tuple(_slot(operator, key, index, line) for index, key in enumerate(k for k in operator.slots if k[0] == role))
        for role in _ROLES.values()
    )
    return Definition(name, path, line, inputs, outputs, attrs, operator.products)


def _slot(operator: _Operator, key: tuple[Role, str], index: int, class_line: int) -> Slot:
    (role, name), calls = key, operator.slots[key]
    presence = _PRESENCES.get(str(calls.first("ParamType", "AttrType")), "required")
    line = calls.line or class_line
    if role == "attr":
        kind = next(filter(_ATTR_TYPE.fullmatch, calls.arguments), "")
        default = attr_default(kind, calls.first(kind)) if presence == "optional" else None
        return Slot(name, role, index, presence, line, attr_type=attr_type(kind), default=default)
    configs = {product: [slots, operator.slots] for product, slots in operator.overrides.items()}
    layers = list(configs.values()) or [[operator.slots]]
    dtypes = [_listed(slots, key, "DataType", dtype_named) for slots in layers]
    by_product = list(zip(configs, dtypes, strict=False))
    return Slot(
        name,
        role,
        index,
        presence,
        line,
        dtypes=_pooled(dtypes),
        formats=_pooled(_listed(slots, key, "Format", format_named) for slots in layers),
        dtypes_by_product={product: _pooled([listed]) for product, listed in by_product},
        dtype_columns={product: listed.names for product, listed in by_product if listed.aligned},
        value_dependent="ValueDepend" in calls.arguments,
    )


class _Listed(NamedTuple):
    names: tuple[str, ...] = ()  # with repeats; none unless all are known
    aligned: bool = False  # with the lists of the other slots


def _listed(layers: list[_Slots], key: tuple[Role, str], what: str, named: Callable[[str], str | None]) -> _Listed:
    """The dtypes or formats of a slot, from the first layer that gives them."""
    for calls in (slots[key] for slots in layers if key in slots):
        if (given := calls.first(what, f"{what}List")) is not None:
            members = given if isinstance(given, list) else [given]
            if len(members) == 1 and isinstance(members[0], list):
                members = members[0]
            if len(members) == 2 and isinstance(members[0], int):
                members = construct(members)  # `{count, dtype}`
            if members is UNKNOWN or not all(isinstance(member, str) for member in members):
                return _Listed()
            names = tuple(filter(None, map(named, members)))
            aligned = what in calls.arguments and not isinstance(members, Choices)
            return _Listed(names, aligned) if len(names) == len(members) else _Listed()
        if isinstance(followed := calls.first("Follow"), str):
            return _listed(layers, ("input", followed), what, named)
    return _Listed()


def _pooled(listed: Iterable[_Listed]) -> tuple[str, ...]:
    """The union of the lists, which is unknown (empty) if any of them is."""
    lists = [each.names for each in listed]
    return tuple(dict.fromkeys(name for names in lists for name in names)) if all(lists) else ()


def attr_type(kind: str) -> str | None:
    """`list_int` for `ListInt`."""
    return "_".join(re.findall(r"[A-Z][a-z]*", kind)).lower() or None


def attr_default(kind: str, value: Value) -> Default:
    """The value of an attribute whose type is `Int`, `ListFloat` and so on; None if it is not known."""
    if isinstance(value, Enumerator):
        dtype = dtype_named(value) if value.startswith("DT_") else None
        value = DTYPES[dtype].value if dtype else UNKNOWN
    if kind.startswith("List"):
        return tuple(value) if isinstance(value, list) and all(map(is_number, value)) else None
    if isinstance(value, str):
        return str(value)
    convert: Callable[[Value], Default] = {"Bool": bool, "Float": float}.get(kind, lambda number: number)
    return convert(value) if is_number(value) else None
