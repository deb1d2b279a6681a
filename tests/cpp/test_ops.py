"""The wrappers in `ops/`, built by their own CMakeLists.txt with the shipped CMake function."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from checks.cpp_headers import STANDINS
from opspec.cpp.compiler import UPSTREAM_WARNINGS, compile_cpp
from tests.cpp.building import PROGRAMS

OPS = Path(__file__).parents[2] / "ops"


def cmake(*words, fails=False):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["cmake", *words], env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False
    )
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stdout


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_the_wrappers_follow_their_pages(tmp_path):
    ops, build = shutil.copytree(OPS, tmp_path / "算子 ops"), tmp_path / "build"
    settings = {
        "CANN_INCLUDE_DIRS": STANDINS,
        "CMAKE_CXX_FLAGS": " ".join(UPSTREAM_WARNINGS),
        "CMAKE_UNITY_BUILD": "ON",
    }
    cmake("-S", ops, "-B", build, *(f"-D{name}={value}" for name, value in settings.items()))
    cmake("--build", build)
    compile_cpp(["-I", STANDINS, "-I", ops, "-c", PROGRAMS / "ops.cpp", "-o", tmp_path / "main.o"])

    def failures():
        compile_cpp([tmp_path / "main.o", *build.glob("CMakeFiles/op_*.dir/**/*.o"), "-o", tmp_path / "program"])
        done = subprocess.run([tmp_path / "program"], capture_output=True, text=True, check=False)
        assert done.returncode == len(done.stdout.splitlines())
        return done.stdout

    assert failures() == ""

    page = ops / "activation/log_softmax_grad/docs/aclnnLogSoftmaxBackward.md"
    page.write_text(page.read_text("utf-8").replace("1-8", "3-8"), "utf-8")
    rebuilt = [line for line in cmake("--build", build).splitlines() if "Building" in line]
    assert len(rebuilt) == 1
    assert "the rank of gradOutput must be between 3 and 8; got 2" in failures()


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
def test_a_page_that_no_call_can_obey_stops_the_build(tmp_path):
    page = shutil.copytree(OPS / "index/sparse_segment_mean", tmp_path / "op") / "README.md"
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(demo NONE)\n"
        'include("${MODULE}")\nopspec_generate_checks(checks PAGES op)\n'
    )
    configure = ("-S", tmp_path, "-B", tmp_path / "build", f"-DMODULE={OPS.parent / 'opspec/cpp/opspec.cmake'}")
    build = ("--build", tmp_path / "build", "--target", "checks_generate")
    cmake(*configure)
    rules = "## 约束说明\n\n- x的最后一维是32的倍数。\n- x的最后一维大于0且小于16。\n"
    page.write_text(page.read_text("utf-8").replace("## 约束说明\n", rules), "utf-8")
    for words in (build, build, configure):  # The second build must not fall back on the old header.
        assert "is refused" in cmake(*words, fails=True)
