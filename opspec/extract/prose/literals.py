"""One value on the right of a verb: a dtype, a format, a string, a truth value or a term."""

from opspec.expr.nodes import Const, Dtype, Expr, Format
from opspec.expr.types import Kind
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.operands import Operand
from opspec.extract.prose.terms import read_term

_NOT_WORDS = ("end", "string", "number")


def read_value(cursor: Cursor, operand: Operand) -> Expr:
    words = cursor.words
    if words.kind == "string":
        text = words.next()
        if not text.isprintable():
            raise NotRead
        return Const(text)
    if cursor.page.kind(operand.owner) is Kind.STRING and words.kind not in _NOT_WORDS:
        bare = words.spelling(words.at)  # quotes are often left out
        if not bare.isidentifier() or not bare.isascii() or words.value == "null":
            raise NotRead
        words.next()
        return Const(bare)
    if words.kind == "bool":
        return Const(words.next() == "true")
    if words.kind == "dtype":
        return Dtype(words.next())
    if words.kind == "format":
        return Format(words.next())
    return read_term(cursor, operand.aspect if operand.about not in ("value", "abs") else None)
