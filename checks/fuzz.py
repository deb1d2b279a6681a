"""Fuzz one of the three hand-written readers.

    python -m checks.fuzz {tables,clauses,rules} [--seconds 600] [--seed 0]

Each round damages well-formed input and checks what must hold for any input. A failure is printed with its seed.
"""

import argparse
import sys
import time
import traceback

from checks.fuzzers import clauses, rules, tables

FUZZERS = {"tables": tables, "clauses": clauses, "rules": rules}
SLOW_SECONDS = 1.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reader", choices=FUZZERS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0, help="of the first input")
    args = parser.parse_args()
    fuzzer = FUZZERS[args.reader]
    deadline = time.monotonic() + args.seconds
    seed = args.seed
    while time.monotonic() < deadline:
        damaged, started = fuzzer.damaged(seed), time.process_time()
        try:
            fuzzer.check(damaged)
            assert time.process_time() - started < SLOW_SECONDS, "too slow"
        except Exception:
            print(f"seed {seed}: {damaged!r}\n{traceback.format_exc()}")
            return 1
        seed += 1
    print(f"{seed - args.seed:,} inputs, no fault")
    return 0


if __name__ == "__main__":
    sys.exit(main())
