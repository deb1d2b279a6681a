"""Whether a parameter may be left out. A wrong "required" rejects working calls, so any permission counts."""

import re
from collections.abc import Collection, Iterable

from opspec.catalog.codes import PARAM_NULLPTR
from opspec.extract.outline import Passage, Source
from opspec.extract.structure.columns import Column
from opspec.extract.structure.parameter_rows import ParameterRow
from opspec.extract.structure.words import folded

_YES = frozenset(("是", "√", "y", "yes", "true"))
_NO = frozenset(("否", "×", "x", "n", "no", "false"))
_REQUIRED = re.compile("必[选填需要须]|required")

_HINT = re.compile(r"可选|空(?![Tt张间])|null|NULL|None|不传|未传|省略|缺省|提供|存在|预留|保留参|未[使启]用|暂不支持")
_CLAUSE_END = re.compile(r"[。；;，,\n]")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SUBJECTS = re.compile(r"[A-Za-z_]\w*(?:\s*(?:[、/和与及或]|以及)\s*[A-Za-z_]\w*)*", re.ASCII)

# The patterns below match folded text.
_NULL = r"(?:空指针|nullptr|null|none)"
# A bare `空` is a null pointer or an empty value.
_EMPTY = r"空(?!tensor|张量|的?acl|数组|列表|间|字符|值|洞|轴|指针|输入)"
_PERMITS = (
    r"(?<![不非能可得])(?<!不允许)(?<!不可以)(?<!不支持)(?:可以?|支持|允许|需要?|必须|只能|应|请|建议|仅|默认值?)"
)
_PASSING = r"(?:直接|同时)?(?:传入?|输入|为|是|设置?为|置为?|配置为?|取|用|使用)?"
_MAY_BE_NULL = re.compile(
    rf"{_PERMITS}(?:{_PASSING}{_NULL}|(?:传入?|配置为|设?置为){_EMPTY}|不传|省略|缺省|不输入|不提供)|(?:无需|不需要)传|传入?{_NULL}(?:即可|表示|则|时)"
    rf"|[或、]{_NULL}(?![a-z(])|^(?:不传入?|未提供|未传入|缺省)(?:时|则|视)|^(?:当|若|如果)?(?:为|传入?){_NULL}"
)
_MAY_BE_EMPTY = re.compile(rf"{_PERMITS}{_PASSING}{_EMPTY}")
_UNUSED = re.compile(
    r"^(?:该参数|此参数)?为?(?:预留|保留)(?:量化)?(?:参数|输入|输出|接口)|^(?:当前|目前)?(?:版本)?(?:暂不支持|暂?未[使启]用)$|\(未使用\)"
)
# `可选` also means "choose from", as in `可选值` and `可选"mean"`.
_OPTIONAL = re.compile(r"(?<![不非有无])可选(?![值择范项操配为有:\"'“‘\d]|取值|的?(?:操作|值|取值|范围)|[a-z]+[、/或])")
_FILLER = re.compile(r"(?:参数|输入)?(?:也|均|都|则|同时|当前|目前|暂时?|仅|只)*")
_IS_OPTIONAL = re.compile(r"[为是]可选(?:输入|输出|参数|的|项|$)")
_NULL_CASE = re.compile(rf"(?:不?为|不?是|非|不?传入?|!?=+){_NULL}|不?存在(?:时|$|且)|[不未]传入?(?:时|$)")
_NOT_NULL = re.compile(rf"(?:不为|不是|非){_NULL}|存在(?:时|且)")
_CONDITION = re.compile(r"[当若]|如果")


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
        for passage in passages:
            if _HINT.search(passage.text):
                if passage.source is Source.RETURN_CODE:
                    self._read_failure(passage)
                else:
                    for clause in _CLAUSE_END.split(passage.text):
                        self._read_clause(clause, passage.subject)

    def may_be_null(self, name: str) -> bool:
        """Whether a null pointer is allowed, if only in some cases."""
        return name in self._nullable or (name in self._hinted and name not in self._never_null)

    def _read_clause(self, clause: str, subject: str | None) -> None:
        if not _HINT.search(clause):
            return
        condition, _, main = clause.rpartition("时") if "时" in clause[:-1].replace("同时", "") else ("", "", clause)
        for part in (clause, main) if condition else (clause,):
            if subject and self._named(part) <= {subject}:
                self._read_about(subject, folded(part))
        for named in _SUBJECTS.finditer(clause):
            if names := self._named(named[0]):
                rest = _after_filler(clause, named.end())
                in_condition = "时" in rest or _CONDITION.search(clause, max(named.start() - 12, 0), named.start())
                if _IS_OPTIONAL.match(rest):
                    self.optional |= names
                elif _MAY_BE_NULL.match(rest) or (in_condition and _NULL_CASE.match(rest)):
                    self._nullable |= names
                elif _MAY_BE_EMPTY.match(rest):
                    self._hinted |= names

    def _read_about(self, name: str, clause: str) -> None:
        if _OPTIONAL.search(clause):
            self.optional.add(name)
        elif _MAY_BE_NULL.search(clause):
            self._nullable.add(name)
        elif _MAY_BE_EMPTY.search(clause) or _UNUSED.search(clause):
            self._hinted.add(name)

    def _read_failure(self, passage: Passage) -> None:
        """A failure that needs a value to be given, or needs a condition besides the null, shows that null can do."""
        text = passage.text
        for named in _SUBJECTS.finditer(text):
            names = self._named(named[0])
            rest = _after_filler(text, named.end()) if names else ""
            if _NOT_NULL.match(rest):
                self._hinted |= names
            elif passage.code == PARAM_NULLPTR and re.match(rf"[为是](?:{_NULL}|空)", rest):
                lead = re.split("[。；;]", text[max(named.start() - 80, 0) : named.start()])[-1]
                is_conditional = re.search(r"(?:为|是|等于|==?)\s*(?!空|null)\S+.*[，,时且]", lead) is not None
                (self._hinted if is_conditional else self._never_null).update(names)

    def _named(self, text: str) -> frozenset[str]:
        return self._names.intersection(_IDENTIFIER.findall(text))


def _after_filler(text: str, offset: int) -> str:
    rest = folded(text[offset : offset + 24])
    filler = _FILLER.match(rest)
    return rest[filler.end() :] if filler else rest
