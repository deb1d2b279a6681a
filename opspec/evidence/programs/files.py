"""Reading one file of tests, one example program, or the listings of a page."""

import re
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from opspec.document.limits import LimitError
from opspec.document.parse import parse_document
from opspec.errors import OpspecError
from opspec.evidence.collector import Collector
from opspec.evidence.model import Kind, NotRead
from opspec.evidence.programs import aclnn, contexts, fakers, graph, paras, recovery
from opspec.evidence.programs.gtest import GTEST, TestFile
from opspec.evidence.programs.report import report
from opspec.evidence.programs.run import ProgramRun
from opspec.evidence.programs.support import SUPPORT
from opspec.sources.cann import CANN
from opspec.sources.language.library import Library
from opspec.sources.language.numbers import I32
from opspec.sources.language.overloads import Overloads
from opspec.sources.language.program import Program, Unit
from opspec.sources.language.values import Unknown
from opspec.sources.preprocessor import beside

_CALL = re.compile(
    r"^(?![ \t]*(?:\w+[ \t]+)*aclnnStatus\s+acl\w+\s*\().*[=(]\s*acl\w+GetWorkspaceSize\s*\(", re.MULTILINE
)
_MENTION = re.compile(r"acl\w+GetWorkspaceSize\s*\(")
_TEST = re.compile(r"\bTEST(?:_[FP])?\s*\(")
_OP_API = re.compile(r"OP_API_UT|op_api_ut|acl\w+GetWorkspaceSize")
_OP_HOST = re.compile(r"Context(?:Para|Faker|Builder)|InferShapeTest *\(")
# The harnesses are modelled, and their own code needs the toolkit.
_HARNESS = re.compile(r"fac?ker|case_executor|any_value|ut_op_(?:common|util)|_test_util|test_cube_util|op_api_ut")
_WANTED = frozenset({"tests", "test", "examples", "op_api"})
_NOWHERE = Path("-")
_HARNESS_FOLDER = "tests/ut/common"
# Every header is said to exist, as it does in a build, so that `__has_include` holds.
_COMMON = replace(CANN, own_headers=()) | SUPPORT | Library(guard=recovery.guard)
_LIBRARIES = {
    "example": _COMMON | aclnn.EXAMPLE,
    "op_api": _COMMON | GTEST | aclnn.OP_API,
    "op_host": _COMMON | GTEST | contexts.CONTEXTS | paras.PARAS | fakers.FAKERS | graph.GRAPH,
}


def read_tests(collector: Collector, text: str) -> None:
    if not _TEST.search(text):
        return
    name = collector.path.name.lower()
    if _OP_API.search(text):
        with _unit(collector, "op_api", text) as unit:
            TestFile(collector, unit, "op_api", aclnn.DEFAULT_PRODUCT).read(calls=True)
    elif _OP_HOST.search(text) or "tiling" in name or "shape" in name:
        kind: Kind = "tiling" if "tiling" in name else "infershape"
        with _unit(collector, "op_host", text) as unit:
            texts = (collector.read(path) or "" for path in unit.paths if path != collector.path)
            TestFile(collector, unit, kind, None).read(calls=any(map(_OP_HOST.search, chain([text], texts))))


def read_program(collector: Collector, text: str, line: int = 1) -> None:
    """`line` is where the text begins in its file."""
    if not _CALL.search(text):
        return
    calls = [text.count("\n", 0, found.start()) + line for found in _MENTION.finditer(text)]

    def start() -> None:
        main = unit.scope.named("main")
        if not isinstance(main, Overloads):
            raise NotRead("the listing is not a whole program")
        function = main.functions[0]
        if function.site.line < calls[0] and unit.paths == {collector.path}:
            run.last_call = calls[-1]
        function.call(None, [I32(1), Unknown("the command line is not known")][: len(function.parameters)])

    try:
        with _unit(collector, "example", "\n" * (line - 1) + text) as unit:
            run = ProgramRun(collector)
            report(collector, [run.perform(start)], "example", line)
    except NotRead as error:
        collector.give_up("example", line, error)


def read_page(collector: Collector, text: str) -> None:
    try:
        page = parse_document(text)
    except LimitError as error:
        raise OpspecError(str(error)) from None
    for fence in page.fences:
        read_program(collector, page.raw(fence.code), page.line_at(fence.code.start))


def _unit(collector: Collector, library: str, text: str) -> closing[Unit]:
    """Headers are read if they belong to the tests, or to the API, which may name constants."""

    def locate(name: str, including: Path) -> Path:
        if not _HARNESS.search(name):
            near = beside(name, including)
            for path in (near, collector.root / _HARNESS_FOLDER / near.name):
                parts = path.parts[len(collector.root.parts) :]
                if path.is_relative_to(collector.root) and not _WANTED.isdisjoint(parts) and path.is_file():
                    return path
        return _NOWHERE

    def read(path: Path) -> str | None:
        return None if path == _NOWHERE else collector.read(path)

    return closing(Program(_LIBRARIES[library], read, locate).unit(collector.path, text))
