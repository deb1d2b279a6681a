"""Index notation. Mostly a subscript only says "for each element"; here is what it means where it says more."""

import math
from typing import Protocol

from opspec.formula.binding import Names, summed_letter
from opspec.formula.nodes import Big, Call, Const, Node, Op, Symbol, Unread, Var, children, op
from opspec.formula.statements import Range


class _Lowering(Protocol):
    def lower(self, node: Node) -> Node: ...
    def bound(self, node: Node) -> Node: ...


def is_letter(node: Node, names: Names) -> bool:
    return isinstance(node, Symbol) and not node.scripts and not node.brackets and node.name in names.letters


def is_elementwise(target: Symbol | Call, value: Node, names: Names) -> bool:
    """Whether the indices can be dropped: there is one outside any sum, and each sum uses only its own."""

    def letters(node: Node) -> set[Node] | None:
        if isinstance(node, Symbol):
            indices = names.use(node).indices
            if len(indices) == 1 and isinstance(indices[0], Const):
                return set()
            return set(indices) if len(indices) < 2 and all(is_letter(each, names) for each in indices) else None
        if isinstance(node, Big):
            own = {Symbol(letter) for letter in map(summed_letter, node.below) if letter}
            inner = letters(node.body)
            if inner is None or len(own | inner) > 1 or isinstance(node.above, Const) or _uses(node.body, own):
                return None
            return set()
        found: set[Node] = set()
        for child in children(node):
            if (more := letters(child)) is None:
                return None
            found |= more
        return found

    left, right = letters(target), letters(value)
    return left is not None and right is not None and len(left | right) < 2 and not _uses(value, left | right)


def _uses(node: Node, letters: set[Node] | set[Symbol]) -> bool:
    """Whether one of the letters is a value there, and not only a subscript."""
    if isinstance(node, Symbol):
        return node in letters
    if isinstance(node, Call) and len(node.args) == 1 and node.args[0] in letters:  # `x(i)`
        return False
    return any(_uses(child, letters) for child in ((node.body,) if isinstance(node, Big) else children(node)))


class Indices:
    """The letters of one statement. Each becomes an array of its values, on an axis of its own."""

    def __init__(self, names: Names, ranges: dict[str, Range], lowering: _Lowering, has_rows: bool) -> None:
        self._has_rows = has_rows  # Then `x_i` is a row, and not only an element of a vector.
        self._names = names
        self._ranges = ranges
        self._lower = lowering.lower
        self._bound = lowering.bound
        self._sizes: dict[str, Node] = {}  # as the tensors give them
        self._bounds: dict[str, Node] = {}  # as the formula does
        self._letters: list[str] = []
        self._from_one: set[str] = set()
        self._values: set[str] = set()
        self._open: list[str] = []

    def knows(self, node: Node) -> bool:
        return isinstance(node, Symbol) and node == Symbol(node.name) and node.name in self._open

    def open_target(self, indices: tuple[Node, ...]) -> list[Node]:
        if not all(is_letter(each, self._names) for each in indices) or len(set(indices)) < len(indices):
            raise Unread("only distinct index letters can stand on the left side")
        letters = [each.name for each in indices if isinstance(each, Symbol)]
        for letter in letters:
            span = self._ranges.get(letter)
            self._enter(letter, span.first if span else None, span.last if span else None)
        return [Var(self._names.index_key(letter)) for letter in letters]

    def value(self, letter: str) -> Node:
        if any(param.role == "output" and "complex64" in param.dtypes for param in self._names.params.values()):
            raise Unread(f"{letter} may be an index or the imaginary unit")
        self._values.add(letter)
        return Var(self._names.index_key(letter))

    def element(self, tensor: Node, indices: tuple[Node, ...]) -> Node:
        lowered: list[Node] = []
        for axis, index in enumerate(indices):
            if isinstance(index, Symbol) and self.knows(index):
                self._sizes.setdefault(index.name, op("dim", tensor, Const(axis)))
                lowered.append(Var(self._names.index_key(index.name)))
            else:
                lowered.append(self._lower(index))
        return op("rows" if self._has_rows and len(indices) == 1 else "at", tensor, *lowered)

    def over(self, big: Big) -> Node:
        letters = [summed_letter(each) for each in big.below]
        if not letters or None in letters or any(isinstance(each, Op) and each.name == "in" for each in big.below):
            raise Unread("cannot tell over which values this index runs")
        for letter, below in zip(letters, big.below, strict=True):
            self._enter(str(letter), below.args[1] if isinstance(below, Op) else None, big.above)
        body = self._lower(big.body)
        for _ in letters:
            body = op("over", Const(big.name), Var(self._names.index_key(self._open.pop())), body)
        return body

    def extents(self) -> tuple[tuple[str, Node], ...]:
        if not self._letters:
            raise Unread("a computed index needs an index letter, as in y_i = x_{indices_i}")
        found = []
        for letter in self._letters:
            if letter in self._from_one & self._values:
                raise Unread(f"{letter} is counted from 1, so it can only be a subscript")
            if not (extent := self._bounds.get(letter) or self._sizes.get(letter)):
                raise Unread(f"the page gives no range for {letter}; write ', {letter} = 0, 1, \\ldots, LAST'")
            found.append((self._names.index_key(letter), extent))
        return tuple(found)

    def _enter(self, letter: str, first: Node | None, last: Node | None) -> None:
        if letter in self._open:
            raise Unread(f"the index {letter} is used for two things")
        if first not in (None, Const(0), Const(1)):
            raise Unread(f"the index {letter} must start at 0 or 1")
        if last == Const(math.inf):
            raise Unread("an infinite series cannot be summed")
        if first == Const(1):
            self._from_one.add(letter)
        if last is not None and whole_length(first, last, self._names) is None:
            bound = self._bound(last) if first == Const(1) else op("+", self._bound(last), Const(1))
            if self._bounds.setdefault(letter, bound) != bound:
                raise Unread(f"the index {letter} has two ranges")
        self._open.append(letter)
        if letter not in self._letters:
            self._letters.append(letter)


def whole_length(first: Node | None, last: Node, names: Names) -> Symbol | None:
    """The `N` of `0 … N - 1` or `1 … N`, if it is only a name for the length of an axis."""
    if isinstance(last, Op) and last.name == "-" and last.args[1] == Const(1) and first == Const(0):
        last = last.args[0]
    is_name = isinstance(last, Symbol) and len(last.name) == 1 and not last.brackets and last not in names.subscripts
    return last if is_name and isinstance(last, Symbol) and not names.param(names.use(last)) else None
