"""From the outline of a page to its spec."""

from collections.abc import Iterator

from msgspec.structs import replace

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.catalog.products import Products
from opspec.document.limits import MANY_PARAMETERS
from opspec.errors import did_you_mean
from opspec.extract.columns import COLUMNS, read_cell
from opspec.extract.grids.reading import read_grids
from opspec.extract.outline import DEMAND, Outline, Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.facts import PageFacts
from opspec.extract.prose.reader import Reader
from opspec.extract.scenarios import release_scenarios
from opspec.extract.settlement import Settlement
from opspec.extract.steering import Steering
from opspec.extract.structure.series import with_series
from opspec.spec.model import Diagnostic, OpSpec, Statement, Status


def assemble(outline: Outline, products: Products) -> OpSpec:
    reader = Reader(PageFacts(outline), products.for_listed(outline.products))
    clauses = _read_passages(reader)
    steering = Steering(reader)
    steering.silence(clauses)
    settled = Settlement(reader.page, clauses)
    steering.add_rules(settled.book, clauses)
    steering.drop_rules(settled.book)
    rules = tuple(map(settled.book.rule, settled.book.entries))
    params = tuple(
        replace(
            param,
            optional=param.name in settled.optional,
            dtypes=tuple(filter(settled.dtypes.get(param.name, frozenset()).__contains__, DTYPES)),
            formats=tuple(filter(settled.formats.get(param.name, frozenset()).__contains__, FORMATS)),
            ir_name=steering.ir_names.get(param.name),
        )
        for param in outline.params
    )
    diagnostics = {
        *outline.diagnostics,
        *settled.book.diagnostics,
        *steering.diagnostics,
        *_stale_names(clauses, reader.page),
    }
    spec = OpSpec(
        doc=outline.doc,
        name=outline.name,
        layer=outline.layer,
        line=outline.line,
        summary=outline.summary,
        products=outline.products,
        product_lines=outline.product_lines,
        params=params,
        rules=rules,
        statements=tuple(dict.fromkeys(map(_statement, sorted(clauses, key=lambda clause: clause.line)))),
        diagnostics=tuple(sorted(diagnostics, key=lambda found: (found.line, found.message))),
    )
    return with_series(spec)


def _read_passages(reader: Reader) -> list[Clause]:
    """The columns go first, because sentences are read in their light."""
    passages = reader.page.outline.passages
    clauses = [clause for cell in passages if cell.source in COLUMNS for clause in read_cell(cell, reader)]
    clauses += [clause for passage in passages if passage.source not in COLUMNS for clause in reader.read(passage)]
    clauses += read_grids(reader)
    release_scenarios(clauses, reader.page)
    return [clause for clause in clauses if clause.passage.source is not Source.OVERVIEW or _demands(clause)]


def _demands(clause: Clause) -> bool:
    return bool(clause.found or (clause.unread and DEMAND.search(clause.text)))


def _stale_names(clauses: list[Clause], page: PageFacts) -> Iterator[Diagnostic]:
    known = page.params if len(page.params) <= MANY_PARAMETERS else ()  # Each hint searches them all.
    for clause in clauses:
        for name in clause.strangers:
            message = f"`{name}` is not a parameter of {page.outline.name}{did_you_mean(name, known)}"
            yield Diagnostic(line=clause.line, code="unknown-name", message=message)


def _statement(clause: Clause) -> Statement:
    status: Status = "unread" if clause.unread else "rule" if clause.rules else "info"
    return Statement(line=clause.line, text=clause.text, status=status, rules=tuple(clause.rules))
