"""`read_grids`: the clauses of all tables of a page, other than its parameter and return-code tables."""

from opspec.extract.grids.alternatives import Table, read_tables
from opspec.extract.grids.choices import read_combinations
from opspec.extract.grids.labelled import LabelledTable
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.reader import Reader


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
