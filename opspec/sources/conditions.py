"""The condition of an `#if`, once its macros are expanded."""

from tree_sitter import Node

from opspec.sources import syntax
from opspec.sources.language import numbers
from opspec.sources.language.values import Undecided, Value


def holds(condition: str) -> bool:
    try:
        return bool(_value(syntax.expression(condition)))
    except (Undecided, RecursionError):
        return False


def _value(node: Node) -> Value:
    """A name that is no macro counts as 0."""
    if node.type == "number_literal":
        return numbers.literal(syntax.text(node))
    operands = [_value(child) for child in node.named_children]
    symbol = syntax.operator(node)
    match node.type, operands:
        case "parenthesized_expression", [inner]:
            return inner
        case "unary_expression", [operand]:
            return not operand if symbol == "!" else numbers.unary(symbol, operand)
        case "binary_expression", [left, right] if symbol in ("&&", "||"):
            return all(operands) if symbol == "&&" else any(operands)
        case "binary_expression", [left, right] if symbol in numbers.BINARY:
            return numbers.BINARY[symbol](left, right)
    return node.type == "true"
