"""Stock sentences that say in many words what the grammar has no way to build, each with its rule.

A pattern is matched against a clause without spaces, and must reach its end. Its named groups are parameters. A rule
may also name the roles of `_roles`. An idiom states the same rule as a requirement and as a failure.
"""

import re
from functools import cache
from string import Formatter
from typing import NamedTuple

from opspec.expr.nodes import Arg, Expr
from opspec.expr.parser import ExprError, parse
from opspec.expr.printer import show
from opspec.expr.typecheck import check_rule
from opspec.expr.types import Kind
from opspec.extract.prose.aspects import is_axis_name
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.spelling import evened


@cache  # compiled on use, which spares the start of every command
def _pattern(text: str) -> re.Pattern[str]:
    """`<a>` stands for a parameter, with or without 输入 or 输出 before it."""
    return re.compile(
        re.sub(r"<(\w)>", r"(?:输入|输出|参数)?(?P<\1>[A-Za-z_][A-Za-z0-9_]*?)", f"(?:{text})$"), re.IGNORECASE
    )


_SAME = "(?:需要?|必须|要|应)?(?:保持)?(?:不?一致|不?相[同等]|不?一样|不同)"
_EACH_DIM = r"(?:.*[:,])?对于?(?:每一?个|任意|所有)维度d,"
_DIM_BOUND = r"(?:有|需保证|需要?满足|都有)?<a>\.size\(d\)(?:<=|≤)<b>\.size\(d\)"
_REDUCED = "shape({a}) == reduced(shape({input}), {axis}, {keep})"
_TAIL = "rank({a}) <= rank({b}) and shape({a}) == shape({b})[rank({b}) - rank({a}):]"
_IDIOMS = (
    (r"^(?:指定)?(?:reduce|规约|归约)轴的?维度是否保留", _REDUCED.replace("{a}", "{output}")),
    (
        r"^非(?:级联|拼接)(?:维度|轴)的?(?:shape|大小)?" + _SAME + r"|.*除(?:级联|拼接)(?:维度|轴)以?外.{0,8}" + _SAME,
        # As in PyTorch, an empty tensor is skipped.
        "all(numel(t) == 0 or numel({input}[0]) == 0"
        " or reduced(shape(t), {axis}, True) == reduced(shape({input}[0]), {axis}, True) for t in {input})",
    ),
    (r"(?:^|,)(?:<a>的?)?数据类型由(?:入参|属性)?<b>(?:参数)?(?:指定|决定)", "dtype({a}) == {b}"),
    # The norm operators write their input as [A1,...,Ai,R1,...,Rj], and reduce over the R axes.
    (r"(?:^|,)(?:shape)?为\[R1,\.\.\.,Rj\].*", _TAIL.replace("{b}", "{normed}")),
    (
        r"(?:^|,)(?:shape)?为\[A1,\.\.\.,Ai,1,\.\.\.,1\].*",
        "rank({a}) == rank({normed}) and broadcasts_to(shape({a}), shape({normed}))",
    ),
    (
        r"^(?:<a>的?)?shape(?:需要?|必须)?(?:为|是|等于)\w+沿\w+(?:维度?|轴)?(?:reduce|规约|归约)之?后的shape(?:\(.*\))?",
        _REDUCED,
    ),
    (
        r"^(?:<a>的?)?(?:shape|形状)(?:必须|需要?)?[是为]<b>[.的]?(?:shape|形状)的?前缀(?:\(.*\))?",
        "shape({a}) == shape({b})[:rank({a})]",
    ),
    (r"^<a>指定的轴超出<b>的维度(?:数|范围)", "rank({b}) > 0 implies -rank({b}) <= {a} < rank({b})"),
    (
        r"^<a>[和与]<b>除了?在?(?:维度)?<c>(?:维度?|轴)?上?(?:以?外)?,?其[余他]维度上?(?:存在)?的?(?:shape|大小)?值?"
        + _SAME,
        "reduced(shape({a}), {c}, True) == reduced(shape({b}), {c}, True)",
    ),
    (_EACH_DIM + _DIM_BOUND, "all(shape({a})[d] <= shape({b})[d] for d in range(rank({a})))"),
    (
        rf"(?:{_EACH_DIM}|^且?)(?:如果|若|当)?d(?:!=|≠|不等于)<c>时?,{_DIM_BOUND}",
        "all(d == axis({c}, rank({a})) or shape({a})[d] <= shape({b})[d] for d in range(rank({a})))",
    ),
    (
        r"^(?:若|当|如果)?keep_?dims?为true时?,(?:<a>)?除\w+指定.{0,8}为1以?外,其余维度.{0,24}" + _SAME,
        "{keep} implies " + _REDUCED,
    ),
    (
        r"^(?:若|当|如果)?keep_?dims?为false时?,(?:<a>)?(?:reduce|规约|归约)轴.{0,4}不保留,其余维度.{0,24}" + _SAME,
        "not {keep} implies " + _REDUCED,
    ),
    (r"^keep_?dims?为true时,<a>\.shape!=\w+\.shape\(指定维度\w*设置为1的形状\)", "{keep} implies " + _REDUCED),
    (r"^keep_?dims?为false时,<a>\.shape!=\w+\.shape\(去除指定维度\w*后的形状\)", "not {keep} implies " + _REDUCED),
    (
        r"^(?:<a>的?)?shape(?:需要?|必须)?(?:不?是|不?为|不?等于)\w+经过(?:计算|reduce|规约|归约)之?后的shape",
        _REDUCED,
    ),
    (
        r"^(?:<a>的?)?Reduce维度(?:\(k\))?(?:需要?|必须)?[与和]<b>的?Reduce维度(?:大小)?" + _SAME,
        "shape({left})[-1] == shape({right})[-2]",
    ),
    (
        r"^<a>[和与、]<b>(?:的reduce维度\(k\)不相等|不满足(?:矩阵)?相?乘(?:法)?条件)",
        "shape({left})[-1] == shape({right})[-2]",
    ),
    (
        r"^<a>的shape[与和]<b>右对齐时对应维度(?:的?shape)?" + _SAME,
        "len({b}) <= rank({a}) implies shape({a})[rank({a}) - len({b}):] == {b}",
    ),
    (
        r"(?:^|,)(?:且|shape)?(?:需要?)?满足<a>_shape=<b>_shape\[n:\],n<\w+\.dims\(\)",
        _TAIL,
    ),
)
_CUE = re.compile(
    r"size\(d\)|keep|经过|reduce|相乘|阵乘|型由|级联|拼接|[规归]约|右对齐|前缀|除了在|轴超出|\[[AR]1,|\[n:",
    re.IGNORECASE,
)
_REORDERS = re.compile(r"trans|perm|adj", re.IGNORECASE)


class Idiom(NamedTuple):
    before: str  # the text in front of it, which is still to be read
    rule: Expr


def read_idiom(clause: str, page: PageFacts, subject: tuple[Expr, ...]) -> Idiom | None:
    if not _CUE.search(clause):
        return None
    text = clause.replace(" ", "")
    for pattern, template in _IDIOMS:
        if match := _pattern(pattern).search(text):
            names = {slot: page.param_named(word) for slot, word in match.groupdict().items() if word}
            if "a" not in names and len(subject) == 1 and isinstance(subject[0], Arg):
                names["a"] = subject[0].name
            rule = _filled(template, names | _roles(page, names), page)
            return Idiom(text[: match.start()], rule) if rule else None
    return None


def _filled(template: str, names: dict[str, str | None], page: PageFacts) -> Expr | None:
    slots = {slot: names.get(slot) for _, slot, _, _ in Formatter().parse(template) if slot}
    if None in slots.values():
        return None
    rule = parse(template.format_map({slot: show(Arg(name)) for slot, name in slots.items() if name}))
    try:
        check_rule(rule, page.declared)
    except ExprError:
        return None
    return rule


def _roles(page: PageFacts, names: dict[str, str | None]) -> dict[str, str | None]:
    """The operands of a reduction, and those of a matrix product that no attribute or format rearranges."""

    def only(found: list[str]) -> str | None:
        return found[0] if len(found) == 1 else None

    kinds = page.declared
    inputs = page.tensors("input")
    keep = only([name for name in kinds if kinds[name] is Kind.BOOL and "keep" in name.lower()])
    roles = {
        "input": next((tensor.name for tensor in inputs), None) if len(inputs) == 1 or keep else None,
        "normed": next((p.subject for p in page.outline.passages if "[A1,...,Ai,R1,...,Rj]" in evened(p.text)), None),
        "output": next((tensor.name for tensor in page.tensors("output")), None),
        "axis": only([name for name in kinds if kinds[name] in (Kind.INT, Kind.INT_LIST) and is_axis_name(name)]),
        "keep": keep,
    }
    pair = [name for name in kinds if name in (names.get("a"), names.get("b"))]
    plain = all(page.formats.get(name, {"ND"}) <= {"ND"} for name in pair) and not any(map(_REORDERS.search, kinds))
    factors = [name for name in kinds if name in page.matrices or name in pair][-2:]  # not a term added to them
    return roles | ({"left": pair[0], "right": pair[1]} if len(pair) == 2 and pair == factors and plain else {})
