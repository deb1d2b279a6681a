"""`<!-- opspec: … -->` comments, with which an author adds, replaces or drops rules, or maps a name."""

import re
import unicodedata
from typing import Literal, NamedTuple

from opspec.errors import did_you_mean
from opspec.expr.nodes import Expr, Named
from opspec.expr.parser import ExprError, parse
from opspec.expr.typecheck import Kinds, check_rule

_KEYWORD = re.compile(
    r"(ignore|replace|duty|name)(?:\s*:\s*|\s+(?![=<>!*/%+]|(?:not )?in\b|implies\b)|$)(.*)", re.I | re.S
)
_MAPPING = re.compile(r"(\w+)\s*=\s*([A-Za-z_]\w*)", re.ASCII)
_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "≤": "<=", "≥": ">=", "≠": "!="})


class Steer(NamedTuple):
    action: Literal["add", "replace", "duty", "ignore", "name"]
    rule: Expr | None = None
    target: str = ""  # the id of the rule to ignore, or the parameter to rename
    ir_name: str = ""


def read_directive(text: str, kinds: Kinds, named: tuple[Named, ...] = ()) -> Steer:
    """Raises `ExprError` for a comment that cannot be followed."""
    text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).strip()
    keyword = _KEYWORD.fullmatch(text)
    action, rest = (keyword[1].lower(), keyword[2].strip()) if keyword else ("add", text)
    if action == "ignore":
        return Steer("ignore", target=rest)
    if action == "name":
        mapping = _MAPPING.fullmatch(rest)
        if mapping is None:
            raise ExprError("write 'name PARAMETER = NAME_IN_DEFINITION'")
        if mapping[1] not in kinds:
            raise ExprError(f"there is no parameter {mapping[1]!r}{did_you_mean(mapping[1], kinds)}")
        return Steer("name", target=mapping[1], ir_name=mapping[2])
    if not rest:
        raise ExprError("the comment gives no rule")
    rule = parse(rest, named)
    check_rule(rule, kinds)
    return Steer("replace" if action == "replace" else "duty" if action == "duty" else "add", rule)
