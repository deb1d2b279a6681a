from collections import Counter

from checks.mutation import __main__ as mutation
from opspec.cases.generate import generate
from tests.specs import make_spec

SPEC = make_spec("x n:int", "dtype(x) in {float32, int8}", "n > 0 implies rank(x) <= 3", "n <= 9", "n <= 20")


def results():
    return Counter((outcome.mutant.fault, outcome.result) for outcome in mutation.mutate(SPEC, seed=0))


def test_the_suite_catches_every_kind_of_fault_and_a_redundant_check_is_harmless():
    found = results()
    assert {fault for fault, result in found if result == "caught"} == {
        "check dropped", "bound off by one", "dtype added", "dtype removed", "condition inverted",
    }  # fmt: skip
    assert [key for key in found if key[1] == "missed"] == []
    assert found["check dropped", "harmless"] == 1


def test_a_thin_suite_is_found_out(monkeypatch):
    suite = generate(SPEC)
    monkeypatch.setattr(mutation, "generate", lambda spec, socs, exhaustive: type(suite)(spec, suite.cases[:1]))
    assert results()["check dropped", "missed"] == 5
