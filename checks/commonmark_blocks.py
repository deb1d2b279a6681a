"""Compare the blocks of `opspec.document` with those of markdown-it-py, a CommonMark parser, on whole trees.

    python -m checks.commonmark_blocks TREE... [-v]

The two are meant to differ only where CommonMark loses what the author wrote; `-v` lists each difference.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from opspec.document.nodes import Block, Fence, Item, Table
from opspec.document.parse import Document
from opspec.files import read_text

TARGET = 0.99
Landmark = tuple[int, str, int]  # line, kind, and a heading's level, a table's rows or another block's depth in lists

_COMMONMARK = MarkdownIt("commonmark").enable("table").disable("inline")


def our_landmarks(text: str) -> set[Landmark]:
    document = Document(text)
    found = {(heading.line, "heading", heading.level) for heading in document.headings}
    return found.union(*(_nested_landmarks(section.blocks, 0) for section in document.sections))


def _nested_landmarks(blocks: list[Block], depth: int) -> Iterator[Landmark]:
    for block in blocks:
        if isinstance(block, Item):
            yield block.line, "item", depth
            yield from _nested_landmarks(block.children, depth + 1)
        elif isinstance(block, Fence):
            yield block.line, "fence", depth
        elif isinstance(block, Table) and block.syntax == "pipe":
            yield block.line, "table", len(block.rows)


def commonmark_landmarks(text: str) -> set[Landmark]:
    found = set()
    depth = 0
    for token in _COMMONMARK.parse(text):
        first, after = token.map or (0, 0)
        if token.type == "heading_open":
            found.add((first + 1, "heading", int(token.tag[1])))
        elif token.type == "table_open":
            found.add((first + 1, "table", after - first - 1))
        elif token.type in ("fence", "list_item_open"):
            found.add((first + 1, "fence" if token.type == "fence" else "item", depth))
        if token.type.startswith("list_item"):
            depth += token.nesting
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true")
    args = parser.parse_args()
    same = total = 0
    for path in sorted(path for tree in args.trees for path in tree.rglob("*.md")):
        text = read_text(path)
        ours, theirs = our_landmarks(text), commonmark_landmarks(text)
        same += len(ours & theirs)
        total += len(ours | theirs)
        for landmark in sorted(ours ^ theirs) if args.verbose else ():
            line, kind, measure = landmark
            print(f"{path}:{line}: {kind} {measure} only in {'opspec' if landmark in ours else 'CommonMark'}")
    print(f"{same:,} of {total:,} headings, list items, fences and pipe tables agree ({same / max(total, 1):.2%})")
    return int(same < TARGET * total)


if __name__ == "__main__":
    sys.exit(main())
