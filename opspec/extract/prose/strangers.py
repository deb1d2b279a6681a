"""Names that stand where a parameter would, but are none of the page's."""

from opspec.extract.prose.lexer import Words

_PROPERTIES = ("dtype", "shape")


def strangers(words: Words, end: int) -> list[str]:
    """In the phrase from the cursor to `end`: `input的数据类型` and `shape与input一致`, where there is no `input`."""
    kinds, values = words.kinds, words.values
    return [
        values[at]
        for at in range(words.at, end)
        if kinds[at] == "symbol"
        and values[at][0].islower()
        and (at == words.at or kinds[at - 1] in ("and", "role"))
        and (values[at + 1] in _PROPERTIES or (kinds[at + 1] == "same" and words.value in _PROPERTIES))
    ]
