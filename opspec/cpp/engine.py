"""Verdicts from the generated C++: compile the checks of the specs that calls name, and replay the calls."""

import struct
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.products import PRODUCTS
from opspec.cpp.catalog import format_value, product_value
from opspec.cpp.compiler import compile_cpp
from opspec.cpp.expressions import TYPES
from opspec.cpp.rules import RulesFunction
from opspec.cpp.runtime import PACKAGE, runtime_files
from opspec.cpp.selection import select
from opspec.errors import OpspecError
from opspec.expr.types import ELEMENT, Kind
from opspec.files import write_if_changed
from opspec.spec.call import Argument, Arguments, Scalar, Tensor
from opspec.spec.model import OpSpec

Job = tuple[OpSpec, str | None, Arguments]

_ABSENT, _UNKNOWN = "0 0 0", "1 0 0"
_RULES_PER_PROGRAM = 2000  # A compiler's time and memory grow faster than its input.


class Outcome(NamedTuple):
    status: int  # as the check returns it
    messages: dict[str, str]  # for every broken rule, by id


def check_calls(jobs: Sequence[Job], workers: int = 1) -> list[list[str]]:
    """The ids of the rules that each call breaks."""
    return [list(outcome.messages) for outcome in replay(jobs, workers=workers)]


def replay(jobs: Sequence[Job], options: Sequence[str] = (), workers: int = 1) -> list[Outcome]:
    """`options` go to the compiler, of which `workers` run at a time."""
    calls_of: dict[int, list[int]] = {}
    for number, (spec, _, _) in enumerate(jobs):
        calls_of.setdefault(id(spec), []).append(number)
    rules = sum(len(jobs[numbers[0]][0].rules) for numbers in calls_of.values())
    count = min(len(calls_of), workers * (1 + rules // (workers * _RULES_PER_PROGRAM)))
    shares = [[number for numbers in list(calls_of.values())[i::count] for number in numbers] for i in range(count)]
    with TemporaryDirectory(prefix="opspec-") as scratch, ThreadPoolExecutor(workers) as pool:
        for name, text in runtime_files().items():
            write_if_changed(Path(scratch, name), text, root=scratch)

        def run_share(share: list[int]) -> Iterable[tuple[int, Outcome]]:
            outcomes = _run([jobs[number] for number in share], Path(scratch, f"replay{share[0]}"), options)
            return zip(share, outcomes, strict=True)

        answers = {number: outcome for share in pool.map(run_share, shares) for number, outcome in share}
    return [answers[number] for number in range(len(jobs))]


def _run(jobs: Sequence[Job], program: Path, options: Sequence[str]) -> list[Outcome]:
    specs = {id(spec): spec for spec, _, _ in jobs}
    numbers = {key: number for number, key in enumerate(specs)}
    calls = "".join(f"{numbers[id(job[0])]} {_encoded_call(*job)}\n" for job in jobs)
    source = program.with_suffix(".cpp")
    source.write_text(_program(specs.values()), "utf-8")
    compile_cpp(["-pipe", "-fno-exceptions", *options, "-I", program.parent, "-I", PACKAGE, source, "-o", program])
    try:
        done = subprocess.run([program], input=calls.encode(), capture_output=True, check=False)
    except OSError as error:
        raise OpspecError(f"cannot run the compiled checks: {error.strerror}; does CXX build for this host?") from None
    lines = done.stdout.decode(errors="replace").split("\n")[:-1]
    if done.returncode or len(lines) != len(jobs):
        raise OpspecError(f"the compiled checks failed ({done.returncode}): {done.stderr.decode(errors='replace')}")
    rows = (line.split("\t") for line in lines)
    return [Outcome(int(status), dict(zip(rest[::2], rest[1::2], strict=True))) for status, *rest in rows]


def _program(specs: Iterable[OpSpec]) -> str:
    functions, table = [], []
    for number, spec in enumerate(specs):
        rules = RulesFunction(spec, str(number), select(spec))
        views = "".join(f", args[{i}].As{TYPES[param.kind]}()" for i, param in enumerate(spec.params))
        functions.append(rules.text())
        table.append(
            "[](const Reporter& reporter, Product product, [[maybe_unused]] const replay::Value& args) "
            f"{{ return {rules.name}(reporter, product{views}); }},"
        )
    ending = "};\n}\nint main() { opspec::replay::Serve(opspec::RULES); }\n"
    return "\n".join(
        ['#include "replay.h"\nnamespace opspec {', *functions, "const replay::Rules RULES[] = {", *table, ending]
    )


def _encoded_call(spec: OpSpec, product: str | None, arguments: Arguments) -> str:
    if product in spec.products and product and product not in PRODUCTS:
        raise OpspecError(f"generated checks cannot recognise {product} at run time; use the Python engine for it")
    values = [_encoded(arguments.get(param.name), param.kind) for param in spec.params]
    return f"{product_value(product)} {_known(items=values)}"


def _known(integers: Sequence[int] = (), items: Sequence[str] = ()) -> str:
    return " ".join(["2", str(len(integers)), *map(str, integers), str(len(items)), *items])


def _encoded(argument: Argument, kind: Kind) -> str:
    """As `replay::Value::Read` reads it."""
    match argument:
        case None:
            return _ABSENT
        case Tensor(shape, dtype, layout, strides, _, storage_shape):
            lists = [_encoded(dims, Kind.INT_LIST) for dims in (shape, strides, storage_shape)]
            return _known(items=[_encoded(dtype, Kind.DTYPE), _encoded(layout, Kind.FORMAT), *lists])
        case Scalar(value, dtype):
            return _known(items=[_encoded(dtype, Kind.DTYPE), _encoded(value, Kind.FLOAT)])
        case tuple() if kind is Kind.INT_LIST:
            return _known(argument)  # type: ignore[arg-type]
        case tuple() if kind in ELEMENT:
            return _known(items=[_encoded(item, ELEMENT[kind]) for item in argument])
        case str() if kind is Kind.STRING:
            # No string in a rule holds a NUL, so a string that does must not pass for the part before it.
            return _known(argument.encode(errors="replace").replace(b"\0", b"\1"))
        case str() if kind in (Kind.DTYPE, Kind.FORMAT):
            return _known([DTYPES[argument].value if kind is Kind.DTYPE else format_value(argument)])
        case int() | float() if kind is Kind.FLOAT:
            return _known(struct.unpack("q", struct.pack("d", argument)))
        case int() if kind in (Kind.INT, Kind.BOOL):
            return _known([int(argument)])
    return _UNKNOWN
