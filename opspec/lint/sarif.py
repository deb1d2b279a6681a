"""Findings as SARIF 2.1.0, which code-review tools and editors read."""

from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

from opspec.lint.finding import Finding
from opspec.lint.manual import explanation
from opspec.lint.registry import rule_named
from opspec.lint.rule import LintRule

_Json = dict[str, object]


def sarif_log(findings: Sequence[Finding], errors: Sequence[str]) -> _Json:
    """`errors` are the messages about files that could not be read."""
    names = sorted({finding.rule for finding in findings})
    driver = {"name": "opspec", "version": version("opspec"), "rules": [_rule(rule_named(name)) for name in names]}
    notifications = [{"level": "error", "message": {"text": error}} for error in errors]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, names.index(finding.rule)) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(rule: LintRule) -> _Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": explanation(rule)},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, rule_index: int) -> _Json:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": f"{finding.message}: {finding.hint}" if finding.hint else finding.message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": quote(finding.path)}, "region": region}}],
    }
