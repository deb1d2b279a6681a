"""What a phrase can say other than a plain rule. These are settled once the whole page has been read."""

from typing import Literal, NamedTuple

Listable = Literal["dtype", "format"]
Edit = Literal["list", "only", "remove", "add", "open"]


class Listing(NamedTuple):
    """Sets or changes the dtypes or formats of some parameters. "open": others than those listed will do too."""

    about: Listable
    params: tuple[str, ...]  # empty if the phrase names none
    edit: Edit
    names: frozenset[str]


class Restated(NamedTuple):
    """`不在支持的范围之内`: points at a rule that stands elsewhere on the page."""

    param: str
    about: str


class Permitted(NamedTuple):
    """`支持空Tensor`: outranks a blanket or general ban."""

    param: str
    what: str


Effect = Listing | Restated | Permitted
