"""A page's text, and the way from an offset to a line."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate, count
from operator import add

_LONE_RETURN = re.compile(r"\r(?!\n)")
# Invisible characters, odd spaces, and the control characters that masks are made of.
_BLANKS = "\r\ufeff\u200b\u200c\u200d\u2060\u00a0\u3000\x01\x02\x03\x04\x05\x06"


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        even = _LONE_RETURN.sub("\n", text) if "\r" in text else text
        for blank in _BLANKS:
            even = even.replace(blank, " ")
        #: As long as `text`, but every line end is a newline and every odd space is a plain one.
        self.even = even
        self.line_starts = [0, *map(add, accumulate(map(len, even.split("\n"))), count(1))]
        #: The line of an offset. Every cell and block asks for it, so it has no Python frame of its own.
        self.line_at: Callable[[int], int] = partial(bisect_right, self.line_starts)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1. A column counts characters; a byte-order mark is none."""
        line = self.line_at(offset)
        after_bom = line == 1 and offset > 0 and self.text.startswith("\ufeff")
        return line, offset - self.line_starts[line - 1] + 1 - after_bom
