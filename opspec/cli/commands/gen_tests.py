"""`opspec gen tests`: the conformance cases of specs."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from functools import partial
from typing import NamedTuple

import msgspec

from opspec.cases.case import Suite
from opspec.cases.generate import generate
from opspec.cli import BAD_INPUT, CLEAN
from opspec.cli.inputs import load_inputs
from opspec.cli.options import add_format, add_no_cache, add_paths
from opspec.cli.output import counted, inert, note, progress
from opspec.spec.model import OpSpec
from opspec.tree.workers import parallel_map
from opspec.validate.checker import product_id


class _Generated(NamedTuple):
    """What a worker sends back for one spec."""

    output: bytes
    tally: Counter[str]
    gaps: list[str]


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "text", "jsonl")
    parser.add_argument("--soc", action="append", metavar="PRODUCT", help="only this product (repeatable)")
    parser.add_argument("--seed", type=int, default=0, help="seed of the search (default: %(default)s)")
    parser.add_argument("--pairwise", action="store_true", help="cover each pair of options, not just each option")
    add_no_cache(parser)


def run(args: Namespace) -> int:
    loaded = load_inputs(args.paths, cache=args.cache)
    listed = {soc for spec in loaded.specs for soc in spec.products}
    socs = args.soc and [product_id(soc, listed) for soc in args.soc]
    work = partial(_generate, seed=args.seed, pairwise=args.pairwise, socs=socs, output_format=args.format)
    tally: Counter[str] = Counter()
    for generated in progress(parallel_map(work, loaded.specs), len(loaded.specs), "Generating cases"):
        sys.stdout.buffer.write(generated.output)
        tally += generated.tally
        for gap in generated.gaps:
            note(gap)
    sys.stdout.flush()
    note(_summary(tally, len(loaded.specs)))
    return BAD_INPUT if loaded.errors else CLEAN


def _summary(tally: Counter[str], specs: int) -> str:
    valid, rejected = tally["valid"], tally["rejected"]
    cases = f"{counted(valid + rejected, 'case')} ({valid:,} valid, {rejected:,} rejected) for {counted(specs, 'spec')}"
    uncovered, unsatisfied = counted(tally["uncovered"], "rule"), counted(tally["unsatisfied"], "spec")
    return f"{cases}; {uncovered} with no case, {unsatisfied} with no valid call"


def _generate(spec: OpSpec, *, seed: int, pairwise: bool, socs: list[str] | None, output_format: str) -> _Generated:
    suite = generate(spec, seed=seed, pairwise=pairwise, socs=socs)
    valid = sum(case.expect == "ok" for case in suite.cases)
    tally = Counter(
        valid=valid,
        rejected=len(suite.cases) - valid,
        uncovered=len(suite.uncovered),
        unsatisfied=len(suite.unsatisfied[:1]),
    )
    if output_format == "jsonl":
        return _Generated(msgspec.json.Encoder().encode_lines(suite.cases), tally, _gaps(suite))
    return _Generated(
        inert("".join(f"{case.expect:<11} {case.id}\n" for case in suite.cases)).encode(), tally, _gaps(suite)
    )


def _gaps(suite: Suite) -> list[str]:
    spec = suite.spec
    rules = {rule.id: rule for rule in spec.rules}
    gaps = [
        f"{spec.doc}:{rules[name].line}: {spec.name}: no case breaks {name}: {rules[name].expr}"
        for name in suite.uncovered
    ]
    if suite.unsatisfied:
        products = ", ".join(soc or "any product" for soc in suite.unsatisfied)
        unmet = "; ".join(f"{name}: {rules[name].expr}" for name in suite.conflicts)
        line = rules[suite.conflicts[0]].line
        gaps.append(f"{spec.doc}:{line}: {spec.name}: no valid call on {products}; the nearest breaks {unmet}")
    return gaps
