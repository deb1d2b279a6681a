"""Puts calls to a page and to its wrapper, and keeps both answers."""

import json
from functools import cache, cached_property, partial
from typing import NamedTuple

import msgspec

from opspec.audit.finding import Witness
from opspec.errors import OpspecError
from opspec.sources.cann.run import current
from opspec.sources.language.library import Call, Hook, Library
from opspec.sources.language.numbers import I32
from opspec.sources.language.values import Site, Term, Unknown, Value
from opspec.spec.call import Arguments
from opspec.spec.model import OpSpec, Rule
from opspec.validate.arguments import ArgumentReader
from opspec.validate.calls import without_data
from opspec.validate.checker import Checker
from opspec.validate.descriptions import describe
from opspec.wrapper.calls import as_in_code
from opspec.wrapper.engine import Wrapper
from opspec.wrapper.outcome import Outcome
from opspec.wrapper.rejections import Rejection

_MAX_STEPS = 5_000  # More than this is a loop over a large dim, or very many paths.
_STEPS_PER_CALL = 20  # About what it costs to make a call and to start on it.
_ENFORCED = "opspec"  # among an outcome's kernels, once the generated check has been passed


def _generated_check(call: Call) -> Value:
    """It agrees with the page, so only what the wrapper does besides is of interest."""
    last = call.arguments[-1] if call.arguments else None
    mode = last.name if isinstance(last, Term) else getattr(type(last), "__name__", "")
    if not (mode.endswith("LOG_ONLY") or (mode.endswith("OnFailure") and last == 1)):
        current().kernels.append(_ENFORCED)
    return I32(0)


def _hook(name: str) -> Hook | None:
    return _generated_check if name.lstrip(":").startswith("opspec::Check") else None


LIBRARY = Library(hooks=(_hook,))


class Trial(NamedTuple):
    soc: str | None
    args: Arguments
    broken: tuple[Rule, ...]  # on the page
    outcome: Outcome

    @property
    def reaches_generated_code(self) -> bool:
        """The build generates an `aclnnInner…` function for an operator, and its checks are out of view."""
        return any("aclnnInner" in kernel for kernel in self.outcome.kernels)

    @property
    def accepted(self) -> bool:
        return self.outcome.kind == "accepted"

    @property
    def rejected(self) -> bool:
        """By a check that the arguments settle."""
        last = self.outcome.comparisons[-1:] if self.outcome.pending else ()
        return self.outcome.kind == "rejected" and not any(isinstance(each.result, Unknown) for each in last)

    @property
    def agreed(self) -> bool:
        """Both sides take it, and the wrapper went all the way."""
        return self.accepted and not self.broken and not self.outcome.shortcut

    @property
    def switched(self) -> bool:
        return _ENFORCED in self.outcome.kernels

    @property
    def witness(self) -> Witness:
        return Witness(self.soc, msgspec.json.encode(self.args).decode())


class Bench:
    def __init__(self, spec: OpSpec, wrapper: Wrapper) -> None:
        self.spec, self.wrapper = spec, wrapper
        wrapper.max_steps = _MAX_STEPS
        self.checker = cache(partial(Checker, spec))
        self._reader = ArgumentReader(spec)
        self._trials: dict[object, Trial] = {}
        self._outcomes: dict[object, Outcome] = {}  # on other products, which the wrapper did not tell apart

    def __len__(self) -> int:
        return len(self._trials)

    @property
    def effort(self) -> int:
        """What has been spent so far, in plain calls. One call of a large wrapper counts as many."""
        return len(self._trials) + self.wrapper.steps // _STEPS_PER_CALL

    @property
    def trials(self) -> list[Trial]:
        return list(self._trials.values())

    @cached_property
    def rejections(self) -> dict[Site, Rejection]:
        return {each.site: each for each in self.wrapper.rejections()}

    def put(self, soc: str | None, args: Arguments) -> Trial:
        """Neither a wrapper nor a generated check sees the contents of a tensor, so those are dropped."""
        args = {name: without_data(argument) for name, argument in args.items()}
        key = soc, *args.values()
        if (trial := self._trials.get(key)) is None:
            if (outcome := self._outcomes.pop(key, None)) is None:
                outcome = self._run(soc, args)
                others = (other for other in self.spec.targets if other != soc and self.wrapper.alike(soc, other))
                self._outcomes.update({(other, *key[1:]): outcome for other in others})
            trial = self._trials[key] = Trial(soc, args, tuple(self.checker(soc).broken(args)), outcome)
        return trial

    def read(self, witness: Witness) -> Arguments | None:
        try:
            return self._reader.read(json.loads(witness.args))
        except OpspecError:
            return None

    def replays(self, trial: Trial) -> bool:
        """Whether `opspec check` gives the same two answers for the call as it is printed."""
        try:
            given = json.loads(trial.witness.args)
            broken = tuple(self.checker(trial.soc).broken(self._reader.read(given)))
            outcome = self._run(trial.soc, {name: describe(given[name]) for name in given})
        except OpspecError:
            return False
        return (broken, outcome.kind) == (trial.broken, trial.outcome.kind)

    def _run(self, soc: str | None, args: Arguments) -> Outcome:
        try:
            return self.wrapper.run(as_in_code(args, self.spec, self.wrapper), soc, trace=True)
        except OpspecError as error:
            return Outcome("undecided", None, self.wrapper.site, str(error))
