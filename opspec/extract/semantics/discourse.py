"""Reads the parts of one passage from left to right, and gives each phrase its subject, conditions and products."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from opspec.expr.build import negate
from opspec.expr.nodes import arguments
from opspec.expr.types import TENSORS
from opspec.extract.outline import Source
from opspec.extract.semantics import remarks
from opspec.extract.semantics.asides import read_asides
from opspec.extract.semantics.cases import values_in
from opspec.extract.semantics.conditions import Level
from opspec.extract.semantics.findings import MAY_BE_EXCEPTED, Clause
from opspec.extract.semantics.flow import Flow
from opspec.extract.semantics.frame import Mood
from opspec.extract.semantics.framing import (
    enter_condition,
    enter_exception,
    enter_legend,
    enter_otherwise,
    enter_products,
    enter_thereupon,
    is_error,
    note_legend,
    note_numbered_names,
    note_quoted_values,
    only_names_attribute,
    restate_case,
)
from opspec.extract.semantics.headings import (
    announces_list,
    ends_in_colon,
    may_be_topic,
    names_feature,
    only_announces,
    only_describes,
    take_topic,
)
from opspec.extract.semantics.legends import NO_OTHERS
from opspec.extract.semantics.nouns import ForSibling, whole
from opspec.extract.semantics.phrases import Meaning, meaning_of
from opspec.extract.semantics.placeholders import CASE, NotRead, case, is_call, topics
from opspec.extract.semantics.recording import lift_limits, look_back, record
from opspec.extract.semantics.stock import stock_claims
from opspec.extract.semantics.unread import leave_unread
from opspec.extract.semantics.unused import read_unused
from opspec.extract.syntax import sentences
from opspec.extract.syntax.sentences import MAX_CLAUSE, Part, end_of
from opspec.extract.text.clauses import cut, outside_brackets
from opspec.extract.text.tokens import FILLERS, Token, Tokens, marks_of, spelling

_UNCHECKED = re.compile(r"(?:不|未)(?:做|进行|作|会)?\w{0,4}(?:校验|检查|拦截)|未定义")
_TOLERATED = {
    frozenset({"value", "contents"}): re.compile(
        r"(?:其[他它余]的?取?值|超出|不在[^,。]{0,10}[内间]|越界|范围外|负值)[^。]{0,14}"
        r"(?:不生效|忽略|不做[^校检]|按[^,。]{1,12}处理|视为|截断|跳过|输出 ?[±+-]?(?i:nan|inf))"
    ),
    frozenset({"contiguity"}): re.compile(r"(?i)自动[^,。]{0,8}(?:contiguous|连续)"),
}
_REJECTED = re.compile("报错|拒绝|拦截|返回错误")
_COUNTS_ELEMENTS = re.compile(r"(?:必须)?(?:包含|含有?|有)\d个(?:元素|值|整数)")
_MAY_BE_LEFT_OUT = re.compile(r"[不无未][^,]{1,16}可以?传入?(?:nullptr|空指针)")
_UNSUPPORTED = re.compile("不支持(?:[该此]?(?:选项|取值|模式)|该值)?")
_ONE_OF = re.compile("之一|其一|任意?一|一[条项个种]")
_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_API = re.compile(r"(aclnn[A-Za-z0-9_]+?)(?:GetWorkspaceSize)?")


def read_passage(
    flow: Flow, clauses: Sequence[sentences.Clause], leads_in: bool, into: Clause | None = None
) -> list[Clause]:
    """`leads_in`: other passages stand under this one. `into` takes the phrases of an aside."""
    found = []
    text = flow.passage.text
    for at, written in enumerate(clauses):
        line = flow.passage.line + text.count("\n", 0, written.start)
        clause = into or Clause(flow.passage, line, text[written.start : written.end].replace("\n", "").strip())
        found.append(clause)
        if at:
            _next_clause(flow, written)
        if written.end - written.start > MAX_CLAUSE:
            clause.phrase(flow.scope()).leave(f"it is longer than {MAX_CLAUSE} characters")
            flow.conditions.enter(Level(case(clause.text), ""), "", starts_clause=True)
        elif not _is_for_sibling(flow, written):
            _read_clause(flow, written.parts, clause, leads_in and at == len(clauses) - 1)
    _spare_what_is_tolerated(flow, found)
    flow.siblings.choice = flow.conditions.levels[0] if flow.conditions.levels else flow.conditions.ended
    flow.siblings.axes = flow.memory.axes
    return found


def _spare_what_is_tolerated(flow: Flow, clauses: list[Clause]) -> None:
    """Where the passage tells what becomes of other values, or of other strides, no check rejects them."""
    for topic, pattern in _TOLERATED.items() if not flow.base.failure else ():
        if pattern.search(flow.even) and not _REJECTED.search(flow.even):
            for finding in (f for clause in clauses for phrase in clause.phrases for f in phrase.findings):
                if topics(finding.claim) <= topic:
                    finding.scope = replace(finding.scope, enforced=False)


def _next_clause(flow: Flow, clause: sentences.Clause) -> None:
    conditions = flow.conditions
    conditions.is_open, flow.skips, flow.contrasts, flow.exclusive = False, False, False, None
    flow.supposes = flow.in_lost_option = False
    flow.option_topics = set()
    flow.base = replace(flow.base, failure=flow.lists_failures, enforced=flow.start.enforced)
    if flow.lists_failures:
        conditions.end_sentence()
    if not clause.tied:
        flow.carried = any(not level.frames for level in conditions.levels)
        flow.previous, flow.sentence = flow.sentence, []
        flow.memory.excepted, flow.has_named = (), False
        if flow.base.subject:
            flow.subject = ()


def _is_for_sibling(flow: Flow, clause: sentences.Clause) -> bool:
    """Two APIs on a page share its constraints, but for those that name one of them."""
    if "aclnn" not in flow.even:
        return False
    names = (token.text for part in clause.parts for token in part.tokens if token.kind == "name")
    named = {api[1] for name in names if (api := _API.fullmatch(name))}
    outline = flow.page.outline
    flow.skips = outline.name not in named and not named.isdisjoint(outline.siblings)
    return flow.skips


def _read_clause(flow: Flow, parts: Sequence[Part], clause: Clause, leads_in: bool) -> None:
    parts = _in_order(flow, list(parts), leads_in)
    flow.is_english = remarks.is_english(tuple(token for part in parts for token in part.tokens))
    if any(
        "caller" in marks_of(part.tokens) and "must" in marks_of(part.tokens) for part in parts
    ) or _UNCHECKED.search(clause.text):
        flow.base = replace(flow.base, enforced=False)
        if parts and (parts[0].link == "but" or (parts[0].tokens[:1] and parts[0].tokens[0].kind == "but")):
            for phrase in flow.sentence or flow.previous:  # `不过，k为0时不做检查`
                phrase.withdraw(MAY_BE_EXCEPTED)
    for at, part in enumerate(parts):
        after = parts[at + 1] if at + 1 < len(parts) else None
        if part is flow.passed_over:
            continue
        part = _without_own_name(flow, part)
        flow.contrasts |= part.link == "but"
        flow.skips |= part.link == "example" or flow.base.illustrates
        if flow.skips or (at and parts[at - 1].leads_in and any(t.kind == "default" for t in parts[at - 1].tokens)):
            flow.skips |= part.role == "condition"  # `默认值：缺省时…`
            if flow.base.illustrates and part.role == "phrase" and remarks.is_firm(part.tokens):
                clause.phrase(flow.scope(), flow.written(part)).leave("it stands under an example or a piece of advice")
            continue
        is_title = leads_in and after is None
        flow.supposes &= part.link not in ("then", "so")
        look_back(flow, part)
        match part.role:
            case "products":
                enter_products(flow, part, starts_clause=at == 0)
            case "condition" if after is None and not leads_in and flow.base.failure:
                _phrase(flow, part, None, clause)
            case "phrase" | "label" | "condition" if part.link == "thatis" and restate_case(flow, part, is_title):
                pass
            case "condition" if only_names_attribute(flow, part, after):
                pass
            case "condition" if after and after.role == "label" and announces_list(after.tokens):
                enter_condition(flow, part, starts_clause=at == 0, frames=True)
            case "condition":
                adds = bool(flow.sentence) and after is not None and "also" in marks_of(after.tokens)
                starts = all(p.role == "topic" for p in parts[:at]) and not adds  # `；若…，y也必须…`
                enter_condition(flow, part, starts_clause=starts, frames=is_title)
            case "topic":
                _lead_in(flow, part, clause, after)
            case "except":
                enter_exception(flow, part)
            case "legend":
                enter_legend(flow, part, after, clause)
            case "otherwise":
                enter_otherwise(flow, part, parts[at + 1 :], clause)
            case "thereupon":
                enter_thereupon(flow, part)
            case _ if (
                part.role == "label"
                or is_title
                or (after and after.role == "legend" and part.tokens[-1].kind in ("support", "value", "is"))
            ):
                _lead_in(flow, part, clause, after)
                flow.lists_failures = flow.base.failure
            case _:
                _phrase(flow, part, after, clause)
    _admit_rest(flow, parts, clause, leads_in)


def _admit_rest(flow: Flow, parts: Sequence[Part], clause: Clause, leads_in: bool) -> None:
    """A word of demand, or a condition, that has led to nothing is no remark."""
    if leads_in or flow.skips or flow.base.failure or any(p.findings or p.gaps for p in clause.phrases):
        return
    if any(part.role == "label" and remarks.lists_or_counts(part.tokens, spelling(part.tokens)) for part in parts):
        clause.phrase(flow.scope()).leave("it is not clear whether the words before the colon demand or describe")
    dangles = bool(parts) and parts[-1].role == "condition" and parts[-1].opener and not parts[-1].closer
    if dangles or any(
        part.role in ("condition", "topic")
        and (remarks.is_firm if part.role == "topic" else remarks.demands)(part.tokens)
        and (part.tokens[0].kind != "not" or part.role == "topic")
        and not part.opener
        for part in parts
    ):
        clause.phrase(flow.scope()).leave("it is not clear where the condition ends and the demand begins")


def _in_order(flow: Flow, parts: list[Part], leads_in: bool) -> list[Part]:
    """A condition or an exception at the end of a clause governs what stands before it."""
    run = next((at for at, part in enumerate(parts) if not _gives_dtype(part)), 0)
    if (
        run > 1
        and not flow.passage.subject
        and all(part.role == "phrase" for part in parts[: run - 1])
        and parts[run - 1].closer == "when"
        and not parts[run - 1].opener
    ):  # `a为INT8，b为INT32时`
        return [*(replace(part, role="condition", link="also") for part in parts[:run]), *parts[run:]]
    last = parts[-1] if parts else None
    if last is None or len(parts) == 1 or leads_in or last.leads_in:
        return parts
    if last.role == "phrase" and is_error(last.tokens) and not any(part.role == "otherwise" for part in parts):
        flow.base = replace(flow.base, failure=True)
        return parts[:-1]
    if not flow.base.failure and (last.role == "condition" or last.link == "after") and parts[-2].role == "phrase":
        start = max((at + 1 for at, part in enumerate(parts[:-1]) if part.role != "phrase"), default=0)
        flipped = [Part("otherwise", last.tokens, last.start, last.end)] * (last.opener == "unless")
        return [*parts[:start], replace(last, link=""), *flipped, *parts[start:-1]]
    return parts


def _without_own_name(flow: Flow, part: Part) -> Part:
    if "aclnn" not in flow.even:
        return part
    name = flow.page.outline.name
    kept = tuple(t for t in part.tokens if not ((api := _API.fullmatch(t.text)) and api[1] == name))
    if len(kept) == len(part.tokens):
        return part
    return replace(part, tokens=kept) if kept else replace(part, role="label", tokens=(Token("mark", "", "", 0, 0),))


def _lead_in(flow: Flow, part: Part, clause: Clause, after: Part | None) -> None:
    """What stands before a colon or over a list: a heading, a claim, or a case."""
    tokens = part.tokens
    if (
        any(token.kind == "meet" for token in tokens)
        and _ONE_OF.search(flow.even, part.start, part.end + 3)
        and not flow.base.failure
    ):
        flow.enter(Level(case(flow.written(part)), flow.written(part), frames=True), part, starts_clause=False)
        return
    if flow.base.failure and "jointly" in marks_of(tokens) and any(token.kind == "below" for token in tokens):
        flow.enter(Level(case(flow.written(part)), flow.written(part), frames=True), part, starts_clause=False)
        return
    if remarks.advises(tokens):
        flow.skips = tokens[0].kind != "default" or after is None
        flow.skips &= not any(token.kind == "see" for token in tokens) and tokens[-1].text != "例"
        return
    if (
        tokens[-1].kind == "excepted"
        or take_topic(flow, tokens)
        or only_announces(tokens)
        or only_describes(flow, part)
    ):
        return
    text = flow.plain(tokens)
    if _COUNTS_ELEMENTS.fullmatch(text) and _phrase(flow, part, None, clause):
        flow.skips = True  # What follows gives the elements their names.
        return
    is_sentence = marks_of(tokens) & {"must", "only"} or any(t.kind in ("support", "means", "same") for t in tokens)
    if not ends_in_colon(flow, part, after) and part.role == "phrase":
        is_sentence = (
            is_sentence
            or any(t.kind in ("is", "compare", "range") for t in tokens)
            or flow.even.rstrip().endswith("。")
        )
    is_sentence = is_sentence and (tokens[-1].kind != "scenario" or any(t.kind == "support" for t in tokens))
    if flow.base.failure and remarks.is_stock(text):
        flow.base = replace(flow.base, failure="不合法" in text)
    elif flow.base.failure or part.link == "gloss" or (is_sentence and not ends_in_colon(flow, part, after)):
        _phrase(flow, part, after if flow.base.failure else None, clause)
    elif is_sentence and (
        _phrase(flow, part, None, clause) or ("must" in marks_of(tokens) and not names_feature(tokens, flow.page))
    ):
        flow.conditions.is_open = False
    else:
        flow.conditions.is_open &= (
            part.role != "label" or not flow.conditions.levels or not flow.conditions.levels[-1].frames
        )
        enter_condition(
            flow,
            replace(part, leads_in=part.role != "topic"),
            starts_clause=not flow.sentence,
            frames=part.role != "topic",
        )
        level = flow.conditions.levels[-1] if flow.conditions.levels else None
        if level and is_call(level.condition, CASE) and may_be_topic(tokens, flow.page):
            flow.shared.cases.titles.add(level.condition)
        if (
            level
            and values_in(level.condition)
            and all(t.kind in ("name", "number", "string", "and", "or", "slash", "compare") for t in tokens)
        ):
            note_legend(flow, level.condition, after, clause, flow.written(part))


def _phrase(flow: Flow, part: Part, after: Part | None, clause: Clause) -> bool:
    """Whether it was understood."""
    tokens = part.tokens
    if (
        len(tokens) > 2
        and tokens[-1].kind == "error"
        and part.role == "phrase"
        and part.link != "gloss"
        and tokens[-2].text != "="
    ):
        tokens = tokens[: -2 if tokens[-2].kind == "is" else -1]
        flow.base = replace(flow.base, failure=True)
    if is_error(tokens) and flow.conditions.levels and part.link != "gloss":  # `k超过64时会报错`
        level = flow.conditions.levels.pop()
        phrase = clause.phrase(flow.scope(), level.label + flow.written(part))
        phrase.find(negate(level.condition), "demand", "error")
        return True
    if remarks.lifts_limit(flow.plain(tokens)) and not flow.base.failure:
        lift_limits(flow)
        return False
    if _UNSUPPORTED.fullmatch(spelling(tokens)) and _bans_value(flow, part, clause):
        return True
    if read_unused(flow, part, after, clause) or note_numbered_names(flow, part, clause):
        return True
    if NO_OTHERS.fullmatch(spelling(tokens)) and (flow.previous or flow.sentence or flow.conditions.levels):
        return True  # It closes the list before it.
    if part.link == "or" and flow.base.failure:
        flow.conditions.end_guards()
    if remarks.advises(tokens) and not flow.base.failure:
        flow.skips = tokens[0].kind == "example" or tokens[0].value == "like"
        if not flow.base.subject and (name := flow.page.names.param(tokens[0].text)):
            flow.topic, flow.subject = (whole(name),), ()  # `k建议取8，最大不能超过64`
        read_asides(flow, tokens, set(), clause.phrase(flow.scope(), flow.written(part)), advises=True)
        return False
    tokens = tuple(token for token in tokens if token.kind not in ("default", "advice")) or tokens
    text = flow.plain(tokens)
    if flow.passage.subject in flow.page.optional and _MAY_BE_LEFT_OUT.fullmatch(text):
        return False
    if stock := stock_claims(text, flow.base.subject or flow.topic, flow.page):
        phrase = flow.begin(part, clause)
        for claim, force in stock[1]:
            phrase.find(claim, force, stock[0])
        return True
    try:
        if (remarks.is_stock(text) and not (text in ("必选", "必传") and flow.conditions.levels)) or flow.is_english:
            raise NotRead("it is not in Chinese" * flow.is_english)
        meaning = _meaning(flow, tokens)
    except ForSibling:
        return False
    except NotRead as error:
        if not note_quoted_values(flow, part, clause) and not _in_pieces(flow, replace(part, tokens=tokens), after, clause):
            leave_unread(flow, replace(part, tokens=tokens), after, clause, error)
        return False
    record(flow, replace(part, tokens=tokens), after, meaning, clause)
    return True


def _bans_value(flow: Flow, part: Part, clause: Clause) -> bool:
    """`2：x为BFLOAT16时不支持该选项`, and `mode为1时不支持`."""
    scope = flow.scope()
    chosen = next((condition for condition in scope.conditions if values_in(condition)), None)
    is_sole = len(scope.conditions) == 1 or len(part.tokens) > 2
    if chosen is None or scope.failure or not is_sole or (flow.passage.subject or "") not in ("", *arguments(chosen)):
        return False
    if not flow.passage.subject and len(part.tokens) == 2 and scope.subject:
        return False  # it is the subject that is not supported
    others = tuple(condition for condition in scope.conditions if condition != chosen)
    flow.begin(part, clause).find(negate(chosen), "demand", "unsupported-value", replace(scope, conditions=others))
    return True


def _meaning(flow: Flow, tokens: Tokens) -> Meaning:
    base = flow.base
    if [token.kind for token in tokens[-3:]] == ["scenario", "not", "support"]:  # `k为0的场景暂不支持`
        tokens = tokens[-2:] + tokens[:-2]
    aspect = base.aspect or "value" * (flow.expects_value and bool(flow.subject or base.subject))
    mood: Mood = "failure" if base.failure else "requirement"
    subjects = flow.subjects()
    if (
        flow.even[tokens[0].start] == "其"
        and flow.conditions.is_open
        and flow.conditions.levels
        and tokens[0].kind == "property"
    ):
        level = flow.conditions.levels[-1]  # 其 is the tensor that the condition names
        named = [flow.page.names.param(word) for word in _NAME.findall(level.label)]
        if tensor := next((name for name in named if name and flow.page.kinds[name] in TENSORS), None):
            subjects = [(whole(tensor),)] if not flow.passage.subject else subjects
    return meaning_of(tokens, mood, subjects, aspect, flow.memory, flow.page)


def _in_pieces(flow: Flow, part: Part, after: Part | None, clause: Clause) -> bool:
    """Some of `A且B` can be read without the rest; so can the shape in `变长 [T, C]`."""
    tokens = part.tokens
    failure = flow.base.failure
    joints = (
        []
        if [t.kind for t in tokens[:2]] == ["not", "support"] and tokens[2:3] and tokens[2].kind == "name"
        else outside_brackets(tokens, ("also",))
    )
    if (joints and not outside_brackets(tokens, ("or",))) or (
        joints
        and not failure
        and not any(t.kind == "or" for t in tokens[joints[-1] :])
        and "must" in marks_of(tokens[joints[-1] :])
    ):
        pieces = [
            piece for piece, _ in cut(tokens, joints if not outside_brackets(tokens, ("or",)) else joints[-1:]) if piece
        ]
        parts = [Part("phrase", p, p[0].start, end_of(p), "also" if at else part.link) for at, p in enumerate(pieces)]
        for piece, following in zip(parts, [*parts[1:], after], strict=False):
            _phrase(flow, piece, following, clause)
        return True
    end = max((at for at, token in enumerate(tokens) if "of" in token.marks), default=0)
    is_only_case = tokens[0].kind == "support" and "only" in tokens[0].marks and tokens[-1].kind == "scenario"
    if is_only_case and end > 3 and tokens[1].kind == "name" and tokens[end - 1].kind in ("string", "number", "bool"):
        return _phrase(flow, Part("phrase", tokens[:end], part.start, part.end), after, clause) or True
    start = next((at for at, token in enumerate(tokens) if token.kind == "open"), 0)
    has_shape = start and tokens[-1].kind == "close" and flow.base.aspect in ("dims", "shape")
    if has_shape and all(
        t.kind in ("unknown", "name", "non", "lack", "has", "minus", "property") for t in tokens[:start]
    ):
        flow.conditions.is_open = False
        enter_condition(flow, Part("condition", tokens[:start], part.start, tokens[start - 1].end), starts_clause=True)
        _phrase(flow, Part("phrase", tokens[start:], tokens[start].start, part.end), after, clause)
        return True
    if start := _start_of_form(flow, tokens, start):
        _phrase(flow, Part("phrase", tokens[start:], tokens[start].start, part.end), after, clause)
        return True
    return False


def _start_of_form(flow: Flow, tokens: Tokens, bracket: int) -> int:
    """Where the shape or the rank starts, in the description `候选框[N, 4]` or `图像的四维Tensor`. Else 0."""
    if flow.passage.source is not Source.DESCRIPTION or flow.sentence or flow.previous or not flow.passage.subject:
        return 0
    kinds = [token.kind for token in tokens]
    if kinds[-3:] == ["number", "dim", "tensor"]:
        start = len(tokens) - 3
    elif (tokens[bracket].value, tokens[-1].value) == ("[", "]") and any(t.text.isupper() for t in tokens[bracket:]):
        start = bracket
    else:
        return 0
    return start if set(kinds[:start]) <= {"unknown", "role", "tensor", "value", "means"} else 0


def _gives_dtype(part: Part) -> bool:
    kinds = [token.kind for token in part.tokens]
    return kinds[:1] == ["name"] and {"is", "dtype"} <= set(kinds) and marks_of(part.tokens) <= FILLERS
