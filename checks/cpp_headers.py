"""Generate the checks of whole trees, count the pages that get one, and compile every header with upstream's warnings.

    python -m checks.cpp_headers TREE... [-I FOLDER]... [--toolkit FOLDER] [--sample N] [--optimize]

Without include folders or a toolkit, the stand-ins beside this file are used.
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from opspec.cpp.compiler import UPSTREAM_WARNINGS, compile_cpp
from opspec.errors import OpspecError
from opspec.tree.workers import worker_count

STANDINS = Path(__file__).with_name("cann_standins")
RULES_ONLY = "opspec/check.h"
ADAPTERS = ("opspec/aclnn.h", "opspec/op_host.h", RULES_ONLY)  # Their logs clash, so batches keep them apart.
TOOLKIT_FOLDERS = ("include", "include/aclnn", "include/op_common", "pkg_inc", "pkg_inc/op_common")
BATCH = 150  # CANN's own headers cost as much as this many of ours.
TARGET = 0.95


def generate(tree: Path, output: Path) -> dict[Path, list[Path]]:
    """The headers of each page."""
    command = [sys.executable, "-m", "opspec", "gen", "cpp", ".", "-o", str(output), "--format", "jsonl"]
    done = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, check=False)
    headers: dict[Path, list[Path]] = {}
    for row in map(json.loads, done.stdout.splitlines()):
        if row["state"] == "refused":
            print(f"{tree.name}/{row['doc']}: refused, because no call could pass")
        elif "doc" in row:
            headers.setdefault(tree / row["doc"], []).append(output / Path(row["path"]).name)
    return headers


def adapter_of(header: Path) -> str:
    text = header.read_text("utf-8")
    return next(adapter for adapter in ADAPTERS if f'#include "{adapter}"' in text)


def coverage(tree: Path, headers: dict[Path, list[Path]]) -> dict[str, tuple[int, int]]:
    """What there is to cover is counted from the files, not by opspec, and so includes pages that name no parameter."""
    apis = {
        page: len(set(re.findall(rb"(?m)^#+ *(aclnn\w+)GetWorkspaceSize", page.read_bytes()))) or 1
        for page in tree.rglob("docs/aclnn*.md")
    }
    readmes = [page for page in tree.rglob("README.md") if any(page.parent.glob("op_*/*_def.cpp"))]
    placed = [page for page in readmes if any(adapter_of(each) != RULES_ONLY for each in headers.get(page, []))]
    return {
        "aclnn APIs": (sum(min(len(headers.get(page, [])), count) for page, count in apis.items()), sum(apis.values())),
        "READMEs with a definition": (len(placed), len(readmes)),
    }


def compile_batch(headers: list[Path], options: list[str]) -> list[str]:
    """What the compiler says of each header that fails."""
    source = headers[0].with_suffix(".cpp")
    source.write_text("".join(f'#include "{header.name}"\n' for header in headers))
    try:
        compile_cpp([*UPSTREAM_WARNINGS, *options, source])
    except OpspecError as error:
        if len(headers) == 1:
            return [f"{headers[0].name}: {error}"]
        half = len(headers) // 2
        return compile_batch(headers[:half], options) or compile_batch(headers[half:], options) or [str(error)]
    return []


def compile_all(headers: list[Path], options: list[str]) -> list[str]:
    layers = [[header for header in headers if adapter_of(header) == adapter] for adapter in ADAPTERS]
    batches = [layer[start : start + BATCH] for layer in layers for start in range(0, len(layer), BATCH)]
    with ThreadPoolExecutor(worker_count()) as pool:
        return [fault for faults in pool.map(lambda batch: compile_batch(batch, options), batches) for fault in faults]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path, metavar="TREE")
    parser.add_argument("-I", dest="includes", action="append", default=[], type=Path, metavar="FOLDER")
    parser.add_argument("--toolkit", type=Path, metavar="FOLDER", help="an installed CANN, such as $ASCEND_HOME_PATH")
    parser.add_argument("--sample", type=int, metavar="N", help="compile only this many headers of each tree")
    parser.add_argument("--optimize", action="store_true", help="generate code at -O2, where more warnings arise")
    args = parser.parse_args()
    includes = args.includes + [args.toolkit / folder for folder in TOOLKIT_FOLDERS if args.toolkit]
    options = [f"-isystem{folder}" for folder in includes or [STANDINS]] + ["-D_GLIBCXX_USE_CXX11_ABI=0"]
    optimizing = ["-O2", "-ftrapv", "-fkeep-inline-functions", "-S", "-o", "/dev/null"]
    options += optimizing if args.optimize else ["-fsyntax-only"]
    good = True
    covered_in_all: Counter[str] = Counter()
    total_in_all: Counter[str] = Counter()
    for tree in map(Path.resolve, args.trees):
        with TemporaryDirectory() as scratch:
            by_page = generate(tree, Path(scratch))
            for what, (covered, total) in coverage(tree, by_page).items():
                print(f"{tree.name}: {covered} of {total} {what} have a header")
                covered_in_all[what] += covered
                total_in_all[what] += total
            headers = [header for of_page in by_page.values() for header in of_page]
            headers = random.Random(0).sample(headers, min(args.sample or len(headers), len(headers)))
            faults = compile_all(headers, options)
        print(
            *faults, f"{tree.name}: {len(headers)} headers compiled, {len(faults)} batches failed", sep="\n", flush=True
        )
        good &= bool(headers) and not faults
    for what, total in (+total_in_all).items():
        print(f"in all: {covered_in_all[what] / total:.1%} of {total} {what} have a header (target {TARGET:.0%})")
        good &= covered_in_all[what] >= TARGET * total
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
