"""What a page's constraints say, against each other and against the rest of the page."""

import re
from collections.abc import Iterator

from opspec.expr.nodes import arguments
from opspec.expr.types import Kind
from opspec.lint.page import Page
from opspec.lint.rule import Fault, rule
from opspec.lint.rules import screening
from opspec.lint.rules.sample_pages import PRODUCT, readme
from opspec.spec.call import Scalar
from opspec.spec.model import Diagnostic, OpSpec, Param, Rule

_X = "x | 输入 | 被除数。 | FLOAT、INT32 | ND"
_Y = "y | 输出 | 商。 | FLOAT、INT32 | ND"
_LINE_NUMBER = re.compile(r"\bline \d+")


def _diagnostics(specs: list[OpSpec], code: str) -> list[Diagnostic]:
    """Each once, though two APIs share their 约束说明."""
    return list(dict.fromkeys(each for spec in specs for each in spec.diagnostics if each.code == code))


def _screened(page: Page, screen: screening.Screen, code: str) -> list[Diagnostic]:
    return _diagnostics(screening.screened_specs(page, screen, lambda spec: _diagnostics([spec], code)), code)


@rule(
    "constraint/contradiction",
    bad=readme(_X, constraint="- x的维度不超过4维。\n- x的维度必须为5维。"),
    good=readme(_X, constraint="- x的维度不超过4维。"),
)
def contradiction(page: Page) -> Iterator[Fault]:
    """Two limits on one quantity that no call can meet together.

    Until this is mended, a table outranks a sentence, and of two sentences neither is checked.
    """
    for found in _screened(page, screening.rival_limits, "contradiction"):
        other = _LINE_NUMBER.search(found.message)
        message = _LINE_NUMBER.sub("another place", found.message)
        yield Fault(page.locate(found.line), message, f"see {other[0]}" if other else "")


@rule(
    "constraint/default-out-of-range",
    bad=readme("mode | 可选属性 | 取值范围为[1, 3]。默认值为0。 | INT | -"),
    good=readme("mode | 可选属性 | 取值范围为[1, 3]。默认值为1。 | INT | -"),
)
def default_out_of_range(page: Page) -> Iterator[Fault]:
    """A parameter's default breaks the page's own rule for that parameter, on every supported product."""
    for spec in screening.screened_specs(page, screening.limits_on_defaults, _bad_defaults):
        for param, broken in _bad_defaults(spec):
            message = f"the default of `{param.name}`, {param.default!r}, breaks `{broken.expr}`"
            yield Fault(page.locate(param.line, "默认"), message, f"the rule is on line {broken.line}")


def _bad_defaults(spec: OpSpec) -> list[tuple[Param, Rule]]:
    with_default = (param for param in spec.params if param.default is not None)
    return [(param, broken) for param in with_default if (broken := _broken_by_default(spec, param))]


def _broken_by_default(spec: OpSpec, param: Param) -> Rule | None:
    own = [each for each in spec.rules if param.name in each.expr and arguments(each.tree) == (param.name,)]
    own = [each for each in own if "dtype(" not in each.expr]  # a default has a value, and no dtype
    if not own:
        return None
    from opspec.expr.lower import rule_evaluator

    number = param.default if isinstance(param.default, int | float) else None
    value = Scalar(number, None) if param.kind is Kind.SCALAR else param.default
    broken = [each for each in own if rule_evaluator(each.expr, spec.kinds)({param.name: value}) is False]
    products: tuple[str | None, ...] = spec.supported or (None,)
    return broken[0] if all(any(each.applies_to(product) for each in broken) for product in products) else None


@rule(
    "constraint/unsupported-product",
    severity="warning",
    bad=readme(_X, support="×", constraint=f"- {PRODUCT}：x的数据类型不支持INT32。"),
    good=readme(_X, support="√", constraint=f"- {PRODUCT}：x的数据类型不支持INT32。"),
)
def unsupported_product(page: Page) -> Iterator[Fault]:
    """A note restricts a product that the page marks as unsupported.

    Either the note or the mark is out of date. A note never grants support, so it is not read.
    """
    for found in _screened(page, screening.notes_on_unsupported_products, "unsupported-product"):
        yield Fault(page.locate(found.line), found.message, "drop the note, or mark the product as supported")


@rule(
    "constraint/unknown-name",
    severity="warning",
    bad=readme(_X, _Y, constraint="- out的shape必须与x一致。"),
    good=readme(_X, _Y, constraint="- y的shape必须与x一致。"),
)
def unknown_name(page: Page) -> Iterator[Fault]:
    """A constraint is about a name that is no parameter of the page, so it cannot be checked.

    The name is usually the one that the API or an older version uses. For return codes, see
    `param/unknown-in-return-code`.
    """
    rows = (row for interface in page.layout.interfaces for row in interface.return_rows)
    failures = [row.description for row in rows if row.description]
    for found in _screened(page, screening.strange_names, "unknown-name"):
        at = page.locate(found.line)
        if not any(at.start < failure.end and failure.start < at.end for failure in failures):
            message, _, hint = found.message.partition("; ")
            yield Fault(page.locate(found.line, message.split("`")[1]), message, hint)


@rule(
    "constraint/bad-comment",
    bad=readme(_X, constraint="- x须为矩阵。<!-- opspec: rank(z) == 2 -->"),
    good=readme(_X, constraint="- x须为矩阵。<!-- opspec: rank(x) == 2 -->"),
)
def bad_comment(page: Page) -> Iterator[Fault]:
    """An `<!-- opspec: … -->` comment cannot be read, so it has no effect."""
    steered = any(comment.text.lower().startswith("opspec") for comment in page.document.comments)
    for found in _diagnostics(page.specs if steered else [], "bad-comment"):
        yield Fault(page.locate(found.line, "opspec"), found.message)


@rule(
    "constraint/no-valid-call",
    severity="warning",
    opt_in=True,
    bad=readme(_X, _Y, constraint="- x的最后一维必须为2。\n- y的最后一维必须为3。\n- y的shape必须与x一致。"),
    good=readme(_X, _Y, constraint="- x的最后一维必须为2。\n- y的shape必须与x一致。"),
)
def no_valid_call(page: Page) -> Iterator[Fault]:
    """The search that generates tests finds no call that meets all the rules.

    This finds contradictions that take several rules. It is opt-in because it is slow, and because a search that fails
    is no proof.
    """
    from opspec.cases.examples import conflicting_rules

    for spec in page.specs:
        rules = {each.id: each for each in spec.rules}
        products: tuple[str | None, ...] = spec.supported if spec.products else (None,)
        alike = {spec.rules_for(product): product for product in products}
        for rule_id in dict.fromkeys(each for product in alike.values() for each in conflicting_rules(spec, product)):
            if stuck := rules.get(rule_id):
                message = f"found no call of {spec.name} that meets `{stuck.expr}` along with the other rules"
                yield Fault(page.locate(stuck.line), message, "`opspec explain` shows each rule beside its source")


@rule(
    "constraint/unread",
    severity="warning",
    opt_in=True,
    bad=readme(_X, constraint="- x必须长得像一张方桌。"),
    good=readme(_X, constraint="- x必须长得像一张方桌。<!-- opspec: rank(x) == 2 -->"),
)
def unread(page: Page) -> Iterator[Fault]:
    """A clause that may state a constraint was not understood, so nothing checks it.

    Reword it, give its rule in an `<!-- opspec: … -->` comment, or mark it with `<!-- opspec: ignore -->`.
    """
    clauses = {(each.line, each.text) for spec in page.specs for each in spec.statements if each.status == "unread"}
    for line, text in sorted(clauses):
        yield Fault(page.locate(line, text), f"not read as a rule: {text}")
