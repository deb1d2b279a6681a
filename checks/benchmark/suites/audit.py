"""`opspec audit`. No other tool compares pages with wrappers, so there is no peer."""

from checks.benchmark.harness import OPSPEC, Bench


def run(bench: Bench) -> None:
    operator = bench.command("audit, cold, one operator", [OPSPEC, "audit", bench.page.parents[1]])
    bench.target("audit, seconds for one operator", operator.wall, at_most=2)
    main = next(iter(bench.trees))
    cold = bench.sweep("audit, cold", lambda path: ["audit", path])[main]
    warm = bench.command("audit, warm", [OPSPEC, "audit"], warm=True)
    bench.target("audit, seconds cold", cold.wall, at_most=180)
    bench.target("audit, seconds warm", warm.wall, at_most=5)
    bench.target("audit, peak MB of a process", cold.megabytes, at_most=500)
