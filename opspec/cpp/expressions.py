"""A rule's tree as a C++ expression over the value types of `include/opspec`."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from opspec.cpp.catalog import dtype_constant, format_constant
from opspec.cpp.layout import Code, Group, braced, call, flat
from opspec.cpp.spelling import identifier, literal
from opspec.expr import nodes
from opspec.expr.builtins import ON_FLOATS
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Format, Named, SetOf, Var
from opspec.expr.rounding import in_integers
from opspec.expr.typecheck import Kinds, kind_of, kinds_inside
from opspec.expr.types import Kind

TYPES = {
    Kind.TENSOR: "Tensor",
    Kind.TENSOR_LIST: "TensorList",
    Kind.SCALAR: "Scalar",
    Kind.SCALAR_LIST: "ScalarList",
    Kind.INT: "Int",
    Kind.INT_LIST: "IntList",
    Kind.FLOAT: "Float",
    Kind.FLOAT_LIST: "FloatList",
    Kind.BOOL: "Truth",
    Kind.BOOL_LIST: "BoolList",
    Kind.STRING: "String",
    Kind.DTYPE: "Dtype",
    Kind.FORMAT: "Format",
    Kind.OPAQUE: "Opaque",
}
_MEMBERS = {
    "dtype": ".dtype",
    "format": ".format",
    "shape": ".shape",
    "contiguous": ".contiguous",
    "storage_shape": ".storageShape",
    "rank": ".Rank()",
    "numel": ".Numel()",
    "values": ".Values()",
    "len": ".Size()",
}
_FUNCTIONS = {
    "present": "IsPresent",
    "is_public": "IsPublic",
    "promotable": "CanPromote",
    "promote": "Promote",
    "castable": "CanCast",
    "broadcastable": "AreBroadcastable",
    "broadcast": "Broadcast",
    "broadcasts_to": "BroadcastsTo",
    "reduced": "Reduced",
    "axis": "Axis",
    "distinct_axes": "AreDistinctAxes",
    "distinct": "AreDistinct",
    "ascending": "IsAscending",
    "product": "ProductOf",
    "range": "Range",
    "ceil_div": "CeilDiv",
    "abs": "Abs",
    "min": "Min",
    "max": "Max",
    "floor": "Floor",
    "ceil": "Ceil",
    "pow": "Pow",
    "sqrt": "Sqrt",
    "finite": "IsFinite",
    "is_nan": "IsNan",
    "power_of_two": "IsPowerOfTwo",
    "itemsize": "ItemSize",
    "strides": "StridesOf",
    "unknown": "Int",
}
_REAL = (Kind.FLOAT, Kind.SCALAR)


class Binding(IntEnum):
    """How tightly an operator binds. `&&` and `||` are equal here, so that either is bracketed inside the other."""

    LOGIC = 0
    COMPARISON = 1
    SUM = 2
    PRODUCT = 3
    UNARY = 4
    ATOM = 5


class Term(NamedTuple):
    code: Code
    binding: Binding = Binding.ATOM
    bare: bool = False  # a literal of a built-in type, which has none of our operators

    def within(self, binding: int) -> Code:
        return self.code if self.binding >= binding else Group("(", (self.code,), "", ")")


class Translator(NamedTuple):
    kinds: Kinds
    variables: Mapping[str, str]  # the C++ name of each parameter and loop variable
    named: Mapping[str, str] = {}  # and of each named value

    def code(self, node: Expr, kind: Kind | None = None) -> Code:
        """The expression, of the type that `TYPES` gives for its kind, or for a `kind` that it converts to."""
        return self._typed(self._as(node, kind) if kind else self._term(node), kind or self._kind(node)).code

    def inside(self, loop: nodes.Over) -> "Translator":
        variable = identifier(loop.var, [*self.variables.values(), *self.named.values()])
        return Translator(kinds_inside(loop, self.kinds), {**self.variables, loop.var: variable}, self.named)

    def source(self, loop: nodes.Over) -> Code:
        """What a loop runs over. `range(n)` has no kind, so `code` cannot give it."""
        return self._term(loop.source).code

    def _kind(self, node: Expr) -> Kind:
        return kind_of(node, self.kinds)

    def _term(self, node: Expr) -> Term:
        match node:
            case Arg(name) | Var(name):
                return Term(self.variables[name])
            case Named(name):
                return Term(self.named[name])
            case Apply():
                return self._applied(node)
            case Compare():
                return self._compared(node)
            case Const(value):
                return _literal(value)
            case Dtype(name):
                return Term(dtype_constant(name), bare=True)
            case Format(name):
                return Term(format_constant(name), bare=True)
            case nodes.And(items) | nodes.Or(items):
                operands = [self._term(item).within(Binding.COMPARISON) for item in items]
                return Term(Group("", operands, " &&" if isinstance(node, nodes.And) else " ||"), Binding.LOGIC)
            case nodes.Not(operand):
                return _prefixed("!", self._term(operand))
            case nodes.Implies(condition, then):
                return Term(call("Implies", self.code(condition), self.code(then)))
            case nodes.IfElse(condition, then, otherwise):
                kind = self._kind(node)
                branches = (self._as(branch, kind).code for branch in (then, otherwise))
                return Term(call(f"Select<{TYPES[kind]}>", self.code(condition), *branches))
            case nodes.ListOf(items):
                return Term(call("ListOf", *(self._term(item).code for item in items)))
            case nodes.Index(base, index):
                return Term(Group(f"{flat(self.code(base))}[", (self._term(index).code,), "", "]"))
            case nodes.Slice(base, start, stop):
                ends = [self._term(end).code for end in (start or Const(0), stop) if end]
                return Term(call(f"{flat(self.code(base))}.Slice", *ends))
            case nodes.Neg(operand):
                return _prefixed("-", self._operands([operand], self._kind(node))[0])
            case nodes.Arith():
                return self._arithmetic(node)
            case nodes.Over():
                return self._loop(node)
            case SetOf():
                raise AssertionError("a set stands only to the right of 'in'")

    def _as(self, node: Expr, kind: Kind) -> Term:
        """The expression, as a float if that is wanted."""
        if kind is not Kind.FLOAT:
            return self._term(node)
        if isinstance(node, Const):
            return _literal(float(node.value))
        term, own = self._term(node), self._kind(node)
        if own is Kind.SCALAR:
            return _member(term, ".value")
        return Term(call("Float", term.code)) if own is Kind.INT else term

    @staticmethod
    def _typed(term: Term, kind: Kind) -> Term:
        return Term(call(TYPES[kind], term.code)) if term.bare else term

    def _operands(self, operands: list[Expr], kind: Kind | None = None) -> list[Term]:
        """Operands of one kind, at least one of which is of our type so that our overload is chosen."""
        kinds = [self._kind(operand) for operand in operands]
        kind = kind or (Kind.FLOAT if any(own in _REAL for own in kinds) else kinds[0])
        first, *rest = (self._as(operand, kind) for operand in operands)
        return [first if rest and not any(term.bare for term in rest) else self._typed(first, kind), *rest]

    def _compared(self, node: Compare) -> Term:
        op, left, right = node.op, node.left, node.right
        if op in ("in", "not in"):
            found = self._member_of(left, right)
            return found if op == "in" else _prefixed("!", found)
        if isinstance(right, Const) and isinstance(right.value, bool):
            return self._term(left if right.value == (op == "==") else nodes.Not(left))
        sides = [side.within(Binding.SUM) for side in self._operands([left, right])]
        return Term(Group("", sides, f" {op}"), Binding.COMPARISON)

    def _member_of(self, value: Expr, among: Expr) -> Term:
        if not isinstance(among, SetOf):
            return Term(call("Contains", self.code(among), self._term(value).code))
        first, *options = self._operands([value, *among.items])
        return Term(call("IsOneOf", self._typed(first, self._kind(value)).code, *(each.code for each in options)))

    def _arithmetic(self, node: nodes.Arith) -> Term:
        kind = self._kind(node)
        if kind is Kind.INT_LIST:
            return Term(call("Concat", self.code(node.left), self.code(node.right)))
        binding = Binding.SUM if node.op in "+-" else Binding.PRODUCT
        left, right = self._operands([node.left, node.right], kind)
        return Term(Group("", (left.within(binding), right.within(binding + 1)), f" {node.op[0]}"), binding)

    def _loop(self, node: nodes.Over) -> Term:
        inside = self.inside(node)
        item = TYPES[inside.kinds[node.var]]
        declared = f"const {item}&" if item in ("Tensor", "Scalar") else item
        if nodes.uses_variable(node.body, node.var):
            declared += f" {inside.variables[node.var]}"
        kind = self._kind(node)
        result = f" -> {TYPES[kind]}" if node.fold == "sum" else ""
        body = Group(f"[&]({declared}){result} {{ return ", (inside._as(node.body, kind).code,), "", "; }")
        return Term(call(node.fold.title(), self.source(node), body))

    def _applied(self, node: Apply) -> Term:
        function, args = node.function, list(node.args)
        if function in _MEMBERS:
            return _member(self._typed(self._term(args[0]), self._kind(args[0])), _MEMBERS[function])
        name = _FUNCTIONS[function]
        if function in ("floor", "ceil") and (exact := in_integers(node, self.kinds)):
            return self._typed(self._term(exact), Kind.INT)
        if function in ON_FLOATS or function in ("abs", "min", "max", "pow"):
            kind = Kind.FLOAT if function in ON_FLOATS else self._kind(node)
            return Term(call(name, *(operand.code for operand in self._operands(args, kind))))
        if function in ("broadcastable", "broadcast"):
            return Term(call(name, braced(map(self.code, args))))
        if function in ("promotable", "promote"):
            if [self._kind(arg) for arg in args].count(Kind.SCALAR) == 1:
                name += "WithScalar"
                args.sort(key=lambda arg: self._kind(arg) is Kind.SCALAR)
            args = [arg if self._kind(arg) is Kind.DTYPE else Apply("dtype", (arg,)) for arg in args]
        if function == "reduced" and self._kind(args[1]) is Kind.INT:
            args[1] = nodes.ListOf((args[1],))
        return Term(call(name, *(self._term(arg).code for arg in args)))


def _literal(value: bool | int | float | str) -> Term:
    text = literal(value)
    if isinstance(value, bool):
        return Term(f"Truth({text})")
    return Term(text, Binding.UNARY if text.startswith("-") else Binding.ATOM, bare=True)


def _prefixed(operator: str, operand: Term) -> Term:
    # In a comparison, `!a == b` draws a warning, so a negation counts as loose as one.
    binding = Binding.COMPARISON if operator == "!" else Binding.UNARY
    return Term(Group(operator, (operand.within(Binding.ATOM),), ""), binding)


def _member(owner: Term, member: str) -> Term:
    return Term(owner.code + member if isinstance(owner.code, str) else Group("", (owner.code,), "", member))
