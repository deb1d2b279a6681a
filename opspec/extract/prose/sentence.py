"""One clause, from left to right: products, conditions, labels, and runs of claims."""

from collections.abc import Iterator

from msgspec.structs import replace

from opspec.expr.build import all_of
from opspec.expr.nodes import Apply, Arg, Expr, arguments, walk
from opspec.expr.types import TENSORS
from opspec.extract.prose import remarks
from opspec.extract.prose.aspects import all_but
from opspec.extract.prose.claims import read_claim
from opspec.extract.prose.conditions import as_condition, rank_of_subject, read_condition, selects_case
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.joints import Run, forbidden, required
from opspec.extract.prose.labels import heading_scope, option_condition
from opspec.extract.prose.lexer import NUMBERS, NotRead
from opspec.extract.prose.nesting import Nesting
from opspec.extract.prose.nouns import read_group
from opspec.extract.prose.operands import Operand
from opspec.extract.prose.phrases import PHRASE_STOPS, condition_end, find_stop
from opspec.extract.prose.scope import Found
from opspec.extract.prose.strangers import strangers
from opspec.extract.prose.verbs import MUST, Claim, Mood

_PUNCTUATION = ("comma", "then", "also", "colon", "or", ".")
_NOUN_STARTS = ("aspect", "axis", "last", "first", "ordinal", "channel", "rest", "front", "after")


class Sentence:
    """`products` gives the ids behind each product word, in order. `wary`: only a plain demand becomes a rule."""

    def __init__(
        self, cursor: Cursor, nesting: Nesting, products: Iterator[tuple[str, ...]], in_description: bool, wary: bool
    ) -> None:
        self.cursor, self.words, self.nesting = cursor, cursor.words, nesting
        self.found: list[Found] = []
        self.unread = False
        self.strangers: list[str] = []
        self._products = products
        self._in_description = in_description
        self._wary = wary

    def read(self) -> None:
        words = self.words
        may_advise = remarks.may_advise(words.clause)
        while words.kind != "end":
            if words.kind in _PUNCTUATION:
                words.next()
            elif words.value == "但" and remarks.WIDENS.match(words.text(words.at, words.count)):
                self._retract()
                return
            elif may_advise and remarks.REST_IS_INFO.match(self._phrase()[1]):
                self.nesting.scope = replace(self.nesting.scope, informative=True)
                return
            elif not (self._product() or self._case() or self._condition() or self._label()):
                self._run()

    def _retract(self, since: int = 0) -> None:
        """Takes back claims to which the clause goes on to make an exception."""
        self.unread |= bool(self.found)
        del self.found[since:]

    def _phrase(self) -> tuple[int, str]:
        """Where the phrase at the cursor ends, and its text."""
        words = self.words
        end = max(find_stop(words, PHRASE_STOPS, words.at), words.at + 1)
        return end, words.text(words.at, end)

    @property
    def _mood(self) -> Mood:
        return "failure" if self.nesting.scope.failure else "requirement"

    def _enter(self, condition: Expr | None, is_branch: bool = True, is_scenario: bool = False) -> None:
        cursor = self.cursor
        for part in walk(condition) if condition and not self.nesting.scope.failure else ():
            if isinstance(part, Apply) and part.function == "present":
                cursor.page.nullable.update(arguments(part))
        if is_scenario:
            self.nesting.enter_scenario(condition)
        else:
            self.nesting.enter(condition, is_branch)
        cursor.previous, cursor.lost = (), False
        cursor.topic = () if cursor.subject else cursor.topic

    def _product(self) -> bool:
        words = self.words
        if words.kind in ("if", "is") and words.peek() == "product":
            words.next()
        if not words.take("product"):
            return False
        words.skip("when", "scenario")
        self.nesting.limit_to(next(self._products))
        return True

    def _case(self) -> bool:
        """The conditions that have no 当…时: 否则, 此时, 除…外, and those folded into the subject."""
        words, cursor = self.words, self.cursor
        if words.kind == "otherwise" or words.ahead("rest", "aspect", "when"):
            words.skip("otherwise", "rest")
            if remarks.MERELY_ADVISED.match(words.text(words.at, words.count)):
                self.found.clear()
            words.seek(words.at + 2 * (words.peek(-1) == "rest") + (words.kind == "when"))
            self._enter(self.nesting.otherwise(), is_branch=False)
        elif words.take("thereupon"):
            if not self.nesting.scope.conditions:
                self._enter(None, is_branch=False)
        elif words.kind in NUMBERS and words.peek() == "axis" and words.peek(2) in ("param", "role"):
            self._enter(rank_of_subject(cursor))
        elif words.ahead("not", "adjective", "tensor", "axis") and len(cursor.subject) == 1:  # 非连续的Tensor维度…
            outer, self.nesting.claimed = self.nesting.scope, False
            self._enter(read_condition(cursor, words.at + 3), is_branch=False)
            self._settle([[self._claim()[0]]])
            self.nesting.scope = outer
        elif words.at == 0 and words.ahead("param", "comma") and words.peek(2) in ("support", "only"):  # x，支持…
            cursor.subject = (Arg(words.next()),)
        else:
            return words.kind in ("except", "if") and bool(words.attempt(self._topic))
        return True

    def _topic(self) -> bool:
        """`除最后一维外，` narrows what shape words mean, and `对于x输入，` names the subject."""
        words, cursor = self.words, self.cursor
        if words.kind == "except":
            rest = all_but(cursor, cursor.subject or cursor.page.tensors("input"))
            words.expect("comma")
            cursor.rest = cursor.aspect = rest
            return True
        words.next()
        group = read_group(cursor) if words.spelling(words.at - 1) in ("对于", "针对") else None
        words.take("role")
        if group is None or group.aspects or group.blanket or words.kind not in ("comma", "colon"):
            raise NotRead
        self.nesting.relabel(replace(self.nesting.base, subject=group.owners))
        cursor.subject = group.owners
        return True

    def _condition_end(self) -> int | None:
        return condition_end(self.words, self.nesting.scope.failure, bool(self.cursor.subject), self._in_description)

    def _condition(self) -> bool:
        words = self.words
        end = self._condition_end()
        words.skip("if")
        if end is None:
            return words.kind == "end"
        while words.kind == "is" and words.spelling(words.at) in ("在", "满足") and words.at < end:
            words.next()
        self._skip_products(end)
        condition = read_condition(self.cursor, max(end, words.at))
        is_scenario = "scenario" in (words.kind, words.peek(-1)) or words.ahead("when", "colon")
        self._enter(condition, is_scenario=is_scenario)
        words.skip("when", "scenario")
        return True

    def _skip_products(self, end: int) -> bool:
        count = self.words.kinds[self.words.at : end].count("product")
        for _ in range(count):
            next(self._products)
        return count > 0

    def _label(self) -> bool:
        words, cursor = self.words, self.cursor
        start = words.at
        end = find_stop(words, ("comma", "colon"), start) if ":" in words.clause else words.count
        if words.kinds[end] != "colon":
            return False
        claim = words.attempt(read_claim, cursor, self._mood) if end + 1 < words.count else None
        is_claim = claim and (words.at > end or claim.demanded)  # 数据类型：FLOAT, or 不支持空Tensor：…
        words.seek(start)
        if is_claim:
            return False
        self._skip_products(end)
        if scope := heading_scope(words.text(start, end), cursor.page, self.nesting.scope):
            self.nesting.relabel(scope)
            cursor.subject, cursor.aspect, cursor.topic = scope.subject, scope.aspect, ()
            self._in_description |= bool(scope.subject) and not scope.failure
        elif end == start + 1 and words.kind == "symbol" and len(words.value) <= 2 and not cursor.subject:  # B：…
            cursor.subject = (cursor.page.symbol(words.value),)
        elif option := words.attempt(option_condition, cursor):
            self._enter(option, is_scenario=True)
            self._in_description = True
        else:
            is_name = {"aspect", "axis", "last"} & set(words.kinds[start:end])
            has_verb = {"is", "compare", "has"} & set(words.kinds[start:end])
            self._enter(read_condition(cursor, end) if has_verb or not is_name else None, is_scenario=True)
        words.seek(end)
        return True

    def _run(self) -> None:
        """Claims joined by 且 and 或, up to a plain comma."""
        words, cursor, failure = self.words, self.cursor, self.nesting.scope.failure
        self._wary |= self.unread and not cursor.subject
        run: Run = [[]]
        governs = False
        cursor.continues = words.peek(-1) in ("also", "or")
        while True:
            claim, may_govern = self._claim()
            run[-1].append(claim)
            governs |= may_govern
            joint = words.at + (words.kind == "comma")
            cursor.continues = True
            if failure and joint > words.at and words.kinds[joint] in ("not", "compare"):  # 不为A，不为B
                words.seek(joint)
                continue
            if words.kinds[joint] not in ("also", "or") or joint + 1 == words.count:
                break
            words.seek(joint + 1)
            has_own_scope = words.kind == "product" or self._condition_end() is not None
            is_neither = failure and words.ahead("not", "is")  # 不为A或不为B cannot mean what it says
            if words.kinds[joint] == "or" and not (has_own_scope and failure) and not is_neither:
                run.append([None] if has_own_scope else [])
            if has_own_scope:
                break
        self._settle(run)
        if governs:
            self.nesting.scope = self.nesting.scope.under(None)

    def _claim(self) -> tuple[Claim | None, bool]:
        """A claim, or None for a phrase that is passed over and whether it may be a condition on what follows."""
        words = self.words
        start = words.at
        may_be_behaviour = words.kind in ("role", "after") and not self.nesting.scope.failure
        if not (may_be_behaviour and remarks.BEHAVIOUR.match(self._phrase()[1])):
            claim = words.attempt(read_claim, self.cursor, self._mood)
            if claim and (words.kind != "when" or words.peek() == "end"):  # else a condition's start was missed
                self.cursor.lost = False
                if not claim.parts and remarks.WIDENS.search(words.text(start, words.at)):
                    self._retract()
                return claim, False
            words.seek(start)
        return None, self._pass_phrase()

    def _pass_phrase(self) -> bool:
        words, cursor, failure = self.words, self.cursor, self.nesting.scope.failure
        end, text = self._phrase()
        if remarks.WIDENS.search(text):
            self._retract()
        elif remarks.QUALIFIES.search(text) and not failure:
            self._retract(since=-1)
        harmless = remarks.is_remark(text, self._in_description)
        governs = self._skip_products(end) or failure or bool(remarks.GOVERNS.search(text)) or self._may_select(text)
        # A later phrase without a subject may be about anything that this one named.
        introduces = harmless and words.kind == "param" and words.peek() in ("is", "not", "support")
        cursor.topic = (Arg(words.value),) if introduces else () if cursor.subject else cursor.topic
        cursor.lost = not harmless or words.kind in _NOUN_STARTS or words.ahead("symbol", "is")
        cursor.previous = (Operand(cursor.page.symbol(words.value)),) if words.ahead("symbol", "is") else ()
        if not harmless:
            self.unread = True
            self.strangers += strangers(words, end)
        words.seek(min(end, words.count))
        return governs and (not harmless or ("aclnn" in text and not self._in_description))

    def _may_select(self, text: str) -> bool:
        """`mode为某种算法，…` and `fp16数据类型，…` may be conditions that lack their 时."""
        words = self.words
        if words.ahead("param", "is") and self.cursor.page.kinds[words.value] not in TENSORS:
            return not MUST.search(text)
        return words.kind in ("dtype", "format", "family")

    def _settle(self, run: Run) -> None:
        page, scope = self.cursor.page, self.nesting.scope
        if len(run) == 1 and self._is_guard(run[0]):
            self._enter(all_of(as_condition(claim, page) for claim in run[0] if claim))
            return
        if not scope.failure and len(run) == 1 and None in run[0] and self._are_cases(run[0]):
            self.unread = True  # `x为空且…`: half of a condition
            return
        for demand in forbidden(run, page) if scope.failure else required(run):
            if demand is None:
                self.unread = True
            elif demand[1].demanded or scope.failure or not self._wary:
                guards, claim = demand
                guarded = replace(scope, conditions=scope.conditions + guards) if guards else scope
                self.found.append(Found(guarded, claim.parts, claim.effects))
        self.nesting.claimed = True

    def _is_guard(self, claims: list[Claim | None]) -> bool:
        """`mode为1，…` and `bias不为空，…` are conditions that lack their 时."""
        words, cursor = self.words, self.cursor
        if words.kind != "comma" or self.nesting.claimed:
            return False
        is_explained = words.values[words.at + 1] == "means"  # 取值为1，表示…
        if cursor.subject and cursor.topic == cursor.subject and not is_explained:
            return False
        return None not in claims and self._are_cases(claims)

    def _are_cases(self, claims: list[Claim | None]) -> bool:
        failure, page = self.nesting.scope.failure, self.cursor.page
        return any(claims) and all(
            claim.parts and not claim.demanded and all(selects_case(part, failure, page) for part in claim.parts)
            for claim in claims
            if claim
        )
