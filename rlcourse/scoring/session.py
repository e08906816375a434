"""One run of a saved notebook in a worker, which starts over whenever something takes the process down."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from rlcourse.checks.declaration import Case, Exercise
from rlcourse.checks.outcome import Outcome
from rlcourse.scoring.process import Overran, Stopped, Worker
from rlcourse.scoring.protocol import GoOn, Job, Outcomes, PassedOver, Paused, Request, RunCases, Started
from rlcourse.unattended import MAX_TEXT

# The worker interrupts a slow statement itself. If that is ignored, the worker is killed this much later.
GRACE_SECONDS = 2.0
IMPORT_SECONDS = 20.0  # A first import may have to compile its package.
TOTAL_SECONDS = 180.0  # For all runs of one notebook. On Gradescope's half core, that is 6 of its 10 minutes.
MAX_SKIPPED = 20
MAX_VISITS = 50
INTERFERED = "interfered with the process that runs it."
OUT_OF_TIME = f"was stopped, since the notebook needs more than {TOTAL_SECONDS:g} seconds in all."


@dataclass(frozen=True)
class Place:
    """Where a run pauses: at the notebook's first, second, ... call of one exercise's check."""

    check: str
    visit: int


END = Place("", 1)


@dataclass
class TimeBudget:
    seconds: float = TOTAL_SECONDS


class Session(ExitStack):
    """A context manager. Nothing that student code saw in one session is there in the next."""

    def __init__(
        self, launch: Callable[[], AbstractContextManager[Worker]], job: Job, budget: TimeBudget
    ) -> None:
        super().__init__()
        self.launch, self.job, self.budget = launch, job, budget
        self.worker: Worker | None = None
        self.place = END
        self.left_behind: set[Place] = set()
        self.given_up: Stopped | None = None
        self.skipped = dict(job.plan.skipped)
        self.passed_over: dict[str, PassedOver] = {}  # By statement.
        self.last_checked: dict[str, int] = {}  # The cell, by exercise.

    def places(self) -> Iterator[Place]:
        while END not in self.left_behind:
            self.advance()
            yield self.place
            self.left_behind.add(self.place)

    def run(self, exercise: Exercise, cases: Sequence[Case]) -> list[Outcome]:
        """Run cases where the notebook is paused. Raises Stopped."""
        self.advance()
        if self.given_up:
            raise self.given_up
        try:
            reply = self.ask(RunCases(exercise.name, cases), lambda _: exercise.cpu_seconds)
            outcomes = read_outcomes(reply, len(cases))
        except Stopped:
            self.end_worker()
            raise
        if any(outcome.error == "MemoryError" for outcome in outcomes):
            self.end_worker()
        return outcomes

    def advance(self) -> None:
        """Run until a worker is paused at the first place that has not been left behind."""
        while not self.given_up:
            if self.worker and self.place not in self.left_behind and self.place.visit <= MAX_VISITS:
                return
            try:
                self.run_to_next_place()
            except Stopped as reason:
                self.skip_statement(reason)

    def run_to_next_place(self) -> None:
        request: Request = GoOn()
        if not self.worker:
            if self.budget.seconds <= 0:
                raise Stopped(OUT_OF_TIME)
            self.worker, self.visits = self.enter_context(self.launch()), Counter[str]()
            request = replace(self.job, plan=replace(self.job.plan, skipped=self.skipped))
        match self.ask(request, self.allowance):
            case Paused(str(check)):
                self.visits[check] += 1
                self.place = Place(check, self.visits[check])
                self.last_checked[check] = self.worker.statement.cell if self.worker.statement else 0
            case _:
                raise Stopped(INTERFERED)

    def allowance(self, started: Started | None) -> float:
        if started is None:
            return IMPORT_SECONDS
        extra = IMPORT_SECONDS if started.imports else GRACE_SECONDS
        return self.job.plan.limit_of(started.statement) + extra

    def ask(self, request: Request, allowance: Callable[[Started | None], float]) -> Any:
        assert self.worker
        worker, before = self.worker, self.worker.seconds
        try:
            return worker.ask(request, allowance, self.budget.seconds)
        finally:
            self.budget.seconds -= worker.seconds - before
            self.passed_over |= {report.statement: report for report in worker.passed_over}
            worker.passed_over.clear()

    def skip_statement(self, reason: Stopped) -> None:
        started = self.worker and self.worker.statement
        self.end_worker()
        if not started or started.statement in self.skipped or len(self.skipped) >= MAX_SKIPPED:
            self.given_up, self.place = reason, END
            return
        why: Literal["slow", "failed"] = "slow" if isinstance(reason, Overran) else "failed"
        self.passed_over.setdefault(started.statement, PassedOver(started.statement, started.cell, why))
        self.skipped[started.statement] = str(reason)

    def end_worker(self) -> None:
        self.worker = None
        self.close()


def read_outcomes(reply: Any, count: int) -> list[Outcome]:
    """Validate a reply, since student code can write anything to the worker's pipe."""

    def text(value: Any) -> str:
        return str(value)[: 4 * MAX_TEXT].encode(errors="replace").decode()

    def checked(outcome: Outcome) -> Outcome:
        given = outcome.values.items()
        values = {name: one if isinstance(one, np.ndarray) else text(one) for name, one in given}
        return Outcome(values, text(outcome.error), text(outcome.detail), text(outcome.printed))

    try:
        outcomes = list(map(checked, reply.outcomes)) if isinstance(reply, Outcomes) else []
    except (TypeError, AttributeError):
        outcomes = []
    if len(outcomes) != count:
        raise Stopped(INTERFERED)
    return outcomes
