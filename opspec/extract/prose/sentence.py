"""One clause: its labels, conditions and claims, and how 且, 或 and commas join them."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from opspec.expr.build import all_of, any_of, apply, negate, one_of
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Format, Not, SetOf, arguments, walk
from opspec.expr.types import TENSORS, Kind
from opspec.extract.prose import remarks
from opspec.extract.prose.aspects import all_but
from opspec.extract.prose.claims import MUST, Claim, Mood, read_claim
from opspec.extract.prose.comparisons import either
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.labels import heading_scope, option_scope
from opspec.extract.prose.lexer import NotRead, Words
from opspec.extract.prose.nouns import read_group
from opspec.extract.prose.quantifiers import quantified
from opspec.extract.prose.scope import Found, Scope

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")
_NOUN_STARTS = ("aspect", "axis", "last", "first", "ordinal", "channel", "rest", "front", "after")
_STOPS = ("comma", "also", "colon", "end")


class Link(NamedTuple):
    """A claim in a run of them, or None for a phrase that was not read."""

    claim: Claim | None
    after_or: bool


class Sentence:
    """Reads a clause under an inherited scope.

    `branches` holds the conditions of the earlier clauses of the same list or cell, for 否则 to negate; None stands
    for one that was not understood. `products` gives the ids behind each product word, in order.
    """

    def __init__(
        self,
        cursor: Cursor,
        base: Scope,
        scope: Scope,
        branches: list[Expr | None],
        products: Iterator[tuple[str, ...]],
        in_description: bool,
    ) -> None:
        self.cursor, self.words = cursor, cursor.words
        self.base = base  # what a new condition starts from
        self.scope = scope  # may still be under the condition of an earlier clause
        self.branches = branches
        self.products = products
        self.in_description = in_description
        self.found: list[Found] = []
        self.unread: list[str] = []
        self.strangers: list[str] = []  # words that stand where a parameter would
        self._doubted = False
        self._entered = False  # whether this clause has had a condition
        self._blocks = False  # set by an unread phrase that may govern the rest of the clause
        self._claimed = scope != base  # whether a claim has followed the latest condition

    def read(self) -> None:
        words = self.words
        while words.kind != "end":
            if words.kind in ("comma", "then", "also", "colon", "or", "."):
                words.next()
            elif remarks.REST_IS_INFO.match(self._phrase_text()):
                self.scope = replace(self.scope, informative=True)
                return
            elif words.take("thereupon"):
                if not self.scope.conditions:
                    self._enter(None, branch=False)
            elif words.kind == "except" and words.attempt(self._exception):
                pass
            elif words.kind in ("number", "numeral") and words.peek() == "axis" and words.peek(2) in ("param", "role"):
                self._ranked_subject()
            elif words.ahead("not", "adjective", "tensor", "axis") and len(self.cursor.subject) == 1:
                self._qualified_subject()
            elif not (self._product() or self._otherwise() or self._condition() or self._label()):
                self._run()

    def _exception(self) -> bool:
        """A leading `除最后一维外，` narrows what shape words mean for the rest of the clause."""
        cursor = self.cursor
        rest = all_but(cursor, cursor.subject or cursor.page.tensors("input"))
        if self.words.kind != "comma":
            raise NotRead
        cursor.rest = cursor.aspect = rest
        return True

    def _ranked_subject(self) -> None:
        """`三维self不支持空Tensor`."""
        words, cursor = self.words, self.cursor
        rank = words.next()
        words.next()
        start = words.at
        group = words.attempt(lambda: read_group(cursor))
        words.at = start
        named = group and len(group.owners) == 1 and rank.isdigit() and cursor.page.kind(group.owners[0]) is Kind.TENSOR
        self._enter(Compare("==", apply("rank", group.owners[0]), Const(int(rank))) if group and named else None)

    def _qualified_subject(self) -> None:
        """`非连续的Tensor维度不大于8`: a condition on this phrase alone."""
        outer = self.scope
        self._claimed = False
        self._enter(self.words.attempt(lambda: self._whole_condition(self.words.at + 3)), branch=False)
        self._run(joined=False)
        self.scope = outer

    def _phrase_end(self, stops: tuple[str, ...] = _STOPS) -> int:
        kinds, at, depth = self.words.kinds, self.words.at, 0
        while kinds[at] != "end" and (depth or kinds[at] not in stops):
            depth = max(0, depth + (kinds[at] in _OPENERS) - (kinds[at] in _CLOSERS))
            at += 1
        return at

    def _phrase_text(self) -> str:
        return self.words.text(self.words.at, self._phrase_end())

    def _product(self) -> bool:
        words = self.words
        lead = words.kind in ("if", "is") and words.peek() == "product"
        if words.kinds[words.at + lead] != "product":
            return False
        words.at += lead + 1
        words.skip("when", "scenario")
        named, inherited = next(self.products), self.base.products
        products = named if inherited is None or self._claimed else tuple(p for p in named if p in inherited)
        self.base = self.scope = replace(self.base, products=products)
        return True

    def _otherwise(self) -> bool:
        words = self.words
        if words.ahead("rest", "aspect", "when"):  # 其他类型时
            words.at += 2
        elif not words.take("otherwise"):
            return False
        words.skip("when")
        if remarks.MERELY_ADVISED.search("否则" + words.text(words.at, words.kinds.index("end"))):
            self.found.clear()
        known = [branch for branch in self.branches if branch is not None]
        understood = bool(known) and len(known) == len(self.branches)
        known = [branch for branch in known if set(arguments(branch)) & set(arguments(known[-1]))]
        self._enter(negate(any_of(known)) if understood else None, branch=False)
        return True

    def _condition(self) -> bool:
        words = self.words
        end = self._condition_end()
        if end is None:
            return False
        words.skip("if")
        while words.kind == "is" and words.spelling(words.at) in ("在", "满足"):
            words.next()
        condition = self._named_option(end) or words.attempt(lambda: self._whole_condition(end))
        words.at = end
        words.skip("when", "scenario")
        self._enter(condition)
        return True

    def _named_option(self, end: int) -> Expr | None:
        """`TND场景下`, where TND is a value of a string attribute."""
        words = self.words
        names = [words.values[at] for at in range(words.at, end) if words.kinds[at] in ("symbol", "string")]
        if not names or not set(words.kinds[words.at : end]) <= {
            "symbol",
            "string",
            "and",
            "or",
            "operator",
            "scenario",
        }:
            return None
        owners = {self.cursor.page.option_of(name) for name in names}
        owner = owners.pop()
        return one_of(owner, map(Const, names)) if owner and not owners else None

    def _condition_end(self) -> int | None:
        """Where the condition that starts here ends, if one does."""
        words = self.words
        kinds = words.kinds
        if words.kind == "if" or words.ahead("only", "if"):
            start = words.at
            words.at += 1 + (words.kind == "only")
            closed = self._phrase_end(("when", "then", "if", "colon", "end"))
            end = closed if kinds[closed] in ("when", "then") else self._phrase_end(("comma", "colon", "end"))
            while kinds[end] == "comma" and kinds[end + 1] in ("also", "or"):
                words.at = end + 1
                end = self._phrase_end(("comma", "colon", "end"))
            words.at = start
            if self.scope.failure and kinds[end] == "end":
                words.skip("if")  # the condition is the failure itself
                return None
            return end - (kinds[end - 1] == "comma")
        end = self._phrase_end(("comma", "colon", "when", "then", "end"))
        while kinds[end - 1 : end + 2] == ["param", "comma", "param"] and kinds[end - 2] in ("comma", "end", "role"):
            end = next(
                at for at in range(end + 1, len(kinds)) if kinds[at] in ("comma", "colon", "when", "then", "end")
            )
        if "when" in kinds[end:] and kinds[end] == "comma" and not self.cursor.subject and not self.scope.failure:
            later = kinds.index("when", end)
            if not {"if", "colon", "support", "same"} & set(kinds[words.at : later]) and not MUST.search(
                words.text(words.at, later)
            ):
                return later  # A，B时
        if "then" in kinds[end:] and not {"if", "when", "colon"} & set(kinds[end : kinds.index("then", end)]):
            end = kinds.index("then", end)  # A，B，那么…
            return end - (kinds[end - 1] == "comma")
        if kinds[end] in ("when", "then") and end > words.at:
            return end
        phrase = kinds[words.at : end]
        if "scenario" not in phrase or "support" in phrase[: phrase.index("scenario")]:
            return None
        at = words.at + phrase.index("scenario")
        if self.in_description and kinds[at + 1] == "comma" and words.spelling(at) == "模式" and "symbol" not in phrase:
            return None  # 填充模式，支持…
        return None if kinds[at + 1] == "end" or words.spelling(at) == "模式" and kinds[at - 1] == "string" else at

    def _whole_condition(self, end: int) -> Expr:
        """Claims up to `end`, where 且 and commas bind tighter than 或."""
        words, cursor = self.words, self.cursor
        options: list[list[Expr]] = [[]]
        hidden = words.kinds[end]
        words.kinds[end] = "when"
        cursor.continues = False
        try:
            while True:
                options[-1].append(self._as_condition(read_claim(cursor, "condition")))
                if words.at >= end:
                    return either(map(all_of, options))
                words.skip("comma")
                if words.take("or"):
                    options.append([])
                words.skip("also", "if", "together")
                cursor.continues = True
        finally:
            words.kinds[end] = hidden

    def _as_condition(self, claim: Claim) -> Expr:
        if not claim.parts:
            raise NotRead
        parts = [quantified(part, self.cursor.page, "any" if claim.either else "all") for part in claim.parts]
        return any_of(parts) if claim.either else all_of(parts)

    def _enter(self, condition: Expr | None, branch: bool = True) -> None:
        """A condition narrows the one just before it, and replaces one that has had its claims."""
        outer = self.scope
        if self._claimed and not self._entered:
            outer = self.base
        elif self._claimed:  # within a clause, it may be a case of an earlier condition on something else
            about = set(arguments(condition)) if condition else set()
            inherited = len(self.base.conditions)
            kept = tuple(other for other in outer.conditions[inherited:] if not about & set(arguments(other)))
            outer = replace(outer, conditions=self.base.conditions + kept)
        self._entered = True
        for part in walk(condition) if condition and not self.scope.failure else ():
            if isinstance(part, Apply) and part.function == "present":
                self.cursor.page.nullable.update(arguments(part))
        if condition is None:
            self.scope = replace(outer, blocked=True)
        else:
            self.scope = replace(outer, conditions=(*outer.conditions, condition))
        if branch:
            self.branches.append(condition)
        self._claimed = False
        self.cursor.previous, self.cursor.lost = (), False
        if self.cursor.subject:
            self.cursor.topic = ()

    def _label(self) -> bool:
        words, cursor = self.words, self.cursor
        start, end = words.at, self._phrase_end(("comma", "colon", "end"))
        if words.kinds[end] != "colon":
            return False
        leads_list = words.kinds[end + 1] == "end"
        claim = None if leads_list else words.attempt(lambda: read_claim(cursor, self._mood))
        if claim and words.at > end:
            words.at = start  # 数据类型：FLOAT
            return False
        words.at = start
        scope = heading_scope(words.text(start, end), cursor, self.scope)
        if scope:
            self.base = replace(scope, conditions=self.base.conditions, blocked=self.base.blocked)
            self.scope, cursor.subject, cursor.aspect, cursor.topic = scope, scope.subject, scope.aspect, ()
            self.in_description |= bool(scope.subject) and not scope.failure
        elif option := words.attempt(lambda: option_scope(cursor, self.scope)):
            self._enter(option.conditions[-1])
            self.in_description = True
        else:
            has_verb = {"is", "compare", "has"} & set(words.kinds[start:end])
            self._enter(
                self._named_option(end) or (words.attempt(lambda: self._whole_condition(end)) if has_verb else None)
            )
        words.at = end
        return True

    @property
    def _mood(self) -> Mood:
        return "failure" if self.scope.failure else "requirement"

    def _run(self, joined: bool = True) -> None:
        """Claims joined by 且 and 或, up to a plain comma."""
        words, cursor = self.words, self.cursor
        links: list[Link] = []
        after_or = False
        self._doubted = bool(self.unread) and not self.cursor.subject
        cursor.continues = words.peek(-1) in ("also", "or")
        while True:
            links.append(Link(self._claim(links), after_or))
            joint = words.at + (words.kind == "comma")
            if self.scope.failure and joint > words.at and words.kinds[joint] in ("not", "compare"):
                words.at, after_or, cursor.continues = joint, False, True  # 不为A，不为B
                continue
            if not joined or words.kinds[joint] not in ("also", "or") or words.kinds[joint + 1] == "end":
                break
            after_or = words.kinds[joint] == "or"
            words.at = joint + 1
            cursor.continues = True
            if self._condition_end() is not None or words.kind == "product":
                if after_or and not self.scope.failure:
                    links.append(Link(None, True))
                break
        self._settle(links)

    def _claim(self, before: list[Link]) -> Claim | None:
        words = self.words
        behaviour = (
            not self.scope.failure
            and words.kind in ("role", "after", "unknown")
            and remarks.BEHAVIOUR.match(self._phrase_text())
        )
        claim = None if behaviour else words.attempt(self._whole_claim)
        if claim:
            self.cursor.lost = False
            return claim
        end = max(self._phrase_end(), words.at + 1)
        text = words.text(words.at, end)
        for _ in range(words.kinds[words.at : end].count("product")):
            next(self.products)
        if remarks.QUALIFIES.search(text) and self.found and not before and not self.scope.failure:
            self.found.pop()
        harmless = remarks.is_remark(text, self.in_description)
        self._lose_thread(harmless, text)
        if not harmless:
            self.unread.append(text)
            self.strangers += _strangers(words, end)
            if self.scope.failure or remarks.GOVERNS.search(text) or self._may_select(text, end):
                before.append(Link(None, False))
                self._blocks = True
        words.at = end
        self.cursor.previous = ()
        return None

    def _whole_claim(self) -> Claim:
        start = self.words.at
        claim = read_claim(self.cursor, self._mood)
        if self.words.kind == "when" and self.words.peek() != "end":
            raise NotRead  # it is the end of a condition whose start was missed
        if not claim.parts and remarks.WIDENS.search(self.words.text(start, self.words.at)):
            self.found.clear()
        return claim

    def _lose_thread(self, harmless: bool, text: str) -> None:
        """After a phrase that was not read, a phrase without a subject may be about anything that it named."""
        words, cursor = self.words, self.cursor
        introduces = words.kind == "param" and harmless and words.peek() in ("is", "not", "support")
        cursor.topic = (Arg(words.value),) if introduces else () if cursor.subject else cursor.topic
        defines = words.ahead("symbol", "is")
        cursor.lost = defines or words.kind in _NOUN_STARTS or (not harmless and not introduces)
        if remarks.WIDENS.search(text):
            self.found.clear()

    def _may_select(self, text: str, end: int) -> bool:
        """`mode为某种模式，…` and `fp16数据类型，…` may be conditions that lack their 时."""
        words = self.words
        if words.ahead("param", "is") and self.cursor.page.kinds[words.value] not in TENSORS:
            return not MUST.search(text)
        return words.kind in ("dtype", "format", "family") or "product" in words.kinds[words.at : end]

    def _settle(self, links: list[Link]) -> None:
        options: list[list[Claim | None]] = [[]]
        for claim, after_or in links:
            if after_or:
                options.append([])
            options[-1].append(claim)
        claims = [claim for claim, _ in links if claim]
        if len(options) == 1 and len(claims) == len(links) and self.words.kind != "end" and self._is_guard(claims):
            self._enter(all_of(map(self._as_condition, claims)))
            return
        if self.scope.failure:
            self._failures(options)
        elif len(options) == 1:
            for claim in claims:  # after text that was not understood, only a plain demand is trusted
                if claim.demanded or not self._doubted:
                    self._add(claim.parts, claim)
        elif len(claims) == len(links) and all(claim.parts for claim in claims):
            self._add((either(all_of(part for c in option if c for part in c.parts) for option in options),))
        elif claims:
            self.unread.append("或")
        if self._blocks:
            self.scope, self._blocks = replace(self.scope, blocked=True), False
        self._claimed = True

    def _is_guard(self, claims: list[Claim]) -> bool:
        """`mode为1，…` and `bias不为空，…` are conditions that lack their 时."""
        words, cursor = self.words, self.cursor
        explained = words.peek() in ("is", "corresponding") and words.spelling(words.at + 1) in ("表示", "代表")
        if words.kind != "comma" or (cursor.subject and cursor.topic == cursor.subject and not explained):
            return False
        parts = [part for claim in claims for part in claim.parts]
        selects = bool(parts) and all(_selects(part, self.scope.failure, cursor.page) for part in parts)
        return selects and not any(claim.demanded for claim in claims) and not self._claimed

    def _failures(self, options: list[list[Claim | None]]) -> None:
        """Each option is a failure: its last claim is denied where the others hold."""
        shared: tuple[Expr, ...] | None = ()
        for *guards, last in options:
            if guards:  # a guard goes on to the options after it that have none
                readable = all(guard and guard.parts and not guard.effects for guard in guards)
                shared = tuple(self._held(guard) for guard in guards if guard) if readable else None
            if last is None or shared is None:
                self.unread += [] if last is None else ["且"]
                shared = shared if last or len(guards) == 1 and guards[0] is None else None
                continue
            self._add(last.parts if last.demanded else tuple(map(negate, last.parts)), last, shared)

    def _held(self, guard: Claim) -> Expr:
        """A relation in a failure row is already turned into its requirement."""
        return negate(all_of(guard.parts)) if guard.demanded else self._as_condition(guard)

    def _add(self, parts: tuple[Expr, ...], claim: Claim | None = None, guards: tuple[Expr, ...] = ()) -> None:
        scope = replace(self.scope, conditions=self.scope.conditions + guards) if guards else self.scope
        self.found.append(Found(scope, parts, claim.effects if claim else ()))


def _strangers(words: Words, end: int) -> list[str]:
    """`与input一致` and `input的数据类型`, where there is no `input`."""
    kinds, values = words.kinds, words.values
    return [
        values[at]
        for at in range(words.at, end)
        if kinds[at] == "symbol"
        and values[at][0].islower()
        and (at == words.at or kinds[at - 1] in ("and", "role"))
        and (
            values[at + 1] in ("dtype", "shape") or (kinds[at + 1] == "same" and values[words.at] in ("dtype", "shape"))
        )
    ]


def _selects(claim: Expr, failure: bool, page: PageFacts) -> bool:
    """Whether a claim picks a case by an argument's value or presence (or, in a failure, by a dtype)."""
    match claim:
        case Arg() | Not(Arg()):
            return True
        case Apply("present") | Compare("==" | "!=", Apply("numel"), Const(0)):
            return True
        case Not(Apply("present", (Arg(name),))):
            return page.params[name].optional
        case Compare("==" | "in", Arg(), Const() | SetOf() | Dtype()):
            return True
        case Compare("==" | "in", Apply("dtype" | "format" | "rank"), Const() | SetOf() | Dtype() | Format()):
            return failure
    return False
