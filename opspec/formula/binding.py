"""What each symbol is: a parameter or an intermediate, at which step of an update, and with which indices."""

import keyword
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from opspec.expr.types import TENSORS
from opspec.formula.legends import Legend
from opspec.formula.nodes import Big, Call, Const, Node, Op, Symbol, Unread, walk
from opspec.formula.statements import Assignment
from opspec.sources.matching import fold
from opspec.spec.model import OpSpec, Param

_STEPS = {Symbol("t"): "t", Symbol("new"): "new", Symbol("old"): "old"} | {
    Op(sign, (Symbol("t"), Const(1))): name for sign, name in (("+", "next"), ("-", "before"))
}
_SYNONYMS = {"eps": "epsilon", "lambd": "lambda", "lr": "learningrate"}
_THE_INPUT = ("x", "self", "input")
_USUAL_INDICES = "ijkn"
_RESERVED = {
    "np",
    "math",
    "Any",
    "namedtuple",
    "map",
    "sum",
    "kwargs",
    "dtypes",
    "grid",
    "member",
    "results",
    "named",
    "each",
}


class Use(NamedTuple):
    name: str  # with the subscripts that belong to it, as in `x_1`
    step: str  # of an update, as in `m_{t-1}`
    indices: tuple[Node, ...]


def identifier(name: str) -> str:
    """Any text as a Python name that hides nothing which the generated file uses."""
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:80]
    plain = plain if plain[:1].isalpha() else f"v{plain}"
    return f"{plain}_" if keyword.iskeyword(plain) or plain in _RESERVED else plain


def stem(name: str) -> str:
    """What `var`, `varRef`, `var_new` and `outVar` have in common."""
    return re.sub(r"^(?:out(?!put)|new|next)(?=.)|(?<=.)(?:optional|ref|out|new)+$", "", fold(name))


def _loose(name: str) -> str:
    folded = re.sub(r"(?<=.)(?:optional|ref)+$", "", fold(name))
    return _SYNONYMS.get(folded, folded)


def summed_letter(below: Node) -> str | None:
    """The `i` of `i`, `i = 0` and `i ∈ axis`."""
    if isinstance(below, Op) and below.name in ("==", "in"):
        below = below.args[0]
    return below.name if isinstance(below, Symbol) and len(below.name) == 1 and not below.scripts else None


class Names:
    """A variable's key is its name in the generated code."""

    def __init__(
        self,
        spec: OpSpec,
        assignments: list[Assignment],
        ranged: set[str],
        stated: list[Legend],
        commented: list[Legend],
    ) -> None:
        self._params = {param.name: param for param in spec.params}
        self._folded = set(map(fold, self._params))
        self._taken: dict[tuple[str, str], str] = {}
        self._keys: set[str] = set()
        self.params = {self._key("param", param.name): param for param in spec.params}
        values = [each.value for each in assignments if not isinstance(each.value, Unread)]
        read = list(walk(*values, *(each.condition for each in assignments)))
        nodes = [*read, *walk(*(target for each in assignments for target in each.targets))]
        self.letters = (_index_letters(nodes) | ranged) - set(self._params)
        symbols = [node.head if isinstance(node, Call) else node for node in nodes if isinstance(node, Symbol | Call)]
        self._written = {self.use(symbol).name for symbol in symbols}
        self.subscripts = {index for symbol in symbols for index in self.use(symbol).indices}
        self._legends: dict[tuple[str, str], Param] = {}
        self.calls: dict[str, tuple[Call, Param]] = {}  # outputs that the table names as `f(x)`
        self._add_legends(stated, commented)
        self._updated = {
            (use.name, use.step)
            for each in assignments
            for target in each.targets
            if isinstance(target, Symbol) and (use := self.use(target)).step and not self._reads(each, use)
        }
        self.bases: dict[str, str] = {}  # the key that an updated value's key is a step of
        self._old_steps: dict[str, str] = {}
        self._assigned = {self.use(t).name for each in assignments for t in each.targets if isinstance(t, Symbol)}
        self._bind_the_input([self.use(node) for node in read if isinstance(node, Symbol)])

    def use(self, symbol: Symbol) -> Use:
        words = [_word(script) for script in symbol.scripts]
        whole = "_".join([symbol.name, *map(str, words)])
        if None not in words and fold(whole) in self._folded:
            return Use(whole, "", symbol.brackets)
        name, step, indices = symbol.name, "", list[Node]()
        for script, word in zip(symbol.scripts, words, strict=True):
            if script in _STEPS:
                step = _STEPS[script]
            elif word is None or (isinstance(script, Const) and indices and script.value != word):
                indices.append(script)
            elif isinstance(script, Symbol) and len(word) <= 3 and set(word) <= self.letters:
                indices += map(Symbol, word)
            else:
                name += f"_{word}"
        return Use(name, step, (*indices, *symbol.brackets))

    def param(self, use: Use) -> Param | None:
        for name in (use.name, fold(use.name)):
            if found := self._legends.get((name, use.step)) or self._legends.get((name, "")):
                return found
        claimed = {param.name for param in self._legends.values() if param.role == "output"}
        if use.name in self._params:
            return None if use.name in claimed else self._params[use.name]
        for spell in (fold, _loose):
            alike = [param for name, param in self._params.items() if spell(name) == spell(use.name)]
            # `L` and `l` are two symbols where both occur.
            if len(alike) == 1 and not (len(use.name) == 1 and alike[0].name in self._written):
                return alike[0]
        return None

    def key(self, use: Use) -> str:
        param = self.param(use)
        base = self._key("param", param.name) if param else self._key("symbol", use.name)
        if not use.step or (param and param.role == "output"):
            return base
        if (use.name, use.step) in self._updated:
            self.bases[key := self._key("step", f"{base}_{use.step}")] = base
            return key
        if self._old_steps.setdefault(base, use.step) != use.step:
            raise Unread(f"{use.name} is read at two earlier steps, but the operator gets only one")
        return base

    def key_of(self, param: Param) -> str:
        return self._key("param", param.name)

    def function_key(self, name: str) -> str:
        return self.key_of(self.calls[fold(name)][1]) if fold(name) in self.calls else self._key("function", name)

    def index_key(self, letter: str) -> str:
        return self._key("index", letter)

    def _key(self, kind: str, name: str) -> str:
        entry = (kind, name if kind == "param" else name.replace("_", ""))
        if entry not in self._taken:
            key = identifier(name)
            while key in self._keys or key in _RESERVED:
                key += "_"
            self._taken[entry] = key
            self._keys.add(key)
        return self._taken[entry]

    def _reads(self, assignment: Assignment, use: Use) -> bool:
        nodes = () if isinstance(assignment.value, Unread) else walk(assignment.value)
        return any(isinstance(node, Symbol) and self.use(node)[:2] == use[:2] for node in nodes)

    def _add_legends(self, stated: list[Legend], commented: list[Legend]) -> None:
        """Tables are copied from other pages, so a name in use outranks a legend that gives it to another parameter."""
        written = {fold(name) for name in self._written}
        claims: dict[tuple[str, str], set[str]] = defaultdict(set)
        for symbol, param in stated:
            if isinstance(symbol, Call):
                if param.role == "output":
                    self.calls[fold(self.use(symbol.head).name)] = symbol, param
                continue
            use = self.use(symbol)
            is_rival = any(fold(use.name) == fold(name) for name in self._params if name != param.name)
            if fold(use.name) in written and not (is_rival and fold(param.name) in written and not use.step):
                claims[use.name if len(use.name) == 1 else fold(use.name), use.step].add(param.name)
        self._legends = {symbol: self._params[names.pop()] for symbol, names in claims.items() if len(names) == 1}
        for symbol, param in commented:
            if isinstance(symbol, Call):
                self.calls[fold(self.use(symbol.head).name)] = symbol, param
            else:
                self._legends[self.use(symbol)[:2]] = param
        for (name, _), param in list(self._legends.items()):
            if param.role == "output" and fold(name) == fold(param.name):
                self._legends = {symbol: each for symbol, each in self._legends.items() if symbol[0] != name}

    def _bind_the_input(self, uses: list[Use]) -> None:
        """`x`, `self` and `input` all mean the input, where one of them and one tensor are left over."""
        bound = {param.name for use in uses if (param := self.param(use))}
        tensors = [p for p in self._params.values() if p.role != "output" and p.kind in TENSORS and not p.optional]
        left = [param for param in tensors if param.name not in bound]
        loose = {use.name for use in uses if not self.param(use)} - self._assigned
        if len(left) == 1 and len(named := loose & set(_THE_INPUT)) == 1:
            self._legends[named.pop(), ""] = left[0]


def _word(script: Node) -> str | None:
    if isinstance(script, Symbol) and not script.scripts and not script.brackets:
        return script.name
    return str(script.value) if isinstance(script, Const) else None


def _index_letters(nodes: Iterable[Node]) -> set[str]:
    letters = set(_USUAL_INDICES)
    for node in nodes:
        if isinstance(node, Big):
            letters.update(filter(None, map(summed_letter, node.below)))
        elif isinstance(node, Symbol):
            indices = [*node.brackets, *(s for s in node.scripts if isinstance(s, Symbol) and len(s.name) == 1)]
            if node.brackets or len(indices) > 1:
                letters.update(each.name for each in indices if isinstance(each, Symbol) and len(each.name) == 1)
    return letters - {"t"}
