"""Choose the writers for a format and a kind of spec."""

from pathlib import Path

from opspec.cases.case import Suite
from opspec.conformance.formats import atk, op_api, op_host, ttk
from opspec.conformance.formats.cmake import Build
from opspec.conformance.formats.harness import Harness, harness_of
from opspec.conformance.formats.output import Output, nothing
from opspec.conformance.layout import layout_of
from opspec.errors import OpspecError
from opspec.sources.find import operator_folder
from opspec.tree.root import find_root


def outputs_of(suite: Suite, format_name: str, style: str | None) -> list[Output]:
    """With the paths of files relative to the root of the spec's tree."""
    folder = operator_folder(Path(suite.spec.doc))
    root = find_root(folder)
    try:
        outputs = render(suite, format_name, harness_of(root, style))
    except OpspecError as error:
        return [nothing("unreadable sources", suite.cases, str(error))]
    for output in outputs:
        place = folder.relative_to(root)
        output.files = {(place / name).as_posix(): text for name, text in output.files.items()}
        output.unbuilt = {(place / name).as_posix(): advice for name, advice in output.unbuilt.items()}
    return outputs


def render(suite: Suite, format_name: str, harness: Harness) -> list[Output]:
    folder = operator_folder(Path(suite.spec.doc))
    if suite.spec.layer == "aclnn":
        if format_name == "gtest":
            return [op_api.write_op_api(suite, harness, Build(find_root(folder), folder))]
        return [ttk.write_aclnn(suite) if format_name == "ttk" else atk.write_atk(suite)]
    kind = "graph-mode operators"
    if format_name == "atk":
        return [nothing(kind, suite.cases, "ATK tests aclnn APIs alone")]
    layout = layout_of(suite.spec)
    if layout is None:
        return [nothing(kind, suite.cases, "the operator has no definition to give the order of its parameters")]
    if format_name == "ttk":
        return [ttk.write_kernel(suite, layout)]
    build = Build(find_root(folder), folder)
    return [write(suite, layout, harness, build) for write in (op_host.write_tiling, op_host.write_infershape)]
