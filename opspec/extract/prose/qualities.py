"""What follows a verb: `1到8维`, `大于0的偶数`, `FLOAT或FLOAT16`, `(N, C)或(C,)`, `32的倍数`."""

from msgspec import Struct

from opspec.expr.build import all_of, apply, minus, negate
from opspec.expr.nodes import Apply, Arith, Compare, CompareOp, Const, Dtype, Expr, Format, Index
from opspec.expr.types import LISTS, TENSORS, Kind
from opspec.extract.prose.adjectives import adjective_claim, family_claim, whole_number
from opspec.extract.prose.brackets import bracket_claim, is_layout, layout_claim, read_bracket
from opspec.extract.prose.comparisons import OPERATORS, TRUE, between, compared, either, equal
from opspec.extract.prose.cursor import Cursor
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.lexer import BOUNDARIES, NUMBERS, OPENERS, NotRead
from opspec.extract.prose.literals import read_value
from opspec.extract.prose.nouns import read_group
from opspec.extract.prose.operands import DTYPE, FORMAT, RANK, VALUE, Aspect, Operand, meaning
from opspec.extract.prose.terms import combined, number, read_term

_SEPARATORS = ("or", "and", "comma", "|")
_MIXED_DTYPES = (("family", "dtype"), ("dtype", "family"))  # BFLOAT16, COMPLEX
_LITERALS = ("number", "numeral", "string", "dtype", "format", "bool", *OPENERS)
_COUNTS = (*NUMBERS, "count")
_JUXTAPOSED = ("adjective", "family", "not", "dtype", "format", *NUMBERS)
_EXTREMES: dict[str | None, CompareOp] = {"maximum": "<=", "minimum": ">="}
_MAGNITUDES = {"K": 2**10, "M": 2**20, "G": 2**30}
_SHAPE_LIKE = (None, "shape", "dims", "extent", "size", "rank")


class Stance(Struct, frozen=True):
    """How the phrase around a quality is worded."""

    ranged: bool = False  # it has a word such as 范围
    negated: bool = False  # its verb has a 不
    denied: bool = False  # the rule will be the opposite of the quality, for that 不 or in a failure
    in_condition: bool = False  # where ND means ND


class Qualities:
    """Reads what is said of one operand."""

    def __init__(self, cursor: Cursor, operand: Operand, stance: Stance) -> None:
        self.cursor, self.words, self.page = cursor, cursor.words, cursor.page
        self.operand = operand
        self.stance = stance
        self.ranged, self.denied = stance.ranged, stance.denied  # these change inside 超出 and 非

    def alternatives(self) -> Expr:
        words = self.words
        opening = words.peek() if (words.kind, words.value) == ("compare", "==") else words.kind
        options = [self._conjunction()]
        while words.kind in _SEPARATORS or (words.kind == "operator" and words.value == "/"):
            option = words.attempt(lambda: self._further_option(opening))
            if option is None:
                break
            options.append(option)
        words.skip("range", "scenario", "some")
        return self.page.merged_layouts(options) or either(options)

    def _further_option(self, opening: str) -> Expr:
        words = self.words
        by_comma = words.kind == "comma"
        words.next()
        is_alike = words.kind == opening and opening in (*_LITERALS, "symbol")
        if by_comma and not (words.take("or") or is_alike or (words.kind, opening) in _MIXED_DTYPES):
            raise NotRead
        if words.kind == "param" and self.operand.aspect is None and self.page.kind(self.operand.owner) in TENSORS:
            raise NotRead  # the next subject
        if words.kind == "compare" and self.stance.negated:
            raise NotRead  # in 不为偶数或超过8, the 不 stops at the 或
        if words.peek(-1) == "or":
            words.skip("is", "support")
        option = self._conjunction()
        if words.kind not in (*BOUNDARIES, *_SEPARATORS, "operator", "range", "scenario", "some"):
            raise NotRead
        if by_comma and words.kind == "colon":
            raise NotRead
        return option

    def _conjunction(self) -> Expr:
        """Qualities side by side, as in `一维非负整数Tensor`."""
        words = self.words
        opens_bracket = words.kind in OPENERS
        parts = [self._quality()]
        after_noun = (not opens_bracket and words.peek(-1) in ("param", ")", "]")) or (
            words.peek(-1) == "aspect" and words.peek(-2) not in _COUNTS
        )
        while True:
            is_noun = (words.kind in ("tensor", "role") and words.peek() != "param") or words.value == "vector"
            is_property = words.kind == "aspect" and words.value in ("dtype", "format", "value", "shape")
            if is_noun or (is_property and not after_noun):
                words.next()
            elif words.kind in OPENERS:
                parts.append(self._gloss(parts[-1]))
            elif words.kind in NUMBERS and words.peek(-1) == "dtype" and words.peek() != "axis":
                break  # not the value of a tensor of that dtype
            elif words.kind in _JUXTAPOSED and not after_noun and words.spelling(words.at) != "不":
                more = words.attempt(self._quality)
                if more is None:
                    break
                parts.append(more)
            else:
                break
        return all_of(part for part in parts if part != TRUE)

    def _gloss(self, before: Expr) -> Expr:
        """Brackets after a rank hold the shape; after anything else, a remark such as `0(none)`."""
        words = self.words
        if isinstance(before, Compare) and isinstance(before.left, Apply) and before.left.function == "rank":
            shaped = self.operand.viewed(Aspect("shape"))
            layout = words.attempt(lambda: layout_claim([read_bracket(self.cursor, shaped)], shaped, self.cursor))
            if layout:
                return layout
        words.skip_remark()
        return TRUE

    def _quality(self) -> Expr:
        words, operand, page = self.words, self.operand, self.page
        kind = words.kind
        if kind == "not":
            words.next()
            self.denied = not self.denied
            claim = self._quality()
            self.denied = not self.denied
            if claim == TRUE:
                raise NotRead
            return negate(claim)
        if kind == "adjective":
            return adjective_claim(words.next(), operand, page, self.denied)
        if kind == "family":
            after_sign = words.peek(-1) == "adjective"  # 正整数 is about the value
            word = words.next()
            return TRUE if after_sign else family_claim(word, operand, page)
        if kind == "compare":
            return self._comparison()
        if kind == "dtype" and page.kind(operand.owner) is not Kind.STRING:
            return self._dtype()
        if kind == "format" and page.kind(operand.owner) in TENSORS:
            return self._format()
        if kind in OPENERS and (bracketed := words.attempt(self._bracket)):
            return bracketed
        return words.attempt(self._axis_range) or self._value()

    def _dtype(self) -> Expr:
        name = self.words.next()
        if self.page.kind(self.operand.owner) in (Kind.INT, Kind.DTYPE) and self.operand.about in (None, "value"):
            return equal(self.operand.owner, Dtype(name), self.page)
        if self.operand.about not in (None, "dtype", "value"):
            raise NotRead
        if self.page.kind(self.operand.owner) in (Kind.INT, Kind.FLOAT, Kind.BOOL, Kind.INT_LIST, Kind.FLOAT_LIST):
            return TRUE  # its C type
        return equal(meaning(self.operand.viewed(DTYPE), self.page), Dtype(name), self.page)

    def _format(self) -> Expr:
        if self.operand.about not in (None, "format"):
            raise NotRead
        name, actual = self.words.next(), meaning(self.operand.viewed(FORMAT), self.page)
        if name == "ND" and not self.stance.in_condition and not self.denied:
            return apply("is_public", actual)
        return Compare("==", actual, Format(name))

    def _bracket(self) -> Expr:
        bracket = read_bracket(self.cursor, self.operand)
        if self.words.kind == "operator" and not (self.words.value == "/" and self.words.peek() in OPENERS):
            raise NotRead  # the brackets belong to a term
        ranged = self.ranged or self.words.kind == "range"
        if is_layout(bracket, self.operand, self.cursor, ranged):
            return layout_claim([bracket], self.operand, self.cursor)
        operand = self.operand.viewed(RANK) if self.words.take("axis") else self.operand
        return bracket_claim(bracket, operand, self.cursor, ranged)

    def _axis_range(self) -> Expr:
        """`self的维度范围`."""
        words = self.words
        if words.kind not in ("param", "role"):
            raise NotRead
        group = read_group(self.cursor)
        if len(group.owners) != 1 or [aspect.name for aspect in group.aspects] not in (["dims"], ["rank"]):
            raise NotRead
        words.expect("range")
        if words.ahead("["):
            return self._bracket()
        return axis_in_range(self.operand, group.owners[0], self.page)

    def _comparison(self) -> Expr:
        words = self.words
        word = words.next()
        words.skip("is", "support", "has")
        if word == "beyond" or (word == ">" and words.peek(2) == "range"):
            ranged, self.ranged = self.ranged, True
            words.skip("range")
            within = words.attempt(self._bracket if words.kind in OPENERS else self._axis_range)
            self.ranged = ranged
            if within:
                return negate(within)
        if word == "==":
            return self._quality()
        operand = self._measured()
        bound = read_value(self.cursor, operand)
        self._skip_unit()
        if operand.about in ("shape", "extent") and bound == Const(8):  # "shape大于8" can only be about the rank
            operand = operand.viewed(RANK)
        bounds_extreme = (word[0] == "<") == ((operand.about == "maximum") != self.denied)
        if operand.about in _EXTREMES and bounds_extreme:
            operand = operand.viewed(VALUE)  # a bound on the extreme is a bound on each
        return compared(OPERATORS[word], meaning(operand, self.page), bound, self.page)

    def _measured(self) -> Operand:
        """The operand as the unit after the coming numbers has it: `2或3维` is a rank, `1个元素` a count."""
        words, operand = self.words, self.operand
        at = words.at
        while words.kinds[at] in (*NUMBERS, *_SEPARATORS, "to", "operator"):
            at += 1
        if at == words.at or words.kinds[at - 1] not in NUMBERS:
            return operand
        counted = words.kinds[at] == "count"
        unit, name = words.kinds[at + counted], words.values[at + counted]
        if unit == "aspect" and not counted and words.text(at, at + 1).startswith(("的", "值")):  # 小于0的数值, 非0值
            return operand
        if unit == "axis" and operand.about in _SHAPE_LIKE and self.page.kind(operand.owner) in TENSORS:
            return operand.viewed(RANK)
        if unit == "axis" and operand.about is None:
            raise NotRead
        if counted and unit in ("adjective", "family") and operand.about is None:  # 4个正整数
            if self.page.kind(operand.owner) not in LISTS:
                raise NotRead
            return operand.viewed(Aspect("count"))
        if operand.about in (None, "shape") and (unit == "tensor" or (unit, name) == ("aspect", "value")):
            if self.page.kind(operand.owner) not in TENSORS | LISTS or (unit == "tensor" and not counted):
                raise NotRead
            return operand.viewed(Aspect("count" if unit == "tensor" else "numel"))
        return operand

    def _skip_unit(self) -> None:
        if self.words.peek(-1) in NUMBERS:
            self.words.take("count")
            self.words.take("axis")
            self.words.take("aspect", "value")

    def _value(self) -> Expr:
        words, page = self.words, self.page
        operand = self._measured()
        first = self._plain_number() or read_value(self.cursor, operand)
        self._skip_unit()
        if words.kind == "multiple" and words.value:
            words.next()
            return multiple_of(whole_number(operand, page), first, page)
        if words.kind == "or_more":
            op = words.next()
            weakest = op if self.denied or "=" in op else op + "="  # 8维以上 leaves open whether 8 is meant
            return compared(OPERATORS[weakest], meaning(operand, page), first, page)
        spans = words.kind == "operator" and words.value == "-" and words.peek() in NUMBERS
        if spans or words.kind == "to" or (words.kind == "and" and self._ends_in_between()):
            words.next()
            last = self._with_magnitude() or read_term(self.cursor)
            self._skip_unit()
            return between(first, meaning(operand, page), last, page)
        if operand.about in _EXTREMES and page.kind(operand.owner) in (Kind.INT, Kind.FLOAT, Kind.SCALAR):  # 最小值为-1
            return compared(_EXTREMES[operand.about], operand.owner, first, page)
        if operand.about == "dims" and isinstance(first, Index):  # 维度大小等于x的第一维
            operand = operand.viewed(Aspect("size"))
        if operand.about == "rank" and first == Const(8) and words.kinds[words.at - 3] == "support" and not self.denied:
            return compared("<=", meaning(operand, page), first, page)  # 支持8维
        if words.peek(-1) == "half" and isinstance(first, Arith):  # exactly half, so the whole is even
            return Compare("==", Arith("*", Const(2), meaning(operand, page)), first.left)
        return equal(meaning(operand, page), first, page)

    def _plain_number(self) -> Expr | None:
        """A number before `-` or `/`, where `1-8` is a range and `35/36` two options rather than arithmetic."""
        words = self.words
        if not words.ahead("number", "operator", "number"):
            return None
        sign, second = words.values[words.at + 1 : words.at + 3]
        is_range = sign == "-" and float(words.value) <= float(second)
        is_options = sign == "/" and (words.value != "1" or self.page.kind(self.operand.owner) is not Kind.FLOAT)
        is_options &= self.operand.about != "axis" or words.value != "1"
        return number(self.cursor) if is_range or is_options else None

    def _with_magnitude(self) -> Expr | None:
        """The end of `1~2K`. Of 1,000 and 1,024, the one that forbids least."""
        words = self.words
        unit = _MAGNITUDES.get(words.values[words.at + 1])
        if not (unit and words.ahead("number", "symbol") and words.peek(2) in BOUNDARIES):
            return None
        end = number(self.cursor)
        words.next()
        return combined("*", end, Const(unit))

    def _ends_in_between(self) -> bool:
        words = self.words
        return words.peek(2) == "range" and words.spelling(words.at + 2).endswith("间")


def multiple_of(value: Expr, factor: Expr, page: PageFacts) -> Expr:
    if page.kind(value) is not Kind.INT or page.kind(factor) is not Kind.INT or factor == Const(0):
        raise NotRead
    return Compare("==", Arith("%", value, factor), Const(0))


def axis_in_range(operand: Operand, tensor: Expr, page: PageFacts) -> Expr:
    rank = meaning(Operand(tensor, RANK), page)
    axis = whole_number(Operand(operand.owner), page)
    return between(minus(rank), axis, rank, page, (True, False))
