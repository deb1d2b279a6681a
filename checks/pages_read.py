"""How many of the pages that describe parameters give a spec, and whether the rest give a diagnostic.

    python -m checks.pages_read TREE...

A page describes parameters if its raw text has a parameter table, an OpType grid or parameter bullets. That is decided
here by patterns of their own, so that a page which the reader overlooks still counts.
"""

import argparse
import re
import sys
from pathlib import Path

from opspec.extract.page import read_page
from opspec.files import read_exact_text

TARGET = 0.99
DESCRIBES_PARAMETERS = re.compile(
    r"(?:<t[hd][^<>]*>|\|)[\s*]*参数名?[\s*]*(?:</t[hd]>|\|)|\(OpType\)|^\s*[-*] \w+\s*[(（][^()（）\n]*计算输[入出]",
    re.MULTILINE,
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    pages = with_spec = silent = 0
    for tree in parser.parse_args().trees:
        for path in sorted(tree.rglob("*.md")):
            relative = path.relative_to(tree)
            text = read_exact_text(path)
            # The guides under a tree's own `docs` show tables as examples.
            if len(relative.parts) < 3 or relative.parts[0] == "docs" or not DESCRIBES_PARAMETERS.search(text):
                continue
            page = read_page(text, relative.as_posix())
            pages += 1
            if any(spec.params for spec in page.specs):
                with_spec += 1
            else:
                silent += not page.diagnostics
                print(f"{path}: {page.diagnostics[0].message if page.diagnostics else 'no spec and NO DIAGNOSTIC'}")
    print(f"{with_spec} of {pages} pages give a spec ({with_spec / max(pages, 1):.2%})")
    print(f"{silent} of the rest give no diagnostic")
    return int(with_spec < TARGET * pages or silent > 0)


if __name__ == "__main__":
    sys.exit(main())
