"""Reads the text fixtures in `sentences/`. A case is some text of a page and the rules that it must give:

    = self:tensor:float32/float16 dim:int bias?:tensor >out:tensor    the parameters of the cases below; `>` marks an
                                                                      output, `?` an optional one, and dtypes may follow
    # a title, or any comment
    out> shape与self一致        a 使用说明 cell; `out:>` is a description, `out/dtype>` and `out/rank>` are columns
    >  一条约束                 text in 约束说明, where each further space nests a bullet; `!>` is a return-code row
      shape(out) == shape(self)  each rule, with ` @ products` or ` (duty)`; or `unread`, or `info`

`no rule` stands for text that demands nothing, and may be `info` or `unread`.
Required arguments and the dtypes of the `=` line give rules that cases leave out.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from opspec.catalog.products import PRODUCTS
from opspec.expr.types import Kind
from opspec.extract.assemble import assemble
from opspec.extract.outline import Outline, Passage, Source
from opspec.spec.model import Param

SUPPORT = {"ascend950": True, "ascend910b": True, "ascend310p": True, "ascend910": False}
COLUMNS = {
    "/dtype": Source.DTYPE_CELL,
    "/format": Source.FORMAT_CELL,
    "/rank": Source.RANK_CELL,
    ":": Source.DESCRIPTION,
}
TEXT = re.compile(r"(!|\w*)(/\w+|:)?>( +)(.*)", re.DOTALL)


class Case(NamedTuple):
    where: str
    params: str
    lines: list[str]
    expected: list[str]

    def allows(self, found):
        return found in (["info"], ["unread"]) if self.expected == ["no rule"] else found == sorted(self.expected)


def load_cases():
    cases = []
    for path in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        params = ""
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.startswith("= "):
                params = line[2:]
            elif line.startswith("  "):
                cases[-1].expected.append(line.strip())
            elif line and not line.startswith("#"):
                if not cases or cases[-1].expected:
                    cases.append(Case(f"{path.stem}:{number}", params, [], []))
                cases[-1].lines.append(line)
    return cases


def spec_of(params, lines):
    declared, passages, parents = [], [], {}
    for word in params.split():
        name, kind, *dtypes = word.split(":")
        role = "output" if name.startswith(">") else "input"
        declared.append(Param(name=name.strip(">?"), role=role, kind=Kind(kind), optional=name.endswith("?")))
        passages += [Passage(text, 0, Source.DTYPE_CELL, declared[-1].name) for text in dtypes]
    for number, line in enumerate(lines, 1):
        subject, column, indent, text = TEXT.fullmatch(line).groups()
        source = COLUMNS.get(column) or {"!": Source.RETURN_CODE, "": Source.CONSTRAINT}.get(subject, Source.USAGE)
        parents[len(indent)] = Passage(text, number, source, subject.strip("!") or None, parents.get(len(indent) - 1))
        passages.append(parents[len(indent)])
    outline = Outline(
        doc="page.md", name="aclnnDemo", layer="aclnn", line=1, summary="", products=SUPPORT, product_lines={},
        params=tuple(declared), passages=tuple(passages),
    )  # fmt: skip
    return assemble(outline, PRODUCTS)


@cache
def given_ids(params):
    return {rule.id for rule in spec_of(params, []).rules}


def outcome(params, lines):
    spec, given = spec_of(params, lines), given_ids(params)
    found = [
        rule.expr + " @ " * bool(rule.products) + " ".join(rule.products) + " (duty)" * (not rule.enforced)
        for rule in spec.rules
        if rule.id not in given
    ]
    statuses = {statement.status for statement in spec.statements if statement.line}
    return sorted(found + ["unread"] * ("unread" in statuses)) or ["restated" if "rule" in statuses else "info"]
