"""Whether a parameter may be left out. A wrong "required" rejects working calls, so any permission counts."""

import re
from collections.abc import Iterable

from opspec.extract.structure.columns import Column
from opspec.extract.structure.parameter_rows import ParameterRow
from opspec.extract.structure.words import folded

_NULL = r"(?:空指针|nullptr|null|none)"
_EMPTY = r"空(?!tensor|张量|的?acl|数组|列表|间|字符|值|洞|轴)"
# `可选` also means "choose from", as in `可选值` and `可选"mean"`.
_OPTIONAL = re.compile(
    r"(?<![不非])可选(?![值择范项操配为有:\"'“‘\d]|取值|的?(?:操作|值|取值|范围)|[a-z]+[、/或])|\boptional\b", re.ASCII
)
_MAY_BE_NULL = re.compile(
    rf"(?<![不非能可得])(?<!不允许)(?<!不可以)(?<!不支持)"
    rf"(?:(?:可以?|支持|允许|需要?|必须|只能|应|请|建议|仅|默认值?)(?:直接)?(?:传入?|输入|为|是|设置?为|置为?|配置为?|取|用|使用)?(?:{_NULL}|{_EMPTY})"
    rf"|(?:可以?|支持|允许|无需|不需要)(?:不传|省略|缺省|不输入|不提供)|(?:无需|不需要)传)"
    rf"|传入?{_NULL}(?:即可|表示|则|时)|[或、]{_NULL}(?![a-z(])|^(?:不传入?|未提供|未传入|缺省)(?:时|则|视)"
)
_CLAUSE_END = re.compile(r"[。；;，,\n]")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_HINT = re.compile(r"可选|空|null|None|不传|传入|省略|缺省|提供|ptional", re.IGNORECASE)
_YES = frozenset(("是", "√", "y", "yes", "true"))
_NO = frozenset(("否", "×", "x", "n", "no", "false"))


def marked_optional(name: str, row: ParameterRow) -> bool | None:
    """What the role, a column or the name's suffix says; None if they are silent."""
    marks = f"{row.role} {row.text(Column.REQUIRED)} {row.text(Column.OPTIONAL)}".lower()
    required, optional = folded(row.text(Column.REQUIRED)), folded(row.text(Column.OPTIONAL))
    if "可选" in marks or "optional" in marks or "非必" in marks or required in _NO or optional in _YES:
        return True
    if name.lower().endswith("optional") or row.name.lower().endswith("optional"):
        return True
    return False if re.search("必[选填需要须]|required", marks) or required in _YES or optional in _NO else None


def called_optional(name: str, prose: str, names: Iterable[str]) -> bool:
    """Whether the parameter's own text calls it optional."""
    return any(_OPTIONAL.search(clause) for clause in _own_clauses(name, prose, names))


def may_be_null(name: str, prose: str, names: Iterable[str]) -> bool:
    """Whether the parameter's own text lets it be a null pointer, if only in some cases."""
    if any(_MAY_BE_NULL.search(clause) for clause in _own_clauses(name, prose, names)):
        return True
    return bool(_HINT.search(prose)) and name in named_as_nullable(prose, (name,))


def named_as_nullable(text: str, names: Iterable[str]) -> set[str]:
    """The parameters that a sentence anywhere lets be null, or whose absence it makes a case of."""
    if not _HINT.search(text):
        return set()
    known = set(names)
    found: set[str] = set()
    for clause in _CLAUSE_END.split(text):
        for subjects in _SUBJECTS.finditer(clause):
            rest = folded(clause[subjects.end() : subjects.end() + 24])
            is_case = _NULL_CASE.match(rest) and (
                rest.find("时") >= 0 or re.search("[当若]|如果", clause[: subjects.start()][-12:])
            )
            if is_case or _MAY_BE_NULL.match(_FILLER.sub("", rest, 1)) or _IS_OPTIONAL.match(rest):
                found |= known.intersection(_IDENTIFIER.findall(subjects[0]))
    return found


_SUBJECTS = re.compile(r"[A-Za-z_]\w*(?:\s*(?:[、/和与及或]|以及)\s*[A-Za-z_]\w*)*", re.ASCII)
_FILLER = re.compile(r"^(?:参数|输入)?(?:也|均|都|则|同时|当前|目前|暂时?|仅|只)*")
_NULL_CASE = re.compile(
    rf"(?:参数)?(?:均|都|同时)?(?:(?:不?为|不?是|非|传入?|=|!=|==){_NULL}|不?存在|不传|未传|不?为{_EMPTY})"
)
_IS_OPTIONAL = re.compile(r"(?:均|都)?[为是]可选(?:输入|输出|参数|的|项|$)")


def _own_clauses(name: str, prose: str, names: Iterable[str]) -> list[str]:
    """Folded clauses, without those that are about another parameter."""
    if not _HINT.search(prose):
        return []
    others = set(names) - {name}
    clauses = []
    for clause in _CLAUSE_END.split(prose):
        main = clause.rpartition("时")[2] if "时" in clause[:-1] else clause
        clauses.append(folded(main) if others.isdisjoint(_IDENTIFIER.findall(main)) else "")
        if main is not clause and others.isdisjoint(_IDENTIFIER.findall(clause)):
            clauses.append(folded(clause))
    return clauses
