"""The values that a definition computes with, and the bits of the standard library that act on them.

Numbers, strings and containers are Python's own: every container is a list, a map being a list of pairs. An
enumerator is its name. Whatever cannot be worked out is `UNKNOWN`, which spreads to all that is made from it.
"""

import operator
import re
from collections.abc import Callable
from typing import Any, Final

Value = Any
UNKNOWN: Final = object()
MAX_LENGTH = 20_000


class Enumerator(str):
    """A name that the file does not define, such as `DT_FLOAT` or `REQUIRED`."""


class Text(str):
    """A string literal that remembers its line."""

    line = 0


class Choices(list[Value]):
    """A list whose order and repeats mean nothing."""


class Builder:
    """An object whose methods record what a definition says."""

    def call(self, method: str, arguments: list[Value]) -> Value:
        raise NotImplementedError


def _divide(left: Value, right: Value) -> Value:
    return int(left / right) if isinstance(left, int) and isinstance(right, int) else left / right


_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
}


def is_number(value: Value) -> bool:
    return isinstance(value, int | float)


def operate(symbol: str, left: Value, right: Value) -> Value:
    if is_number(left) and is_number(right):
        if symbol in _OPERATORS and (right or symbol not in "/%") and abs(left) < 1e100 > abs(right):
            return _OPERATORS[symbol](left, right)
    elif isinstance(left, str) and isinstance(right, str):
        joins = symbol == "+" and Enumerator not in (type(left), type(right)) and len(left) < MAX_LENGTH
        if joins or symbol in ("==", "!="):
            return _OPERATORS[symbol](left, right)
    return UNKNOWN


def number(literal: str) -> Value:
    digits = literal.lower().replace("'", "")
    if len(digits) > 64:
        return UNKNOWN
    try:
        if "x" in digits or not re.search(r"[.e]", digits):
            return int(digits.rstrip("ul"), 16 if "x" in digits else 10)
        return float(digits.rstrip("fl"))
    except ValueError:
        return UNKNOWN


def _entry(table: list[Value], key: Value) -> Value:
    return next((pair for pair in table if isinstance(pair, list) and len(pair) == 2 and pair[0] == key), UNKNOWN)


def item(container: Value, key: Value) -> Value:
    """`container[key]`, for a sequence or a map."""
    if not isinstance(container, list):
        return UNKNOWN
    if isinstance(key, int):
        return container[key] if 0 <= key < len(container) else UNKNOWN
    return item(_entry(container, key), 1)


def set_item(container: Value, index: Value, value: Value) -> None:
    """`container[index] = value`. An array's declared size is not read, so it grows as it is filled."""
    if not isinstance(container, list):
        return
    if isinstance(index, int) and 0 <= index < MAX_LENGTH:
        container += [UNKNOWN] * (index + 1 - len(container))
        container[index] = value
    elif isinstance(index, str):
        container.insert(0, [index, value])
    else:
        container.append(UNKNOWN)


def copied(value: Value) -> Value:
    return type(value)(value) if isinstance(value, list) else value


def construct(arguments: list[Value]) -> Value:
    """`std::vector<T>(...)` and the like. An iterator stands for its whole container."""
    if not arguments:
        return []
    if len(arguments) == 2 and isinstance(arguments[0], int):
        return [arguments[1]] * arguments[0] if arguments[0] < MAX_LENGTH else UNKNOWN
    return copied(arguments[0]) if all(argument is arguments[0] for argument in arguments) else UNKNOWN


def call_method(target: Value, method: str, arguments: list[Value]) -> Value:
    if isinstance(target, Builder):
        return target.call(method, arguments)
    if isinstance(target, str):
        return target if method in ("c_str", "data") else UNKNOWN
    if not isinstance(target, list):
        return UNKNOWN
    if method in ("begin", "end", "cbegin", "cend", "data", "reserve"):
        return target
    if method == "size":
        return UNKNOWN if UNKNOWN in target else len(target)
    if method in ("push_back", "emplace_back"):
        target += arguments
    elif method == "insert" and len(target) < MAX_LENGTH:
        added = construct(arguments[1:])
        target += added if isinstance(added, list) else [added]
    elif method == "find" and arguments:
        return _entry(target, arguments[0])
    elif method == "at" and arguments:
        return item(target, arguments[0])
    elif len(arguments) == 1 and isinstance(members := item(target, str(arguments[0])), list):
        # A helper class that crosses named lists, asked for one of them.
        return Choices(members)
    else:
        target.append(UNKNOWN)  # the method may have changed it
    return UNKNOWN
