"""The dtype, format, rank and contiguity cells of a parameter table."""

import re
from difflib import get_close_matches
from functools import lru_cache

from msgspec.structs import replace

from opspec.catalog.dtypes import DTYPES, dtype_named
from opspec.catalog.formats import format_named
from opspec.expr.build import apply
from opspec.expr.nodes import Arg
from opspec.expr.types import TENSORS, Kind
from opspec.extract.listings import TYPED
from opspec.extract.outline import Passage, Source
from opspec.extract.prose.clause import Clause
from opspec.extract.prose.effects import Listable, Listing
from opspec.extract.prose.operands import Operand, tensor_of
from opspec.extract.prose.reader import Reader
from opspec.extract.prose.scope import Found
from opspec.extract.prose.spelling import normalised

COLUMNS = (Source.DTYPE_CELL, Source.FORMAT_CELL, Source.RANK_CELL, Source.CONTIGUITY_CELL)

_WORD = re.compile(r"(?:\d(?=HD))?[A-Za-z][A-Za-z0-9_]*")
_NOT_A_LIST = re.compile(r"一致|相同|同|推导|转换|不支持|除|任意|所有|全部|等$|见")
_LOOKS_LIKE_DTYPE = re.compile(r"(?i)(?:dt_|acl_)?(?:u?int|b?f[loat]{2,5}|complex|hif)")
_PLAIN_SEPARATORS = re.compile(r"[\s、,/.;。|*和或及]|\^\d|\(\d*\)|torch")
_YES = re.compile(r"[√✓✔vVyY]|支持|是|[Yy]es")
_NO = re.compile(r"[×✗✘xXnN]|不支持|否|[Nn]o")


def read_cell(cell: Passage, reader: Reader) -> list[Clause]:
    """Also notes the cell in the page's facts, by which sentences are then read."""
    page = reader.page
    if cell.subject not in page.params:
        return []
    name, kind = cell.subject, page.kinds[cell.subject]
    if kind not in (TYPED if cell.source is Source.DTYPE_CELL else TENSORS):
        return []  # the C type of an attribute, or a dash that was filled in
    if cell.source is Source.CONTIGUITY_CELL:
        return _contiguity(cell, Arg(name), reader)
    if cell.source is not Source.RANK_CELL:
        return _listed(cell, name, reader)
    return _ranks(cell, reader)


def _ranks(cell: Passage, reader: Reader) -> list[Clause]:
    """Lines that each start with a number are options: one range for each format or mode."""
    parts = reader.siblings(cell)
    lines = [line for part in parts for line in part.text.split("\n")]
    if len(lines) == 1 or not all(line[:1].isdigit() for line in lines):
        return reader.read(cell)
    joined = "、".join(line.rstrip("、,，。;；") for line in lines)
    return reader.read(replace(cell, text=joined)) if cell is parts[0] else []


def _contiguity(cell: Passage, param: Arg, reader: Reader) -> list[Clause]:
    clause = Clause(cell, cell.line, f"非连续Tensor：{cell.text}")
    if _NO.fullmatch(cell.text.strip()):
        clause.found = [Found(reader.scope_of(cell), (apply("contiguous", tensor_of(Operand(param), reader.page)),))]
    elif _YES.fullmatch(cell.text.strip()):
        return []
    else:
        clause.unread = True
    return [clause]


def _listed(cell: Passage, name: str, reader: Reader) -> list[Clause]:
    page = reader.page
    about: Listable = "dtype" if cell.source is Source.DTYPE_CELL else "format"
    names, is_plain = _names_in(cell.text, about)
    if page.kinds[name] is Kind.DTYPE and names <= {"int32", "int64"} and len(names) < 2:
        return []  # how the enumerator is stored
    if not is_plain:
        clauses = reader.read(cell)
        if not names or _NOT_A_LIST.search(normalised(cell.text)):
            return clauses
        if not any(clause.unread for clause in clauses):
            _note(name, about, names, reader)
            return clauses
    # A list with remarks that were not understood still names everything that is allowed.
    scope = reader.scope_of(cell)
    _note(name, about, names, reader)
    listing = Listing(about, (name,), "list", names)
    return [Clause(cell, cell.line, cell.text, [Found(scope, (), (listing,))], unread=not is_plain)]


def _note(name: str, about: Listable, names: frozenset[str], reader: Reader) -> None:
    known = reader.page.dtypes if about == "dtype" else reader.page.formats
    known[name] = known.get(name, frozenset()) | names


@lru_cache(maxsize=1 << 12)
def _names_in(text: str, about: Listable) -> tuple[frozenset[str], bool]:
    """The dtypes or formats in a cell, and whether it holds nothing else."""
    names: set[str] = set()

    def collect(word: re.Match[str]) -> str:
        exact = (dtype_named if about == "dtype" else format_named)(word[0])
        names.update([exact] if exact else _meant_dtypes(word[0]) if about == "dtype" else ())
        return "" if exact else word[0]

    rest = _PLAIN_SEPARATORS.sub("", _WORD.sub(collect, normalised(text) if len(text) < 2000 else text))
    return frozenset(names), bool(names) and not rest


def _meant_dtypes(word: str) -> list[str]:
    """What a family name or a misspelling may stand for. Leaving it out would reject a dtype that works."""
    if len(word) > 30 or not _LOOKS_LIKE_DTYPE.match(word):
        return []
    bare = re.sub(r"^(?:dt|acl)_|_t$", "", word.lower())
    if bare in DTYPES:
        return [bare]
    return [name for name in DTYPES if name.startswith(bare)] or get_close_matches(bare, DTYPES, n=1, cutoff=0.75)
