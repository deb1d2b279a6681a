"""Checks the call that each aclnn page's own example program makes against the spec of that page.

An example is meant to run, so a rejection is either a misread sentence or a page that disagrees with itself. Unlike
the answer keys, examples cover nearly every API. Needs full checkouts, which hold the listings:

    python -m checks.example_calls [-v] TREE...
"""

import argparse
import re
from contextlib import suppress
from pathlib import Path

from opspec.catalog.dtypes import dtype_named
from opspec.catalog.formats import format_named
from opspec.catalog.products import PRODUCTS
from opspec.errors import OpspecError
from opspec.extract.page import read_page
from opspec.spec.call import Scalar, Tensor, Unknown
from opspec.validate.arguments import ArgumentReader
from opspec.validate.checker import Checker

COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
VECTOR = re.compile(r"vector<int64_t>\s+(\w+)\s*=?\s*\{([^{}]*)\}")
PLAIN = re.compile(r"\b(?:u?int\d*(?:_t)?|float|double|bool|char\s*\*|aclDataType)\s*(\w+)\s*=\s*([^;]+);")
TENSOR = re.compile(
    r"CreateAclTensor\w*(?:<[^>]*>)?\(\s*[^,]+,\s*(\w+),\s*[^,]+,\s*(?:aclDataType::)?(ACL_\w+),\s*&(\w+)\s*\)"
)
SCALAR = re.compile(r"(\w+)\s*=\s*aclCreateScalar\(&(\w+),\s*(?:aclDataType::)?(ACL_\w+)\)")
ARRAY = re.compile(r"(\w+)\s*=\s*aclCreateIntArray\((\w+)\.data\(\),\s*(\d+|\2\.size\(\))\)")


def literal(text, known):
    text = text.strip().removeprefix("aclDataType::")
    if text in known:
        return known[text]
    if text in ("true", "false", "nullptr"):
        return {"true": True, "false": False, "nullptr": None}[text]
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if re.fullmatch(r"-?[\d.]+(e-?\d+)?f?", text):
        return float(text.rstrip("f"))
    return text[1:-1] if re.fullmatch(r'"[^"]*"', text) else Unknown()


def variables(program):
    """What the program's plain declarations give; anything else stays unknown."""
    known = {}
    for name, value in PLAIN.findall(program):
        known[name] = literal(value, known)
    for name, items in VECTOR.findall(program):
        numbers = tuple(literal(item, known) for item in items.split(",") if item.strip())
        known[name] = numbers if all(type(number) is int for number in numbers) else Unknown()
    formats = {format_named(word) for word in re.findall(r"ACL_FORMAT_\w+", program)}
    layout = formats.pop() if len(formats) == 1 else None
    for shape, dtype, name in TENSOR.findall(program):
        dims = known.get(shape)
        known[name] = Tensor(dims if isinstance(dims, tuple) else None, dtype_named(dtype), layout)
    for name, value, dtype in SCALAR.findall(program):
        if type(known.get(value)) in (int, float):
            known[name] = Scalar(known[value], dtype_named(dtype))
    for name, source, count in ARRAY.findall(program):
        if isinstance(known.get(source), tuple):
            known[name] = known[source][: int(count) if count.isdigit() else None]
    return known


def example_arguments(spec, page):
    for listing in page.split("```")[1::2]:
        program = COMMENT.sub("", listing)
        call = re.search(rf"=\s*{spec.name}GetWorkspaceSize\(([^;]*)\);", program)
        if call and len(given := call[1].split(",")[:-2]) == len(spec.params):
            known = variables(program[: call.start()])
            with suppress(OpspecError):  # an argument that is built in a way that is not followed here
                return ArgumentReader(spec).read([literal(text, known) for text in given])
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list each rejection")
    options = parser.parse_args()
    total = accepted = 0
    for path in sorted(path for tree in options.trees for path in tree.rglob("aclnn*.md")):
        page = path.read_text("utf-8")
        for spec in read_page(page, path.as_posix(), PRODUCTS).specs:
            if arguments := example_arguments(spec, page):
                # An example does not say which product it is for, so one that takes it is enough.
                verdicts = [Checker(spec, soc).check(arguments) for soc in spec.supported or [None]]
                best = min(verdicts, key=lambda verdict: len(verdict.violations))
                total += 1
                accepted += best.status == "ok"
                if options.verbose:
                    for violation in best.violations[:2]:
                        print(f"{path}:{violation.line}: {violation.message}")
    print(f"{accepted} of {total} example calls accepted ({accepted / total:.1%})")


if __name__ == "__main__":
    main()
