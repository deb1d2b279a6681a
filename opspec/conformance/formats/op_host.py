"""gtest files for the tiling and the shape inference of graph-mode operators."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from opspec.cases.case import Case, Suite
from opspec.catalog.series import build_ids
from opspec.conformance.descriptions import Oracle, hiding, short_soc_name, tensors_in, without
from opspec.conformance.formats.cmake import Build
from opspec.conformance.formats.graph_node import Node, node_of, visible_arguments
from opspec.conformance.formats.gtest import Body, braced, gtest_file
from opspec.conformance.formats.harness import Harness
from opspec.conformance.formats.output import Inexpressible, Output, builds_of, require_fault, safe_name
from opspec.conformance.layout import Layout
from opspec.cpp.spelling import literal, snake_case
from opspec.spec.call import Tensor

# A build fixes the product, and compiles the tests in that product's folder. Each folder gets its first product.
_ARCH_FOLDERS = {"arch35": ("ascend950",), "arch22": ("ascend910b", "ascend910_93", "ascend310p")}
_COMPILE_INFO = [
    "protected:",
    "    // The context needs one, and its type is the operator's own; the platform's figures are passed beside it.",
    "    uint64_t compileInfo[512] = {};",
]


def write_tiling(suite: Suite, layout: Layout, harness: Harness, build: Build) -> Output:
    output, oracle = Output("tiling gtest"), Oracle(suite.spec)
    tiled = {build for case in suite.cases if case.soc for build in build_ids(case.soc)} & set(
        layout.definition.products
    )
    folders = {next((soc for soc in socs if soc in tiled), ""): arch for arch, socs in _ARCH_FOLDERS.items()}

    def body(case: Case) -> Body:
        builds = builds_of(oracle, case)
        if tiled.isdisjoint(builds):
            raise Inexpressible("the definition has no AI Core kernel for the product")
        if folders.keys().isdisjoint(builds):
            raise Inexpressible("the product has no test folder of its own")
        require_fault(
            oracle,
            case,
            visible_arguments(oracle.spec, layout, case),
            "the fault is in something that tiling is not told",
        )
        node = node_of(layout, case, harness)
        soc = next(each for each in builds if each in folders)
        product = [literal(short_soc_name(harness.soc_version(soc).lower()))] if harness.tiling_takes_product else []
        return [
            *_para("TilingContextPara", node, harness, "compileInfo", *product),
            "TilingInfo info;",
            f"EXPECT_{'TRUE' if case.expect == 'ok' else 'FALSE'}(ExecuteTiling(para, info));",
        ]

    tests = output.express(suite.cases, body)
    name = f"{snake_case(layout.definition.name)}_opspec"
    for soc, arch in folders.items():
        if own := [test for test in tests if soc in build_ids(test[0].soc or "")]:
            fixture = f"{name}_{safe_name(soc)}_tiling"
            preamble = _preamble(harness, "tiling_case_executor.h", fixture, _COMPILE_INFO)
            above = build.folder_for("TILING")
            folder, file = f"{above}/{arch}", f"test_{name}_tiling.cpp"
            # A test that names its product is right in any build.
            if harness.tiling_takes_product and not build.collects("TILING", folder):
                folder, file = above, f"test_{fixture}.cpp"
            output.add_test(build, "TILING", folder, file, gtest_file(suite.spec, fixture, preamble, own))
    return output


def write_infershape(suite: Suite, layout: Layout, harness: Harness, build: Build) -> Output:
    output = Output("shape inference gtest")
    oracle = Oracle(suite.spec)
    reasons: dict[object, str] = {}  # Why a call that comes again is left out.

    def body(case: Case) -> Body:
        call = case.expect, *case.args.values()
        if call in reasons:
            raise Inexpressible(reasons[call])
        reasons[call] = "the same call is written for another product"
        try:
            return _infershape_body(oracle, layout, harness, case)
        except Inexpressible as reason:
            reasons[call] = str(reason)
            raise

    if tests := output.express(suite.cases, body):
        name = f"{snake_case(layout.definition.name)}_opspec_infershape"
        preamble = _preamble(harness, harness.infershape_header, name)
        text = gtest_file(suite.spec, name, preamble, tests)
        output.add_test(build, "INFERSHAPE", build.folder_for("INFERSHAPE"), f"test_{name}.cpp", text)
    return output


def _infershape_body(oracle: Oracle, layout: Layout, harness: Harness, case: Case) -> Body:
    outputs = [param.name for param in oracle.spec.params if param.role == "output"]
    visible = hiding(oracle.spec, visible_arguments(oracle.spec, layout, case), outputs)
    visible = without(visible, "storage_shape")
    require_fault(oracle, case, visible, "the fault is in something that shape inference is not told")
    if case.expect == "invalid" and not oracle.forbids(visible, None):
        raise Inexpressible("shape inference has no product")
    node = node_of(layout, case, harness, for_tiling=False)
    if case.expect != "ok":
        return [*_para("InfershapeContextPara", node, harness), "ExecuteTestCase(para, ge::GRAPH_FAILED);"]
    shapes = ", ".join(f"std::vector<int64_t>{braced(shape)}" for shape in _stated_shapes(oracle, layout, case))
    return [*_para("InfershapeContextPara", node, harness), f"ExecuteTestCase(para, ge::GRAPH_SUCCESS, {{{shapes}}});"]


def _stated_shapes(oracle: Oracle, layout: Layout, case: Case) -> Iterator[tuple[int, ...]]:
    """The shapes of the leading outputs, as far as the page leaves no choice; the case only guesses the others."""
    inputs = {position.param for position in layout.inputs}
    visible = visible_arguments(oracle.spec, layout, case)
    for position in layout.outputs:
        argument = position.argument(case.args)
        for index, tensor in enumerate(tensors := list(tensors_in(argument))):
            for shape in _neighbours(tensor) if position.param not in inputs else ():
                other = replace(tensor, shape=shape, data=None)
                changed = (*tensors[:index], other, *tensors[index + 1 :]) if isinstance(argument, tuple) else other
                if not oracle.forbids(visible | {position.param or "": changed}, None):
                    return
            yield tensor.shape or ()


def _neighbours(tensor: Tensor) -> Iterator[tuple[int, ...]]:
    shape = tensor.shape or ()
    yield (*shape, 1)
    for axis, dim in enumerate(shape):
        yield (*shape[:axis], *shape[axis + 1 :])
        yield from ((*shape[:axis], other, *shape[axis + 1 :]) for other in (dim - 1, dim + 1) if other >= 0)


def _preamble(harness: Harness, executor: str, fixture: str, members: Sequence[str] = ()) -> list[str]:
    opening = f"class {fixture} : public testing::Test {{"
    declaration = [opening, *members, "};"] if members else [opening + "};"]
    before = ['#include "graph/ascend_string.h"', "using ge::AscendString;"] if harness.needs_string_type else []
    return [*before, f'#include "{executor}"', "", *declaration]


def _para(para: str, node: Node, harness: Harness, *extra: str) -> Body:
    """The lists are typed variables, as bare braces would fit several of the constructors."""
    lines = list(node.constants)
    for element, name, items in (
        ("TensorDescription", "inputs", node.inputs),
        ("TensorDescription", "outputs", node.outputs),
        ("OpAttr", "attrs", node.attrs),
    ):
        opening = f"std::vector<gert::{para}::{element}> {name}"
        lines += [f"{opening} = {{", *(f"    {item}," for item in items), "};"] if items else [f"{opening};"]
    counts = [f"std::vector<uint32_t>{braced(each)}" for each in (node.input_counts, node.output_counts)]
    rest = ", ".join(["attrs", *(counts if harness.counts_instances else ()), *extra])
    return [*lines, f"gert::{para} para({node.op_type}, inputs, outputs,", f"    {rest});"]
