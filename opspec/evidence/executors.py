"""The inputs of an ATK case that its Python executor replaces before the call. The code is parsed, never run."""

import ast
import warnings
from collections.abc import Collection, Iterable, Iterator, Set
from typing import NamedTuple

_HOLDERS = ("kwargs", "args", "input_args")
_MOVING = ("pop", "insert", "remove", "update")
_REFERENCE_DEVICES = ("cpu", "gpu", "npu")  # The API itself is called on "pyaclnn".
_SAME_DTYPE = ("npu", "cpu", "contiguous", "clone", "detach")


class Changes(NamedTuple):
    keys: frozenset[object] = frozenset()  # names and positions; None for one that is computed
    reshaped: frozenset[object] = frozenset()  # those of other tensors, which are replaced but keep their dtype

    def touches(self, name: str, positions: Set[int]) -> bool:
        return None in self.keys or not self.keys.isdisjoint({name, *positions})

    def reshapes(self, name: str, positions: Set[int]) -> bool:
        return not self.reshaped.isdisjoint({name, *positions})


def changes_of(sources: list[str], registered: Collection[str | None]) -> Changes:
    """What the classes that are registered under these names change."""
    found: set[tuple[object, bool]] = set()
    for source in sources:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                module = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            return Changes(frozenset([None]))
        for method in _methods(module, registered):
            found.update(_Method(method).changes())
    return Changes(*(frozenset(key for key, kept in found if kept is wanted) for wanted in (False, True)))


def _methods(module: ast.Module, registered: Collection[str | None]) -> Iterator[ast.FunctionDef]:
    """`__call__` is left out: it computes the reference, and does not prepare the call."""
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            words = (part for decorator in node.decorator_list for part in ast.walk(decorator))
            if any(isinstance(word, ast.Constant) and word.value in registered for word in words):
                yield from (each for each in node.body if isinstance(each, ast.FunctionDef) and each.name != "__call__")


def _for_aclnn(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a method, without the branches for the devices that compute the reference."""
    yield node
    children: Iterable[ast.AST] = ast.iter_child_nodes(node)
    match node:
        case ast.If(ast.Compare(ast.Attribute(attr="device"), [ast.Eq() | ast.In()], [devices]), _, otherwise):
            names = devices.elts if isinstance(devices, ast.List | ast.Tuple | ast.Set) else [devices]
            if all(isinstance(name, ast.Constant) and name.value in _REFERENCE_DEVICES for name in names):
                children = otherwise
    for child in children:
        yield from _for_aclnn(child)


class _Method:
    def __init__(self, method: ast.FunctionDef) -> None:
        self._nodes = list(_for_aclnn(method))
        self._stores = {
            id(each.targets[0]): each.value
            for each in self._nodes
            if isinstance(each, ast.Assign) and len(each.targets) == 1
        }
        named: dict[str, list[ast.expr | None]] = {}
        for node in self._nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
                named.setdefault(ast.unparse(node), []).append(self._stores.get(id(node)))
        self._aliases = {name: values[0] for name, values in named.items() if len(values) == 1}

    def changes(self) -> Iterator[tuple[object, bool]]:
        """Each input that is changed, and whether it keeps its dtype."""
        for node in self._nodes:
            value = self._stores.get(id(node)) if isinstance(node, ast.Subscript) and _is_holder(node.value) else None
            for key in _changed(node):
                if not (value and self._is_input(value, key)):
                    yield key, value is not None and self._keeps_dtype(value, key)

    def _meant(self, node: ast.expr) -> ast.expr:
        is_name = isinstance(node, ast.Name | ast.Attribute)
        return (is_name and self._aliases.get(ast.unparse(node))) or node

    def _is_input(self, node: ast.expr, key: object) -> bool:
        node = self._meant(node)
        return (
            key is not None and isinstance(node, ast.Subscript) and _is_holder(node.value) and _key(node.slice) == key
        )

    def _keeps_dtype(self, node: ast.expr, key: object) -> bool:
        """As `torch.ones(size, dtype=old.dtype).npu()` and `new.to(old.dtype)` do."""
        node = self._meant(node)
        while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _SAME_DTYPE:
            node = node.func.value
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
            return False
        given = [each.value for each in node.keywords if each.arg == "dtype"] + node.args[: node.func.attr == "to"]
        dtypes = (each for each in map(self._meant, given) if isinstance(each, ast.Attribute) and each.attr == "dtype")
        return any(self._is_input(each.value, key) for each in dtypes)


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
