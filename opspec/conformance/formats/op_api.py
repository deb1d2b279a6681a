"""gtest files for aclnn wrappers, in the `OP_API_UT` style."""

import os
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path

from opspec.cases.case import Case, Suite
from opspec.catalog.codes import CODE_NAMES
from opspec.conformance.descriptions import Oracle, expected_codes, without
from opspec.conformance.formats.cmake import Build
from opspec.conformance.formats.descs import declaration
from opspec.conformance.formats.gtest import Body, gtest_file
from opspec.conformance.formats.harness import Harness
from opspec.conformance.formats.output import Inexpressible, Output, builds_of, nothing, require_fault, safe_name
from opspec.conformance.prototypes import c_params, tree_has_wrappers, wrapper_of
from opspec.cpp.spelling import identifier, snake_case, string_literal
from opspec.sources.find import operator_folder
from opspec.sources.model import Prototype
from opspec.spec.model import OpSpec
from opspec.wrapper.arguments import with_usual_storage

_KIND = "op_api gtest"
# Those that the stand-in platform of every tree maps to an architecture.
_PRODUCTS = ("ascend950", "ascend910_93", "ascend910b", "ascend310b", "ascend310p", "ascend910")
_HARNESS_HEADERS = ("array_desc.h", "op_api_ut.h", "scalar_desc.h", "tensor_desc.h")
_LOCAL_NAMES = ("ut", "workspaceSize", "make_tuple")


def write_op_api(suite: Suite, harness: Harness, build: Build) -> Output:
    spec = suite.spec
    header = wrapper_of(Path(spec.doc), spec.name)
    # All tests of a tree are one executable, so a file that does not compile would stop the others too.
    if not header and tree_has_wrappers(Path(spec.doc)):
        return nothing(_KIND, suite.cases, "no header of the tree declares the API; generated wrappers are not linked")
    if c_params(spec) is None:
        return nothing(_KIND, suite.cases, "the page's prototype differs from the header's")
    output = Output(_KIND)
    if tests := output.express(suite.cases, _Bodies(spec, harness).body):
        name = f"{snake_case(spec.name)}_opspec"
        folder = build.folder_for("API")
        preamble = [*_includes(spec, header, folder), "", *_fixture(name, harness)]
        output.add_test(build, "API", folder, f"test_{name}.cpp", gtest_file(spec, name, preamble, tests))
    return output


def _includes(spec: OpSpec, header: Prototype | None, folder: str) -> list[str]:
    if header:
        wrapper = Path(os.path.relpath(header.path, operator_folder(Path(spec.doc)) / folder)).as_posix()
    else:
        wrapper = f"aclnnop/{snake_case(spec.name)}.h"
    headers = [*(f"op_api_ut_common/{name}" for name in _HARNESS_HEADERS), "opdev/platform.h", wrapper]
    return [f"#include {string_literal(name)}" for name in headers]


def _fixture(name: str, harness: Harness) -> list[str]:
    if harness.scoped_product:
        return [f"class {name} : public testing::Test {{}};"]
    return [
        f"class {name} : public testing::Test {{",
        "protected:",
        "    void TearDown() override { op::SetPlatformSocVersion(original_); }",
        "",
        "private:",
        "    op::SocVersion original_ = op::GetCurrentPlatformInfo().GetSocVersion();",
        "};",
    ]


class _Bodies:
    """Writes the tests of one API. Most arguments recur from case to case, so each is declared once."""

    def __init__(self, spec: OpSpec, harness: Harness) -> None:
        self._spec = spec
        self._harness = harness
        self._oracle = Oracle(spec)
        variables: list[str] = []
        for param in spec.params:
            variables.append(identifier(param.name, [*_LOCAL_NAMES, *variables]))
        self._declarers = {
            param.name: lru_cache(maxsize=None, typed=True)(partial(declaration, param, variable))
            for param, variable in zip(spec.params, variables, strict=True)
        }
        # The macro joins its two lists, so only outputs that end the prototype can go in the second.
        split = len(variables) - len(list(takewhile(lambda param: param.role == "output", reversed(spec.params))))
        inputs, outputs = ", ".join(variables[:split]), ", ".join(variables[split:])
        self._call = f"auto ut = OP_API_UT({safe_name(spec.name)}, INPUT({inputs}), OUTPUT({outputs}));"

    def body(self, case: Case) -> Body:
        require_fault(self._oracle, case, without(case.args, "data"), "the harness passes no tensor contents")
        if case.expect == "unsupported":
            raise Inexpressible("it is the build, and not the wrapper, that leaves a product out")
        code = min(expected_codes(self._spec, case))
        return [
            *_product_switch(builds_of(self._oracle, case), self._harness),
            *(declare(with_usual_storage(case.args[name])) for name, declare in self._declarers.items()),
            self._call,
            "uint64_t workspaceSize = 0;",
            f"EXPECT_EQ(ut.TestGetWorkspaceSize(&workspaceSize), {CODE_NAMES.get(code, code)});",
        ]


def _product_switch(builds: tuple[str, ...], harness: Harness) -> Body:
    if not builds:
        return []
    soc = builds[0]
    if soc not in _PRODUCTS:
        raise Inexpressible("the harness cannot switch to the product")
    version = f"op::SocVersion::{harness.soc_version(soc)}"
    if harness.scoped_product:
        return [f"op::SocVersionManager product({version});"]
    return [f"op::SetPlatformSocVersion({version});"]
