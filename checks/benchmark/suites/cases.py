"""`opspec gen tests --format jsonl`."""

from checks.benchmark.harness import Bench


def run(bench: Bench) -> None:
    timings = bench.sweep("gen tests as JSON Lines, cold", lambda path: ["gen", "tests", path, "--format", "jsonl"])
    main = next(iter(bench.trees))
    bench.target(f"gen tests, seconds for {main}", timings[main].wall, at_most=60)
