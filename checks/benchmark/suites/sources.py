"""`opspec new` and the `drift` rules, which read operators' C++."""

from checks.benchmark.harness import OPSPEC, Bench


def run(bench: Bench) -> None:
    definitions = sorted(bench.tree.rglob("*_def.cpp"), key=lambda path: (path.stat().st_size, path))
    if not definitions:
        bench.skip("new", "the tree has no definitions")
        return
    bench.command("new, one definition", [OPSPEC, "new", "--stdout", definitions[len(definitions) // 2]])
    bench.command("new, every definition", [OPSPEC, "new", "--stdout", *definitions])
    bench.command("lint --select drift, cold", [OPSPEC, "lint", "--select", "drift"])
    bench.command("lint --select drift, warm", [OPSPEC, "lint", "--select", "drift"], warm=True)
