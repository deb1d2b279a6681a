"""How often the wrapper engine gives no verdict, by cause, on the calls that the audit searches with:

    python -m checks.wrappers [--classes] TREE...

These calls reach deep into each wrapper, and all are well-formed, but their right verdicts are not known.
"""

import argparse
import gc
import re
from collections import Counter
from pathlib import Path

from opspec.audit.bench import Bench
from opspec.audit.search import search
from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.tree.loader import load_specs
from opspec.wrapper.engine import Wrappers

_CLASS = re.compile(rb"^\s*class \w+[^;]*\{", re.MULTILINE)
_NO_FAULT = ("is passed by value", "the wrapper takes", "the wrapper has no parameter")  # C could not make the call.


def has_classes(wrapper):
    """Whether the wrapper's own folder defines one."""
    return any(_CLASS.search(path.read_bytes()) for path in wrapper.site.path.parent.glob("*.[ch]*") if path.is_file())


def benches(tree, only_classes):
    wrappers = Wrappers(tree.absolute())
    for spec in load_specs([tree]).specs:
        try:
            wrapper = spec.layer == "aclnn" and wrappers.find(Path(spec.doc).absolute(), spec.name)
        except OpspecError:
            continue
        if wrapper and (has_classes(wrapper) or not only_classes):
            search(bench := Bench(spec, wrapper), [])
            yield bench


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--classes", action="store_true", help="only the wrappers whose folder defines a class")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # as the command line does
    kinds, causes, places = {True: Counter(), False: Counter()}, Counter(), {}
    for tree in options.trees:
        for bench in benches(tree, options.classes):
            counts = kinds[has_classes(bench.wrapper)]
            counts["APIs"] += 1
            for outcome in (trial.outcome for trial in bench.trials):
                if any(words in outcome.message for words in _NO_FAULT) and outcome.kind == "undecided":
                    continue
                counts.update(["calls", outcome.kind])
                if outcome.kind == "undecided":
                    causes[cause := re.sub(r'(?<="storage_shape") for .*', "", outcome.message)] += 1
                    places.setdefault(cause, f"{display_path(outcome.site.path)}:{outcome.site.line}")
    for with_classes, counts in kinds.items():
        share = counts["undecided"] / max(counts["calls"], 1)
        print(f"{'with' if with_classes else 'without'} classes: {share:.2%} undecided; {dict(counts)}")
    for cause, count in causes.most_common():
        print(f"{count:7} {cause} (as at {places[cause]})")


if __name__ == "__main__":
    main()
