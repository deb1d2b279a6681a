"""Classes and structs that the sources define."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.language import calls, functions, operators, typenames, variables
from opspec.sources.language.declarations import Declaration, Index, name_of, specifiers
from opspec.sources.language.numbers import U64
from opspec.sources.language.run import RUN, THIS, Code, Frame
from opspec.sources.language.types import (
    AUTO,
    CONSTRUCTED,
    CONVERTED,
    EXACT,
    NO_FIT,
    PROMOTED,
    NumberType,
    Type,
    ValueType,
)
from opspec.sources.language.values import (
    CURRENT,
    Braces,
    Copyable,
    Object,
    Pointer,
    Reference,
    Undecided,
    Unknown,
    Value,
    clone,
    first_unknown,
    plain,
)

if TYPE_CHECKING:
    from opspec.sources.language.scope import Scope


class Instance(Copyable):
    type: ClassType

    def __init__(self, kind: ClassType) -> None:
        self.type = kind
        self.fields: dict[str, Value] = {}
        self.base: Value = None  # the part that is of a library's class, or of an undefined one

    def __repr__(self) -> str:
        return f"{self.type.name}{self.fields}"

    def clone(self) -> Value:
        made = Instance(self.type)
        made.fields, made.base = copy(self.fields), clone(self.base)
        made.fields.update({key: value.clone() for key, value in self.fields.items() if isinstance(value, Copyable)})
        return made

    def overwrite(self, value: Value) -> bool:
        if isinstance(value, Unknown):
            for key in self.fields:
                operators.forget(Pointer(self.fields, key), value)
        elif self.type.method("operator="):
            self.call_method("operator=", [value])
        else:
            self.fields.update(self.type.convert(value).fields)
        return True

    def call_method(self, name: str, arguments: list[Value]) -> Value:
        if method := self.type.method(name):
            return plain(method.invoke(arguments, self))
        return super().call_method(name, arguments)

    def field(self, name: str) -> Reference:
        member = self.type.member(name)
        if isinstance(member, variables.Field):
            return member.of(self.fields)
        if isinstance(member, variables.Static):
            return member.cell()
        return super().field(name) if self.base is None else calls.field_of(self.base, name)

    def element(self, index: Value) -> Value:
        method = self.type.method("operator[]")
        return method.invoke([index], self) if method else super().element(index)

    def elements(self) -> list[Value]:
        first = self.call_method("begin", [])
        count = len(operators.between(first, self.call_method("end", [])))
        return [operators.dereference(first.moved(index)) for index in range(count)]

    def operate(self, symbol: str, other: Value, reflected: bool) -> Value:
        method = None if reflected else self.type.method(f"operator{symbol}")
        if method:
            return method.invoke([other], self)
        free = self.type.around.named(f"operator{symbol}")
        operands = [other, self] if reflected else [self, other]
        return free.invoke(operands) if free and any(each.fit(operands) for each in free.functions) else NotImplemented

    def pointee(self) -> Value:
        if self.type.method("operator->"):
            return operators.dereference(self.call_method("operator->", []))
        return self.call_method("operator*", [])

    def invoke(self, arguments: list[Value]) -> Value:
        return self.call_method("operator()", arguments)

    @property
    def references(self) -> frozenset[int]:  # type: ignore[override]
        method = self.type.method("operator()")
        return method.references if method else frozenset()

    def destroy(self) -> None:
        for kind in self.type.lineage:
            if destructor := kind.destructor:
                destructor.call(self, [])

    def __bool__(self) -> bool:
        return bool(self.call_method("operator cast", []))


class Bound(Object):
    """`object.*method`."""

    def __init__(self, this: Instance, method: functions.Overloads) -> None:
        word = method.functions[0].word
        self.this, self.method = this, (this.type.is_virtual(word) and this.type.method(word)) or method
        self.references = self.method.references

    def invoke(self, arguments: list[Value]) -> Value:
        return self.method.invoke(arguments, self.this)


class _Union(dict[str, Value]):
    """The members of a union of numbers. Setting one makes the others unknown."""

    def __init__(self, kinds: dict[str, Type]) -> None:
        self.kinds = kinds

    def __setitem__(self, key: str, value: Value) -> None:
        other = Unknown("a union is read as another type")
        self.update({name: kind.convert(value if name == key else other) for name, kind in self.kinds.items()})

    def __copy__(self) -> _Union:
        made = _Union(self.kinds)
        made.update(self)
        return made


class ClassType(ValueType):
    """Each unit has its own for one class, so classes are told apart by name."""

    def __init__(self, declaration: Declaration, scope: Scope) -> None:
        super().__init__(declaration.word)
        self.word, self.node, self.around = declaration.word, declaration.node, scope
        self.scope = scope.inner()
        self.scope.owner, self.scope.namespace = self, (*scope.namespace, self.word)
        self.index = Index(syntax.child(self.node, "body"))
        self._members: dict[str, Value] = {}
        self.keys: dict[str, str] = {}  # of the fields that were looked up, in an instance

    def inside(self, elsewhere: Scope) -> Scope:
        """The scope of a method that is defined outside the class."""
        scope = self.scope.inner()
        scope.file = elsewhere.file
        return scope

    @cached_property
    def bases(self) -> list[Type]:
        clauses = [child for child in self.node.children if child.type == "base_class_clause"]
        names = [node for clause in clauses for node in clause.named_children if node.type in typenames.NAMES]
        return [typenames.resolve(node, self.around) for node in names]

    @cached_property
    def lineage(self) -> list[ClassType]:
        """This class, and then those that it derives from."""
        return [self, *(kind for base in self.bases if isinstance(base, ClassType) for kind in base.lineage)]

    @property
    def foreign_base(self) -> Type | None:
        return next((base for kind in self.lineage for base in kind.bases if not isinstance(base, ClassType)), None)

    @cached_property
    def own_fields(self) -> dict[str, variables.Field]:
        return {each.word: self.member(each.word) for each in self.index.all if _is_field(each)}

    @cached_property
    def destructor(self) -> functions.Function | None:
        declared = [self.scope.entity(each) for each in self.index.names.get(f"~{self.word}", ())]
        return declared[0] if declared and not _is_defaulted(declared[0].node) else None

    @property
    def destructible(self) -> bool:  # type: ignore[override]
        return any(kind.destructor for kind in self.lineage)

    @cached_property
    def constructors(self) -> functions.Overloads | None:
        declared = [each for each in self.index.names.get(self.word, ()) if not _is_defaulted(each.node)]
        return functions.Overloads([self.scope.entity(each) for each in declared]) if declared else None

    @cached_property
    def _inherited(self) -> Type | None:
        """The base in `using Base::Base`."""
        used = {path[-1].partition("<")[0] for path in self.index.used if path}
        return next((base for base in self.bases if base.name in used), None)

    @cached_property
    def references(self) -> frozenset[int]:
        """The arguments of a constructor that it may keep or change."""
        if self.constructors:
            return self.constructors.references
        inherited = frozenset[int]().union(*(base.references for base in self.bases if isinstance(base, ClassType)))
        return inherited | {index for index, field in enumerate(self.own_fields.values()) if field.declared.writable}

    def visible(self, word: str) -> Value:
        """What a name means inside the class."""
        found = self.member(word)
        return found if found is not None or self.around.owner is None else self.around.owner.visible(word)

    def member(self, name: str) -> Value:
        if name not in self._members:
            found = self._members[name] = self._find(name)
            if isinstance(found, variables.Field):
                self.keys[name] = found.key
        return self._members[name]

    def method(self, name: str) -> functions.Overloads | None:
        member = self.member(name)
        return member if isinstance(member, functions.Overloads) else None

    def _find(self, name: str) -> Value:
        if name == self.word:
            return self
        own = self.index.names.get(name, [])
        inherited = next((found for base in self.bases if (found := base.member(name)) is not None), None)
        if not own:
            return inherited
        if own[0].kind == "function":
            further = inherited.functions if isinstance(inherited, functions.Overloads) else []
            return functions.Overloads([self.scope.entity(each) for each in own] + further)
        if _is_field(own[0]):
            return variables.Field(own[0], self.scope, name if inherited is None else f"{self.word}::{name}")
        return self.scope.entity(own[0])

    def is_virtual(self, name: str) -> bool:
        return any(
            "virtual" in specifiers(each.node) for kind in self.lineage for each in kind.index.names.get(name, ())
        )

    def alignment(self) -> Value:
        sizes = [field.sized_type.alignment() for field in self.own_fields.values()]
        return max(sizes, default=1) if first_unknown(sizes) is None else super().size()

    def size(self) -> Value:
        """Of a plain struct."""
        kinds = [field.sized_type for field in self.own_fields.values()]
        if (
            self.bases
            or "virtual" in syntax.words(self.node)
            or first_unknown(kind.size() for kind in kinds) is not None
        ):
            return super().size()
        end = 0
        for kind in kinds:
            end += -end % kind.alignment() + kind.size()
        return U64(max(end + -end % self.alignment(), 1))

    def holds(self, value: Value) -> bool:
        return isinstance(value, Instance) and any(kind.word == self.word for kind in value.type.lineage)

    def convert(self, value: Value) -> Value:
        made = super().convert(value)
        if isinstance(made, Instance) and made.type.word != self.word:
            made.type = self  # a copy keeps only the base
        return made

    def fit(self, value: Value) -> int:
        if self.holds(value):
            return EXACT if value.type.word == self.word else PROMOTED
        if isinstance(value, Braces | Unknown):
            return CONVERTED
        takers = self.constructors.functions if self.constructors else []
        return CONSTRUCTED if any(self.word not in each.signature and each.fit([value]) for each in takers) else NO_FIT

    def default(self) -> Value:
        return self._make([], zeroed=False)

    def construct(self, arguments: list[Value]) -> Value:
        if len(arguments) == 1 and self.holds(plain(arguments[0])):
            return self.convert(plain(arguments[0]))
        return self._make(arguments, zeroed=True)

    def _make(self, arguments: list[Value], zeroed: bool) -> Instance:
        union = self.node.type == "union_specifier"
        overlaid = union and not all(isinstance(field.declared.type, NumberType) for field in self.own_fields.values())
        if overlaid or syntax.child(self.node, "body").has_error:
            raise Undecided(f"the type {self.word} cannot be read")
        instance = Instance(self)
        if union:
            instance.fields = _Union({field.key: field.declared.type for field in self.own_fields.values()})
            instance.fields[next(iter(self.own_fields))] = (
                plain(arguments[0]) if arguments else 0 if zeroed else AUTO.default()
            )
            return instance
        self.initialise(instance, arguments, zeroed)
        return instance

    def initialise(self, instance: Instance, arguments: list[Value], zeroed: bool = False) -> None:
        constructor = self.constructors and self.constructors.choose(arguments)
        if constructor:
            constructor.call(instance, arguments)
        elif arguments and self._inherited:
            self.fill(instance, {self._inherited.name: lambda _: arguments}, zeroed)
        elif arguments and self.constructors:
            raise Undecided(f"no constructor of {self.word} takes these arguments")
        else:
            self._aggregate(instance, arguments, zeroed)
        instance.type = self

    def _aggregate(self, instance: Instance, arguments: list[Value], zeroed: bool) -> None:
        names = getattr(arguments, "names", ()) or [*(base.name for base in self.bases), *self.own_fields]
        if len(arguments) > len(names):
            raise Undecided(f"{self.word} has fewer members than this list")
        given = dict(zip(names, arguments, strict=False))
        makers: dict[str, Value] = {}
        for name, value in given.items():
            field = self.own_fields.get(name)
            made = (
                functions.binder(field.declared._replace(type=field.sized_type))(value)
                if field
                else value
                if type(value) is Braces
                else [value]
            )
            makers[name] = lambda _, made=made: made
        self.fill(instance, makers, zeroed)

    def fill(self, instance: Instance, given: dict[str, Code], zeroed: bool, frame: Frame | None = None) -> None:
        """Set up the bases and members. `given` has code for the arguments of bases and for the values of members."""
        frame = frame or {RUN: CURRENT.get(), THIS: instance}
        for base in self.bases:
            arguments = given[base.name](frame) if base.name in given else []
            if isinstance(base, ClassType):
                base.initialise(instance, arguments, zeroed)
            else:
                instance.base = base.construct(arguments)
        instance.type = self  # virtual calls in a constructor go no further than its class
        for name, field in self.own_fields.items():
            instance.fields[field.key] = (given.get(name) or (field.zeroed if zeroed else field.initial))(frame)


def constructor(node: Node, scope: Scope, body: Code) -> Code:
    """The initialisers of a constructor, and then its body."""
    owner = scope.owner
    assert owner is not None
    given: dict[str, Code] = {}
    for listed in (child for child in node.children if child.type == "field_initializer_list"):
        for initializer in listed.named_children:
            name, value = name_of(initializer.named_children[0]), initializer.named_children[-1]
            if name.word in owner.own_fields and not name.qualifiers:
                given[name.word] = variables.initial(owner.own_fields[name.word].declared, value, scope)
            else:
                base = typenames.resolve(initializer.named_children[0], scope)
                given[base.name] = calls.Arguments(value.named_children, scope).taken_by(base)

    def run(frame: Frame) -> Value:
        if owner.word in given:
            owner.initialise(frame[THIS], given[owner.word](frame))
        else:
            owner.fill(frame[THIS], given, False, frame)
        return body(frame)

    return run


def _is_field(declaration: Declaration) -> bool:
    return declaration.kind == "variable" and "static" not in specifiers(declaration.node)


def _is_defaulted(node: Node) -> bool:
    return any(child.type in ("default_method_clause", "delete_method_clause") for child in node.children)
