"""C++ syntax trees, from tree-sitter."""

from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


def parse(code: str) -> Node:
    return _parser().parse(code.encode()).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def children(node: Node, field: str) -> list[Node]:
    """What the node's `field` holds, such as the arguments of a call."""
    holder = node.child_by_field_name(field)
    return holder.named_children if holder else []


def plain_name(node: Node | None) -> str:
    """The identifier in a declarator or a name, without scopes, template arguments, `*`, `&` or `[]`."""
    while node and node.named_child_count:
        node = node.child_by_field_name("declarator") or node.child_by_field_name("name") or node.named_children[-1]
    return text(node)


def parameters(declarator: Node | None) -> list[Node] | None:
    """The parameters of a function's declarator; None if it declares something else."""
    while declarator and declarator.type in ("pointer_declarator", "reference_declarator"):
        declarator = declarator.named_children[-1] if declarator.named_child_count else None
    if declarator and declarator.type.endswith("function_declarator"):
        return children(declarator, "parameters")
    return None
