"""What a file, a class or a declarator declares, by syntax alone."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from opspec.sources.syntax import text

Kind = Literal["function", "variable", "class", "enum", "enumerator", "alias"]
Namespace = tuple[str, ...]

CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
_TEMPLATES = ("template_type", "template_function", "template_method")
_WORDS = frozenset({"identifier", "type_identifier", "field_identifier", "namespace_identifier"})
_WRAPPERS = ("dependent_name", "dependent_type")
_GROUPS = ("translation_unit", "declaration_list", "linkage_specification", "field_declaration_list", "ERROR")
_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "type_definition")


class Name(NamedTuple):
    qualifiers: tuple[Node, ...]
    word: str
    arguments: list[Node] | None  # of a template
    rooted: bool = False  # it begins with `::`

    @property
    def path(self) -> Namespace:
        return tuple([name_of(qualifier).word for qualifier in self.qualifiers]) if self.qualifiers else ()

    def __str__(self) -> str:
        return "::".join([*self.path, self.word])


def name_of(node: Node) -> Name:
    if node.type in _WORDS:
        return Name((), (node.text or b"").decode(), None)
    qualifiers, rooted = [], node.type == "qualified_identifier" and node.children[0].type == "::"
    while node.type == "qualified_identifier" or node.type in _WRAPPERS:
        if scope := node.child_by_field_name("scope"):
            qualifiers.append(scope)
        node = node.named_children[-1]
    if node.type in _TEMPLATES:
        return Name(tuple(qualifiers), text(node.named_children[0]), node.named_children[-1].named_children, rooted)
    word = "operator cast" if node.type == "operator_cast" else "".join(text(node).split())
    return Name(tuple(qualifiers), word, None, rooted)


class Declarator(NamedTuple):
    """`*name[3] = value` and the like."""

    name: Node | None
    layers: tuple[Node, ...]  # pointer, reference, array and function declarators, outermost first
    value: Node | None

    @property
    def function(self) -> Node | None:
        """Its list of parameters, if it declares a function."""
        last = self.layers[-1] if self.layers else None
        return last.child_by_field_name("parameters") if last and last.type.endswith("function_declarator") else None

    @property
    def word(self) -> str:
        return name_of(self.name).word if self.name else ""


def declarator_of(node: Node | None) -> Declarator:
    layers, value = [], None
    while node and node.type.endswith("declarator") and node.type != "structured_binding_declarator":
        if node.type == "init_declarator":
            value = node.child_by_field_name("value")
        elif not node.type.endswith(("parenthesized_declarator", "attributed_declarator")):
            layers.append(node)
        if node.type.endswith(("reference_declarator", "parenthesized_declarator", "variadic_declarator")):
            node = node.named_children[-1] if node.named_child_count else None
        else:
            node = (
                node.named_children[0]
                if node.type == "attributed_declarator"
                else node.child_by_field_name("declarator")
            )
    if node and node.type == "operator_cast":
        layers += declarator_of(node.child_by_field_name("declarator")).layers
    return Declarator(node, tuple(layers), value)


def declarators(node: Node) -> Iterator[Declarator]:
    for child in node.children_by_field_name("declarator"):
        declarator = declarator_of(child)
        if node.type == "field_declaration":  # the value of a field stands beside its declarator
            after = child.next_sibling
            if after and after.type in ("=", "initializer_list"):
                declarator = declarator._replace(value=child.next_named_sibling)
        yield declarator


def specifiers(node: Node) -> set[str]:
    """`static`, `const` and the like."""
    return {
        text(child) for child in node.children if child.type in ("storage_class_specifier", "type_qualifier", "virtual")
    }


class Declaration(NamedTuple):
    kind: Kind
    word: str
    namespace: Namespace  # with the qualifiers of its own name
    node: Node
    declarator: Declarator | None = None
    template: Node | None = None  # its list of parameters


class Using(NamedTuple):
    where: Namespace
    path: Namespace
    word: str = ""  # empty for `using namespace`


class Index:
    """The declarations of a file or of a class's body, by name."""

    def __init__(self, root: Node, namespace: Namespace = ()) -> None:
        self.names: dict[str, list[Declaration]] = {}
        self.all: list[Declaration] = []
        self.used: set[Using] = set()
        self.friends: list[Node] = []
        self.aliases: dict[str, Namespace] = {}  # of namespaces
        self._visit(root, namespace, None)

    def _add(self, declaration: Declaration) -> None:
        self.names.setdefault(declaration.word, []).append(declaration)
        self.all.append(declaration)

    def _visit(self, node: Node, namespace: Namespace, template: Node | None) -> None:
        kind = node.type
        if kind in _GROUPS:
            for child in node.named_children:
                self._visit(child, namespace, None)
        elif kind == "namespace_definition":
            inner = namespace + _path(node.child_by_field_name("name"))
            self._visit(node.children[-1], namespace if node.children[0].type == "inline" else inner, None)
        elif kind == "friend_declaration":
            self.friends += [each for each in node.named_children if each.type == "function_definition"]
        elif kind == "template_declaration":
            self._visit(node.named_children[-1], namespace, node.child_by_field_name("parameters"))
        elif kind in _DECLARATIONS:
            self._declaration(node, namespace, template)
        elif kind == "alias_declaration":
            self._add(Declaration("alias", text(node.child_by_field_name("name")), namespace, node, None, template))
        elif kind == "using_declaration" and node.children[1].type == "namespace":
            self.used.add(Using(namespace, _path(node.named_children[-1])))
        elif kind == "using_declaration":
            *path, word = _path(node.named_children[-1])
            self.used.add(Using(namespace, tuple(path), word))
        elif kind == "namespace_alias_definition":
            self.aliases[text(node.named_children[0])] = _path(node.named_children[-1])
        elif (kind in CLASSES or kind == "enum_specifier") and (body := node.child_by_field_name("body")):
            own = node.child_by_field_name("name")
            name = name_of(own) if own else Name((), anonymous(node), None)
            what: Kind = "class" if kind in CLASSES else "enum"
            self._add(Declaration(what, name.word, namespace + name.path, node, None, template))
            if what == "enum" and node.children[1].type not in ("class", "struct"):
                for enumerator in body.named_children:
                    self._add(Declaration("enumerator", text(enumerator.child_by_field_name("name")), namespace, node))

    def _declaration(self, node: Node, namespace: Namespace, template: Node | None) -> None:
        if specifier := node.child_by_field_name("type"):
            self._visit(specifier, namespace, template)
        for declarator in declarators(node):
            if declarator.name:
                name = name_of(declarator.name)
                kind: Kind = (
                    "alias" if node.type == "type_definition" else "function" if declarator.function else "variable"
                )
                self._add(Declaration(kind, name.word, namespace + name.path, node, declarator, template))


def anonymous(node: Node) -> str:
    return f"(unnamed at line {node.start_point[0] + 1}:{node.start_point[1]})"


def _path(node: Node | None) -> Namespace:
    return tuple(filter(None, "".join(text(node).split()).split("::")))


def is_defaulted(node: Node) -> bool:
    return any(child.type in ("default_method_clause", "delete_method_clause") for child in node.children)
