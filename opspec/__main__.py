"""`python -m opspec`."""

import sys

from opspec.cli import run_program

if __name__ == "__main__":
    sys.exit(run_program())
