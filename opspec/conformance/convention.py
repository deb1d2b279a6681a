"""How TTK calls a reference: an operator's in the order of its definition, and an API's in that of its page."""

from pathlib import Path

from opspec.conformance.layout import Layout, layout_of
from opspec.conformance.results import output_names
from opspec.formula.convention import Convention
from opspec.formula.program import Program
from opspec.sources.find import operator_folder
from opspec.spec.model import OpSpec


def convention_of(spec: OpSpec, layout: Layout | None) -> Convention:
    attrs = [param.name for param in spec.params if param.role == "attr" and spec.layer == "operator"]
    if layout:
        keywords = {position.slot.name: position.param for position in layout.attrs if position.param}
        return Convention(
            layout.definition.path.stem.removesuffix("_def").removesuffix("_aicpu"),
            [position.param for position in layout.inputs],
            keywords | {name: name for name in attrs if name in layout.unplaced},
            {slot.name: slot.default for slot in layout.definition.attrs if slot.default is not None},
            [position.param for position in layout.outputs] or [*output_names(spec)],
        )
    roles = ("input", "inout") if spec.layer == "operator" else ("input", "inout", "attr", "output")
    name = operator_folder(Path(spec.doc)).name if spec.layer == "operator" else spec.name
    positional: list[str | None] = [param.name for param in spec.params if param.role in roles]
    return Convention(name, positional, {name: name for name in attrs}, {}, [*output_names(spec)])


def generated_convention(program: Program) -> Convention:
    """The page's own order, if the definition has no place for something that the page lists."""
    spec = program.spec
    convention = convention_of(spec, layout_of(spec, in_order=True) if spec.layer == "operator" else None)
    given = {*convention.positional, *convention.keywords.values()}
    is_whole = all(param.name in (convention.results if param.role == "output" else given) for param in spec.params)
    return convention if is_whole else convention_of(spec, None)._replace(name=convention.name)
