"""`read_grids`: the clauses of all tables of a page, other than its parameter and return-code tables."""

import re

from opspec.extract.outline import Grid
from opspec.extract.semantics.findings import Clause
from opspec.extract.semantics.reader import Reader
from opspec.extract.tables import scenarios
from opspec.extract.tables.combinations import read_combinations
from opspec.extract.tables.labelled import LabelledTable
from opspec.extract.tables.pools import Table, read_tables

# The end of a lead-in to some examples, or to what the operator writes into an output.
_NO_DEMANDS = re.compile(r"(?:包括但不限于|字段布局如下)\W*$")


def read_grids(reader: Reader) -> list[Clause]:
    """Call this once the passages have been read, as the tables inherit the scopes of their lead-ins."""
    tables: list[Table] = []
    clauses: list[Clause] = []
    for grid in reader.page.outline.grids:
        reader.read(grid.table)
        if _only_informs(grid, reader):
            clauses += (Clause(row[0], row[0].line, "，".join(cell.text for cell in row)) for row in grid.rows)
        elif scenarios.has_scenario_columns(grid, reader.page):
            clauses += scenarios.read_shapes(grid, reader)
            clauses += _read(scenarios.dtypes_by_row(grid), reader, tables)
        else:
            clauses += _read(grid, reader, tables)
    return read_tables(tables, reader) + clauses if tables else clauses


def _only_informs(grid: Grid, reader: Reader) -> bool:
    return bool(grid.parent and _NO_DEMANDS.search(grid.parent.text)) or scenarios.read_definitions(grid, reader)


def _read(grid: Grid, reader: Reader, tables: list[Table]) -> list[Clause]:
    """Columns that list combinations go to `tables`, to be read together with those of other grids."""
    combinations = read_combinations(grid, reader.page)
    tables += (Table(grid, found) for found in combinations)
    done = frozenset().union(*(found.columns for found in combinations))
    return list(LabelledTable(grid, reader).read(done)) if len(done) < len(grid.header) else []
