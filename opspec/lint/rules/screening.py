"""Which passages could hold a fault of the `constraint` group.

Reading all of a page's prose takes several times as long as every other rule together, and nearly always shows
nothing. So patterns pick out the passages that are worth it, those are read alone, and the whole page is read only to
confirm what they show. A pattern that picks too much costs time; one that picks too little costs a finding.
"""

import re
from collections.abc import Callable, Iterator
from math import inf

from msgspec.structs import replace

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.catalog.products import Products
from opspec.expr.types import TENSORS
from opspec.extract.outline import Outline, Passage, Source
from opspec.extract.structure.joining import name_stem
from opspec.lint.page import Page
from opspec.spec.model import OpSpec

Screen = Callable[[Outline, Products], set[Passage]]

_LISTINGS = (Source.DTYPE_CELL, Source.FORMAT_CELL, Source.CONTIGUITY_CELL)
_WORD = re.compile(r"[A-Za-z]\w*", re.ASCII)
_SENTENCE_END = re.compile(r"[。；;]|[，,]\s*(?=默认|表示)")
_NUMBER = re.compile(r"(?<![\w.第])(?:(?<![\d ])-)?\d+(?:\.\d+)?(?![\w.])", re.ASCII)
_RANK = re.compile(r"(?<![第\d])\d\s*[维D]|维[度数][^，。\d]{0,8}\d")
_NO_PLAIN_LIMIT = re.compile(r"^(?:默认|表示)|当(?!前)|若|如果|对于|场景|时[，,]|\(\)|[a-z] ?[-+*/=] ?\d")
_UPPER_BOUND = re.compile(r"不[能得可]?(?:超过|大于|高于)|最[多大高]|(?<!不)小于|[<≤]|维?以[上内下]")
_LOWER_BOUND = re.compile(r"不[能得可]?(?:小于|低于|少于)|至少|最[少小低]|(?<![不能得可])大于|[>≥]")
_STRICT = re.compile(r"(?<![不能得可])[大小]于(?!或?等于)|[<>](?!=)")
_LIMITING = re.compile(r"范围|区间|支持|[大小等]于|超过|必须|只能|取值|[正负]|[<>≤≥]")
_NAMES = r"[a-z]\w{0,60}\b(?: ?[、,，和与及] ?[a-z]\w{0,60}\b){0,30}"
_SUBJECTS = re.compile(
    rf"[与和同跟] ?(?:输入|输出|参数|入参)? ?({_NAMES})[^，。；]{{0,16}}?(?:一致|相同|一样|进行)"
    rf"|(?:^|[，。；：、]|输入|输出|参数|张量|要求) ?({_NAMES}) ?的? ?(?:数据类型|数据格式|shape|dtype|形状|维度|取值)",
    re.ASCII,
)
_TERMS = frozenset(("shape", "dtype", "format", "tensor", "broadcast", "size", "dim", "batch"))


def screened_specs(page: Page, screen: Screen, shows: Callable[[OpSpec], object]) -> list[OpSpec]:
    """The page's specs, or none if the passages that the screen picks show nothing."""
    for outline in page.outlines:
        if picked := screen(outline, page.products):
            from opspec.extract.assemble import assemble

            passages = tuple(passage for passage in outline.passages if passage in picked)
            if shows(assemble(replace(outline, passages=passages, grids=()), page.products)):
                return page.specs
    return []


def _about(passage: Passage, text: str, names: set[str]) -> set[str]:
    return names.intersection([passage.subject, *_WORD.findall(text)])


def rival_limits(outline: Outline, _: Products) -> set[Passage]:
    """Pairs that give one parameter's rank, or its value, ranges of numbers that do not meet."""
    names = {param.name for param in outline.params}
    tensors = {param.name for param in outline.params if param.kind in TENSORS}
    ranges: dict[str, list[tuple[float, float, Passage]]] = {}
    for passage in outline.passages:
        if passage.source in _LISTINGS or not _NUMBER.search(passage.text):
            continue
        for sentence in _SENTENCE_END.split(passage.text):
            if (numbers := list(map(float, _NUMBER.findall(sentence)))) and not _NO_PLAIN_LIMIT.search(sentence):
                of_rank = passage.source is Source.RANK_CELL or _RANK.search(sentence)
                subjects = tensors if of_rank else names - tensors if _LIMITING.search(sentence) else set()
                for name in _about(passage, sentence, subjects):
                    ranges.setdefault(name, []).append((*_range(numbers, sentence, passage), passage))
    picked = set()
    for stated in ranges.values():
        lowest_top, highest_bottom = min(top for _, top, _ in stated), max(bottom for bottom, _, _ in stated)
        picked |= {passage for bottom, top, passage in stated if bottom > lowest_top or top < highest_bottom}
    return picked


def _range(numbers: list[float], sentence: str, passage: Passage) -> tuple[float, float]:
    upper, lower = bool(_UPPER_BOUND.search(sentence)), bool(_LOWER_BOUND.search(sentence))
    margin = 0.25 if _STRICT.search(sentence) else 0
    if passage.source is Source.RETURN_CODE:  # which says what must not be
        upper, lower, margin = lower or "超过" in sentence, upper and "超过" not in sentence, 0
    if upper == lower:
        return min(numbers), max(numbers)
    return (-inf, max(numbers) - margin) if upper else (min(numbers) + margin, inf)


def limits_on_defaults(outline: Outline, _: Products) -> set[Passage]:
    """Those that limit a parameter which has a default."""
    names = {param.name for param in outline.params if param.default is not None}
    passages = outline.passages if names else ()
    return {each for each in passages if _LIMITING.search(each.text) and _about(each, each.text, names)}


def notes_on_unsupported_products(outline: Outline, products: Products) -> set[Passage]:
    """Those that open with unsupported products alone, or stand under a bullet or in a marker that does."""
    denied = {product for product, supported in outline.products.items() if not supported}
    picked: set[Passage] = set()
    for passage in outline.passages if denied else ():
        if passage.source not in _LISTINGS:
            scope = passage.products or (
                ("产品" in passage.text or "950" in passage.text) and products.leading(passage.text)[0]
            )
            if passage.parent in picked or (scope and denied.issuperset(scope)):
                picked.add(passage)
    return picked


def strange_names(outline: Outline, _: Products) -> set[Passage]:
    """Those that speak of the shape, dtype or value of some name which is no parameter's."""
    known = _TERMS | {name_stem(name) for name in (*(param.name for param in outline.params), *outline.sibling_params)}
    return {
        passage
        for passage in outline.passages
        if passage.source is not Source.RETURN_CODE
        and any(
            name_stem(name) not in known and not (dtype_named(name) or format_named(name))
            for name in _subjects(passage)
        )
    }


def _subjects(passage: Passage) -> Iterator[str]:
    for match in _SUBJECTS.finditer(passage.text):
        yield from _WORD.findall(match[1] or match[2])
