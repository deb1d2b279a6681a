"""Names, values and comments from a page, spelt so that they stay names, values and comments in C++."""

import math
import re
from collections.abc import Iterable

_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do
double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable namespace
new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires return
short signed sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef
typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq
"""
_MACROS_AND_GLOBALS = "errno linux unix stdin stdout stderr environ optarg optind timezone daylight signgam"
_OURS = "reporter product onFailure aclnn op_host size_t int64_t uint64_t"
_RESERVED = frozenset(f"{_KEYWORDS} {_MACROS_AND_GLOBALS} {_OURS}".split())


def identifier(name: str, taken: Iterable[str] = ()) -> str:
    """A variable's name. It starts in lower case, and so hides no type, function or macro."""
    word = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    word = re.sub(r"^[A-Z]+", lambda capitals: capitals[0].lower(), word)
    if not word[:1].isalpha() or re.match(r"acl[A-Zn]", word):
        word = "arg" + word
    unavailable = _RESERVED.union(taken)
    spellings = (word + suffix for suffix in ("", "Arg", *map(str, range(2, len(unavailable)))))
    return next(spelling for spelling in spellings if spelling not in unavailable)


def identifiers(names: Iterable[str]) -> dict[str, str]:
    """A different variable for each name."""
    chosen: dict[str, str] = {}
    for name in names:
        chosen[name] = identifier(name, chosen.values())
    return chosen


def pascal_case(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", name))


def snake_case(name: str) -> str:
    """`aclnnMaxPool2dV2` as `aclnn_max_pool2d_v2`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", pascal_case(name)).lower()


def literal(value: bool | int | float | str) -> str:
    """`INFINITY` and `NAN` need <cmath>."""
    if isinstance(value, str):
        return string_literal(value)
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else repr(value).replace("inf", "INFINITY").upper()
    if value == -(2**63):
        return "INT64_MIN"
    return str(value).lower() + "ULL" * (value >= 2**63)


def string_literal(text: str) -> str:
    # `??` could start a trigraph.
    return '"' + re.sub(r'[\\"]|(?<=\?)\?', r"\\\g<0>", one_line(text)) + '"'


def one_line(text: str) -> str:
    """Without line ends, or the invisible characters that could make code read differently from how it runs."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def comment_line(text: str) -> str:
    """A backslash at the end of a comment, or the trigraph for one, would swallow the next line."""
    line = f"// {one_line(text)}".rstrip()
    return line + "." if line.endswith(("\\", "??/")) else line
