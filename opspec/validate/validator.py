"""One generated function that checks a Python call against all the rules of a spec.

It only finds out whether anything is wrong. If so, or if the call is unusual, `Checker` takes over and says what.
"""

import sys
from collections.abc import Callable
from typing import Any, Protocol

from msgspec.structs import replace

from opspec.errors import OpspecError
from opspec.expr.lower import Program
from opspec.expr.nodes import Apply, Arg, Expr, Index, Over, Var, arguments, walk
from opspec.expr.runtime import Undecided
from opspec.expr.types import TENSORS, Kind
from opspec.spec.call import Argument, Tensor, Verdict
from opspec.spec.model import OpSpec, Param, Rule, Statement
from opspec.validate import arrays
from opspec.validate.arguments import ArgumentReader
from opspec.validate.checker import Checker
from opspec.validate.descriptions import dtype_of
from opspec.validate.errors import InvalidCall
from opspec.validate.facts import facts_of, negative_shapes


class Validator(Protocol):
    unread: tuple[Statement, ...]  # The clauses of the page that it does not check.
    note: str | None  # As in a verdict.

    def __call__(self, *args: Any, **kwargs: Any) -> None: ...


class _DtypeNames(dict[object, str]):
    """Names by dtype object, since asking a NumPy dtype for its name takes longer than a whole check."""

    def __missing__(self, dtype: object) -> str:
        self[dtype] = dtype_of(dtype)
        return self[dtype]


_DTYPE_NAMES = _DtypeNames()
_ARRAY_TYPES: set[type] = set()  # Filled as they are met, because we import none of their libraries.


def validator(spec: OpSpec, soc: str | None = None, *, contents: bool = True) -> Validator:
    """A function that takes the operator's arguments, and raises `InvalidCall` unless the page allows them.

    Outputs may be left out. Without `soc`, only the rules that hold on every product apply. With `contents` false,
    the rules about the elements of arrays are left undecided.
    """
    if not isinstance(spec, OpSpec):
        raise OpspecError(f"expected a spec, as opspec.load returns, not {type(spec).__name__}")
    return _Builder(spec, soc, contents).build()


def tensors_read_by(function: str, rule: Expr) -> set[str]:
    """The parameters to whose tensors a rule applies a built-in, directly or as members of a list."""
    nodes = walk(rule)
    lists = {node.var: arguments(node.source) for node in nodes if isinstance(node, Over)}
    found: set[str] = set()
    for node in nodes:
        match node:
            case Apply(name, (Arg(parameter) | Index(Arg(parameter)),)) if name == function:
                found.add(parameter)
            case Apply(name, (Var(variable),)) if name == function:
                found.update(lists[variable])
    return found


class _Builder:
    def __init__(self, spec: OpSpec, soc: str | None, contents: bool) -> None:
        self.spec = spec
        self.checker = Checker(spec, soc)
        self.outputs = frozenset(param.name for param in spec.params if param.role == "output")
        self.with_strides = self._read_by("contiguous") | self._read_by("strides")
        self.with_contents = self._read_by("values") if contents else set()
        self.reader = ArgumentReader(spec, skip_contents=self._tensors() - self.with_contents)
        self.program = Program()
        self._checkers: dict[frozenset[str], Checker] = {}

    def _tensors(self) -> set[str]:
        return {param.name for param in self.spec.params if param.kind in TENSORS}

    def _read_by(self, function: str) -> set[str]:
        return {name for rule in self.checker.rules for name in tensors_read_by(function, rule.tree)}

    def build(self) -> Validator:
        params, constant = self.spec.params, self.program.constant
        given = [f"g{number}" for number in range(len(params))]
        in_full = f"return {constant(self.check_in_full)}([{', '.join(given)}], others)"
        body = [f"if others or {not self.checker.supported}: {in_full}", "try:", " pass"]
        body += [f" {line}" for param, source in zip(params, given, strict=True) for line in self._read(param, source)]
        body.append(f"except {constant((OpspecError, Undecided))}: {in_full}")
        body += [line for rule in self.checker.rules for line in self._test(rule, in_full)]
        function = self.program.function(", ".join([*(f"{name}=None" for name in given), "**others"]), body)
        validate = _with_names(function, self.spec)
        validate.unread, validate.note = self.spec.unread_on(self.checker.soc), self.checker.note
        return validate

    def _read(self, param: Param, source: str) -> list[str]:
        local, constant = self.program.local(param.name), self.program.constant
        general = f"{local} = None if {source} is None else {constant(self._general_reader(param))}({source})"
        if param.kind is not Kind.TENSOR:
            return [general]
        strides = f"{constant(arrays.strides)}({source})" if param.name in self.with_strides else "None"
        data = f"{constant(arrays.contents)}({source})" if param.name in self.with_contents else "None"
        fields = f"{source}.shape, {constant(_DTYPE_NAMES)}[{source}.dtype], None, {strides}, {data}"
        return [
            f"if type({source}) in {constant(_ARRAY_TYPES)}: {local} = {constant(Tensor)}({fields})",
            f"else: {general}",
        ]

    def _general_reader(self, param: Param) -> Callable[[object], Any]:
        read: Callable[[object], Argument] = self.reader.readers[param.name]
        if param.kind not in TENSORS:
            return lambda value: facts_of(read(value))

        def read_tensors(value: object) -> Any:
            if arrays.is_plain_array(value):
                _ARRAY_TYPES.add(type(value))
            argument = read(value)
            if negative_shapes(argument):
                raise Undecided
            return facts_of(argument)

        return read_tensors

    def _test(self, rule: Rule, in_full: str) -> list[str]:
        code, guard = self.program.lower(rule.tree, self.spec.kinds)
        outputs = [f"{self.program.local(name)} is not None" for name in arguments(rule.tree) if name in self.outputs]
        return [
            f"if {' and '.join([*outputs, guard])}:",
            " try:",
            f"  if not {code}: {in_full}",
            " except UNDECIDED: pass",
        ]

    def check_in_full(self, values: list[object], others: dict[str, object]) -> None:
        given = {param.name: value for param, value in zip(self.spec.params, values, strict=True)}
        try:
            read = self.reader.read(given | others)
        except OpspecError as error:
            raise InvalidCall(self.spec.name, Verdict.unreadable(error)) from None
        verdict = self._checker_without(frozenset(name for name in self.outputs if read[name] is None)).check(read)
        if verdict.status != "ok":
            raise InvalidCall(self.spec.name, verdict) from None

    def _checker_without(self, outputs: frozenset[str]) -> Checker:
        """An output that is left out is for the framework to allocate, so no rule about it applies."""
        if outputs not in self._checkers:
            rules = tuple(rule for rule in self.checker.rules if outputs.isdisjoint(arguments(rule.tree)))
            self._checkers[outputs] = Checker(replace(self.spec, rules=rules), self.checker.soc)
        return self._checkers[outputs]


def _with_names(function: Any, spec: OpSpec) -> Validator:
    """Gives the compiled function the page's parameter names, which thus never appear in source."""
    names = tuple(sys.intern(param.name) for param in spec.params)
    code = function.__code__
    function.__code__ = code.replace(co_varnames=names + code.co_varnames[len(names) :])
    function.__name__ = function.__qualname__ = spec.name
    function.__doc__ = f"Raises InvalidCall unless {spec.doc} allows these arguments."
    return function  # type: ignore[no-any-return]
