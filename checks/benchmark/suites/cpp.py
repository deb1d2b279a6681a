"""`opspec gen cpp`. No other tool generates these checks, so there is no peer."""

from checks.benchmark.harness import Bench


def run(bench: Bench) -> None:
    bench.sweep("gen cpp, cold", lambda path: ["gen", "cpp", path, "-o", bench.fresh_folder()])
    bench.sweep("gen cpp, warm", lambda path: ["gen", "cpp", path, "-o", bench.fresh_folder()], warm=True)
