"""What a claim says, by its verb, its modal words and the mood of its sentence."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal, cast

from msgspec import Struct
from msgspec.structs import replace

from opspec.expr.build import all_of, any_of, apply, implies, negate, one_of
from opspec.expr.nodes import (
    And,
    Apply,
    Arg,
    Compare,
    CompareOp,
    Const,
    Dtype,
    Expr,
    Fold,
    Index,
    ListOf,
    Not,
    Or,
    Slice,
    arguments,
    conjuncts,
)
from opspec.expr.types import LISTS, TENSORS, Kind
from opspec.extract.semantics import relations, terms
from opspec.extract.semantics.adjectives import adjective_claim
from opspec.extract.semantics.blankets import reached
from opspec.extract.semantics.comparisons import TRUE, compared, either
from opspec.extract.semantics.frame import Frame, Mood, Operand, Operands
from opspec.extract.semantics.loops import looped
from opspec.extract.semantics.names import is_axis_name
from opspec.extract.semantics.placeholders import LETTER, SHAPED, NotRead, holds, is_call
from opspec.extract.semantics.qualities import Qualities, axis_in_range
from opspec.extract.syntax import nodes as n
from opspec.extract.syntax.sentences import readings
from opspec.extract.text.tokens import Aside

# How firmly something is said: with no verb, with 为, with 支持, with 必须, with 仅; or allowed, or allowed besides.
Force = Literal["bare", "stated", "offer", "demand", "only", "permit", "addition"]
SOFT = ("bare", "stated", "offer")

_EITHER = ("或", "或者", "或是", "||")
_PERMISSIONS = frozenset(("null", "void", "empty", "contiguous", "negative", "scalar", "overflow", "repeated"))
_BY_VALUE = (Kind.INT, Kind.FLOAT, Kind.BOOL, Kind.DTYPE, Kind.FORMAT)
_COPULAS = frozenset(("is", "meet", "at", "give", "has", "support", "range", "means", "not", "lack", "limit"))


class Restated(Struct, frozen=True):
    """`不在支持的范围之内`: points at a rule that stands elsewhere on the page."""

    params: tuple[str, ...]
    about: str


class Said(Struct, frozen=True):
    claim: Expr  # the rule, whatever the mood; for a condition, the condition
    force: Force
    subjects: Operands = ()
    restated: tuple[Restated, ...] = ()
    production: str = ""


def read_claims(claims: n.Claims, frame: Frame) -> list[Said]:
    """One for a condition. Otherwise one for each rule that stands by itself."""
    said = _each(claims, frame)
    joints = [claim.joint for claim in claims]
    if len(said) == 1:
        return said
    if (
        "not jointly" in claims[0].marks
        and frame.mood == "failure"
        and "jointly" in claims[-1].marks
        and len(said) == 2
    ):
        return said[:1]  # in `未同时提供或同时为空`, the 未 covers both
    is_failure = frame.mood == "failure" and not any(one.force in ("demand", "only", "permit") for one in said)
    if is_failure and "and" in joints:
        frame.second_sense("list of failures")  # 、 may list failures, or the parts of one
        joints = [("also" if "list of failures" in frame.choices else "or") if j == "and" else j for j in joints]
    # In a failure, the rules are the opposites, so 且 and 或 change places.
    apart = [(joint == "or") == is_failure for joint in joints]
    if all(apart[1:]) and frame.mood != "condition":
        return said
    if any(one.force in ("permit", "addition") or one.restated for one in said[1:]) or said[0].restated:
        raise NotRead
    rules = [one.claim for one in said]
    by_subject = list(zip(*map(conjuncts, rules), strict=False))
    is_alike = all(len(conjuncts(rule)) == len(by_subject) == len(said[0].subjects) > 1 for rule in rules)
    if (
        is_alike
        and frame.mood == "requirement"
        and set(joints[1:]) == {"or"}
        and not any(c.marks & {"all", "jointly"} for c in claims)
    ):
        return [replace(said[0], claim=all_of(map(either, by_subject)))]  # each subject may take its own option
    groups_tightly = frame.mood == "failure" or len(set(apart[1:])) == 1 or not frame.second_sense("grouping")
    claim = _grouped(rules, apart, is_failure, tightly=groups_tightly != is_failure)
    return [replace(said[0], claim=claim, subjects=said[-1].subjects)]


def _grouped(rules: list[Expr], apart: list[bool], is_failure: bool, tightly: bool) -> Expr:
    """`apart`: each rule is joined to the one before by "and", else by "or". `tightly`: "and" binds first."""
    runs: list[list[Expr]] = []
    for rule, joint in zip(rules, apart, strict=True):
        if runs and joint == tightly:
            runs[-1].append(rule)
        else:
            runs.append([rule])
    if tightly:
        return _in_step(either(all_of(run) for run in runs))
    if is_failure:
        return all_of(run[0] if len(run) == 1 else implies(all_of(map(negate, run[:-1])), run[-1]) for run in runs)
    return all_of(map(either, runs))


def _in_step(claim: Expr) -> Expr:
    """All of them given, or none."""
    match claim:
        case Or((And(some), And(others))) if set(map(negate, some)) == set(others):
            given = [part for part in (*some, *others) if is_call(part, "present")]
            if len(given) == len(some) and len({type(part) for part in some}) == 1:
                return all_of(Compare("==", part, given[0]) for part in given[1:])
    return claim


def _each(claims: n.Claims, frame: Frame) -> list[Said]:
    said: list[Said] = []
    has_or = any(claim.joint == "or" for claim in claims)
    for claim in claims:
        has_subject = getattr(claim.body, "subjects", True) is not None
        is_listed = "and" in (claim.joint, *(later.joint for later in claims[len(said) + 1 : len(said) + 2]))
        if claim.joint == "?" or (
            is_listed and ((not has_subject and said) or claim.production in ("given", "embedded"))
        ):
            raise NotRead
        if (
            claim.joint == "or"
            and isinstance(claim.body, n.Described)
            and not has_subject
            and not claim.body.verb.words
        ) and (
            not isinstance(claim.body.options[0].qualities[0], n.Compared) or not claim.body.options[0].qualities[0].op
        ):
            raise NotRead  # that is one more option of the claim before
        # A 必须 or 仅 covers the claims that follow it.
        marks = claim.marks | (claims[0].marks & {"must", "only"})
        if not said or (frame.subject and getattr(claim.body, "with_implied", False) and len(said[-1].subjects) > 1):
            said += _Claim(marks, frame, has_or).read(claim)
            continue
        try:
            said += _Claim(marks, replace(frame, subject=said[-1].subjects or frame.subject), has_or).read(claim)
        except NotRead:
            said += _Claim(marks, frame, has_or).read(claim)
    return said


def as_condition(aside: Aside, operand: Operand, frame: Frame) -> Expr | None:
    tokens = aside.inner
    if len(tokens) == 1:
        return None
    tokens = tokens[1:] if tokens[0].kind in ("if", "at") else tokens
    tokens = tokens[:-1] if tokens and tokens[-1].kind in ("when", "scenario") else tokens
    owner = (Operand(operand.owner, owner=operand.owner),) if operand.owner else ()
    for claims in chain.from_iterable(readings("claims", tokens)):
        try:
            (said,) = read_claims(claims, replace(frame, mood="condition", subject=owner, aspect=""))
        except NotRead:
            continue
        return None if said.claim == TRUE or holds(said.claim, SHAPED) else said.claim
    return None


class _Claim:
    def __init__(self, marks: frozenset[str], frame: Frame, is_one_of_two: bool = False) -> None:
        self._is_one_of_two = is_one_of_two  # an 或 joins it to another
        self._marks, self._frame, self._page = marks, frame, frame.page

    def read(self, claim: n.Claim) -> list[Said]:
        body = claim.body
        if isinstance(body, n.Embedded):
            return self._embedded(body)
        if isinstance(body, n.Described):
            said = self._described(body)
        elif isinstance(body, n.Related):
            said = self._related(body)
        else:
            said = self._converted(body) if isinstance(body, n.Converted) else self._chain(body)
        return [replace(said, production=claim.production)]

    # Force and polarity.

    def _force(self, verb: n.Verb, is_ability: bool = False) -> Force:
        marks, words = self._marks, verb.words
        if "waive" in words or ("may" in marks and verb.negated and "ban" not in words):
            return "permit"
        if "only" in marks:
            return "only"
        if "also" in marks and ("may" in marks or "support" in words) and not verb.negated:
            return "addition"
        if (
            "must" in marks
            or ("support" in words and verb.negated)
            or ("ban" in words and not (is_ability and self._frame.mood == "failure"))
        ):
            return "demand"
        if "support" in words or "offered" in marks or ("may" in marks and not is_ability):
            return "offer"
        return "stated" if words or is_ability else "bare"

    def _mood(self, force: Force) -> Mood:
        """A row of failures may state the requirement instead."""
        mood = self._frame.mood
        if mood == "condition" and force in ("permit", "addition"):
            raise NotRead
        return "requirement" if mood == "failure" and force not in ("bare", "stated") else mood

    def _rule(self, said: Sequence[tuple[Operand, Expr]], negated: bool, mood: Mood, is_either: bool = False) -> Expr:
        """The claims about several subjects as one."""
        quantifiers = {operand.quantifier for operand, _ in said}
        is_some = "some" in quantifiers or ("any" in quantifiers and mood != "requirement" and "all" not in self._marks)
        jointly = "jointly" in self._marks or ("all" in self._marks and mood == "failure")
        fold: Fold = "any" if mood == "failure" or (is_some and (mood == "condition" or not negated)) else "all"
        if "not jointly" in self._marks and negated:  # 不能同时为1
            together = all_of(looped(claim, "all", self._frame) for _, claim in said)
            return together if mood == "failure" else negate(together)
        parts = []
        for operand, claim in said:
            part = negate(claim) if negated else claim
            if operand.guard:
                part = implies(operand.guard, part) if mood == "requirement" else all_of([operand.guard, part])
            parts.append(looped(part, fold, self._frame))
        if mood == "failure":
            return negate(all_of(parts)) if jointly and len(parts) > 1 else all_of(map(_opposite, parts))
        is_any = (is_some or is_either) and (mood == "condition" or not negated)
        return (
            any_of(parts)
            if is_any and len({operand.owner or operand.value for operand, _ in said}) > 1
            else all_of(parts)
        )

    # The kinds of claim.

    def _subjects(self, subjects: n.Terms | None) -> list[Operand]:
        frame = self._frame
        if subjects:
            found = terms.operands(subjects, frame)
            if any(isinstance(operand.value, ListOf) for operand in found):
                raise NotRead
            return found
        if not frame.subject:
            raise NotRead("it is not clear what this is said of")
        steps = relations.steps_for(frame.aspect)
        return [found for o in frame.subject for found in (terms.viewed(o, steps, frame) if not o.about else [o])]

    def _described(self, body: n.Described) -> Said:
        verb, frame = body.verb, self._frame
        first = body.options[0].qualities[0] if body.options else None
        if first is None or _is_listed(first):
            if (
                first is not None
                or verb.words & {"range", "meet", "relation"}
                or ("support" in verb.words and body.subjects)
            ) and (restated := self._restated(body, isinstance(first, n.Opposite))):
                return restated
            return self._presence(body)
        force = self._force(verb, isinstance(first, n.Divisible))
        if force == "bare" and isinstance(first, n.Compared) and first.op and body.subjects:
            force = "stated"
        if force == "offer" and not verb.negated and _only_permits(body, "may" in self._marks):
            force = "permit"
        if (
            force == "stated"
            and verb.words == {"has"}
            and frame.mood == "requirement"
            and not getattr(first, "unit", None)
        ):
            force = "permit"  # `含inf`
        mood = self._mood(force)
        self._check_verb(body, force)
        subjects = self._subjects(body.subjects)
        if limit := next((word for word in verb.words if word in ("<=", ">=")), ""):
            subjects = [replace(subject, limit=limit) for subject in subjects]
        if mood == "condition" and subjects[0].blanket and not subjects[0].quantifier and not body.verb.negated:
            subjects = subjects[:1]  # `输入为INT8时` is about the main input
        if "range" in verb.words and not body.subjects and frame.memory.described:
            subjects = [
                _values_of(o) if o.about not in ("axis", "each", "value") or frame.memory.fixed else o for o in subjects
            ]
        if body.subjects and "/" in body.subjects.joints and "formula" in self._marks:
            raise NotRead  # `a/b <= 64` divides
        if "has" in verb.words:
            subjects = [_contained(subject, body, frame) for subject in subjects]
        if "means" in verb.words and not all(
            is_call(o.value, LETTER) or o.about in ("each", "shape") for o in subjects
        ):
            raise NotRead  # only a letter is defined so
        if mood == "failure" and not verb.negated and verb.words & {"is", "means"} and _defines(subjects, body):
            mood = "requirement"
        denied = verb.negated != (mood == "failure")
        said = self._qualities(
            body, subjects, Qualities(replace(frame, mood=mood), verb, denied, self._relative, self._aside)
        )
        said = reached(
            said, denied, force == "addition", not body.subjects or not _names_owner(body.subjects), self._page
        )
        if any(claim == TRUE for _, claim in said):
            if verb.negated or mood != "requirement":
                raise NotRead
            said = [(operand, claim) for operand, claim in said if claim != TRUE]
        is_either = bool(body.subjects and set(body.subjects.joints) & set(_EITHER))
        is_listing = mood == "requirement" and any(holds(claim, "dtype", "format") for _, claim in said)
        rule = self._rule(said, verb.negated, mood, is_either and not is_listing)
        return Said(rule, force, tuple(subjects))

    def _check_verb(self, body: n.Described, force: Force) -> None:
        """Some options say nothing without a verb, or without a subject."""
        first, words = body.options[0].qualities[0], body.verb.words
        if words and not words & _COPULAS:
            raise NotRead
        is_value = isinstance(first, n.Compared) and not first.op
        if is_value and "has" in words and isinstance(first, n.Compared) and not isinstance(first.bound, n.Literal):
            raise NotRead
        if not is_value or words - {"not", "role", "value"} or force != "bare":
            return
        assert isinstance(first, n.Compared)
        if isinstance(first.bound, (n.Noun, n.Derived)) and not self._frame.aspect:
            raise NotRead
        if isinstance(first.bound, n.Bracket) and body.subjects and len(body.options[0].qualities) > 1:
            raise NotRead
        is_marked = first.unit or isinstance(first.bound, (n.Bracket, n.Span)) or len(body.options[0].qualities) > 1
        is_named = isinstance(first.bound, n.Literal) and first.bound.kind != "number"
        has_limit = body.subjects and any(
            s.kind == "limit" for t in body.subjects.items for s in getattr(t, "steps", ())
        )
        if not (is_marked or is_named or has_limit or self._frame.aspect or self._frame.mood == "condition"):
            raise NotRead

    def _qualities(
        self, body: n.Described, subjects: list[Operand], qualities: Qualities
    ) -> list[tuple[Operand, Expr]]:
        options = body.options
        if "respectively" in self._marks and len(options) > 1:
            paired = [item for subject in subjects for item in _items_of(subject)]
            if len(paired) == len(options):
                return [(o, qualities.options([option], o)) for o, option in zip(paired, options, strict=True)]
            if (len(subjects) > 1 or subjects[0].about not in ("each", "shape")) and not all(
                subject.about in ("each", "shape") for subject in subjects
            ):
                raise NotRead
        first = options[0].qualities[0]
        if (
            len(subjects) > 1 == len(options)
            and isinstance(first, n.Compared)
            and isinstance(first.bound, n.Noun)
            and len({subject.owner for subject in subjects}) == 1
            and all(subject.about == "axis" for subject in subjects)
        ):
            other = terms.operand(first.bound, self._frame)
            if self._page.kind(other.value) is Kind.INT_LIST and first.op in ("", "=="):  # `H、W等于size`
                pairs = zip(subjects, relations.elements_of(other, len(subjects)), strict=True)
                return [(subject, compared("==", subject, item, self._frame)) for subject, item in pairs]
        said = []
        for subject in subjects:
            try:
                said.append((subject, qualities.options(options, subject)))
            except NotRead:
                if not subject.blanket or (subject is subjects[-1] and not said):
                    raise
        return said

    def _relative(self, body: n.Body, operand: Operand) -> Expr:
        owner = Operand(operand.owner, owner=operand.owner) if operand.owner else operand
        frame = replace(self._frame, mood="requirement", subject=(owner,), aspect="")
        subjects = body.subjects.items[0] if isinstance(body, n.Described) and body.subjects else None
        if isinstance(subjects, n.Noun) and subjects.steps[0].kind in ("name", "called", "role"):
            raise NotRead
        return _Claim(frozenset(), frame).read(n.Claim(body))[0].claim

    def _aside(self, aside: Aside, operand: Operand) -> Expr | None:
        return as_condition(aside, operand, self._frame)

    def _presence(self, body: n.Described) -> Said:
        """`bias存在`, `传入bias`, and `不支持bias` for one that may be left out."""
        verb, page = body.verb, self._page
        subjects = self._subjects(body.subjects) if body.subjects else list(self._frame.subject)
        is_output = "role" in verb.words or not verb.words & {"has", "give", "lack", "support", "use"}
        if body.options or not subjects or any(o.about or o.blanket or not page.param_of(o.value) for o in subjects):
            raise NotRead
        if (verb.words & {"is", "at", "means", "meet"} and "use" not in verb.words) or (
            is_output and "role" not in verb.words
        ):
            raise NotRead
        force = self._force(verb)
        names = [name for operand in subjects for name in arguments(operand.value)]
        if verb.words & {"support", "use"} and not (body.subjects and page.optional.issuperset(names)):
            raise NotRead
        if any(page.kinds[name] in _BY_VALUE for name in names) and page.outline.layer == "aclnn":
            raise NotRead  # C always passes these
        is_unwritten = verb.negated and force == "stated" and all(page.params[name].role == "output" for name in names)
        if (force == "offer" and not verb.negated) or (is_unwritten and self._frame.mood == "requirement"):
            force = "permit"  # `不输出` does not forbid passing a tensor for it
        mood = self._mood(force)
        given = [apply("present", operand.value) for operand in subjects]
        may_all_be_absent = len(given) > 1 and page.optional.issuperset(names)
        together = "not jointly" in self._marks if mood == "failure" else not verb.negated and not self._is_one_of_two
        if "jointly" in self._marks and mood != "condition" and may_all_be_absent and together:
            return Said(all_of(Compare("==", part, given[0]) for part in given[1:]), "demand", tuple(subjects))
        is_either = bool(body.subjects and set(body.subjects.joints) & set(_EITHER))
        return Said(
            self._rule(list(zip(subjects, given, strict=True)), verb.negated, mood, is_either), force, tuple(subjects)
        )

    def _restated(self, body: n.Described, beyond: bool) -> Said | None:
        """It adds nothing, unless it is about a promoted type or an axis that no rule limits."""
        frame, page = self._frame, self._page
        subjects = self._subjects(body.subjects)
        if "support" in body.verb.words and not body.options and not any(operand.about for operand in subjects):
            return None
        is_denial = body.verb.negated != beyond
        if frame.mood == "condition" or is_denial != (frame.mood == "failure" and "must" not in self._marks):
            raise NotRead
        claims, restated = [], []
        for operand in subjects:
            param = page.param_of(operand.owner)
            if param is None:
                names = {dtype for name in arguments(operand.value) for dtype in page.dtypes.get(name, ())}
                if not names or page.kind(operand.value) is not Kind.DTYPE:
                    raise NotRead
                claims.append(one_of(operand.value, map(Dtype, names)))
            elif _is_unlimited_axis(operand, frame):
                claims.append(looped(axis_in_range(operand, page.tensors("input")[0], frame), "all", frame))
            else:
                restated.append(Restated((param.name,), operand.about))
        return Said(all_of(claims), "stated", tuple(subjects), tuple(restated))

    def _related(self, body: n.Related) -> Said:
        frame, relation, verb = self._frame, body.relation, body.verb
        negated = verb.negated != (relation == "differ")
        force = self._force(replace(verb, negated=negated), is_ability=relation in ("broadcast", "promote", "cast"))
        if force == "bare":
            force = "stated"
        elif force == "offer" and not negated and ("may" in self._marks or (body.with_implied and not body.members)):
            force = "permit"
        mood = self._mood(force)
        is_bare = not body.members and (not verb.words or "support" in verb.words)
        if (is_bare or ("support" in verb.words and negated)) and relation in ("broadcast", "promote", "cast"):
            raise NotRead("it does not say what this is related to")
        default = {"length": "length", "broadcast": "shape", "promote": "dtype", "cast": "dtype"}.get(
            relation, frame.aspect
        )
        columns = relations.columns(body, frame, default, "respectively" in self._marks)
        subjects = tuple(column[0] for column in columns)
        frame.memory.mentioned = tuple(dict.fromkeys(o.owner for column in columns for o in column if o.owner))
        gives_dtype = any(self._page.kind(o.value) is Kind.DTYPE and not o.about for o in columns[0])
        if relation == "match" and not gives_dtype:
            names = tuple(name for owner in frame.memory.mentioned for name in arguments(owner))
            return Said(TRUE, "stated", subjects, tuple(Restated(names, column[0].about) for column in columns))
        if relation == "decided" and not gives_dtype:
            raise NotRead("it does not say how the one decides the other")
        if (
            negated != (mood == "failure")
            and len(columns[0]) == 1
            and columns[0][0].about == "value"
            and mood != "condition"
        ):
            return Said(adjective_claim("distinct", columns[0][0], frame, False), force, subjects)  # `元素不能相同`
        if relation == "cast":
            raise NotRead("it does not say which is cast to which")
        relate = {"broadcast": relations.broadcasting, "promote": relations.promotion}.get(relation, relations.sameness)
        parts = [looped(part, "all", frame) for column in columns for part in relate(column, frame)]
        holds_for_all = all_of(parts)
        guards = [o.guard for column in columns for o in column if o.guard]
        if guards:
            raise NotRead
        return Said(holds_for_all if negated == (mood == "failure") else negate(holds_for_all), force, subjects)

    def _converted(self, body: n.Converted) -> Said:
        frame, verb = self._frame, body.verb
        is_able = "may" in self._marks or verb.words & {"ban", "unable", "support"}
        if body.how == "cast" and not is_able and not body.backwards:
            raise NotRead  # what the operator does with it
        force = self._force(replace(verb, words=verb.words - {"support"}), is_ability=True)
        if "also" in self._marks and not verb.negated:
            force = "addition"
        mood = self._mood(force)
        assert body.other is not None
        subjects = self._subjects(body.subjects)
        said = []
        for subject in subjects:
            others = terms.operands(body.other, replace(frame, subject=(subject,)))
            pairs = [(other, subject) if body.backwards else (subject, other) for other in others]
            if body.how == "cast":
                claims = [relations.casting(source, target, frame) for source, target in pairs]
            else:
                claims = [apply("broadcasts_to", *(relations.shape_of(side, frame) for side in pair)) for pair in pairs]
            is_either = set(body.other.joints) & {*_EITHER, "/"} or isinstance(others[0].value, Dtype)
            said.append((subject, either(claims) if is_either else relations.joined(claims)))
        said = [(subject, claim) for subject, claim in said if claim != TRUE]
        return Said(self._rule(said, verb.negated, mood), force, tuple(subjects))

    def _chain(self, body: n.Chain) -> Said:
        frame = self._frame
        if len({op[0] for op in body.ops} & {"<", ">"}) > 1 or "!=" in body.ops:
            raise NotRead
        sides = [terms.operand(term, frame) for term in body.terms]
        subject = next((side for side in sides[1:] + sides if not isinstance(side.value, Const)), sides[0])
        pairs = zip(body.ops, sides, sides[1:], strict=False)
        claim = all_of(compared(cast(CompareOp, op), left, right, frame) for op, left, right in pairs)
        force: Force = "demand" if "must" in self._marks else "stated"
        return Said(self._rule([(subject, claim)], False, self._mood(force)), force, (subject,))

    def _embedded(self, body: n.Embedded) -> list[Said]:
        frame, verb = self._frame, body.verb
        inner = body.inner[0].body
        if isinstance(inner, n.Described) and not inner.subjects and "meet" not in verb.words:
            raise NotRead  # the verb and these options are one claim
        if not verb.words & {"meet", "support", "has", "ban", "waive"} or "is" in verb.words:
            raise NotRead
        if "loosely" in verb.words and not ("must" in body.inner[0].marks and getattr(inner, "subjects", None)):
            raise NotRead  # `shape要求rank(a) = rank(b)` only says what the formula is about
        subject = tuple(terms.operands(body.subjects, frame)) if body.subjects else frame.subject
        if "has" in verb.words:
            subject = tuple(replace(operand, quantifier="some") for operand in subject)
        force = self._force(verb)
        mood = self._mood(force)
        claims = tuple(replace(claim, marks=claim.marks - {"must", "only", "may"}) for claim in body.inner)
        if mood == "condition":
            (said,) = read_claims(claims, replace(frame, subject=subject))
            return [replace(said, claim=negate(said.claim)) if verb.negated else said]
        inverted = verb.negated != (mood == "failure")
        found = read_claims(claims, replace(frame, subject=subject, mood="failure" if inverted else "requirement"))
        if force == "offer" and not verb.negated and not (isinstance(inner, n.Described) and _lists_all(inner)):
            force = "permit"
        return [replace(said, force=force) for said in found]


def _opposite(failure: Expr) -> Expr:
    """Of a failure with a guard, the guard stays in front."""
    match failure:
        case And((Compare("==", Apply("rank")) | Not(Apply("contiguous")) as guard, rest)):
            return implies(guard, negate(rest))
    return negate(failure)


def _is_listed(quality: n.Quality) -> bool:
    inner = quality.quality if isinstance(quality, n.Opposite) else quality
    return isinstance(inner, n.Plain) and inner.kind == "listed"


def _names_owner(subjects: n.Terms) -> bool:
    steps = (step for item in subjects.items if isinstance(item, n.Noun) for step in item.steps)
    return any(step.kind in ("role", "name", "called") or step.value == "every" for step in steps)


def _only_permits(body: n.Described, is_may: bool) -> bool:
    """`支持空Tensor` and `可以为-1` allow something. `支持0、1` and `可取1~96` list all that is allowed."""
    for option in body.options:
        for quality in option.qualities:
            word = quality.quality if isinstance(quality, n.Opposite) else quality
            if isinstance(word, n.Plain) and word.value in _PERMISSIONS and len(body.options) == 1:
                return True
            if isinstance(word, n.Plain) and word.value in ("null", "void", "contiguous", "empty"):
                return True
            if isinstance(word, n.Compared) and word.op in (">", "beyond") and word.unit:
                return True
    return is_may and not _lists_all(body)


def _lists_all(body: n.Described) -> bool:
    first = body.options[0].qualities[0] if body.options else None
    if isinstance(first, n.Compared) and (isinstance(first.bound, (n.Span, n.Bracket)) or first.op in ("<", "<=")):
        return True
    steps = (s for item in (body.subjects.items if body.subjects else ()) for s in getattr(item, "steps", ()))
    return (
        len(body.options) > 1
        or "limit" in body.verb.words
        or any(step.kind == "limit" or step.value in ("dtype", "format") for step in steps)
    )


def _defines(subjects: Sequence[Operand], body: n.Described) -> bool:
    """`n为x的维度` explains a letter, even among failures."""
    first = body.options[0].qualities[0]
    return is_call(subjects[0].value, LETTER) and isinstance(first, n.Compared) and isinstance(first.bound, n.Noun)


def _values_of(operand: Operand) -> Operand:
    return Operand(operand.owner, owner=operand.owner) if operand.owner else operand


def _items_of(operand: Operand) -> list[Operand]:
    """`后两维`, one by one."""
    match operand.value, operand.at:
        case Slice(items), Const(int(count)):
            positions = range(count) if count > 0 else range(count, 0)
            return [replace(operand, value=Index(items, Const(at)), about="axis", at=Const(at)) for at in positions]
    return [operand]


def _contained(subject: Operand, body: n.Described, frame: Frame) -> Operand:
    """`存在负数` is about some element, and `shape中存在0` about some dim."""
    first = body.options[0].qualities[0]
    if isinstance(first, n.Compared) and first.unit and first.unit.kind != "thing":
        return subject  # `有3个元素`
    if isinstance(first, n.Plain) and first.value in ("null", "empty") and frame.page.kind(subject.value) in LISTS:
        return subject
    if subject.about in ("shape", "dims"):
        (subject,) = terms.viewed(subject, (n.Step("quantifier", "some"), n.Step("dims")), frame)
    return replace(subject, quantifier="some")


def _is_unlimited_axis(operand: Operand, frame: Frame) -> bool:
    page, owner = frame.page, operand.owner
    if not isinstance(owner, Arg) or operand.about not in ("", "value") or not is_axis_name(owner.name):
        return False
    inputs = page.tensors("input")
    has_one_input = len(inputs) == 1 and page.kind(inputs[0]) in TENSORS - LISTS
    return has_one_input and page.kind(owner) in (Kind.INT, Kind.INT_LIST) and owner.name not in page.limited
