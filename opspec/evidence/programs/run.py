"""One run of a test or an example: the calls that it makes, and what it expects of them."""

from collections.abc import Callable
from dataclasses import dataclass

from opspec.evidence.binding import Bound
from opspec.evidence.collector import Collector
from opspec.evidence.model import Kind
from opspec.sources.cann.run import HostRun
from opspec.sources.language.run import Code, Frame
from opspec.sources.language.values import CURRENT, Exhausted, Undecided, Unknown, Value

PATIENCE = 150  # the steps that a loop may take without making a call; longer loops fill or print data
_MAX_STEPS = 30_000  # of a run, beyond its patience
_STEPS_FOR_A_FAILURE = 10


@dataclass
class Attempt:
    """A call, with its arguments as they were when it was made."""

    kind: Kind
    line: int
    bind: Callable[[Collector], Bound]
    products: tuple[str, ...] = ()
    succeeds: bool | None = None  # None until the test says
    code: int | None = None


class Status(Unknown):
    """What a call returns. The test's assertion on it tells what the test expects."""

    def __init__(self, attempt: Attempt, success: int = 0) -> None:
        super().__init__("the status of a call is tested")
        self.attempt, self.success = attempt, success

    def expect(self, value: Value, equal: bool) -> None:
        attempt = self.attempt
        if attempt.succeeds is not None or not isinstance(value, int):
            return
        if equal:
            attempt.succeeds = value == self.success
            attempt.code = int(value) if value and attempt.kind == "op_api" else None
        elif value == self.success or attempt.kind != "op_api":  # Graph mode has, in practice, one way to fail.
            attempt.succeeds = value != self.success


class Skipped(Exception):
    """The test skips itself."""


class Finished(Exception):
    """A program has made its last call."""


class _TooLong(Exception):
    """Ends a run, whereas an `Undecided` ends one statement."""


class ProgramRun(HostRun):
    """It never guesses which way a test of an unknown value goes: see `recovery`."""

    max_length = 2048  # Longer containers hold a tensor's data, which is not needed.

    def __init__(self, collector: Collector, product: str | None = None, patience: int = PATIENCE) -> None:
        super().__init__(product=product)
        self.collector = collector
        self.attempts: list[Attempt] = []
        self.passed_over: list[str] = []  # why each statement that could not be followed was left
        self.name = ""  # of the test
        self.skipped = False
        self.parameter: Value = None  # of a parameterised test
        self.last_call = 0  # its line, in a program that makes all its calls in `main`; what follows is not run
        self._patience = patience
        self._loops: list[int] = []  # for each loop in progress, the steps that it has taken since the last call

    def perform(self, action: Callable[[], Value]) -> "ProgramRun":
        """Run code as far as it goes."""
        try:
            self.execute(action)
        except Undecided as error:
            self.pass_over(str(error))
        except Skipped:
            self.skipped = True
        except Finished:
            pass
        except _TooLong:
            self.passed_over.insert(0, "the code takes too many steps")
        return self

    def pass_over(self, cause: str) -> None:
        self.passed_over.append(f"{self.site.path.name}:{self.site.line}: {cause}")

    def assume(self, unknown: Unknown, number: int, likely: bool) -> bool:
        raise Undecided(unknown.cause)

    def step(self) -> None:
        self.steps += 1
        if self.steps + len(self.passed_over) * _STEPS_FOR_A_FAILURE > self._patience + _MAX_STEPS:
            raise _TooLong
        self._spend(1)
        if self._loops and self._loops[-1] > self._patience:
            raise Exhausted("a loop is too long")

    def _spend(self, steps: int) -> None:
        if self._loops:
            self._loops[-1] += steps

    def loop(self, code: Code, frame: Frame) -> Value:
        self._loops.append(0)
        try:
            return code(frame)
        finally:
            self._spend(min(self._loops.pop(), self._patience // _STEPS_FOR_A_FAILURE))

    def has_finished(self) -> bool:
        return 0 < self.last_call < self.site.line and len(self.stack) == 1 and not self._loops

    def attempt(self, kind: Kind, bind: Callable[[Collector], Bound], products: tuple[str, ...] = ()) -> Attempt:
        """A test's call is placed at the statement of its own body, and an example's where it is made."""
        sites = [site for site in (*self.stack[1:], self.site) if site.path == self.collector.path]
        line = sites[-1 if kind == "example" else 0].line if sites else 1
        self._loops = [0] * len(self._loops)
        self.attempts.append(Attempt(kind, line, bind, products))
        return self.attempts[-1]


def current() -> ProgramRun:
    run = CURRENT.get()
    assert isinstance(run, ProgramRun)
    return run
