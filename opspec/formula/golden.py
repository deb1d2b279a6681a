"""The text of a `golden.py`: for each operator or API its reference and its test data, as TTK calls them."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from opspec.expr.types import TENSORS, Kind
from opspec.formula.binding import identifier
from opspec.formula.code import Coder, literal
from opspec.formula.convention import Convention
from opspec.formula.domains import domains_of
from opspec.formula.lines import INDENT, comment, folded
from opspec.formula.program import Program
from opspec.formula.stamp import stamped
from opspec.spec.model import Param

_HELPER = re.compile(r"(?<![\w.])_[A-Za-z]\w*")
_WIDENED_IN_A_LINE = 4


def golden_text(references: Sequence[tuple[Program, Convention]], *, with_data: bool = True) -> str:
    tables: dict[str, dict[str, dict[str, str]]] = {"__golden__": {}, "__input__": {}}
    lines: list[str] = []
    taken: set[str] = set()
    for program, convention in references:
        name = identifier(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", convention.name).lower())
        while name in taken:
            name += "_"
        taken.add(name)
        writer = _Writer(program, convention)
        mode = "aclnn" if program.spec.layer == "aclnn" else "kernel"
        for role, body in (("golden", list(writer.golden())), ("input", list(writer.data() if with_data else ()))):
            if body:
                tables[f"__{role}__"].setdefault(mode, {})[convention.name] = f"{name}_{role}"
                lines += ["", "", *writer.head(f"{name}_{role}"), *body]
    code = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    helpers = _helpers_for(code)
    imports = ["import math"] * any("math." in each for each in helpers)
    imports += ["from collections import namedtuple"] * ("= namedtuple(" in code)
    registered = [f"{table} = {literal(entries)}" for table, entries in tables.items() if entries]
    lines = ["", *imports, "from typing import Any", "", "import numpy as np", "", *registered, *lines]
    text = "\n\n\n".join(["\n".join(each for line in lines for each in folded(line)), *helpers]) + "\n"
    return stamped(text)


@cache
def _runtime() -> dict[str, str]:
    source = files(__package__).joinpath("runtime.py").read_text("utf-8")
    lines = source.split("\n")
    defined = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return {node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno]) for node in defined}


def _helpers_for(code: str) -> list[str]:
    runtime, needed, waiting = _runtime(), set[str](), [code]
    while waiting:
        names = set(_HELPER.findall(waiting.pop())) & runtime.keys() - needed
        needed |= names
        waiting += (runtime[name] for name in names)
    return [text for name, text in runtime.items() if name in needed]


class _Writer:
    def __init__(self, program: Program, convention: Convention) -> None:
        self._program = program
        self._convention = convention
        self._keys = {param.name: key for key, param in program.params.items()}
        self._positional = [self._keys[name] if name else f"_{at}" for at, name in enumerate(convention.positional)]
        self._is_api = program.spec.layer == "aclnn"
        self._coder = Coder()

    def head(self, function: str) -> Iterator[str]:
        params = [self._program.params.get(key) for key in self._positional]
        required = max((at + 1 for at, param in enumerate(params) if param and not param.optional), default=0)
        items = [key if at < required else f"{key}=None" for at, key in enumerate(self._positional)]
        keywords = {word: self._keys[name] for word, name in self._convention.keywords.items()}
        items += [f"{key}={self._default(word, key)}" for word, key in keywords.items() if word == key]
        yield '@np.errstate(all="ignore")'
        yield f"def {function}({', '.join([*items, '**kwargs'])}):"
        for word, key in keywords.items():
            if word != key:
                yield f"{INDENT}{key} = kwargs.get({literal(word)}, {self._default(word, key)})"

    def _default(self, word: str, key: str) -> str:
        return literal(self._convention.defaults.get(word, self._program.params[key].default))

    def golden(self) -> Iterator[str]:
        program = self._program
        yield from comment(f"{program.spec.name}, from {Path(program.spec.doc).name}", INDENT)
        for key, param in program.params.items():
            if key in self._positional and param.default is not None and param.role != "output":
                yield f"{INDENT}{key} = {literal(param.default)} if {key} is None else {key}"
        asked = [self._keys.get(name or "", "") for name in self._convention.results]
        order = [*asked, *(key for key in program.results if key not in asked)]
        yield f"{INDENT}dtypes = [{', '.join(self._dtype(at, key) for at, key in enumerate(order))}]"
        values = [self._coder.text(program.results[key]) if key in program.results else "None" for key in order]
        if program.members:
            yield from self._for_each_member(values)
            values = [f"[each[{at}] for each in results]" for at in range(len(values))]
        else:
            yield from self._computation(INDENT)
        casts = ", ".join(f"_cast({value}, dtypes[{at}])" for at, value in enumerate(values))
        if order != asked:  # An input that the formula updates is compared too, by its name.
            fields = " ".join(identifier(program.params[key].name if key else "_") for key in order)
            yield f'{INDENT}named = namedtuple("Results", "{fields}", rename=True)'
            yield f"{INDENT}return named({casts})"
        elif self._is_api and len(order) > 1:
            yield f"{INDENT}results = [{casts}]"
            yield f"{INDENT}return [each for each in results if each is not None]"
        else:
            yield f"{INDENT}return {casts if len(order) == 1 else f'[{casts}]'}"

    def _for_each_member(self, values: list[str]) -> Iterator[str]:
        program = self._program
        inputs = ", ".join(dict.fromkeys([*program.members, *program.wide]))
        members = ", ".join(program.members)
        yield from ("", f"{INDENT}def member({inputs}):", *self._computation(INDENT * 2))
        yield from (f"{INDENT * 2}return [{', '.join(values)}]", "")
        targets = members if len(program.members) > 1 else f"({members},)"
        yield f"{INDENT}results = [member({inputs}) for {targets} in _members({members})]"

    def _computation(self, indent: str) -> Iterator[str]:
        program = self._program
        lists = [key for key in program.wide if program.params[key].kind is Kind.TENSOR_LIST and not program.members]
        yield from (f"{indent}{key} = [_wide(each) for each in {key}]" for key in lists)
        plain = [key for key in program.wide if key not in lists]
        for start in range(0, len(plain), _WIDENED_IN_A_LINE):
            names = ", ".join(plain[start : start + _WIDENED_IN_A_LINE])
            yield f"{indent}{names} = " + (f"map(_wide, ({names}))" if "," in names else f"_wide({names})")
        yield from self._coder.lines(program.steps, indent)

    def _dtype(self, position: int, key: str) -> str:
        """Code for a tensor or a name that has the result's dtype."""
        if key not in self._program.results:
            return "None"
        param = self._program.params[key]
        if self._is_api or param.role != "output":
            return key
        return f"_output_dtype(kwargs, {position}, {self._usual_dtype(param)})"

    def _usual_dtype(self, output: Param) -> str:
        if len(output.dtypes) == 1:
            return literal(output.dtypes[0])
        spec = self._program.spec
        inputs = [p for p in spec.params if p.kind in TENSORS and p.role != "output" and not p.optional]
        rules = {rule.expr for rule in spec.rules}
        tied = [p for p in inputs if f"dtype({output.name}) == dtype({p.name})" in rules]
        alike = tied or [p for p in inputs if not output.dtypes or set(p.dtypes) <= set(output.dtypes)]
        return self._keys[alike[0].name] if alike else literal((*output.dtypes, "float32")[0])

    def data(self) -> Iterator[str]:
        """In place, as TTK wants it for an API. For an operator it takes what is returned."""
        domains = domains_of(self._program)
        for key, domain in domains.items():
            arguments = [key, self._coder.text(domain.low), self._coder.text(domain.high)]
            arguments += [f"gap={domain.gap}"] * bool(domain.gap) + ["whole=True"] * domain.whole
            yield f"{INDENT}_draw({', '.join(arguments)})"
        if domains and not self._is_api:
            yield f"{INDENT}return [{', '.join(self._positional)}]"
