"""`opspec gen reference`: NumPy references from the formulas of pages."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from opspec.cli import BAD_INPUT, CLEAN, FINDINGS
from opspec.cli.inputs import load_inputs, load_operators
from opspec.cli.options import add_format, add_no_cache, add_output, add_paths
from opspec.cli.output import counted, note, one_line, print_json_lines, progress, warn
from opspec.conformance.convention import generated_convention
from opspec.conformance.formats.export import place_in_tree
from opspec.errors import OpspecError, origin_of
from opspec.files import display_path, read_bytes, relative_path, write_if_changed
from opspec.formula.golden import golden_text
from opspec.formula.nodes import Unread
from opspec.formula.pages import program_for
from opspec.formula.stamp import is_generated
from opspec.sources.find import operator_folder
from opspec.spec.model import OpSpec
from opspec.tree.root import absolute, find_root
from opspec.tree.workers import parallel_map

_FILE = "tests/assets/golden.py"


class _Outcome(NamedTuple):
    spec: OpSpec
    line: int
    cause: str | None = None  # why it is unread


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser, "pages or folders")
    add_format(parser, "text", "jsonl")
    add_output(parser, "the folder, which gets the tree's layout; `-o .` writes into the tree", required=True)
    add_no_cache(parser)


def run(args: Namespace) -> int:
    loaded = load_operators(args.paths, cache=args.cache)
    asked = {(spec.doc, spec.name) for spec in loaded.specs}
    folders = _by_folder(loaded.specs, args)
    tally: Counter[str] = Counter()
    errors = list(loaded.errors)
    place, written = place_in_tree(args.output), set[Path]()
    compiled = progress(parallel_map(_compile, list(folders.values())), len(folders), "Compiling formulas")
    for (text, outcomes), folder in zip(compiled, folders, strict=True):
        file = args.output / f"{relative_path(folder, find_root(folder))}/{_FILE}".removeprefix(place)
        try:
            if text and file in written:
                raise OpspecError(f"{display_path(file)}: two trees have this operator; give each its own -o DIR")
            is_kept = _write(file, text, args.output, tally)
            written.update([file] if text else [])
        except OpspecError as error:
            errors.append(str(error))
            warn(str(error))
            continue
        for outcome in (each for each in outcomes if (each.spec.doc, each.spec.name) in asked):
            tally["unread" if outcome.cause else "compiled"] += 1
            _print(outcome, display_path(file), is_kept, args.format)
    note(_summary(tally, len(asked)))
    return BAD_INPUT if errors else FINDINGS if tally["unread"] else CLEAN


def _by_folder(specs: list[OpSpec], args: Namespace) -> dict[Path, list[OpSpec]]:
    """One file serves all the pages of an operator, so a page brings the others of its folder along."""
    folders: dict[Path, dict[tuple[str, str], OpSpec]] = {operator_folder(Path(spec.doc)): {} for spec in specs}
    named = [absolute(path) for path in args.paths]
    partial = [folder for folder in folders if not any(folder.is_relative_to(path) for path in named)]
    pages = [page for folder in partial for pattern in ("README*.md", "doc*/*.md") for page in folder.glob(pattern)]
    for spec in (*specs, *(load_inputs(pages, cache=args.cache).specs if pages else ())):
        if (folder := operator_folder(Path(spec.doc))) in folders:
            folders[folder].setdefault((spec.doc, spec.name), spec)
    return {folder: sorted(own.values(), key=lambda spec: (spec.doc, spec.line)) for folder, own in folders.items()}


def _compile(specs: list[OpSpec]) -> tuple[str, list[_Outcome]]:
    programs, outcomes = [], []
    for spec in specs:
        try:
            if program := program_for(spec):
                programs.append((program, generated_convention(program)))
                outcomes.append(_Outcome(spec, program.line))
        except Unread as fault:
            outcomes.append(_Outcome(spec, fault.line, fault.cause))
        except Exception as fault:  # A bug that one odd formula reaches must not cost the references of the others.
            outcomes.append(_Outcome(spec, spec.line, f"a bug in opspec ({origin_of(fault)}); please report it"))
    return golden_text(programs) if programs else "", outcomes


def _write(file: Path, text: str, root: Path, tally: Counter[str]) -> bool:
    """Whether a hand-written file stands in the way."""
    exists = file.exists()
    if exists and not is_generated(read_bytes(file).decode("utf-8-sig", "replace").replace("\r\n", "\n")):
        tally["kept"] += bool(text)
        return True
    if text:
        tally["files"] += 1
        tally["changed"] += write_if_changed(file, text, root=root)
    elif exists:
        warn(f"{display_path(file)} is out of date, as its formula can no longer be read; fix that, or delete the file")
    return False


def _print(outcome: _Outcome, file: str, is_kept: bool, output_format: str) -> None:
    spec, line, cause = outcome
    if output_format == "jsonl":
        status = "unread" if cause else "compiled"
        written = None if cause or is_kept else file
        record = {"doc": spec.doc, "api": spec.name, "status": status, "line": line, "file": written, "cause": cause}
        print_json_lines([record | {"kept": file if is_kept and not cause else None}])
    else:
        result = f"unread: {cause}" if cause else f"compiled; kept the hand-written {file}" if is_kept else file
        print(one_line(f"{spec.doc}:{line}: {spec.name}: {result}"))


def _summary(tally: Counter[str], specs: int) -> str:
    without = specs - tally["compiled"] - tally["unread"]
    formulas = f"{tally['compiled']:,} compiled, {tally['unread']:,} unread, {without:,} without a formula"
    kept = f"; {counted(tally['kept'], 'hand-written file')} kept" if tally["kept"] else ""
    return (
        f"{counted(specs, 'spec')}: {formulas}; {tally['changed']:,} of {counted(tally['files'], 'file')} changed{kept}"
    )
