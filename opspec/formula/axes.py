"""Over which axes a sum, a mean or an extreme runs. The page must say."""

import re

from opspec.expr.types import Kind
from opspec.formula.binding import Names
from opspec.formula.nodes import NOTHING, Const, Node, Op, Symbol, Unread
from opspec.formula.passages import Section
from opspec.sources.matching import fold
from opspec.spec.model import Param

EVERY_AXIS = NOTHING
WITH_AXES = ("reduce", "count", "softmax", "log_softmax")  # the operations whose last argument is their axes
_AXIS_NAMES = ("axis", "axes", "dim", "dims")
_EVERY = ("all", "全轴")
_EVERY_IN_PROSE = re.compile(
    r"遍历[^。，\n]{0,16}所有元素|所有元素[^。，\n]{0,6}(?:求和|之和|的和|最大值|最小值|均值|平方和)|元素总个?数"
)
_LAST_IN_PROSE = re.compile(
    r"(?:沿着?|在|对)(?:最后一个?维度?|尾轴)(?:上|方向)?(?:进行|做|执行|计算)?[^。，\n]{0,8}(?:求和|归一化|[Ss]oft[Mm]ax|[Nn]orm)"
)
_NORMALIZED = re.compile(r"(?:norm|归一化)(?:计算|（层归一化）)? ?的维度|后几维", re.IGNORECASE)
_COUNT = (
    r"(?<![A-Za-z_]){0}[$ ]*(?:为|是|表示)[^。，\n]{{0,12}}元素的?(?:总个?数|个数|数量)"
    r"|元素总个?数[$ ]*{0}(?![A-Za-z_])"
)


class Axes:
    """Its answers are nodes that are not bound yet."""

    def __init__(self, names: Names, section: Section) -> None:
        self._names = names
        self._section = section
        self.has_rows = re.search(r"(?<![进执运并可平])行|切片", section.prose) is not None
        self.keeps = self._named(("keepdim", "keepdims"))

    def written(self, node: Node) -> Node | None:
        """The axes that a subscript or an argument names."""
        if isinstance(node, Op) and node.name in ("in", "=="):
            is_keyword = isinstance(node.args[0], Symbol) and fold(node.args[0].name) in _AXIS_NAMES
            if node.name == "==" and not is_keyword:
                return None
            return node.args[1] if _is_number(node.args[1]) and is_keyword else self.written(node.args[1])
        if not isinstance(node, Symbol):
            return None
        param = self._names.param(self._names.use(node))
        if param and (fold(param.name) in _AXIS_NAMES or re.search("(?i)axis|axes|dim", param.name)):
            return node
        return EVERY_AXIS if node.name in _EVERY else None

    def argument(self, node: Node) -> Node | None:
        """As `written`, where a bare number is an axis too."""
        return node if _is_number(node) else self.written(node)

    def implied(self) -> Node:
        """For a reduction that names none."""
        for hint in self._section.hints:
            if hint.keyword == "formula-axis":
                return self._commented(hint.text.strip(), hint.line)
        param = self._named(_AXIS_NAMES)
        if param and "量化" not in param.description:
            return Symbol(param.name)
        for scale in self._names.params.values():
            if fold(scale.name) == "gamma" and _NORMALIZED.search(scale.description):
                return Op("last_axes", (Symbol(scale.name),))
        every, last = (pattern.search(self._section.prose) for pattern in (_EVERY_IN_PROSE, _LAST_IN_PROSE))
        if bool(every) != bool(last):
            return EVERY_AXIS if every else Const(-1)
        raise Unread("the page does not say over which axis this reduces; add <!-- opspec: formula-axis AXIS -->")

    def counts_elements(self, symbol: str) -> bool:
        return re.search(_COUNT.format(re.escape(symbol)), self._section.prose) is not None

    def counted(self) -> Node:
        """The axes whose elements such a symbol counts."""
        return self.implied() if self._named(_AXIS_NAMES) else EVERY_AXIS

    def _named(self, names: tuple[str, ...]) -> Param | None:
        found = [param for param in self._names.params.values() if fold(param.name).removesuffix("optional") in names]
        return found[0] if len(found) == 1 and found[0].role != "output" else None

    def _commented(self, text: str, line: int) -> Node:
        if text.lower() == "all":
            return EVERY_AXIS
        if re.fullmatch(r"-?\d{1,2}(?:\s*[,，]\s*-?\d{1,2})*", text, re.ASCII):
            numbers = tuple(Const(int(number)) for number in re.findall(r"-?\d+", text))
            return numbers[0] if len(numbers) == 1 else Op("tuple", numbers)
        kinds = (Kind.INT, Kind.INT_LIST, Kind.TENSOR)
        if any(param.name == text and param.kind in kinds for param in self._names.params.values()):
            return Symbol(text)
        raise Unread("after 'formula-axis', write axis numbers, a parameter that holds them, or 'all'", line)


def _is_number(node: Node) -> bool:
    inner = node.args[0] if isinstance(node, Op) and node.name == "neg" else node
    return isinstance(inner, Const) and type(inner.value) is int
