"""Every rule is held to its own manual page."""

import pytest

from opspec.lint.registry import all_rules

every_rule = pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.name)


def as_saved_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@every_rule
def test_the_bad_example_is_found_however_it_is_saved(rule, lint):
    example = rule.example
    plain, windows = (
        [(found.line, found.column, found.message) for found in lint(text, rule.name, example.path, example.beside)]
        for text in (example.bad, as_saved_on_windows(example.bad))
    )
    assert plain
    assert plain == windows
    assert rule.summary.endswith(".")


@every_rule
def test_the_good_example_is_clean(rule, lint):
    example = rule.example
    assert lint(example.good, rule.name, example.path, {**example.beside, **example.good_beside}) == []


@every_rule
def test_the_fix_is_what_the_rule_declares(rule, lint, fixed):
    example = rule.example
    assert {found.fix for found in lint(example.bad, rule.name, example.path, example.beside)} == {rule.fix}
    if rule.fix:
        options = ["--unsafe-fixes"] if rule.fix == "unsafe" else []
        for saved in (str, as_saved_on_windows):
            assert fixed(saved(example.bad), rule.name, *options, path=example.path) == saved(example.good)
    if rule.fix == "unsafe":
        assert fixed(example.bad, rule.name, path=example.path) == example.bad
