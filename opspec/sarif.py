"""The frame of SARIF 2.1.0, which code-review tools and editors read."""

from collections.abc import Sequence
from importlib.metadata import version
from urllib.parse import quote

Json = dict[str, object]


def log(rules: Sequence[Json], results: Sequence[Json], errors: Sequence[str]) -> Json:
    """`errors` are the messages about files that could not be read."""
    notifications = [{"level": "error", "message": {"text": error}} for error in errors]
    run = {
        "tool": {"driver": {"name": "opspec", "version": version("opspec"), "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def location(path: str, region: dict[str, int]) -> Json:
    return {"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": region}}
