"""A refuted rule as a finding."""

import json

from opspec.audit.disagreements import rule_line
from opspec.audit.excerpts import Excerpts
from opspec.audit.finding import Finding
from opspec.audit.testimony import Refutation
from opspec.errors import OpspecError
from opspec.expr.wording import describe
from opspec.sources.language.values import Site
from opspec.spec.model import OpSpec
from opspec.validate.arguments import ArgumentReader
from opspec.validate.checker import UNSUPPORTED_PRODUCT, Checker

_SOURCES = {
    "op_api": "an op_api test",
    "tiling": "a tiling test",
    "infershape": "a shape-inference test",
    "example": "an example program",
    "atk": "an ATK case",
    "ttk": "a TTK case",
}


def refuted_finding(spec: OpSpec, refutation: Refutation, excerpts: Excerpts) -> Finding | None:
    """None if `check` would not report the rule for the witness."""
    witness = refutation.witness
    try:
        verdict = Checker(spec, witness.soc).check(ArgumentReader(spec).read(json.loads(witness.args)))
    except OpspecError:
        return None
    violation = next((each for each in verdict.violations if each.rule == refutation.rule), None)
    if violation is None:
        return None
    rule = next((rule for rule in spec.rules if rule.id == refutation.rule), None)
    page = rule_line(spec, rule) if rule else excerpts.at(Site(excerpts.root / spec.doc, violation.line))
    if refutation.rule == UNSUPPORTED_PRODUCT:
        demand, call = f"the page marks {', '.join(refutation.products)} as unsupported", "there"
    else:
        demand = describe(rule.tree) if rule else "no dim may be negative"
        call = f"with {', '.join(refutation.dtypes)}" if refutation.dtypes else "that breaks this"
    if refutation.only_empty and refutation.rule != UNSUPPORTED_PRODUCT:
        call = "that breaks this, with an empty tensor,"
    return Finding(
        kind="refuted",
        message=f"{demand}, but {_SOURCES[refutation.kind]} expects a call {call} to succeed",
        key=refutation.rule,
        witness=witness,
        source=refutation.source,
        page=page,
        rules=(refutation.rule,),
        products=tuple(refutation.products),
        evidence=refutation.counts,
    )
