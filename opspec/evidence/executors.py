"""The inputs of an ATK case that its Python executor replaces before the call. The code is parsed, never run."""

import ast
import warnings
from collections.abc import Collection, Iterator, Set
from typing import NamedTuple

_HOLDERS = ("kwargs", "args", "input_args")
_MOVING = ("pop", "insert", "remove", "update")


class Changes(NamedTuple):
    keys: frozenset[object] = frozenset()  # names and positions; None for one that is computed

    def touches(self, name: str, positions: Set[int]) -> bool:
        return None in self.keys or name in self.keys or not self.keys.isdisjoint(positions)


def changes_of(sources: list[str], registered: Collection[str | None]) -> Changes:
    """What the classes that are registered under these names change."""
    keys: set[object] = set()
    for source in sources:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                module = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            return Changes(frozenset([None]))
        for method in _methods(module, registered):
            keys.update(key for node in ast.walk(method) for key in _changed(node))
    return Changes(frozenset(keys))


def _methods(module: ast.Module, registered: Collection[str | None]) -> Iterator[ast.FunctionDef]:
    """`__call__` is left out: it computes the reference, and does not prepare the call."""
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            words = (part for decorator in node.decorator_list for part in ast.walk(decorator))
            if any(isinstance(word, ast.Constant) and word.value in registered for word in words):
                yield from (each for each in node.body if isinstance(each, ast.FunctionDef) and each.name != "__call__")


def _changed(node: ast.AST) -> Iterator[object]:
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            while isinstance(node, ast.Subscript | ast.Attribute):  # as in `kwargs["size"][0] = 1`
                if isinstance(node, ast.Subscript) and _is_holder(node.value):
                    yield _key(node.slice)
                node = node.value
        case ast.Call(ast.Attribute(holder, method), [key, *_]) if method in _MOVING and _is_holder(holder):
            yield _key(key)


def _key(node: ast.expr) -> object:
    if isinstance(node, ast.UnaryOp):  # counted from the end, where the outputs are
        return "an output"
    return node.value if isinstance(node, ast.Constant) else None


def _is_holder(node: ast.expr) -> bool:
    return getattr(node, "attr", getattr(node, "id", None)) in _HOLDERS
