"""The syntax tree of a phrase. Names in it are only words: `semantics` finds what they stand for."""

from __future__ import annotations

from typing import Literal as OneOf
from typing import TypeAlias

from msgspec import Struct

from opspec.extract.text.tokens import NO_MARKS, Aside, Token


class Node(Struct, frozen=True, gc=False):
    pass


# Terms: what stands for a value.


class Step(Node, frozen=True):
    """One word of a noun, which narrows what the words before it name: `x`, `的shape`, `的最后一维`."""

    kind: str
    value: str = ""
    terms: tuple[Term | None, ...] = ()
    unit: str = ""  # what an ordinal counts: dim, value, tensor, row or column
    token: Token | None = None  # its last word


class Noun(Node, frozen=True):
    steps: tuple[Step, ...]


class Literal(Node, frozen=True):
    kind: str  # number, string, dtype, format or bool
    value: str
    text: str = ""


class Operation(Node, frozen=True):
    """An operator or a function, and its operands."""

    name: str
    operands: tuple[Term, ...]


class Derived(Node, frozen=True):
    """What comes of several things together: `a与b的乘积`, `a、b广播后的shape`. They may go unnamed."""

    how: str
    members: Terms | None
    steps: tuple[Step, ...] = ()


class Gap(Node, frozen=True):
    """Any number of dims in a written shape: `...`, `*` or `B…`."""

    name: str = ""


class Span(Node, frozen=True):
    low: Term
    high: Term


class Bracket(Node, frozen=True):
    """A shape, a range, a set or a list; which one depends on what it is said of."""

    opener: str
    items: tuple[Term | Gap | Span, ...]
    closer: str


Term: TypeAlias = Noun | Literal | Operation | Derived | Bracket


class Terms(Node, frozen=True):
    items: tuple[Term, ...]
    joints: tuple[str, ...] = ()  # the word before each item but the first


# Qualities: what is said of a value.


class Unit(Node, frozen=True):
    kind: OneOf["dim", "element", "tensor", "count", "byte", "row", "column", "thing"]
    word: str = ""  # for a thing, what the page calls it


class Compared(Node, frozen=True):
    op: str  # a comparison; "" for a value that just stands there; "beyond"; or ">?" and "<?" for 以上 and 以下
    bound: Term | Span
    unit: Unit | None = None


class Divisible(Node, frozen=True):
    how: OneOf["multiple", "aligned", "divisible", "divides", "power"]
    by: Term
    unit: Unit | None = None


class Plain(Node, frozen=True):
    """One word: an adjective, a family of dtypes, or a noun such as 张量 or 范围 that adds nothing to its option."""

    kind: str
    value: str
    text: str = ""


class Opposite(Node, frozen=True):
    quality: Quality


class Relative(Node, frozen=True):
    """A claim in front of a noun: `长度为B的` in `长度为B的一维张量`."""

    body: Body


Quality: TypeAlias = Compared | Divisible | Plain | Opposite | Relative


class Option(Node, frozen=True):
    """Qualities that hold together."""

    qualities: tuple[Quality, ...]
    asides: tuple[Aside, ...] = ()
    joint: str = ""  # the word between it and the option before


# Claims.


class Verb(Node, frozen=True):
    words: frozenset[str] = NO_MARKS  # the kinds of its words, and their values
    negated: bool = False


class Described(Node, frozen=True):
    """`x的维度为2或3`. Without options it is about being there: `bias存在`, `不支持bias`."""

    subjects: Terms | None
    verb: Verb
    options: tuple[Option, ...]


class Related(Node, frozen=True):
    """`a与b一致`, `a、b满足广播关系`. `with_implied`: the implied subject is one of the members too."""

    relation: str
    members: Terms | None
    verb: Verb
    with_implied: bool = False
    steps: tuple[Noun, ...] = ()  # as in `与x同shape`


class Converted(Node, frozen=True):
    """`a可以转换为b`, `a可以广播到b`. `backwards`: the subject is what the other turns into."""

    how: str
    subjects: Terms | None
    verb: Verb
    other: Terms | None
    backwards: bool = False


class Chain(Node, frozen=True):
    """`0 <= k < n`."""

    terms: tuple[Term, ...]
    ops: tuple[str, ...]


class Embedded(Node, frozen=True):
    """A claim under a verb: `不支持k为0的场景`, `x必须满足rank >= 2`."""

    subjects: Terms | None
    verb: Verb
    inner: Claims


Body: TypeAlias = Described | Related | Converted | Chain | Embedded


class Claim(Node, frozen=True):
    body: Body
    marks: frozenset[str] = NO_MARKS
    production: str = ""
    joint: str = ""  # "also" or "or", if it follows another claim


Claims: TypeAlias = tuple[Claim, ...]


class Heading(Node, frozen=True):
    """A lead-in that names no case: `x的约束如下`, `取值范围`, `不支持以下场景`."""

    subjects: Terms | None
    verb: Verb
    words: frozenset[str]
