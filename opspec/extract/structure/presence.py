"""Whether a parameter may be left out. A wrong "required" rejects working calls, so any permission counts."""

import re
from collections.abc import Collection, Iterable

from opspec.catalog.codes import PARAM_NULLPTR
from opspec.catalog.products import PRODUCTS
from opspec.extract.outline import Passage, Source
from opspec.extract.structure.absences import Absence, absences
from opspec.extract.structure.columns import Column
from opspec.extract.structure.parameter_rows import ParameterRow
from opspec.extract.structure.words import folded
from opspec.extract.text.clauses import clauses_of
from opspec.extract.text.lexer import tokenize

_YES = frozenset(("是", "√", "y", "yes", "true"))
_NO = frozenset(("否", "×", "x", "n", "no", "false"))
_REQUIRED = re.compile("必[选填需要须]|required")

# Only text with one of these words is worth cutting into tokens.
_ABSENCE = re.compile(r"空(?![Tt张间])|(?i:null|none)|[不未需能须要有][传提输]|必[传填]|省略|缺省|存在")
_LABEL = re.compile("可选|预留|保留|暂|未[使启]用")
_MAY_BE_EMPTY = re.compile(r"(?i)支持空tensor\W*$")
_IF_GIVEN = re.compile(r"(?:^|[。，；当若果])(?:传入|提供)了? ?([A-Za-z_]\w*) ?(?:参数)?时", re.ASCII)
_IF_WRITTEN = re.compile(r"是否(?:需要)?输出 ?([A-Za-z_]\w*)", re.ASCII)
_CLAUSE_END = re.compile(r"[。；;，,\n]")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SUBJECTS = re.compile(r"[A-Za-z_]\w*(?:\s*(?:[、/和与及或]|以及)\s*[A-Za-z_]\w*)*", re.ASCII)

# The lexer keeps no token for `可选`, so labels are matched in folded text.
_UNUSED = re.compile(
    r"^(?:该参数|此参数)?[为是(]?(?:预留|保留)(?:量化)?(?:参数|输入|输出|接口)"
    r"|^(?:当前|目前)?(?:版本)?(?:暂[不未](?:支持|使用)|暂?未[使启]用)$|\(未使用\)"
)
# `可选` also means "choose from", as in `可选值` and `可选"mean"`.
_OPTIONAL = re.compile(r"(?<![不非有无])可选(?![值择范项操配为有:\"'“‘\d]|取值|的?(?:操作|值|取值|范围)|[a-z]+[、/或])")
_IS_OPTIONAL = re.compile(
    r"(?:参数|输入)?[也均都则]*(?:[为是]可选(?:输入|输出|参数|的|项)|[为是]?可选(?:\(|$)|\(可选\))"
)


def marked_optional(name: str, row: ParameterRow) -> bool | None:
    """What the role, a column or the name's suffix says; None if they are silent."""
    required, optional = folded(row.text(Column.REQUIRED)), folded(row.text(Column.OPTIONAL))
    marks = f"{row.role.lower()} {required} {optional}"
    if "可选" in marks or "optional" in marks or "非必" in marks or required in _NO or optional in _YES:
        return True
    if name.lower().endswith("optional") or row.name.lower().endswith("optional"):
        return True
    return False if _REQUIRED.search(marks) or required in _YES or optional in _NO else None


class Presence:
    """What the text of one interface says about leaving its parameters out."""

    def __init__(self, names: Collection[str], passages: Iterable[Passage]) -> None:
        #: Called optional in so many words.
        self.optional: set[str] = set()
        self._names = frozenset(names)
        self._nullable: set[str] = set()
        self._hinted: set[str] = set()  # weaker signs, which yield to a return code for the null pointer
        self._never_null: set[str] = set()
        may_be_empty = set()
        for passage in passages:
            if passage.subject and passage.source is Source.USAGE and _MAY_BE_EMPTY.match(passage.text):
                may_be_empty.add(passage.subject)
            if passage.source is not Source.RETURN_CODE and _LABEL.search(passage.text):
                for clause in _CLAUSE_END.split(passage.text):
                    self._read_labels(clause, passage.subject)
            if passage.source is not Source.RETURN_CODE:
                self._hinted |= self._names.intersection(
                    _IF_GIVEN.findall(passage.text) + _IF_WRITTEN.findall(passage.text)
                )
            if _ABSENCE.search(passage.text):
                self._read_absences(passage)
        # Where the main input must have elements, pages say "an empty tensor" of those that a call can do without.
        if {"query", "key", "value"} <= self._names and "query" not in may_be_empty:
            self._hinted |= may_be_empty - {"key", "value"}

    def may_be_null(self, name: str) -> bool:
        """Whether a null pointer is allowed, if only in some cases."""
        return name in self._nullable or (name in self._hinted and name not in self._never_null)

    def _read_labels(self, clause: str, subject: str | None) -> None:
        """`可选` and `预留参数`, in a parameter's own text or after its name."""
        condition, _, main = clause.rpartition("时") if "时" in clause[:-1].replace("同时", "") else ("", "", clause)
        for part in (clause, main) if condition else (clause,):
            if subject and self._named(part) <= {subject}:
                if _OPTIONAL.search(folded(part)):
                    self.optional.add(subject)
                elif _UNUSED.search(folded(part)):
                    self._hinted.add(subject)
        for named in _SUBJECTS.finditer(clause):
            if names := self._named(named[0]):
                rest = folded(clause[named.end() : named.end() + 24])
                if _IS_OPTIONAL.match(rest):
                    self.optional |= names
                elif _UNUSED.match(rest):
                    self._hinted |= names

    def _read_absences(self, passage: Passage) -> None:
        is_failure = passage.source is Source.RETURN_CODE
        for sentence, _ in clauses_of(tokenize(passage.text, PRODUCTS)):
            for absence in absences(sentence, self._names, passage.subject):
                if is_failure or absence.fails:
                    self._note_failure(absence, passage.code == PARAM_NULLPTR)
                elif absence.is_case or not absence.denied:
                    self._note_permission(absence, passage.subject)
                elif absence.in_case and absence.word != "void":
                    self._hinted |= absence.names  # demanded only in that case

    def _note_permission(self, absence: Absence, subject: str | None) -> None:
        if absence.word == "null" or (absence.word == "omitted" and (absence.is_case or absence.offered)):
            self._nullable |= absence.names
        elif absence.word == "void" and (
            absence.denied or absence.offered or (absence.is_case and subject in absence.names)
        ):
            self._hinted |= absence.names

    def _note_failure(self, absence: Absence, is_null_code: bool) -> None:
        """A failure that needs a value to be given, or needs something besides the null, shows that null can do."""
        if absence.denied:
            if absence.word != "void" or absence.is_case:
                self._hinted |= absence.names
        elif is_null_code:
            self._never_null |= absence.alone if absence.word != "omitted" else frozenset()
            self._hinted |= absence.names - absence.alone

    def _named(self, text: str) -> frozenset[str]:
        return self._names.intersection(_IDENTIFIER.findall(text))
