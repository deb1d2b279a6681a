"""How a reference is called."""

from typing import Any, NamedTuple


class Convention(NamedTuple):
    """A parameter is None where the definition has one that the page lacks."""

    name: str  # under which it is registered
    positional: list[str | None]
    keywords: dict[str, str]  # the page's parameter for each keyword
    defaults: dict[str, Any]  # by keyword
    results: list[str | None]
