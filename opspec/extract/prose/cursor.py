"""The state of reading one clause: its words, and what a phrase with no subject is about."""

from opspec.expr.nodes import Expr
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import NotRead, Words
from opspec.extract.prose.operands import Aspect, Operand


class Cursor:
    __slots__ = (
        "aspect",
        "axes_named",
        "broadcast",
        "continues",
        "lost",
        "page",
        "previous",
        "rest",
        "subject",
        "topic",
        "words",
    )

    def __init__(
        self, words: Words, page: PageFacts, subject: tuple[Expr, ...], aspect: Aspect | None, axes_named: list[Expr]
    ) -> None:
        self.words = words
        self.page = page
        self.subject = subject  # the parameter of the row or bullet, if any
        self.aspect = aspect  # what the column or lead-in is about, if anything
        self.topic: tuple[Expr, ...] = ()  # the owners named by the previous phrase
        self.previous: tuple[Operand, ...] = ()  # its whole subject
        self.continues = False  # after 且 or 或, where a phrase with no subject at all always takes that one
        self.rest: Aspect | None = None  # what is left of a shape after a leading 除…外
        self.broadcast: tuple[Expr, ...] = ()  # the tensors that this clause has said to broadcast
        self.lost = False  # an unread phrase has named a subject, which the next may carry on
        self.axes_named = axes_named  # the axes so far, which "the other dims" leaves out

    def implied(self) -> tuple[Expr, ...]:
        if not self.subject:
            raise NotRead
        return self.subject
