"""Outputs that a flag switches on. With the flag off a call passes a placeholder of any shape, or nothing."""

import re

from opspec.expr.build import apply
from opspec.expr.nodes import Arg, Compare, Const, Expr, arguments, conjuncts
from opspec.expr.types import Kind
from opspec.extract.semantics.context import Context
from opspec.extract.semantics.findings import Finding, Scope
from opspec.extract.semantics.names import folded
from opspec.extract.semantics.placeholders import SHAPED, holds

_SWITCH = re.compile(r"(?:return|isoutput|output|need)(\w{3,}?)s?|(\w{3,}?)(?:out)?flag")
_OUTPUT = re.compile(r"(\w+?)s?(?:out|optional)*")


def switch_of(name: str, page: Context) -> Expr | None:
    """`softmaxLseFlag` or `returnSoftmaxLse`, for the output `softmaxLseOut`."""
    output = _OUTPUT.fullmatch(folded(name))
    for flag, kind in page.kinds.items() if output else ():
        found = _SWITCH.fullmatch(folded(flag)) if kind in (Kind.BOOL, Kind.INT) else None
        if found and output and output[1].endswith(found[1] or found[2]):
            return Arg(flag) if kind is Kind.BOOL else Compare("!=", Arg(flag), Const(0))
    return None


def with_unused_outputs_freed(findings: list[Finding], page: Context) -> None:
    outputs = [name for name, param in page.params.items() if param.role == "output" and param.kind is Kind.TENSOR]
    for name in outputs[1:]:
        if (switch := switch_of(name, page)) is None:
            continue
        own = [finding for finding in findings if _is_only_about_shape(finding, name)]
        for finding in own:
            if not any(set(arguments(switch)) & set(arguments(part)) for part in finding.scope.conditions):
                finding.scope = finding.scope.under(switch, "")
        if own and name not in page.optional:
            page.optional.add(name)
            scope = Scope().under(switch, "")
            findings.append(Finding(own[0].phrase, scope, apply("present", Arg(name)), "demand", "switch"))


def _is_only_about_shape(finding: Finding, name: str) -> bool:
    parts = conjuncts(finding.claim)
    return all(name in arguments(part) and holds(part, SHAPED, "shape", "rank", "numel") for part in parts)
