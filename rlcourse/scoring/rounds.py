"""Judging exercises where a running notebook pauses: at their checks and, failing that, at its end."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rlcourse.checks.compare import same_outcome
from rlcourse.checks.declaration import Exercise
from rlcourse.checks.fixtures import AnswerKey, Fixtures
from rlcourse.checks.judging import judge, stopped
from rlcourse.checks.outcome import Outcome
from rlcourse.checks.plain_tests import key_of
from rlcourse.checks.verdict import Verdict
from rlcourse.course import Assignment
from rlcourse.scoring.process import Stopped
from rlcourse.scoring.session import END, Place, Session

PROGRESS = ("blocked", "unfinished", "stopped", "error", "wrong", "passed")


@dataclass
class PublicRound:
    """The public cases, in one session."""

    assignment: Assignment
    session: Session
    may_do_better: Callable[[Exercise, Verdict], bool]
    hidden: Fixtures | None = None  # Run in this same session. Give them only if its details are never shown.
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # The best on each exercise.
    places: dict[str, Place] = field(default_factory=dict)  # Where each passing exercise passed.
    failures: dict[str, tuple[int, Outcome]] = field(default_factory=dict)  # A failed case, by exercise.

    def run(self, exercises: Sequence[Exercise]) -> None:
        for place in self.session.places():
            for exercise in exercises:
                if place.check in (exercise.name, END.check) and self.is_worth_trying(exercise):
                    self.record(exercise, place, self.verdict_here(exercise))
            if len(self.places) == len(exercises):
                return

    def is_worth_trying(self, exercise: Exercise) -> bool:
        earlier = self.verdicts.get(exercise.name)
        return not earlier or (exercise.name not in self.places and self.may_do_better(exercise, earlier))

    def record(self, exercise: Exercise, place: Place, verdict: Verdict) -> None:
        if verdict.passed:
            self.places[exercise.name] = place
            verdict = hidden_verdict(self.session, exercise, self.hidden) if self.hidden else verdict
        self.verdicts[exercise.name] = max(self.verdicts.get(exercise.name, verdict), verdict, key=rank)

    def verdict_here(self, exercise: Exercise) -> Verdict:
        needs = self.assignment.declaration.needed_by(exercise).values()
        if any(one.name in self.verdicts and self.verdicts[one.name].reason == "stopped" for one in needs):
            return Verdict("blocked")
        key = key_of(exercise, self.assignment.public)
        try:
            if self.fails_as_before(exercise, key):
                return self.verdicts[exercise.name]
            outcomes = self.session.run(exercise, key.cases)
        except Stopped as reason:
            return stopped(exercise, key, reason)
        verdict = judge(exercise, key, outcomes)
        if not verdict.passed:
            index = verdict.cases.index(False)
            self.failures[exercise.name] = index, outcomes[index]
        return verdict

    def fails_as_before(self, exercise: Exercise, key: AnswerKey) -> bool:
        """Rerun only the case that failed last time. If its outcome is the same, the old verdict stands."""
        if exercise.name not in self.failures or len(key.cases) == 1:
            return False
        index, earlier = self.failures[exercise.name]
        (outcome,) = self.session.run(exercise, [key.cases[index]])
        return same_outcome(earlier, outcome, {}) and earlier.detail == outcome.detail


def hidden_round(
    session: Session, exercises: Sequence[Exercise], places: Mapping[str, Place], hidden: Fixtures
) -> dict[str, Verdict]:
    """Run each exercise's hidden cases at the place where it passed the public ones."""
    verdicts: dict[str, Verdict] = {}
    for place in session.places():
        for exercise in exercises:
            if exercise.name in places.keys() - verdicts.keys() and place in (places[exercise.name], END):
                verdicts[exercise.name] = hidden_verdict(session, exercise, hidden)
        if len(verdicts) == len(places):
            break
    return verdicts


def hidden_verdict(session: Session, exercise: Exercise, hidden: Fixtures) -> Verdict:
    """Only counts and known mistakes are kept, so that no hidden input can be passed out."""
    key = key_of(exercise, hidden)
    try:
        verdict = judge(exercise, key, session.run(exercise, key.cases))
    except Stopped as reason:
        verdict = stopped(exercise, key, reason)
    return replace(verdict, hidden=True, detail="")


def rank(verdict: Verdict) -> tuple[int, ...]:
    """Of two failures, the one that got further tells the student more."""
    progress = PROGRESS.index(verdict.reason)
    return verdict.passed, verdict.hidden, bool(verdict.mistake), progress, verdict.error != "NameError"
