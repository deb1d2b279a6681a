"""What the grammar knows of a page: its parameters, and what earlier sentences have said of them."""

import re
from collections.abc import Iterable
from functools import cached_property

from opspec.document.limits import MANY_PARAMETERS, MAX_SWEEPING_SENTENCES, LimitError
from opspec.expr.build import one_of
from opspec.expr.nodes import Apply, Arg, Compare, Const, Dtype, Expr, Var, arguments, conjuncts
from opspec.expr.parser import ExprError
from opspec.expr.typecheck import kind_of
from opspec.expr.types import ELEMENT, TENSORS, Kind
from opspec.extract.limits import ranks_allowed
from opspec.extract.outline import Outline, Source
from opspec.extract.prose.lexer import NotRead
from opspec.extract.prose.spelling import evened
from opspec.spec.model import Param

# Names of the variables that stand in a claim until `finishing` replaces them. No page can spell them.
EACH, SYMBOL, LAYOUT, AXIS = "∀", "§", "¶", "†"

Layout = tuple[Expr | None, ...]  # the dims of a written shape; None stands for any number of them

_AFFIX = re.compile(r"(?:optional|ref|out)+$")
_ALIAS = re.compile(r"公式中的?(?:输入|输出)?(?:张量|参数)?[\s$]*([A-Za-z]\w*)[\s$]*(?:[。，,.；;]|$)", re.ASCII)
_ORDINAL = re.compile(r"(?<!倒数)第([0-9零])个?[维轴]")
_MATRIX = re.compile(r"Reduce\s*维度|[左右]矩阵|矩阵乘的第[一二]个")
_FACTOR = re.compile(r"([A-Za-z]\w*)的Reduce维度", re.ASCII)
_RANK = re.compile(r"(?<![第0-9])([0-9])维")
_AXIS_WORD = re.compile("[维轴]")


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


class PageFacts:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.params = {param.name: param for param in outline.params}
        self.supported = tuple(product for product, supported in outline.products.items() if supported)
        self.declared = {param.name: param.kind for param in outline.params}
        self.kinds = dict(self.declared)  # and those of the stand-ins
        self.dtypes: dict[str, frozenset[str]] = {}  # as the table lists them
        self.formats: dict[str, frozenset[str]] = {}
        self.ranks: dict[str, frozenset[int]] = {}
        self.scalars: set[str] = set()  # tensors that the page calls scalars
        self.bounded: set[Expr] = set()  # numbers and lists whose values a rule limits
        self.nullable: set[str] = set()  # those of which a condition asks whether they are given
        self.promoted: tuple[Expr, ...] = ()  # what "the promoted type" refers to
        self.broadcast: tuple[Expr, ...] = ()  # what "the broadcast shape" refers to
        self.each_of: dict[str, Expr] = {}
        self.layouts: dict[str, tuple[Expr, tuple[Layout, ...]]] = {}
        self.named_axes: dict[str, tuple[Expr, str]] = {}
        self._sweeps = 0
        self._positions = {name: position for position, name in enumerate(self.params)}
        self._named: dict[str, str | None] = {name: name for name in self.params}

    def param_named(self, word: str) -> str | None:
        """By exact name, then folding case and underscores, then without an affix, then by formula symbol."""
        if word not in self._named:
            self._named[word] = self._loosely_named(word)
        return self._named[word]

    def _loosely_named(self, word: str) -> str | None:
        if len(word) == 1 and word.isupper():  # `N` is an axis, even where `n` or a matrix `N` is a parameter
            found = [name for name in self._by_symbol.get(word, ()) if self.kinds[name] is Kind.INT]
        else:
            folded = _folded(word)
            exact, stems = self._by_folded
            found = exact.get(folded) or stems.get(folded) or []
            if not found and word not in self.outline.sibling_params:
                found = exact.get(_AFFIX.sub("", folded)) or self._by_symbol.get(word, [])
        return found[0] if len(found) == 1 else None  # a tie names nothing

    @cached_property
    def _by_symbol(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for passage in self.outline.passages:
            if (
                passage.subject
                and "公式" in passage.text
                and (alias := _ALIAS.search(passage.text.replace("\u3000", " ")))
            ):
                found.setdefault(alias[1], []).append(passage.subject)
        return found

    @cached_property
    def _by_folded(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        exact: dict[str, list[str]] = {}
        stems: dict[str, list[str]] = {}
        for name in self.params:
            exact.setdefault(_folded(name), []).append(name)
            stems.setdefault(_AFFIX.sub("", _folded(name)), []).append(name)
        return exact, stems

    @cached_property
    def first_axis(self) -> int | None:
        """What the page counts axes from: 0 if it has a 第0维, 1 if it has a 第4维 but no tensor of a higher rank."""
        passages = [p for p in self.outline.passages if p.source is Source.RANK_CELL or _AXIS_WORD.search(p.text)]
        texts = "。".join(evened(p.text) + "维" * (p.source is Source.RANK_CELL) for p in passages)
        ordinals = {int(number.replace("零", "0")) for number in _ORDINAL.findall(texts)}
        ranks = set(map(int, _RANK.findall(texts)))
        ranks.update(*(known for known in self.ranks.values() if max(known, default=0) <= 8))
        if 0 in ordinals:
            return 0
        return 1 if ordinals and ranks and max(ordinals) == max(ranks) else None

    @cached_property
    def matrices(self) -> set[str]:
        """The factors of a matrix product. Only their batch dims broadcast, whatever a sentence says."""
        passages = [passage for passage in self.outline.passages if _MATRIX.search(passage.text)]
        named = {name for p in passages for word in _FACTOR.findall(evened(p.text)) if (name := self.param_named(word))}
        return named | {passage.subject for passage in passages if passage.subject}

    def tensors(self, role: str) -> tuple[Arg, ...]:
        """What 输入, 输出 or (any other role) a bare "all tensors" covers."""
        return self._tensors.get(role, self._tensors["any"])

    @cached_property
    def _tensors(self) -> dict[str, tuple[Arg, ...]]:
        tensors = [param for param in self.params.values() if param.kind in TENSORS and param.role != "attr"]
        return {
            role: tuple(Arg(param.name) for param in tensors if param.role != left_out)
            for role, left_out in (("input", "output"), ("output", "input"), ("any", None))
        }

    def count_sweep(self) -> None:
        """To be called before a sentence is applied to all parameters."""
        self._sweeps += 1
        if self._sweeps > MAX_SWEEPING_SENTENCES and len(self.params) > MANY_PARAMETERS:
            message = f"more than {MAX_SWEEPING_SENTENCES} sentences speak of all of its {len(self.params)} parameters"
            raise LimitError(f"{message}; that is the limit above {MANY_PARAMETERS} parameters", self.outline.line)

    def param_of(self, owner: Expr | None) -> Param | None:
        return self.params[owner.name] if isinstance(owner, Arg) else None

    def order(self, owner: Expr) -> tuple[bool, bool, bool, int]:
        """The one order of operands: required before optional, tensors before scalars, inputs before outputs."""
        param = self.param_of(owner)
        if param is None:
            return False, False, False, -1
        return param.optional, param.kind is Kind.SCALAR, param.role == "output", self._positions[param.name]

    def dtypes_of(self, owner: Expr) -> frozenset[str]:
        return self.dtypes.get(owner.name, frozenset()) if isinstance(owner, Arg) else frozenset()

    def kind(self, node: Expr) -> Kind:
        if type(node) is Arg:
            return self.kinds[node.name]
        try:
            return kind_of(node, self.kinds)
        except ExprError:
            raise NotRead from None

    def each(self, source: Expr) -> Var:
        """A stand-in for every element of a list."""
        for name, known in self.each_of.items():
            if known == source:
                return Var(name)
        name = f"{EACH}{len(self.each_of)}"
        if self.kind(source) not in ELEMENT:
            raise NotRead
        self.each_of[name] = source
        self.kinds[name] = ELEMENT[self.kind(source)]
        return Var(name)

    def symbol(self, word: str) -> Var:
        """A stand-in for a letter such as `N`, which some shape or sentence of the page may bind."""
        name = SYMBOL + (word if len(word) == 1 else _folded(word))
        self.kinds[name] = Kind.INT
        return Var(name)

    def laid_out(self, tensor: Expr, layouts: Iterable[Layout]) -> Var:
        """A stand-in for the claim that a tensor has one of some written shapes."""
        name = f"{LAYOUT}{len(self.layouts)}"
        self.layouts[name] = tensor, tuple(layouts)
        self.kinds[name] = Kind.BOOL
        return Var(name)

    def named_axis(self, tensor: Expr, symbol: str) -> Var:
        """A stand-in for "the H axis of x", which the written shape or the format of x places."""
        name = f"{AXIS}{len(self.named_axes)}"
        self.named_axes[name] = tensor, symbol
        self.kinds[name] = Kind.INT
        return Var(name)

    def fresh_name(self, wanted: str) -> str:
        """A name for a loop variable that hides no parameter."""
        while wanted in self.params:
            wanted += "_"
        return wanted

    def joined(self, known: tuple[Expr, ...], related: Iterable[Expr]) -> tuple[Expr, ...]:
        """The inputs that are related to each other, now that a sentence has related some more."""
        new = set(related)
        members = new | set(known) if new & set(known) else new
        return tuple(
            Arg(name) for name, param in self.params.items() if Arg(name) in members and param.role != "output"
        )

    def merged_layouts(self, options: list[Expr]) -> Var | None:
        """One stand-in for `(N, C)或(C,)`, if every option is a written shape, perhaps beside its rank."""
        found = [
            self.layouts[part.name]
            for option in options
            for part in conjuncts(option)
            if isinstance(part, Var) and part.name in self.layouts
        ]
        if len(found) != len(options):
            return None
        return self.laid_out(found[0][0], (layout for _, layouts in found for layout in layouts))

    def in_listed_dtypes(self, promoted: Expr) -> Expr:
        """The claim that a promoted type is one that the table lists for some tensor that went into it."""
        names = {dtype for name in arguments(promoted) for dtype in self.dtypes.get(name, ())}
        if not names or self.kind(promoted) is not Kind.DTYPE:
            raise NotRead
        return one_of(promoted, map(Dtype, names))

    def option_of(self, word: str) -> Arg | None:
        """The one string parameter whose own cells name a value such as `TND`."""
        mention = re.compile(rf"(?<![A-Za-z0-9_]){re.escape(word)}(?![A-Za-z0-9_])")
        owners = {
            passage.subject
            for passage in self.outline.passages
            if passage.subject and self.declared.get(passage.subject) is Kind.STRING and mention.search(passage.text)
        }
        return Arg(owners.pop()) if len(owners) == 1 else None

    def learn(self, claim: Expr) -> None:
        """Notes what an unconditional claim tells later sentences: a rank, that a tensor is a scalar, a range."""
        for part in (claim, *conjuncts(claim)):
            match part:
                case Compare("==", Apply("numel", (Arg(name),)), Const(1)):
                    self.scalars.add(name)
                case Var(layout) if layout in self.layouts and isinstance(tensor := self.layouts[layout][0], Arg):
                    if all(set(dims) <= {Const(1)} for dims in self.layouts[layout][1]):
                        self.scalars.add(tensor.name)
                case Compare(_, Arg() | Var() as value, _):
                    self.bounded.add(self.each_of.get(value.name, value))
        if limited := ranks_allowed(claim):
            name, ranks = limited
            self.ranks[name] = self.ranks.get(name, ranks) & ranks or ranks
            if ranks == {0}:
                self.scalars.add(name)
