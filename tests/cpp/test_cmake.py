"""The CMake function, on names that CMake's lists and globs misread."""

import shutil

import pytest

from tests.cpp.test_ops import OPS, cmake

PROJECT = """cmake_minimum_required(VERSION 3.16)
project(demo NONE)
include("{module}")
opspec_generate_checks(checks PAGES "{pages}" other)
"""


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
@pytest.mark.parametrize(
    ("folder", "pages"), [("ops/a;b", "ops"), ("a;b", "a;b"), ("a;b", "a;b/README.md"), ("a[1]", "a[1]")]
)
def test_headers_follow_pages_in_an_oddly_named_folder(tmp_path, folder, pages):
    source, build = tmp_path / "source", tmp_path / "build"
    page = shutil.copytree(OPS / "index/sparse_segment_mean", source / folder) / "README.md"
    shutil.copytree(OPS / "optim/apply_ftrl", source / "other")
    (source / "CMakeLists.txt").write_text(PROJECT.format(module=OPS.parent / "opspec/cpp/opspec.cmake", pages=pages))
    cmake("-S", source, "-B", build)
    cmake("--build", build, "--target", "checks_generate")
    header = build / "checks/sparse_segment_mean_check.h"
    before = header.read_text("utf-8")
    page.write_text(page.read_text("utf-8").replace("维度至少为1", "维度至少为2"), "utf-8")
    cmake("--build", build, "--target", "checks_generate")
    assert header.read_text("utf-8") != before
