"""Random rules with damaged text, for the expression parser and the type checker."""

import random

from opspec.expr.parser import ExprError, parse
from opspec.expr.printer import show
from opspec.expr.typecheck import check_rule
from tests.random_rules import PARAMS, random_rule
from tests.specs import make_spec

KINDS = {param.name: param.kind for param in make_spec(PARAMS).params}
SPLINTERS = (
    *"()[]{},.:-+*/%\"'\\#=<>!\0\n\t（ｘ²\ud800", "", " implies ", " if ", " else ", " for ", " in ", " not ", "lambda",
    "arg(", "None", "1e999", "9" * 30, "0x1", "1j", "b'", "f'", "**", "(" * 300, "-" * 3000, "ǀ",
)  # fmt: skip


def damaged(seed: int) -> str:
    rng = random.Random(seed)
    text = random_rule(rng, depth=rng.randint(1, 3))
    for _ in range(rng.randint(0, 2)):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(SPLINTERS) + text[at + rng.choice((0, 0, 1, 3)) :]
    return text


def check(text: str) -> None:
    try:
        tree = parse(text)
        check_rule(tree, KINDS)
    except ExprError:
        return
    assert parse(show(tree)) == tree
