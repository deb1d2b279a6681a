"""A page's text, and the way from an offset to a line."""

import re
from bisect import bisect_right
from itertools import accumulate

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
        self.line_starts = [0, *accumulate([len(line) + 1 for line in even.split("\n")])]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1. A column counts characters; a byte-order mark is none."""
        line = self.line_at(offset)
        after_bom = line == 1 and offset > 0 and self.text.startswith("\ufeff")
        return line, offset - self.line_starts[line - 1] + 1 - after_bom
