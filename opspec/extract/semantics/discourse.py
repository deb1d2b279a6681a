"""Reads the parts of one passage from left to right, and gives each phrase its subject, conditions and products."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from opspec.expr.build import all_of, negate
from opspec.expr.nodes import Arg, Arith, Compare, Const, Expr, SetOf, Slice, conjuncts
from opspec.expr.types import TENSORS
from opspec.extract.outline import Passage, Source
from opspec.extract.semantics import remarks, terms
from opspec.extract.semantics.cases import Cases, label_of, topic_of, values_in
from opspec.extract.semantics.claims import SOFT, Said
from opspec.extract.semantics.comparisons import either
from opspec.extract.semantics.conditions import Conditions, Level
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.findings import Clause, Gap, Phrase, Scope
from opspec.extract.semantics.frame import Frame, Memory, Mood, Operand, Operands
from opspec.extract.semantics.legends import Entry
from opspec.extract.semantics.nouns import ForSibling, whole
from opspec.extract.semantics.phrases import Meaning, Unparsed, first_meaning, meaning_of
from opspec.extract.semantics.placeholders import CASE, LETTER, SHAPED, NotRead, case, holds, name_in
from opspec.extract.semantics.stock import stock_claims
from opspec.extract.semantics.usage import is_guard, is_narration, reaches_next_sentence
from opspec.extract.syntax import nodes as n
from opspec.extract.syntax import sentences
from opspec.extract.syntax.sentences import MAX_CLAUSE, Part, clauses_in, end_of
from opspec.extract.text.characters import evened
from opspec.extract.text.clauses import cut, outside_brackets
from opspec.extract.text.lexer import OTHER_PRODUCTS, THIS_PRODUCT
from opspec.extract.text.tokens import Aside, Token, Tokens, marks_of, spelling

_MAX_ASIDE_DEPTH = 2
_UNCHECKED = re.compile(r"(?:不|未)(?:做|进行|作|会)?\w{0,4}(?:校验|检查|拦截)|未定义")
_FEATURE = re.compile(
    "量化|训练|推理|转置|[动静]态|确定性|图|融合|稀疏|[增全]量|[正反前后]向|专家|压缩|[单多双][卡核层向]|特殊|异常|不"
)
_API = re.compile(r"(aclnn[A-Za-z0-9_]+?)(?:GetWorkspaceSize)?")


class Shared(Struct):
    """What all the passages of a page have in common."""

    page: Context
    cases: Cases
    unnamed_products: tuple[str, ...]  # 其他产品 means those that no earlier clause has named
    legends: list[Entry] = []
    mentioned: list[tuple[Arg, tuple[Expr, ...]]] = []


class Siblings(Struct):
    """What passes from one line of a cell, or one item of a list, to the next."""

    place: Hashable
    choice: Level | None = None  # the last condition, for a 否则
    axes: tuple[Expr | None, ...] = ()


class Discourse:
    def __init__(self, passage: Passage, scope: Scope, shared: Shared, siblings: Siblings, depth: int = 0) -> None:
        self._passage, self._start, self._shared, self._siblings, self._depth = passage, scope, shared, siblings, depth
        self._page = shared.page
        self._even = evened(passage.text)
        self._base = scope  # without the passage's own conditions
        self._conditions = Conditions()
        self._conditions.ended = siblings.choice
        self._memory = Memory(axes=siblings.axes if passage.subject else ())
        self._subject: Operands | None = ()  # of the last claim; None if that is not known
        self._topic: Operands = ()  # what the passage has been about, if it is in no parameter's cell
        self._sentence: list[Phrase] = []  # the phrases since the last full stop
        self._carried = False  # the conditions come from an earlier sentence
        self._exclusive: tuple[str, ...] | None = None  # the products in `仅A支持…`
        self._skips = False  # the rest of the clause is an example, or tells what would go wrong
        self._lists_failures = scope.failure  # a lead-in may change that for the rest of the passage
        self._last_kind = ""  # of the last token of the last claim
        self._contrasts = False  # a 但 has come in this clause
        self._previous: list[Phrase] = []  # the phrases of the sentence before
        self._subject_is_named = True  # and not only one of several that a phrase relates
        self._expects_value = False  # after a label such as `取值范围：`

    def read(self, clauses: Sequence[sentences.Clause], leads_in: bool, into: Clause | None = None) -> list[Clause]:
        """`leads_in`: other passages stand under this one. `into` takes the phrases of an aside."""
        found = []
        text = self._passage.text
        for at, written in enumerate(clauses):
            line = self._passage.line + text.count("\n", 0, written.start)
            clause = into or Clause(self._passage, line, text[written.start : written.end].replace("\n", "").strip())
            found.append(clause)
            if at:
                self._next_clause(written)
            if written.end - written.start > MAX_CLAUSE:
                clause.phrase(self._scope()).leave(f"it is longer than {MAX_CLAUSE} characters")
                self._conditions.enter(Level(case(clause.text), ""), "", starts_clause=True)
            elif not self._is_for_sibling(written):
                self._read_clause(written.parts, clause, leads_in and at == len(clauses) - 1)
        self._siblings.choice = self._conditions.levels[0] if self._conditions.levels else self._conditions.ended
        self._siblings.axes = self._memory.axes
        return found

    def scope_for_children(self) -> Scope:
        subject = self._base.subject or self._topic
        return replace(self._scope(), subject=subject, illustrates=self._base.illustrates or self._skips)

    def _scope(self) -> Scope:
        scope = self._base
        for level in self._conditions.levels:
            scope = scope.under(level.condition, level.label)
        return scope

    def _next_clause(self, clause: sentences.Clause) -> None:
        conditions = self._conditions
        conditions.is_open, self._skips, self._contrasts, self._exclusive = False, False, False, None
        self._base = replace(self._base, failure=self._lists_failures, enforced=self._start.enforced)
        if self._lists_failures:
            conditions.end_sentence()
        if not clause.tied:
            self._carried = any(not level.frames for level in conditions.levels)
            self._previous, self._sentence = self._sentence, []
            self._memory.excepted = ()
            if self._base.subject:
                self._subject = ()

    def _is_for_sibling(self, clause: sentences.Clause) -> bool:
        """Two APIs on a page share its constraints, but for those that name one of them."""
        if "aclnn" not in self._even:
            return False
        names = (token.text for part in clause.parts for token in part.tokens if token.kind == "name")
        named = {api[1] for name in names if (api := _API.fullmatch(name))}
        outline = self._page.outline
        self._skips = outline.name not in named and not named.isdisjoint(outline.siblings)
        return self._skips

    # Parts.

    def _read_clause(self, parts: Sequence[Part], clause: Clause, leads_in: bool) -> None:
        parts = self._in_order(list(parts), leads_in)
        if any(
            "caller" in marks_of(part.tokens) and "must" in marks_of(part.tokens) for part in parts
        ) or _UNCHECKED.search(clause.text):
            self._base = replace(self._base, enforced=False)
        for at, part in enumerate(parts):
            after = parts[at + 1] if at + 1 < len(parts) else None
            part = self._without_own_name(part)
            self._contrasts |= part.link == "but"
            self._skips |= part.link == "example" or self._base.illustrates
            if self._skips or (
                at and parts[at - 1].leads_in and any(t.kind == "default" for t in parts[at - 1].tokens)
            ):
                continue
            is_title = leads_in and after is None
            match part.role:
                case "products":
                    self._products(part, starts_clause=at == 0)
                case "condition" if after is None and not leads_in and self._base.failure:
                    self._phrase(part, None, clause)
                case "condition" if self._only_names_attribute(part):
                    pass
                case "condition":
                    self._condition(part, starts_clause=all(p.role == "topic" for p in parts[:at]), frames=is_title)
                case "topic":
                    self._lead_in(part, clause, after)
                case "except":
                    self._except(part)
                case "legend":
                    self._legend(part, after, clause)
                case "otherwise":
                    self._otherwise(part, parts[at + 1 :], clause)
                case "thereupon":
                    self._thereupon(part)
                case _ if (
                    part.role == "label"
                    or is_title
                    or (after and after.role == "legend" and part.tokens[-1].kind in ("support", "value", "is"))
                ):
                    self._lead_in(part, clause, after)
                    self._lists_failures = self._base.failure
                case _:
                    self._phrase(part, after, clause)

    def _in_order(self, parts: list[Part], leads_in: bool) -> list[Part]:
        """A condition or an exception at the end of a clause governs what stands before it."""
        last = parts[-1] if parts else None
        if last is None or len(parts) == 1 or leads_in or last.leads_in:
            return parts
        if last.role == "phrase" and _is_error(last.tokens) and not any(part.role == "otherwise" for part in parts):
            self._base = replace(self._base, failure=True)
            return parts[:-1]
        if not self._base.failure and (last.role == "condition" or last.link == "after") and parts[-2].role == "phrase":
            start = max((at + 1 for at, part in enumerate(parts[:-1]) if part.role != "phrase"), default=0)
            flipped = [Part("otherwise", last.tokens, last.start, last.end)] * (last.opener == "unless")
            return [*parts[:start], replace(last, link=""), *flipped, *parts[start:-1]]
        return parts

    def _without_own_name(self, part: Part) -> Part:
        if "aclnn" not in self._even:
            return part
        name = self._page.outline.name
        kept = tuple(t for t in part.tokens if not ((api := _API.fullmatch(t.text)) and api[1] == name))
        if len(kept) == len(part.tokens):
            return part
        return (
            replace(part, tokens=kept) if kept else replace(part, role="label", tokens=(Token("mark", "", "", 0, 0),))
        )

    def _written(self, part: Part | Aside) -> str:
        return self._passage.text[part.start : part.end].replace("\n", "").strip()

    def _plain(self, tokens: Tokens) -> str:
        """Without spaces and asides."""
        if any(token.asides for token in tokens):
            return "".join(self._even[token.start : token.end] for token in tokens).replace(" ", "")
        return self._even[tokens[0].start : tokens[-1].end].replace(" ", "").replace("\n", "")

    def _products(self, part: Part, starts_clause: bool) -> None:
        shared, ids = self._shared, part.tokens[0].value.split()
        if THIS_PRODUCT in ids:
            named = self._base.products or ()
        else:
            shared.unnamed_products = tuple(product for product in shared.unnamed_products if product not in ids)
            named = shared.unnamed_products if OTHER_PRODUCTS in ids else tuple(ids)
        if part.opener == "only":
            self._exclusive = named
            return
        if starts_clause:
            self._conditions.levels.clear()
        self._base = replace(self._base, products=self._start.on(named).products)

    def _subjects(self) -> list[Operands]:
        """The implied subjects to try. That of a condition comes last: `x为INT8时，仅支持FLOAT` is seldom about x."""
        if self._subject is None:
            return [()]
        own = self._base.subject or self._topic
        conditions = [level.subjects for level in reversed(self._conditions.levels) if level.subjects]
        found = list(dict.fromkeys(filter(None, [self._subject, own, *conditions[: not own]])))
        if self._passage.subject and self._subject and self._subject[0].owner not in (None, Arg(self._passage.subject)):
            return [*found[:1], ()] if self._subject_is_named else [*found[1:], found[0]]
        everything = tuple(Operand(tensor, owner=tensor, blanket=True) for tensor in self._page.tensors())
        return [*found, everything] if found and not own and not self._subject else found or [(), everything]

    def _only_names_attribute(self, part: Part) -> bool:
        """`填充模式，支持…` in the cell of `mode`."""
        subject = self._passage.subject
        is_bare = not part.opener and self._even[part.start : part.end].rstrip().endswith("模式")
        return (
            is_bare
            and subject is not None
            and self._page.kinds[subject] not in TENSORS
            and not self._sentence
            and not part.leads_in
        )

    def _condition(self, part: Part, starts_clause: bool, frames: bool = False) -> None:
        cases, tokens = self._shared.cases, part.tokens
        if not tokens or _is_loop(tokens):
            return
        if (part.opener == "for" and self._topic_of(tokens)) or all(
            token.kind in ("advice", "default") for token in tokens
        ):
            return  # `一般情况下`: what is specific outranks it anyway
        own = self._base.subject or self._topic
        earlier = [level.subjects for level in self._conditions.levels[::-1] if level.subjects]
        subjects = list(filter(None, [*earlier[: self._conditions.is_open], own, *earlier, self._subject])) or [()]
        restates = outside_brackets(tokens, ("thatis",))
        condition, about = cases.condition(tokens[restates[0] + 1 :] if restates else tokens, subjects, self._memory)
        levels = self._conditions.levels
        if (
            self._conditions.is_open
            and levels
            and holds(levels[-1].condition, CASE)
            and self._spells_out(levels[-1], part, condition)
        ):
            levels.pop()
        if restates:
            cases.define(*label_of(tokens[: restates[0]]), condition)
        self._enter(
            Level(condition, self._written(part), about, frames or part.leads_in, part.opener == "only"),
            part,
            starts_clause,
        )

    def _spells_out(self, title: Level, part: Part, condition: Expr) -> bool:
        """In `量化场景quantMode为0时`, the mode says which case it is."""
        listed = next(filter(None, map(values_in, conjuncts(condition))), None)
        follows_at_once = self._passage.text[: part.start].rstrip().endswith(title.label) and title.label.endswith(
            "场景"
        )
        return follows_at_once and listed is not None and "mode" in listed[0].name.lower()

    def _enter(self, level: Level, part: Part, starts_clause: bool) -> None:
        conditions = self._conditions
        conditions.enter(level, part.link, starts_clause)
        self._carried = False
        if len(conditions.levels) == 1 and not level.earlier and not self._base.subject and not self._topic:
            self._subject = ()
        if self._subject is None:
            self._subject = ()
        if listed := values_in(level.condition):
            self._shared.mentioned.append(listed)
        if holds(level.condition, CASE):
            outer = self._scope().conditions[:-1]
            self._shared.cases.groups.setdefault((self._siblings.place, outer), []).append(level.condition)

    def _except(self, part: Part) -> None:
        """`除bias外` and `除最后一维外` say what 其余 leaves out. Any other exception is a condition."""
        frame = self._frame(
            "requirement", self._subjects()[0] or tuple(whole(t.name) for t in self._page.tensors()[:1])
        )
        try:
            found = first_meaning("terms", part.tokens, self._page, lambda tree: terms.operands(tree, frame))
        except NotRead:
            found = []
        if found and all(not o.about and o.owner and self._page.kind(o.owner) in TENSORS for o in found):
            self._memory.excepted = tuple(operand.value for operand in found)
        elif found and all(operand.at is not None for operand in found):
            self._memory.axes = self._memory.left_out = tuple(map(_axes_of, found))
        else:
            condition = self._shared.cases.condition(part.tokens, self._subjects(), self._memory)[0]
            self._enter(Level(negate(condition), self._written(part)), part, starts_clause=False)

    def _legend(self, part: Part, after: Part | None, clause: Clause) -> None:
        """`0：…` is a condition on what follows it, and one of its parameter's values."""
        own = self._base.subject or self._topic
        subjects = [found for found in (self._subject, own) if found and self._page.kind(found[0].value) not in TENSORS]
        condition = self._shared.cases.condition(part.tokens, subjects or [()], self._memory)[0]
        self._conditions.is_open = False
        self._enter(Level(condition, self._written(part), frames=part.leads_in), part, starts_clause=False)
        self._explains(condition, after, clause, self._written(part))

    def _explains(self, condition: Expr, gloss: Part | None, clause: Clause, text: str) -> None:
        if gloss and gloss.role in ("phrase", "label", "condition"):
            self._shared.cases.define(*label_of(gloss.tokens), condition)
        if listed := values_in(condition):
            outer = self._scope()
            outer = replace(outer, conditions=outer.conditions[:-1], labels=outer.labels[:-1])
            self._shared.legends.append(Entry(*listed, clause.phrase(outer, text), outer))

    def _otherwise(self, part: Part, rest: Sequence[Part], clause: Clause) -> None:
        conditions = self._conditions
        if (self._sentence and not conditions.levels) or (rest and _is_consequence(rest, self._plain(rest[-1].tokens))):
            if self._sentence and self._sentence[-1].findings and rest and not _is_consequence(rest, ""):
                self._as_condition_of_rest(part)
            else:
                self._skips = bool(self._sentence) and _is_consequence(rest, "")
                if not self._skips:
                    self._enter(Level(case(part.tokens[0].text), self._written(part)), part, starts_clause=False)
        elif conditions.otherwise(self._written(part)):
            self._carried = False
            self._subject = () if self._base.subject or self._topic else self._subject
            outer = self._scope().conditions[:-1]
            if holds(conditions.levels[-1].condition, CASE):
                self._shared.cases.groups.setdefault((self._siblings.place, outer), []).append(
                    conditions.levels[-1].condition
                )
        else:
            self._enter(Level(case(part.tokens[0].text), self._written(part)), part, starts_clause=False)

    def _as_condition_of_rest(self, part: Part) -> None:
        """`x为A，否则y为B` demands one of the two."""
        last = self._sentence[-1]
        claim = all_of(finding.claim for finding in last.findings)
        last.findings = []
        self._enter(Level(negate(claim), self._written(part)), part, starts_clause=False)

    def _thereupon(self, part: Part) -> None:
        """此时 is the case just spoken of: a condition that is still open, or the last thing that was allowed."""
        last = next(
            (phrase for phrase in reversed(self._sentence or self._previous) if phrase.findings or phrase.gaps), None
        )
        self._carried = False
        if last and last.findings and last.findings[-1].force in ("permit", "addition"):
            level = Level(last.findings[-1].claim, self._written(part))
        elif self._conditions.levels or self._start.conditions:
            return
        elif last and last.findings and not last.gaps:
            level = Level(all_of(finding.claim for finding in last.findings), self._written(part))
            if last.findings[-1].force in ("demand", "only", "offer"):
                return
            last.findings = []
        else:
            level = Level(case(last.text if last else part.tokens[0].text), self._written(part))
        self._conditions.is_open = True
        self._enter(level, part, starts_clause=False)

    # Lead-ins.

    def _frame(self, mood: Mood, subject: Operands) -> Frame:
        return Frame(self._page, mood, subject, "", self._memory)

    def _topic_of(self, tokens: Tokens) -> bool:
        """Takes a heading such as `x的约束` or `取值范围` as what the text after it is about."""
        try:
            return first_meaning("title", tokens, self._page, lambda heading: self._heading(heading, tokens))
        except NotRead:
            return False

    def _heading(self, heading: n.Heading, tokens: Tokens) -> bool:
        words = heading.words | heading.verb.words
        own = self._base.subject or self._topic
        subjects: Operands = ()
        if heading.subjects:
            frame = self._frame("requirement", own)
            groups = terms.groups(heading.subjects, frame)
            if all(group.implied and not group.owners for group in groups):
                aspects = [step.value or step.kind for group in groups for steps in group.aspects for step in steps]
                self._base = replace(
                    self._base, aspect=aspects[0] if aspects in (["shape"], ["dtype"], ["dims"]) else ""
                )
            else:
                subjects = tuple(terms.operands(heading.subjects, frame))
                if any(o.owner is None and not _is_symbol(o, self._page) for o in subjects) or "scenario" in words:
                    raise NotRead
        if "error" in words or (heading.verb.negated and not self._base.failure):
            if not words & {"below", "error"} and heading.subjects is None and "support" not in words:
                raise NotRead
            self._base = replace(self._base, failure=True)
        elif self._base.failure and "meet" in words and heading.verb.negated:
            self._base = replace(self._base, failure=False)
        elif "scenario" in words and not words & {"below", "support"}:
            raise NotRead
        is_list = (
            "support" in words
            or "offered" in marks_of(tokens)
            or any(token.text in ("枚举值", "可选值", "取值") for token in tokens)
        )
        self._base = replace(self._base, enumerates=is_list and not heading.verb.negated)
        if subjects and not all(operand.blanket for operand in subjects):
            self._subject, self._memory.described, self._memory.fixed = subjects, False, False
            if not self._passage.subject:
                self._base = replace(self._base, subject=subjects)
                self._conditions.levels[:] = [
                    level for level in self._conditions.levels if self._conditions.is_open or level.frames
                ]
        self._expects_value = True
        return True

    def _lead_in(self, part: Part, clause: Clause, after: Part | None) -> None:
        """What stands before a colon or over a list: a heading, a claim, or a case."""
        tokens = part.tokens
        if remarks.advises(tokens):
            self._skips = tokens[0].kind != "default" or after is None
            self._skips &= not any(token.kind == "see" for token in tokens) and tokens[-1].text != "例"
            return
        if self._topic_of(tokens) or _only_announces(tokens) or self._only_describes(part):
            return
        text = self._plain(tokens)
        is_sentence = marks_of(tokens) & {"must", "only"} or any(t.kind in ("support", "means", "same") for t in tokens)
        if not self._ends_in_colon(part, after) and part.role == "phrase":
            is_sentence = (
                is_sentence
                or any(t.kind in ("is", "compare", "range") for t in tokens)
                or self._even.rstrip().endswith("。")
            )
        if self._base.failure and remarks.is_stock(text):
            self._base = replace(self._base, failure="不合法" in text)
        elif self._base.failure or part.link == "gloss" or (is_sentence and not self._ends_in_colon(part, after)):
            self._phrase(part, after if self._base.failure else None, clause)
        elif is_sentence and (
            self._phrase(part, None, clause) or ("must" in marks_of(tokens) and not _names_feature(tokens, self._page))
        ):
            self._conditions.is_open = False
        else:
            self._conditions.is_open &= (
                part.role != "label" or not self._conditions.levels or not self._conditions.levels[-1].frames
            )
            self._condition(
                replace(part, leads_in=part.role != "topic"),
                starts_clause=not self._sentence,
                frames=part.role != "topic",
            )
            level = self._conditions.levels[-1] if self._conditions.levels else None
            if (
                level
                and values_in(level.condition)
                and all(t.kind in ("name", "number", "string", "and", "or", "slash", "compare") for t in tokens)
            ):
                self._explains(level.condition, after, clause, self._written(part))

    def _only_describes(self, part: Part) -> bool:
        """`填充模式：` at the start of an attribute's cell, and a title such as `填充约束`, name no case."""
        tokens, subject = part.tokens, self._passage.subject
        if any(
            token.kind in ("is", "compare", "same", "support", "not", "non", "number", "bool", "adjective", "give")
            for token in tokens
        ):
            return False
        is_first = (
            not self._sentence
            and not self._previous
            and self._passage.source is Source.DESCRIPTION
            and not self._passage.parent
        )
        if subject and is_first and part.role == "label" and not self._conditions.levels and tokens[-1].text != "场景":
            self._expects_value = self._page.kinds[subject] not in TENSORS
            return self._expects_value or not _names_feature(tokens, self._page)
        return tokens[-1].kind in ("relation", "heading", "below", "range") and not _names_feature(tokens, self._page)

    def _ends_in_colon(self, part: Part, after: Part | None) -> bool:
        return part.leads_in or any(token.kind == "below" for token in part.tokens)

    # Phrases.

    def _phrase(self, part: Part, after: Part | None, clause: Clause) -> bool:
        """Whether it was understood."""
        tokens = part.tokens
        if len(tokens) > 2 and tokens[-1].kind == "error" and part.role == "phrase":
            tokens = tokens[: -2 if tokens[-2].kind == "is" else -1]
            self._base = replace(self._base, failure=True)
        if _is_error(tokens) and self._conditions.levels:  # `k超过64时会报错`
            level = self._conditions.levels.pop()
            phrase = clause.phrase(self._scope(), level.label + self._written(part))
            phrase.find(negate(level.condition), "demand", "error")
            return True
        if part.link == "or" and self._base.failure:
            self._conditions.end_guards()
        if remarks.advises(tokens) and not self._base.failure:
            self._skips = tokens[0].kind == "example" or tokens[0].value == "like"
            self._read_asides(tokens, set(), clause.phrase(self._scope(), self._written(part)))
            return False
        tokens = tuple(token for token in tokens if token.kind != "default") or tokens
        text = self._plain(tokens)
        if stock := stock_claims(text, self._scope(), self._page):
            phrase = self._begin(part, clause)
            for claim, force in stock[1]:
                phrase.find(claim, force, stock[0])
            return True
        try:
            if remarks.is_stock(text):
                raise NotRead
            meaning = self._meaning(tokens)
        except ForSibling:
            return False
        except NotRead as error:
            if not self._in_pieces(replace(part, tokens=tokens), after, clause):
                self._not_read(replace(part, tokens=tokens), after, clause, error)
            return False
        self._record(replace(part, tokens=tokens), after, meaning, clause)
        return True

    def _meaning(self, tokens: Tokens) -> Meaning:
        base = self._base
        aspect = base.aspect or "value" * (self._expects_value and bool(self._subject or base.subject))
        mood: Mood = "failure" if base.failure else "requirement"
        return meaning_of(tokens, mood, self._subjects(), aspect, self._memory, self._page)

    def _begin(self, part: Part, clause: Clause) -> Phrase:
        phrase = clause.phrase(self._scope(), self._written(part))
        self._sentence.append(phrase)
        self._conditions.is_open = self._expects_value = False
        return phrase

    def _in_pieces(self, part: Part, after: Part | None, clause: Clause) -> bool:
        """Some of `A且B` can be read without the rest; so can the shape in `变长 [T, C]`."""
        tokens = part.tokens
        failure = self._base.failure
        joints = outside_brackets(tokens, ("also",))
        if (joints and not outside_brackets(tokens, ("or",))) or (
            joints
            and not failure
            and not any(t.kind == "or" for t in tokens[joints[-1] :])
            and "must" in marks_of(tokens[joints[-1] :])
        ):
            pieces = [
                piece
                for piece, _ in cut(tokens, joints if not outside_brackets(tokens, ("or",)) else joints[-1:])
                if piece
            ]
            parts = [
                Part("phrase", p, p[0].start, end_of(p), "also" if at else part.link) for at, p in enumerate(pieces)
            ]
            for piece, following in zip(parts, [*parts[1:], after], strict=False):
                self._phrase(piece, following, clause)
            return True
        start = next((at for at, token in enumerate(tokens) if token.kind == "open"), 0)
        has_shape = start and tokens[-1].kind == "close" and self._base.aspect in ("dims", "shape")
        if has_shape and all(
            t.kind in ("unknown", "name", "non", "lack", "has", "minus", "property") for t in tokens[:start]
        ):
            self._conditions.is_open = False
            self._condition(Part("condition", tokens[:start], part.start, tokens[start - 1].end), starts_clause=True)
            self._phrase(Part("phrase", tokens[start:], tokens[start].start, part.end), after, clause)
            return True
        return False

    def _not_read(self, part: Part, after: Part | None, clause: Clause, error: NotRead) -> None:
        tokens, source = part.tokens, self._passage.source
        before = self._sentence[-1] if self._sentence else None
        was_open = self._conditions.is_open and part.link != "gloss"
        if part.link != "gloss" and after and self._is_noun(tokens):
            return
        phrase = self._begin(part, clause)
        is_remark = remarks.is_remark(
            tokens, self._plain(tokens), source if part.link != "gloss" else Source.DESCRIPTION
        )
        if not is_remark:
            if not isinstance(error, Unparsed):
                phrase.leave(error.reason or "its words are known, but not what they mean here")
            elif stop := error.stop():
                phrase.leave(f"the wording is not known from `{stop.text}` on", max(stop.start - part.start, 0))
            else:
                phrase.leave("the sentence is not complete")
            phrase.strangers += filter(None, [error.stranger])
        if was_open and self._only_said_when_used(tokens, is_remark):
            self._conditions.levels.pop()
        elif was_open and tokens[0].kind in ("means", "is", "switch") and len(self._conditions.levels) == 1:
            self._explains(self._conditions.levels[0].condition, part, clause, self._conditions.levels[0].label)
        cuts_list = (
            before
            and tokens[0].kind in ("number", "dtype", "format", "string")
            and tokens[0].kind == self._last_kind
            and not part.link
        )
        if before and cuts_list and not any(token.kind in ("means", "is") for token in tokens):
            before.withdraw("the list of values may go on after the comma")
        if (
            before
            and not self._base.failure
            and (part.link == "or" or remarks.qualifies(tokens) or (self._contrasts and remarks.allows(tokens)))
        ):
            for earlier in self._sentence[:-1] if part.link != "or" else [before]:
                earlier.withdraw("the words after it may make an exception")
        self._note_what_it_may_be_about(tokens, is_remark)
        if after and after.link != "gloss" and self._may_govern(part, after, is_remark):
            self._conditions.is_open = False
            self._condition(replace(part, link=""), starts_clause=False)
            self._conditions.levels[-1].is_guard = self._base.failure
        self._read_asides(tokens, set(), phrase)

    def _only_said_when_used(self, tokens: Tokens, is_remark: bool) -> bool:
        """After `训练时传入`, the rest of a tensor's cell holds whenever the tensor is given."""
        subject, levels = self._passage.subject, self._conditions.levels
        if (
            not subject
            or not levels
            or levels[-1].frames
            or not holds(levels[-1].condition, CASE)
            or levels[-1].earlier
        ):
            return False
        is_relative = is_remark and "of" in marks_of(tokens) and self._passage.source is Source.DESCRIPTION
        is_passing = len(tokens) == 1 and (tokens[0].kind in ("give", "role") or tokens[0].text in ("使用", "生效"))
        return is_relative or (is_passing and subject in self._page.optional and self._page.kinds[subject] in TENSORS)

    def _may_govern(self, part: Part, after: Part, is_remark: bool) -> bool:
        tokens = part.tokens
        if self._base.failure:
            return after.link == "also" or (
                after.link != "or" and not any(t.kind in ("not", "lack") for t in tokens) and not is_remark
            )
        if part.link == "gloss" or (self._conditions.levels and tokens[0].kind in ("means", "is")):
            return False
        param = self._page.names.param(tokens[0].text) if tokens[0].kind == "name" else None
        sets_attribute = param and self._page.kinds[param] not in TENSORS and param != self._passage.subject
        is_setting = (
            sets_attribute
            and len(tokens) > 1
            and tokens[1].kind in ("is", "compare")
            and "must" not in marks_of(tokens)
        )
        return bool(is_setting) or (
            remarks.may_govern(tokens)
            and not (is_remark and self._passage.source is Source.DESCRIPTION and tokens[-1].text != "场景")
        )

    def _is_noun(self, tokens: Tokens) -> bool:
        """`x的最后一维，必须是偶数`: a noun before a comma is the subject of what follows."""
        if self._passage.subject or self._base.failure or not any(token.kind == "name" for token in tokens):
            return False
        return all(token.kind not in ("is", "support", "meet", "not") for token in tokens) and self._topic_of(tokens)

    def _note_what_it_may_be_about(self, tokens: Tokens, is_remark: bool) -> None:
        """The next phrase may go on about the subject of this one."""
        first = next((token for token in tokens if token.kind not in ("role", "tensor")), tokens[0])
        if any(token.kind in ("dim", "axis", "dims") for token in tokens) and not is_remark:
            self._memory.axes = (*self._memory.axes, None)
        if first.kind != "name":
            if not is_remark and first.kind in ("unknown", "ordinal", "last", "letter") and not self._base.aspect:
                self._subject = None
            elif not is_remark or first.kind == "property":
                self._subject = ()
            return
        param = self._page.names.param(first.text)
        is_plain = (
            len(tokens) > 1
            and tokens[tokens.index(first) + 1 :][:1]
            and tokens[tokens.index(first) + 1].kind in ("is", "means", "has", "ordinal")
        )
        if param and not self._base.subject:
            self._topic = (whole(param),)
            self._subject = self._column_of(tokens) if is_plain else () if is_remark else None
            self._memory.described = self._memory.fixed = False
        elif is_plain and not param and tokens[tokens.index(first) + 1].kind in ("is", "means"):
            self._subject = self._letter_of(first)
            self._memory.described = self._memory.fixed = False
        elif not is_remark:
            self._subject = None

    def _letter_of(self, name: Token) -> Operands | None:
        try:
            return tuple(
                terms.operands(
                    n.Terms((n.Noun((n.Step("name", name.text, token=name),)),)), self._frame("requirement", ())
                )
            )
        except NotRead:
            return None

    def _column_of(self, tokens: Tokens) -> Operands | None:
        """The subject of `boxes第0列为batch索引`."""
        verb = next((at for at, token in enumerate(tokens) if token.kind in ("is", "means", "has")), 0)
        try:
            frame = self._frame("requirement", ())
            found = first_meaning("terms", tokens[:verb], self._page, lambda tree: terms.operands(tree, frame))
        except NotRead:
            return None
        return tuple(found) if any(operand.about for operand in found) else ()

    def _record(self, part: Part, after: Part | None, meaning: Meaning, clause: Clause) -> None:
        said = meaning.said
        is_supposed = part.link == "let" and holds(said[0].claim, SHAPED)
        if is_supposed or (after and is_guard(said, part, after, self._base, self._passage, self._page)):
            self._conditions.is_open &= part.link in ("also", "or")
            self._condition(replace(part, link=part.link * self._conditions.is_open), starts_clause=not self._sentence)
            level = self._conditions.levels[-1]
            level.is_guard = self._base.failure and after is not None and after.link == "also"
            if self._base.failure:
                self._subject = said[-1].subjects
            return
        was_open = self._conditions.is_open
        if self._previous and not self._sentence and not was_open:
            self._conditions.end_those_on(frozenset().union(*(topic_of(one.claim) for one in said)))
        doubtful = self._carried and self._end_conditions_before(part, said)
        before = self._sentence[-1] if self._sentence else None
        phrase = self._begin(part, clause)
        for one in said:
            if not is_narration(one, part, phrase.scope, self._passage, self._page):
                self._add(one, phrase, part)
        phrase.gaps += [Gap(*gap) for gap in meaning.gaps]
        if phrase.findings and (meaning.is_ambiguous or doubtful):
            phrase.leave("it can be read in several ways, and only what they all demand is a rule")
        if part.link == "or" and before and not self._base.failure:
            _join_alternatives(before, phrase)
        self._remember(said[-1], part)
        self._last_kind = part.tokens[-1].kind
        self._read_asides(part.tokens, meaning.used, phrase)
        if was_open and self._only_said_when_used(part.tokens, False):
            self._conditions.levels.pop()

    def _end_conditions_before(self, part: Part, said: Sequence[Said]) -> bool:
        """Whether it stays open to doubt that a condition outlives its full stop."""
        earlier = [finding for phrase in self._previous for finding in phrase.findings]
        is_framed = any(level.frames for level in self._conditions.levels)
        reaches = reaches_next_sentence(
            self._conditions.levels, earlier, said, part, is_framed, bool(self._passage.subject)
        )
        self._carried = False
        if reaches is False:
            self._conditions.end_sentence()
        return reaches is None

    def _add(self, said: Said, phrase: Phrase, part: Part) -> None:
        scope, claim, force = phrase.scope, said.claim, said.force
        only = next((level for level in self._conditions.levels if level.only), None)
        allows = force in ("offer", "permit", "addition") or (force == "only" and said.production == "given")
        if self._exclusive is not None and not (allows or force == "only"):
            scope = scope.on(self._exclusive)
        elif self._exclusive is not None:  # 仅A2支持BFLOAT16
            others = tuple(product for product in self._page.supported if product not in self._exclusive)
            scope, claim, force = replace(scope, products=others), _denial(claim), "demand"
        elif only and allows and not any(t.kind == "not" for t in part.tokens):  # 仅当…时，才支持FLOAT16
            outer = tuple(condition for condition in scope.conditions if condition != only.condition)
            scope, claim, force = replace(scope, conditions=(*outer, negate(only.condition))), _denial(claim), "demand"
        elif (self._contrasts or part.link == "gloss") and force == "offer" and scope.conditions:
            force = "permit"
        if self._memory.left_out and not any(s.kind in ("rest", "leading") for o in said.subjects for s in o.steps):
            phrase.leave("it is not clear what the exception before it leaves out")
            return
        finding = phrase.find(claim, force, said.production, scope)
        finding.subjects, finding.restated = said.subjects, said.restated
        if force not in ("permit", "addition") and not scope.conditions and scope.products is None:
            self._page.learn(claim)

    def _remember(self, said: Said, part: Part) -> None:
        self._subject = tuple(replace(operand, guard=None, limit="") for operand in said.subjects)
        self._memory.described = True
        self._memory.fixed = all(
            isinstance(c, Compare)
            and c.op in ("==", "in")
            and isinstance(c.right, (Const, SetOf))
            and not isinstance(c.left, Arith)
            for c in conjuncts(said.claim)
        )
        self._subject_is_named = said.production == "described"
        axes = [_axes_of(operand) for operand in said.subjects if operand.about in ("axis", "part") and operand.owner]
        if axes and not any(step.kind == "rest" for operand in said.subjects for step in operand.steps):
            self._memory.axes = (*self._memory.axes, *axes)
        owners = tuple(
            dict.fromkeys(operand.owner for operand in said.subjects if operand.owner and not operand.blanket)
        )
        conditions = (o.owner for level in self._conditions.levels for o in level.subjects if o.owner)
        if len(together := tuple(dict.fromkeys([*conditions, *owners]))) > 1 and said.production == "described":
            self._memory.mentioned = together
        if owners and not self._base.subject:
            self._topic = tuple(Operand(owner, owner=owner) for owner in owners)

    def _read_asides(self, tokens: Tokens, used: set[Aside], host: Phrase) -> None:
        """An aside is a remark, a claim of its own, or a limit on its phrase that was not understood."""
        for token in tokens:
            for aside in token.asides:
                if aside not in used and aside.inner:
                    self._read_aside(aside, token, host)

    def _read_aside(self, aside: Aside, word: Token, host: Phrase) -> None:
        inner = aside.inner
        if remarks.is_gloss(inner, word):
            return
        if host.findings and remarks.limits_host(inner, word):
            host.withdraw(f"the words in brackets may limit it: {self._written(aside)}")
        elif self._depth >= _MAX_ASIDE_DEPTH:
            host.gaps.append(Gap(self._written(aside), "the brackets are nested too deeply"))
        else:
            param = self._page.names.param(word.text) if word.kind == "name" else None
            subject = (whole(param),) if param else self._subject or self._base.subject
            scope = replace(
                host.scope,
                subject=tuple(subject) if host.findings or param else self._start.subject,
                failure=False,
                aspect="",
            )
            passage = replace(self._passage, source=Source.DESCRIPTION)
            nested = Discourse(passage, scope, self._shared, Siblings(aside), self._depth + 1)
            first = len(host.clause.phrases)
            nested.read(clauses_in(inner), False, host.clause)
            if not host.findings or self._base.failure:  # what it is said of, or whether it is a failure, is not known
                for phrase in host.clause.phrases[first:]:
                    phrase.findings = [
                        f for f in phrase.findings if f.force not in SOFT or not (host.gaps or self._base.failure)
                    ]
            for phrase in host.clause.phrases[first:]:
                if len(phrase.scope.conditions) > len(scope.conditions) and any(
                    f.force in SOFT for f in phrase.findings
                ):
                    phrase.withdraw("it is not clear whether the words in brackets demand or explain")


def _denial(claim: Expr) -> Expr:
    """That none of the subjects is so."""
    return all_of(map(negate, conjuncts(claim)))


def _join_alternatives(before: Phrase, phrase: Phrase) -> None:
    """`A，或者B` demands one of the two."""
    if not before.findings or before.gaps or not phrase.findings or before.scope.conditions != phrase.scope.conditions:
        reason = "it is one of several alternatives, and not all of them were understood"
        before.withdraw(reason)
        phrase.withdraw(reason)
        return
    first = before.findings[0]
    first.claim = either(all_of(finding.claim for finding in side.findings) for side in (before, phrase))
    first.also = (*first.also, phrase)
    before.findings, phrase.findings = [], [first]


def _axes_of(operand: Operand) -> Expr | None:
    return operand.value if isinstance(operand.value, Slice) and operand.at is not None else operand.at


def _is_error(tokens: Tokens) -> bool:
    """`会报错`, `返回161002`."""
    text = spelling(tokens)
    if text.startswith("返回") and re.fullmatch(r"返回(?:错误码)?(?:\d{6}|ACLNN_ERR\w+)", text):
        return True
    return bool(tokens) and tokens[-1].kind == "error" and all(t.kind in ("is", "by", "error", "then") for t in tokens)


def _is_consequence(rest: Sequence[Part], text: str) -> bool:
    """Whether the words after 否则 only tell what goes wrong."""
    tokens = tuple(token for part in rest for token in part.tokens)
    if not tokens or _is_error(tokens):
        return True
    demands = marks_of(tokens) & {"must", "only"} or any(
        t.kind in ("support", "same", "compare", "give", "open") for t in tokens
    )
    return not demands and not any(a.kind == "is" and b.kind != "unknown" for a, b in pairwise(tokens))


def _is_loop(tokens: Tokens) -> bool:
    """`对于每一个维度d`: a letter that indexes a shape goes through all its axes anyway."""
    return [token.kind for token in tokens] == ["quantifier", "dims", "name"]


def _is_symbol(operand: Operand, page: Context) -> bool:
    """Whether a word before a colon is a letter of the page's shapes, and not the name of a case."""
    name = name_in(operand.value, LETTER)
    return name is not None and name in page.letters


def _names_feature(tokens: Tokens, page: Context) -> bool:
    """Whether a title may be that of a feature which only some calls use."""
    if any(token.kind in ("scenario", "when", "if", "at", "switch", "dtype", "format") for token in tokens):
        return True
    return _FEATURE.search(spelling(tokens)) is not None or any(
        t.kind == "name" and not page.names.param(t.text) for t in tokens
    )


def _only_announces(tokens: Tokens) -> bool:
    """`缩放前后的高度需要满足：` says that a rule follows, and names no case."""
    kinds = [token.kind for token in tokens]
    if len(tokens) == 1 and kinds[0] in ("thatis", "then", "mark", "let", "so"):
        return True
    names_case = any(kind in ("scenario", "when", "if", "at", "not", "switch") for kind in kinds)
    return (
        "meet" in kinds
        and not names_case
        and all(kind in ("below", "relation", "heading", "unknown") for kind in kinds[kinds.index("meet") + 1 :])
    )
