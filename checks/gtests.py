"""Generate the gtest files of some operators of each tree, and compile them for syntax against the tree's own harness.

python -m checks.gtests TREE... -I FOLDER... [--operators N]

The folders hold the headers of the toolkit (opbase, metadef, runtime, securec), of gtest and of nlohmann/json.
"""

import os
import random
import re
import sys
import sysconfig
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

from opspec.cases.generate import generate
from opspec.cli.inputs import load_inputs
from opspec.conformance.formats.harness import harness_home
from opspec.conformance.formats.output import Output
from opspec.conformance.formats.render import outputs_of
from opspec.conformance.seeds import Seeds
from opspec.cpp.compiler import compile_cpp
from opspec.errors import OpspecError

_HARNESS = ("op_api/stub", "op_api/op_api_ut_common/inc", "common")
_COMMON = (
    "common/inc",
    "common/inc/external",
    "common/include",
    "common/include/external",
    "common/stub/op_api",
    "common/inc/op_api",
    "common/include/op_api",
)


def drawn(tree: Path, count: int, seed: int) -> Iterator[list[Output]]:
    """The files of random operators that get any."""
    folders = sorted({page.parent for page in tree.glob("*/*/README.md")})
    for folder in random.Random(seed).sample(folders, len(folders)):
        specs = load_inputs([folder]).specs
        seeds = Seeds(specs)
        suites = (generate(spec, seeds=seeds.of(spec), each_product=spec.layer == "operator") for spec in specs)
        if outputs := [output for suite in suites for output in outputs_of(suite, "gtest", None) if output.files]:
            yield outputs
            if (count := count - 1) == 0:
                return


def fault_of(tree: Path, name: str, text: str, folders: list[Path], scratch: Path) -> str | None:
    """The file is compiled as if it lay in the tree. The includes that files start with are compiled once."""
    home, place = harness_home(tree), (tree / name).parent
    text = re.sub(r'"(\.\./[^"]*)"', lambda found: f'"{(place / found[1]).resolve()}"', text)
    start, end = text.index("#include"), re.search(r'^(?:#include "(?:/|aclnnop/)|class )', text, re.MULTILINE).start()
    (source := scratch / "test.cpp").write_text(text[end:], encoding="utf-8")
    includes = [
        *(home / inner for inner in _HARNESS),
        *(tree / inner for inner in _COMMON),
        *folders,
        sysconfig.get_path("include"),
    ]
    options = ["-w", "-D_GLIBCXX_USE_CXX11_ABI=0", *(f"-I{folder}" for folder in includes)]
    header = scratch / f"{tree.name}-{crc32(text[start:end].encode())}.h"
    try:
        if not (built := header.with_suffix(".built")).exists():  # GCC leaves its own file even after an error.
            header.write_text(text[start:end])
            compile_cpp([*options, header])
            built.touch()
        compile_cpp(["-fsyntax-only", *options, "-include", header, source])
    except OpspecError as error:
        return next((line for line in str(error).splitlines() if "error:" in line), str(error))
    return None


def main() -> int:
    parser = ArgumentParser(prog="python -m checks.gtests", description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path, metavar="TREE")
    parser.add_argument("-I", dest="folders", action="append", default=[], metavar="FOLDER")
    parser.add_argument("--operators", type=int, default=20, help="how many of each tree (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    failed, folders = False, [Path(folder).absolute() for folder in args.folders]
    with TemporaryDirectory() as scratch:
        for tree in [tree.absolute() for tree in args.trees]:
            os.chdir(tree)  # A copy of a tree may have nothing that marks its root.
            tally: Counter[str] = Counter()
            for outputs in drawn(tree, args.operators, args.seed):
                files = {name: text for output in outputs for name, text in output.files.items()}
                faults = {name: fault_of(tree, name, text, folders, Path(scratch)) for name, text in files.items()}
                for name in filter(faults.get, faults):
                    print(f"{name}: {faults[name]}", flush=True)
                tally.update(operators=1, passed=int(not any(faults.values())), files=len(files))
                tally["unbuilt"] += sum(len(output.unbuilt) for output in outputs)
            print(
                f"{tree.name}: {tally['passed']} of {tally['operators']} operators compile; "
                f"{tally['files']} files, of which {tally['unbuilt']} need a line of CMake",
                flush=True,
            )
            failed |= tally["passed"] < tally["operators"]
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
