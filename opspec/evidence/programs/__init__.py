"""Tests and examples in C++, run by the interpreter of `opspec.sources` against models of the test harnesses."""
