"""From a finished run to calls, or to the cause why it gave none."""

from collections.abc import Iterable

from opspec.evidence.chips import products_by_folder
from opspec.evidence.collector import Collector
from opspec.evidence.model import Kind, NotRead
from opspec.evidence.programs.run import Attempt, ProgramRun

NO_CALL = "it calls no API, tiling or shape inference"


def report(collector: Collector, runs: Iterable[ProgramRun], kind: Kind, line: int) -> None:
    """One test, with a run for each of its parameters, or one program. It counts as read if any of its calls is."""
    errors, any_read = [], False
    for run in runs:
        obstacle = next(iter(run.passed_over), "")
        if not run.attempts:
            cause = "the test skips itself" if run.skipped else "no call is reached" if obstacle else NO_CALL
            errors.append(NotRead(cause, obstacle))
        for attempt in run.attempts:
            kind = attempt.kind
            try:
                _add(collector, attempt, run.name)
                any_read = True
            except NotRead as error:
                errors.append(NotRead(error.cause, error.detail))  # Its traceback would keep the whole run.
    with collector.case(kind, line):
        if not any_read:
            raise errors.pop(0)


def _add(collector: Collector, attempt: Attempt, name: str) -> None:
    bound = attempt.bind(collector)
    if attempt.succeeds is None:
        raise NotRead("the test does not assert one status")
    products = attempt.products or (() if attempt.kind == "op_api" else products_by_folder(collector.path))
    collector.add(bound, attempt.kind, attempt.line, name, products, succeeds=attempt.succeeds, code=attempt.code)
