"""Running a saved notebook until each exercise passes, or no other way of running it could help.

The first attempt is quick: it gives each statement a moment, and skips what trains or draws. The second skips
nothing and waits longer, and the third is the rescue. A later attempt can only add points.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import decode_source
from math import inf

from rlcourse.checks.declaration import Exercise
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.verdict import Verdict
from rlcourse.course import Assignment
from rlcourse.notebooks.plan import ExecutionPlan, Strategy
from rlcourse.scoring.process import Launcher
from rlcourse.scoring.protocol import Job, PassedOver, Substitutes
from rlcourse.scoring.rounds import PublicRound, hidden_round, rank
from rlcourse.scoring.session import END, Session, TimeBudget
from rlcourse.scoring.student_code import StudentCode
from rlcourse.scoring.submission import Submission

QUICK_SECONDS = 0.2  # For each statement, in the first attempt and in the rescue.
MOMENT = 0.02  # For a statement that is known not to finish: enough for the assignments at its start.
# Seconds shared by the slow statements that the student's functions depend on. Other slow ones share half as much.
PATIENCE = 20.0
LEAST_PATIENCE = 1.0
LOST_NAME_ERRORS = ("NameError", "TypeError", "AttributeError")  # If given code is gone or overwritten.
SLOW_TO_IMPORT = "matplotlib.pyplot"


@dataclass(frozen=True)
class BestAttempt:
    verdict: Verdict
    plan: ExecutionPlan  # Brings the notebook to the same state again.
    cell: float  # The number of the cell whose check the exercise passes at, or else infinity.


Findings = dict[str, BestAttempt]  # By exercise.


@dataclass
class Attempts:
    """The attempts at one notebook. With `hidden`, an exercise that passes the public cases is tried on those too."""

    assignment: Assignment
    submission: Submission
    launch: Launcher
    hidden: Fixtures | None = None
    budget: TimeBudget = field(default_factory=TimeBudget)
    # Recorded only from runs that saw no hidden case or substitute, since it can show in later runs' messages.
    passed_over: dict[Strategy, dict[str, PassedOver]] = field(default_factory=dict)
    fatal: dict[str, str] = field(default_factory=dict)  # Statements that ended a process, and how.

    def __post_init__(self) -> None:
        cells, release = self.submission.notebook.cells, self.assignment.release.cells
        modules = [decode_source(content) for _, content in self.submission.modules]
        self.student_code = StudentCode(cells, release, modules)
        tests = {cell.source: cell.id for cell in release if cell.id in self.assignment.public.plain_tests}
        self.quick = ExecutionPlan(cells, release, "quick", QUICK_SECONDS, test_cells=tests)

    def search(self, exercises: Sequence[Exercise], substitutes: Substitutes) -> Findings:
        """The best attempt at each exercise, with `substitutes` in the place of those definitions."""
        found: Findings = {}
        first = self.attempt(self.informed(self.quick, "quick"), exercises, substitutes, found)
        left = [one for one in exercises if self.may_do_better(one, found[one.name].verdict)]
        cut_short = [report for report in first.passed_over.values() if report.why != "failed"]

        horizons = {one.name: self.horizon(one, found[one.name].verdict, first) for one in left}
        hurried = [one for one in left if self.was_hurried(found[one.name], horizons[one.name], cut_short)]
        if hurried:
            full = self.full_plan(cut_short, max(horizons[one.name] for one in hurried))
            self.attempt(self.informed(full, "full"), hurried, substitutes, found)

        broken = [one for one in left if self.may_be_rescued(one, found[one.name].verdict, first)]
        if broken:
            rescue = replace(self.quick, strategy="rescue", limits=self.full_plan(cut_short, inf).limits)
            self.attempt(self.informed(rescue, "full", "rescue"), broken, substitutes, found)
        return found

    def attempt(
        self, plan: ExecutionPlan, exercises: Sequence[Exercise], substitutes: Substitutes, found: Findings
    ) -> Session:
        """Run the plan, and put any better verdicts in `found`. Hidden cases run where the public ones passed."""
        with self.session(plan, substitutes) as session:
            hidden = self.hidden if substitutes else None
            public = PublicRound(self.assignment, session, self.may_do_better, hidden)
            public.run(exercises)
        again, verdicts = repetition_of(plan, session), public.verdicts
        if not substitutes:
            self.passed_over.setdefault(plan.strategy, {}).update(session.passed_over)
            self.fatal |= session.skipped
            if self.hidden and public.places:
                with self.session(again, {}) as secret:
                    verdicts |= hidden_round(secret, exercises, public.places, self.hidden)

        for name, verdict in verdicts.items():
            if name not in found or rank(verdict) > rank(found[name].verdict):
                cell = session.last_checked[name] if public.places.get(name, END) != END else inf
                found[name] = BestAttempt(verdict, again, cell)
        return session

    def session(self, plan: ExecutionPlan, substitutes: Substitutes) -> Session:
        plots = not self.student_code.words.isdisjoint({"matplotlib", "pylab"}) or plan.strategy == "full"
        launch = partial(self.launch, self.assignment.folder, (SLOW_TO_IMPORT,) * plots)
        return Session(launch, Job(plan, dict(self.submission.modules), substitutes), self.budget)

    def is_written_but_fails(self, exercise: Exercise, verdict: Verdict) -> bool:
        return not verdict.passed and (verdict.reason != "unfinished" or self.student_code.mentions(exercise))

    def may_do_better(self, exercise: Exercise, verdict: Verdict) -> bool:
        if verdict.reason in ("stopped", "blocked"):  # The same code would run into the same endless loop.
            involved = [exercise, *self.assignment.declaration.needed_by(exercise).values()]
            return any(map(self.student_code.redefines, involved))
        return self.is_written_but_fails(exercise, verdict)

    def horizon(self, exercise: Exercise, verdict: Verdict, first: Session) -> float:
        """The last cell that is likely to matter to the exercise."""
        if verdict.error == "NameError" or self.student_code.redefines(exercise):
            return inf
        return first.last_checked.get(exercise.name, inf)

    def was_hurried(self, best: BestAttempt, horizon: float, cut_short: Sequence[PassedOver]) -> bool:
        if best.verdict.mistake:
            return False
        return any(report.cell <= horizon for report in cut_short) or self.student_code.reads_a_demonstration

    def may_be_rescued(self, exercise: Exercise, verdict: Verdict, first: Session) -> bool:
        if verdict.reason not in ("wrong", "error") or verdict.error in LOST_NAME_ERRORS:
            return not verdict.passed
        had_errors = any(report.why == "failed" for report in first.passed_over.values())
        return had_errors or verdict.hidden or self.student_code.redefines(exercise)

    def full_plan(self, cut_short: Sequence[PassedOver], last_cell: float) -> ExecutionPlan:
        """The plan of the full attempt, which shares extra time among the statements that were cut short."""
        slow = [report.statement for report in cut_short if report.cell <= last_cell]
        needed = [key for key in slow if key in self.student_code.needed_statements]
        limits = {key: max(PATIENCE / len(needed), LEAST_PATIENCE) for key in needed}
        seconds = max(PATIENCE / 2 / max(len(slow), 1), LEAST_PATIENCE)
        return replace(self.quick, strategy="full", seconds=seconds, limits=limits, last_cell=last_cell)

    def informed(self, plan: ExecutionPlan, *strategies: Strategy) -> ExecutionPlan:
        """The plan, changed so as not to wait for statements that were too slow under these strategies."""
        slow = {key for strategy in strategies for key in too_slow(self.passed_over.get(strategy, {}))}
        another_chance = too_slow(self.passed_over.get("quick", {})) - slow
        skipped = {key: how for key, how in self.fatal.items() if key not in another_chance}
        return replace(plan, limits={**plan.limits, **dict.fromkeys(slow, MOMENT)}, skipped=skipped)


def repetition_of(plan: ExecutionPlan, session: Session) -> ExecutionPlan:
    """A plan that repeats the session. Its limits are longer, in case the machine is slower this time."""
    limits = {key: generous(seconds) for key, seconds in plan.limits.items()}
    limits |= dict.fromkeys(too_slow(session.passed_over), MOMENT)
    return replace(plan, seconds=generous(plan.seconds), limits=limits, skipped=session.skipped)


def generous(seconds: float) -> float:
    return 2 * seconds + 1


def too_slow(passed_over: Mapping[str, PassedOver]) -> set[str]:
    return {key for key, report in passed_over.items() if report.why == "slow"}
