"""The tokens of one expression to a tree. A token that is left over makes it unread."""

from collections.abc import Callable

from opspec.formula.nodes import DOTS, NOTHING, TRUE, Big, Call, Const, Node, Op, Symbol, Unread, all_of, op
from opspec.formula.tokens import GAP, GLUE, OPENERS, ROW, is_word, nesting, split

MAX_DEPTH = 24
MAX_OPERANDS = 200
_COMPARISONS = {"<": "<", ">": ">", "<=": "<=", ">=": ">=", "==": "==", "=": "==", "!=": "!=", "∈": "in"}
_BITWISE = {"|": "bitor", "⊕": "bitxor", "∩": "bitand", "&": "bitand", "<<": "<<", ">>": ">>"}
_PRODUCTS = ("*", "/", "@", "⊙", "%", "//")
_ACCENTS = ("\\hat", "\\bar", "\\tilde")
_BIG = {"∑": "sum", "∏": "prod"}
_WRAPPED = {"⌊": "floor", "⌈": "ceil", "⟨": "abs"}
_STATISTICS = ("E", "Var")  # They take square brackets too.
_WITHOUT_BRACKETS = {"ln", "log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh"}
_SHOWN = {GAP: "\\quad", ROW: "\\\\", GLUE: "\\_", "⦃": "\\{", "⦄": "\\}", "⟨": "|", "⟩": "|", "∩": "\\&"}


def parse(tokens: list[str], depth: int = 0) -> Node:
    if depth > MAX_DEPTH:
        raise Unread(f"the formula is nested more than {MAX_DEPTH} deep")
    if len(fraction := split(tokens, "\\over")) == 2:
        return op("/", *(parse(side, depth + 1) for side in fraction))
    return _Parser(tokens, depth).whole()


def parse_list(tokens: list[str], depth: int = 0) -> tuple[Node, ...]:
    """An item such as `...n-1` lacks a comma."""
    spaced = [each for token in tokens for each in ((",", "...", ",") if token.startswith("...") else (token,))]
    return tuple(DOTS if item == ["..."] else parse(item, depth + 1) for item in split(spaced, ",") if item)


class _Parser:
    def __init__(self, tokens: list[str], depth: int) -> None:
        self._tokens = tokens
        self._at = 0
        self._depth = depth
        self._operands = 0
        self._in_bars = False
        self._has_one_bar = len(split(tokens, "|")) == 2

    def whole(self) -> Node:
        node = self._selection()
        if self._peek():
            raise self._stuck()
        return node

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[self._at + ahead] if self._at + ahead < len(self._tokens) else ""

    def _take(self, *wanted: str) -> str:
        if self._peek() not in wanted:
            return ""
        self._at += 1
        return self._tokens[self._at - 1]

    def _stuck(self) -> Unread:
        token = self._peek()
        return Unread(f"cannot read '{_SHOWN.get(token, token)[:40]}' here" if token else "the formula ends too early")

    def _group(self) -> list[str]:
        """What the next token opens, without its two ends."""
        start, depth = self._at, 0
        opener = self._peek()
        for end in range(start, len(self._tokens)):
            depth += nesting(self._tokens[end])
            if depth == 0:
                if self._tokens[end] != OPENERS.get(opener, opener.replace("\\begin", "\\end")):
                    break
                self._at = end + 1
                return self._tokens[start + 1 : end]
        raise Unread(f"'{_SHOWN.get(opener, opener)[:40]}' is not closed")

    def _inner(self, tokens: list[str]) -> Node:
        return parse(tokens, self._depth + 1)

    def _deeper(self, read: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unread(f"the formula is nested more than {MAX_DEPTH} deep")
        node = read()
        self._depth -= 1
        return node

    def _selection(self) -> Node:
        self._take("if")
        condition = self._joined("||", "or", lambda: self._joined("&&", "and", self._comparison))
        if not self._take("?"):
            return condition
        then = self._deeper(self._selection)
        if not self._take(":"):
            raise self._stuck()
        return op("cases", condition, _unwrapped(then), TRUE, _unwrapped(self._deeper(self._selection)))

    def _joined(self, sign: str, name: str, read: Callable[[], Node]) -> Node:
        node = read()
        while self._take(sign):
            node = op(name, node, read())
        return node

    def _comparison(self) -> Node:
        left, links = self._bitwise(), []
        while sign := self._take(*_COMPARISONS):
            right = self._bitwise()
            links.append(op(_COMPARISONS[sign], left, right))
            left = right
        return all_of(*links) if links else left

    def _bitwise(self) -> Node:
        node, first = self._sum(), ""
        while self._peek() in _BITWISE and (self._peek() != "|" or self._has_one_bar):
            sign = self._take(self._peek())
            if (first := first or sign) != sign:
                raise Unread("two bitwise operators need brackets")
            node = op(_BITWISE[sign], node, self._sum())
        return node

    def _sum(self) -> Node:
        node = self._product()
        while sign := self._take("+", "-"):
            node = op(sign, node, self._product())
        return node

    def _product(self) -> Node:
        node, sign = self._signed(), ""
        while True:
            if self._peek() in _PRODUCTS:
                sign = self._take(self._peek())
                node = op(sign, node, self._signed())
            elif self._starts_operand():
                if sign in ("/", "%", "//"):
                    raise Unread("a product after '/' needs brackets")
                is_remark = self._peek() == "(" and self._holds_comparison()
                factor = self._power()
                if is_remark:
                    raise Unread("a condition in brackets needs a sign before it, or a row of cases")
                if isinstance(factor, Const) and isinstance(node, Const | Symbol):
                    raise Unread(f"an operator is missing before {factor.value}")
                node = op("*", node, factor)
            else:
                return node

    def _starts_operand(self) -> bool:
        token = self._peek()
        if token == "|":
            return not (self._in_bars or self._has_one_bar)
        return is_word(token) or token[:1].isdigit() or token[:1] == "\\" or token in OPENERS or token in _BIG

    def _signed(self) -> Node:
        if sign := self._take("-", "+", "~", "¬", "!", "±"):
            operand = self._deeper(self._signed)
            return operand if sign == "+" else op({"-": "neg", "~": "invert", "±": "±"}.get(sign, "not"), operand)
        return self._power()

    def _power(self) -> Node:
        node = self._atom()
        while True:
            if self._take("^", "**"):
                if self._peek() == "{" and self._peek(1) == "(" and self._peek(3) == ")" and self._peek(4) == "}":
                    raise Unread("a superscript in brackets is a label, and no power")
                exponent = self._argument()
                if self._peek() == "^":
                    raise Unread("a power of a power needs braces")
                if isinstance(node, Symbol) and self._peek() == "_":
                    node = self._named(node)
                if isinstance(node, Symbol) and (args := self._arguments(node)) is not None:
                    node = op("raised", node, exponent, *args)  # `tanh^2(x)`, but also `x^2(1 + y)`
                else:
                    node = op("**", node, exponent)
            elif self._peek() == "." and is_word(self._peek(1)) and self._peek(2) == "(":
                self._at += 2
                node = Call(Symbol(self._peek(-1)), (node, *parse_list(self._group(), self._depth)))
            else:
                return node

    def _argument(self) -> Node:
        """Of `^`, `\\frac` and the like: a group or one token."""
        if self._peek() in ("{", "("):
            return self._inner(self._group())
        if self._take("-"):
            return op("neg", self._deeper(self._argument))
        return Symbol(self._take(self._peek())) if is_word(self._peek()) else self._deeper(self._atom)

    def _atom(self) -> Node:
        token = self._peek()
        self._operands += 1
        if self._operands > MAX_OPERANDS:
            raise Unread(f"the formula has more than {MAX_OPERANDS} operands in a row")
        if token[:1].isdigit() or (token[:1] == "." and token[1:2].isdigit()):
            self._at += 1
            return Const(int(token) if token.isdecimal() and len(token) < 19 else _number(token))
        if len(token) > 2 and token[0] == "'":
            self._at += 1
            return Const(token[1:-1])
        if token in _BIG or (token in ("max", "min") and self._peek(1) == "_" and self._is_limit()):
            self._at += 1
            return self._deeper(lambda: self._big(_BIG.get(token, token)))
        if is_word(token):
            self._at += 1
            return self._applied(Symbol(token))
        if nesting(token) > 0:
            return self._bracketed(token)
        if self._take("∞"):
            return Const(float("inf"))
        if self._take("|"):
            return self._bars()
        return self._command()

    def _is_limit(self) -> bool:
        """`\\max_j` and `\\max_{axis}`, but not the name `max_val`."""
        return self._peek(2) == "{" or len(self._peek(2)) == 1

    def _bars(self) -> Node:
        outer, self._in_bars = self._in_bars, True
        inner = self._deeper(self._sum)
        self._in_bars = outer
        if not self._take("|") or is_word(self._peek()):  # `a | b | c` is no absolute value.
            raise self._stuck()
        return op("abs", inner)

    def _command(self) -> Node:
        if self._take("\\frac"):
            return op("/", self._argument(), self._argument())
        if self._take("\\sqrt", "√"):
            degree = self._inner(self._group()) if self._peek() == "[" else None
            radicand = self._argument() if self._peek() in ("{", "(") else self._deeper(self._atom)
            return op("**", radicand, op("/", Const(1), degree)) if degree else op("sqrt", radicand)
        if self._take("\\underbrace"):
            node = self._argument()
            if self._take("_") and self._peek() == "{":
                self._group()
            return node
        if self._peek() in _ACCENTS:
            accent = self._take(self._peek())[1:]
            if isinstance(base := self._argument(), Symbol):
                return self._applied(Symbol(f"{base.name}_{accent}", base.scripts, base.brackets))
        raise self._stuck()

    def _bracketed(self, opener: str) -> Node:
        before = self._peek(-1) if self._at else "+"
        inner = self._group()
        is_sum = len(list(filter(None, split(inner, "+", "-")))) > 1 and len(split(inner, "\\over")) == 1
        if opener == "{" and is_sum and (before != "+" or self._peek() not in ("", "+", "-")):
            raise Unread("braces do not show, so put brackets around this sum")
        if opener == "⦃" and inner and inner[0].startswith("\\begin") and inner[-1].startswith("\\end"):
            return self._cases(inner[1:-1])
        if opener.startswith("\\begin"):
            if "cases" not in opener:
                raise Unread(f"cannot read '{opener[:40]}' here")
            return self._cases(inner)
        if opener in _WRAPPED:
            return op(_WRAPPED[opener], self._inner(inner))
        if opener == "⦃" or len(split(inner, ",")) > 1:
            return Op("list", parse_list(inner, self._depth))
        node = self._inner(inner)
        if opener == "{" and isinstance(node, Symbol):
            return self._applied(node)
        return op("[]", node) if opener == "[" else node

    def _cases(self, tokens: list[str]) -> Node:
        rows: list[Node] = []
        for row in filter(None, split(tokens, ROW)):
            if "otherwise" in row:
                before, after = row[: row.index("otherwise")], row[row.index("otherwise") + 1 :]
                row = [*before, ",", "True", *(after if "if" in after else ())]
            cells = [cell for cell in split(row, "&", ",", ";", GAP, "if") if cell and cell != ["."]]
            if len(cells) < 2:
                raise Unread("a row of the cases has no condition")
            value, *conditions = (self._inner(cell[:-1] if cell[-1] == "." else cell) for cell in cells)
            rows += all_of(*(each for each in conditions if each != Symbol("True"))), value
        if not rows:
            raise Unread("the cases have no row")
        if TRUE in rows[:-2:2]:
            raise Unread("'otherwise' must be the last row of the cases")
        return Op("cases", tuple(rows))

    def _big(self, name: str) -> Node:
        below: tuple[Node, ...] = ()
        above = None
        while sign := self._take("_", "^"):
            if sign == "^":
                above = self._argument()
            else:
                below = parse_list(self._group(), self._depth) if self._peek() == "{" else (self._argument(),)
        start = self._at
        if self._peek() == "(" and not below:
            self._group()
            if self._peek() in _PRODUCTS or self._starts_operand():
                raise Unread("it is not clear where the sum ends; put brackets around it")
            self._at = start
        return Big(name, below, above, self._product())

    def _named(self, symbol: Symbol) -> Symbol:
        """The symbol with its primes, its subscripts, and the brackets after it."""
        name, scripts, brackets = symbol.name, symbol.scripts, symbol.brackets
        while True:
            if self._take("'"):
                name += "_prime"
            elif self._peek() == GLUE and self._peek(1).isalnum():
                scripts += (Const(self._peek(1)),)
                self._at += 2
            elif self._take("_"):
                scripts += self._subscripts()
            elif self._peek() == "[" and not self._holds_comparison():
                brackets += parse_list(self._group(), self._depth)
            else:
                return Symbol(name, scripts, brackets)

    def _holds_comparison(self) -> bool:
        start = self._at
        inner = self._group()
        self._at = start
        return len(split(inner, *_COMPARISONS)) > 1

    def _subscripts(self) -> tuple[Node, ...]:
        if self._peek() != "{":
            return (self._argument(),)
        inner = self._group()
        if inner[:1] == ["("] and inner[-1:] == [")"] and ")" not in inner[:-1]:
            inner = inner[1:-1]
        return parse_list(inner, self._depth) or (NOTHING,)

    def _applied(self, symbol: Symbol) -> Node:
        if symbol.name in _STATISTICS and self._peek() == "[":
            return Call(symbol, (self._inner(self._group()),))
        symbol = self._named(symbol)
        args = self._arguments(symbol)
        return symbol if args is None else Call(symbol, args)

    def _arguments(self, symbol: Symbol) -> tuple[Node, ...] | None:
        if self._peek() == "(" or (self._peek() == "⦃" and symbol.name in ("max", "min")):
            return parse_list(self._group(), self._depth)
        if symbol.name == "indicator" and self._peek() in ("[", "⦃"):
            return (self._inner(self._group()),)
        if self._peek() == "{" and (self._peek(1) == "(" or symbol.name in _WITHOUT_BRACKETS):
            return (self._inner(self._group()),)
        if symbol.name in _WITHOUT_BRACKETS and self._starts_operand():
            operand = self._deeper(self._power)
            if self._starts_operand():  # `sin 2x`
                raise Unread(f"it is not clear where the argument of {symbol.name} ends; put brackets around it")
            return (operand,)
        return None


def _number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        raise Unread(f"cannot read '{token[:40]}' here") from None


def _unwrapped(node: Node) -> Node:
    """`c ? [True] : [False]`"""
    return node.args[0] if isinstance(node, Op) and node.name == "[]" else node
