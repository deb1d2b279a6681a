"""`read_grids`: the clauses of all tables of a page, other than its parameter and return-code tables."""

from opspec.extract.semantics.findings import Clause
from opspec.extract.semantics.reader import Reader
from opspec.extract.tables.combinations import read_combinations
from opspec.extract.tables.labelled import LabelledTable
from opspec.extract.tables.pools import Table, read_tables


def read_grids(reader: Reader) -> list[Clause]:
    """Call this once the passages have been read, as the tables inherit the scopes of their lead-ins."""
    tables: list[Table] = []
    clauses: list[Clause] = []
    for grid in reader.page.outline.grids:
        reader.read(grid.table)
        combinations = read_combinations(grid, reader.page)
        tables += (Table(grid, found) for found in combinations)
        done = frozenset().union(*(found.columns for found in combinations))
        if len(done) < len(grid.header):
            clauses += LabelledTable(grid, reader).read(done)
    return read_tables(tables, reader) + clauses if tables else clauses
