"""Running a saved notebook until each exercise passes, or no other way of running it could help.

An exercise is judged where the notebook calls its check and, failing that, at the end. The first attempt is
quick: it gives each statement a moment, and skips what trains or draws. The second skips nothing and waits
longer, and the third is the rescue. A later attempt can only add points.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf

from rlcourse.checks.compare import same_outcome
from rlcourse.checks.declaration import Exercise
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.judging import judge, stopped
from rlcourse.checks.outcome import Outcome
from rlcourse.checks.plain_tests import key_of
from rlcourse.checks.verdict import Verdict
from rlcourse.course import Assignment
from rlcourse.notebooks.execution import Manner, Plan
from rlcourse.scoring.own_code import OwnCode
from rlcourse.scoring.process import Launcher, Stopped
from rlcourse.scoring.protocol import Job, PassedOver
from rlcourse.scoring.session import END, Budget, Place, Session
from rlcourse.scoring.submission import Submission

QUICK_SECONDS = 0.2  # For each statement, in the first attempt and in the rescue.
MOMENT = 0.02  # For one that is known not to finish. What it sets at its start is still set.
PATIENCE = (
    20.0  # Shared by the slow statements whose results a function reads. The others share half as much.
)
LEAST_PATIENCE = 1.0
SLOW_TO_IMPORT = "matplotlib.pyplot"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    plan: Plan  # That brings the notebook to the same state again.
    cell: float  # Of the exercise's check, if it passes there.


@dataclass
class Attempts:
    """At one notebook. With `hidden`, what passes the public cases is tried on those too."""

    assignment: Assignment
    submission: Submission
    launch: Launcher
    hidden: Fixtures | None = None
    budget: Budget = field(default_factory=Budget)
    # Learned only from runs that saw nothing secret, since it shows in what later runs say.
    passed_over: dict[Manner, dict[str, PassedOver]] = field(default_factory=dict)
    fatal: dict[str, str] = field(default_factory=dict)  # Statements that ended a process, and how.

    def __post_init__(self) -> None:
        cells, release = self.submission.notebook.cells, self.assignment.release.cells
        self.own_code = OwnCode(cells, release, [text for _, text in self.submission.modules])
        tests = {cell.source: cell.id for cell in release if cell.id in self.assignment.public.plain_tests}
        self.quick = Plan(cells, release, "quick", QUICK_SECONDS, test_cells=tests)

    def search(self, exercises: Sequence[Exercise], references: Mapping[str, str]) -> dict[str, Finding]:
        """The best that each exercise does, with `references` in the place of those definitions."""
        found: dict[str, Finding] = {}
        first = self.attempt(self.knowing(self.quick, "quick"), exercises, references, found)
        open_ones = [one for one in exercises if self.may_do_better(one, found[one.name].verdict)]

        horizons = {one.name: self.horizon(one, found[one.name].verdict, first) for one in open_ones}
        unfinished = [report for report in first.passed_over.values() if report.why != "failed"]
        if hurried := [
            one
            for one in open_ones
            if self.was_hurried(found[one.name].verdict, horizons[one.name], unfinished)
        ]:
            last_cell = max(horizons[one.name] for one in hurried)
            slow = [report.statement for report in unfinished if report.cell <= last_cell]
            self.attempt(self.knowing(self.patient(slow, last_cell), "full"), hurried, references, found)

        troubled = any(report.why == "failed" for report in first.passed_over.values())
        if broken := [
            one for one in open_ones if self.may_be_rescued(one, found[one.name].verdict, troubled)
        ]:
            limits = self.patient([report.statement for report in unfinished], inf).limits
            rescue = replace(self.quick, manner="rescue", limits=limits)
            self.attempt(self.knowing(rescue, "full", "rescue"), broken, references, found)
        return found

    def is_unwritten(self, exercise: Exercise, verdict: Verdict) -> bool:
        return verdict.reason == "unfinished" and not self.own_code.mentions(exercise)

    def may_do_better(self, exercise: Exercise, verdict: Verdict) -> bool:
        if verdict.reason in ("stopped", "blocked"):  # It would only run into the same endless loop.
            return any(
                map(
                    self.own_code.redefines,
                    [exercise, *self.assignment.declaration.needed_by(exercise).values()],
                )
            )
        return not verdict.passed and not self.is_unwritten(exercise, verdict)

    def horizon(self, exercise: Exercise, verdict: Verdict, first: Session) -> float:
        """The last cell that is likely to matter to the exercise."""
        if verdict.error == "NameError" or self.own_code.redefines(exercise):
            return inf
        return first.last_checked.get(exercise.name, inf)

    def was_hurried(self, verdict: Verdict, horizon: float, unfinished: Sequence[PassedOver]) -> bool:
        if verdict.mistake:
            return False
        return any(report.cell <= horizon for report in unfinished) or self.own_code.reads_a_demonstration

    def may_be_rescued(self, exercise: Exercise, verdict: Verdict, troubled: bool) -> bool:
        if verdict.passed:
            return False
        return troubled or verdict.reason != "wrong" or verdict.hidden or self.own_code.redefines(exercise)

    def patient(self, slow: Sequence[str], last_cell: float) -> Plan:
        needed = [key for key in slow if key in self.own_code.feeding_statements]
        limits = {key: max(PATIENCE / len(needed), LEAST_PATIENCE) for key in needed}
        seconds = max(PATIENCE / 2 / max(len(slow), 1), LEAST_PATIENCE)
        return replace(self.quick, manner="full", seconds=seconds, limits=limits, last_cell=last_cell)

    def knowing(self, plan: Plan, *manners: Manner) -> Plan:
        """The plan, without waiting again for what did not finish in attempts of these manners."""
        reports = {key: one for manner in manners for key, one in self.passed_over.get(manner, {}).items()}
        slow = {key: MOMENT for key, report in reports.items() if report.why == "slow"}
        hurried = {key for key, one in self.passed_over.get("quick", {}).items() if one.why == "slow"} - set(
            slow
        )
        skipped = {key: how for key, how in self.fatal.items() if key not in hurried}
        return replace(plan, limits={**plan.limits, **slow}, skipped=skipped)

    def attempt(
        self,
        plan: Plan,
        exercises: Sequence[Exercise],
        references: Mapping[str, str],
        found: dict[str, Finding],
    ) -> Session:
        """Improve on `found`. The public cases choose each exercise's place, and the hidden ones are tried there."""
        with self.session(plan, references) as session:
            verdicts, places = self.try_public_cases(session, exercises)
        if not references:
            self.passed_over.setdefault(plan.manner, {}).update(session.passed_over)
            self.fatal |= session.skipped

        again = repetition_of(plan, session)
        if self.hidden and places and not references:
            with self.session(again, references) as secret:
                verdicts |= try_hidden_cases(secret, exercises, places, self.hidden)
        for name, verdict in verdicts.items():
            if name not in found or rank(verdict) > rank(found[name].verdict):
                cell = session.last_checked[name] if places.get(name, END) != END else inf
                found[name] = Finding(verdict, again, cell)
        return session

    def try_public_cases(
        self, session: Session, exercises: Sequence[Exercise]
    ) -> tuple[dict[str, Verdict], dict[str, Place]]:
        """The best verdict on each exercise, and where those that pass do so."""
        verdicts: dict[str, Verdict] = {}
        places: dict[str, Place] = {}
        failures: dict[str, tuple[int, Outcome]] = {}
        for place in session.places():
            for exercise in (one for one in exercises if place.check in (one.name, END.check)):
                name = exercise.name
                if name in places or (name in verdicts and not self.may_do_better(exercise, verdicts[name])):
                    continue
                verdict = self.try_here(session, exercise, verdicts, failures)
                if verdict and (name not in verdicts or rank(verdict) > rank(verdicts[name])):
                    verdicts[name] = verdict
                if verdicts[name].passed:
                    places[name] = place
                    if self.hidden and session.job.references:  # This session's words are not shown either.
                        verdicts[name] = hidden_verdict(session, exercise, self.hidden)
            if len(places) == len(exercises):
                break
        return verdicts, places

    def try_here(
        self,
        session: Session,
        exercise: Exercise,
        verdicts: Mapping[str, Verdict],
        failures: dict[str, tuple[int, Outcome]],
    ) -> Verdict | None:
        """None if it fails just as it did at an earlier place, which one case is enough to show."""
        needs = self.assignment.declaration.needed_by(exercise).values()
        if any(one.name in verdicts and verdicts[one.name].reason == "stopped" for one in needs):
            return Verdict("blocked")
        key = key_of(exercise, self.assignment.public)
        try:
            if exercise.name in failures and not exercise.is_plain_test:
                index, earlier = failures[exercise.name]
                (outcome,) = session.run(exercise, [key.cases[index]])
                if same_outcome(earlier, outcome, {}) and earlier.detail == outcome.detail:
                    return None
            outcomes = session.run(exercise, key.cases)
        except Stopped as reason:
            return stopped(exercise, key, reason)
        verdict = judge(exercise, key, outcomes)
        if not verdict.passed:
            index = verdict.cases.index(False)
            failures[exercise.name] = index, outcomes[index]
        return verdict

    def session(self, plan: Plan, references: Mapping[str, str]) -> Session:
        plots = not self.own_code.words.isdisjoint({"matplotlib", "pylab"}) or plan.manner == "full"
        launch = partial(self.launch, self.assignment.folder, (SLOW_TO_IMPORT,) * plots)
        return Session(launch, Job(plan, dict(self.submission.modules), references), self.budget)


def try_hidden_cases(
    session: Session, exercises: Sequence[Exercise], places: Mapping[str, Place], hidden: Fixtures
) -> dict[str, Verdict]:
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


def repetition_of(plan: Plan, session: Session) -> Plan:
    """What finished must do so again, even if the machine is slower this time."""

    def generous(seconds: float) -> float:
        return 2 * seconds + 1

    limits = {
        key: seconds if seconds == MOMENT else generous(seconds) for key, seconds in plan.limits.items()
    }
    limits |= {key: MOMENT for key, report in session.passed_over.items() if report.why == "slow"}
    return replace(plan, seconds=generous(plan.seconds), limits=limits, skipped=session.skipped)


def rank(verdict: Verdict) -> tuple[object, ...]:
    """Of two failures, the one that got further tells the student more."""
    order = ("blocked", "unfinished", "stopped", "error", "wrong", "passed")
    return (
        verdict.passed,
        verdict.hidden,
        bool(verdict.mistake),
        order.index(verdict.reason),
        verdict.error != "NameError",
    )
