"""What a notebook calls: checks of the code in the running kernel, and keeping of trained results.

While the grader or another check is running the code, these calls show nothing and change nothing.
"""

import os
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from rlcourse import unattended
from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Exercise, TrainedResult
from rlcourse.checks.display import Panel, prose
from rlcourse.checks.fixtures import AnswerKey, Fixtures
from rlcourse.checks.judging import judge, stopped
from rlcourse.checks.outcome import run_cases
from rlcourse.checks.verdict import Notice, Verdict, averages, listed
from rlcourse.commands.hand_in import last_cell_report
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.experiments.loop import train
from rlcourse.experiments.run import Run
from rlcourse.experiments.stop_button import uninterrupted
from rlcourse.notebooks.notebook import embed
from rlcourse.notebooks.refused_imports import without_refused_packages
from rlcourse.notebooks.release_record import ReleaseRecord, advice
from rlcourse.notebooks.restrictions import restricted
from rlcourse.notebooks.time_limit import OutOfTime, TimeLimit
from rlcourse.probes.diagnosis import diagnose
from rlcourse.probes.skills import Learner
from rlcourse.scoring.notebook_search import current_notebook
from rlcourse.scoring.process import Overran
from rlcourse.scoring.result_store import ResultStore
from rlcourse.scoring.scorer import Scorer
from rlcourse.scoring.trained_results import assess, policy_for


class CheckFailed(AssertionError):
    """Raised only for tools that need an error to see a failure, such as `nbgrader validate`."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class Lesson:
    """One assignment, bound to the notebook's globals: `lesson = Lesson("01_expected_sarsa", globals())`."""

    def __init__(self, assignment: str, namespace: dict[str, Any], release: str = "") -> None:
        """The build writes `release`, the stamp of the notebook's text, into each notebook that it releases."""
        self.name, self.answers, self.folder = assignment, Answers(namespace), Path.cwd()
        self.latest: dict[str, Run] = {}
        if unattended.current():
            return
        results = self.assignment.declaration.results
        if release and release != ReleaseRecord.of(self.assignment.release.cells).stamp:
            show(Panel("Versions", Notice("unfinished", advice(self.assignment.release_path.name))))
        # Load the simulators now, with the imports, so that the first check that needs one is not slow.
        for result in results:
            result.task.simulator()
        if results and (notebook := current_notebook(self.assignment, namespace, self.folder)):
            self.store.remember(notebook.embedded)
        self.show_kept_agents()

    @cached_property
    def assignment(self) -> Assignment:
        return Course.find(self.folder).assignment(self.name)

    @cached_property
    def store(self) -> ResultStore:
        return ResultStore(self.folder, self.assignment.public.episode_seed)

    @property
    def seed(self) -> int:
        """A seed of your own, to train with. It is kept in `results/seed.txt`."""
        return self.store.own_seed() if is_watched() else 0

    def check(self, name: str) -> None:
        """Say whether an exercise passes its public cases and, if not, what seems to be wrong."""
        if mode := unattended.current():
            return mode.on_check(name)
        verdict, part = self.verdict(name), self.assignment.part(name)
        if validating() and not verdict.passed:
            raise CheckFailed(repr(Panel(name, verdict)))
        return show(Panel(name, verdict, self.links(part) if isinstance(part, TrainedResult) else ""))

    def passes(self, *names: str) -> bool:
        """Whether these exercises pass (all of the code, if none is named). If not, say which ones fail."""
        if unattended.current():
            unattended.skip_if_quiet()
            return True
        waiting = self.scorer().failing(names or [one.name for one in self.assignment.declaration.exercises])
        if waiting:
            show_skipped(f"this cell runs once these pass: {listed(waiting)}.")
        return not waiting

    def ready_to_train(self, *names: str) -> bool:
        """Like `passes`, but never while nbgrader validates the notebook, which should be quick and change nothing."""
        if not is_watched():
            return False
        self.show_kept_agents()  # This cell's old output, which is now gone, may have held the only copy.
        return self.passes(*names)

    def probe(self, learner: Learner) -> None:
        """Train an agent on each probe environment, and name the first skill that it lacks. Nothing is graded."""
        if is_watched():
            show(Panel("Probes", diagnose(learner, self.answers)))

    def train(self, name: str, seed: int | None = None, **changes: Any) -> Run:
        """Train for this result with the notebook's code, on your own seed, and with any settings changed."""
        unattended.skip_if_quiet()
        result = self.trained_result(name)
        definitions = [self.answers[one] for one in result.algorithm.definitions]
        settings = result.algorithm.settings_for(result.task.env_id, **changes)
        seed = self.seed if seed is None else seed
        return train(result.algorithm, definitions, result.task, settings, seed)

    def save(self, name: str, run: Run) -> None:
        """Keep a run as the result to hand in, unless an earlier run was better. No run is ever deleted."""
        if unattended.current():
            return
        with uninterrupted():
            result, content = self.trained_result(name), run.to_bytes()
            if run.env_id != (graded := result.task.env_id):
                raise CourseError(f"`{name}` is graded on {graded}, and this run is on {run.env_id}.")
            try:
                policy_for(result, run)
            except CourseError as problem:
                raise CourseError(f"This run cannot be `{name}`: it {problem}.") from None
            self.latest[name] = run
            try:
                place = f"as `{self.store.keep(result, content).relative_to(self.folder).as_posix()}`"
            except OSError as error:
                place = f"only in this notebook, since `results/` cannot be written ({error.strerror})"
            note = f"This run is kept {place}."
            if self.store.best(result) != content:
                played = assess(result, [content], self.store.first_seed, 0).evaluation
                outcome = averages(played.mean, played.metric) if played else "cannot be played"
                note = f"That is your earlier run, which still counts. The new one {outcome}, and is kept {place}."
            show(Panel(name, self.verdict(name), f"<div>{prose(note)}</div>{self.links(result)}"))

    def last_run(self, name: str) -> Run | None:
        """The last run of this kernel, or else the best one that is kept."""
        if name in self.latest or unattended.current():
            return self.latest.get(name)
        content = self.store.best(self.trained_result(name))
        with suppress(CourseError):
            return Run.from_bytes(content or b"")
        show_skipped("this cell runs once you have trained an agent.")
        return None

    def hand_in(self) -> None:
        """Run the notebook as the grader will, give its score on the public cases, and say what to hand in."""
        if is_watched():
            self.show_kept_agents()
            print(last_cell_report(self.scorer(), self.answers.namespace, self.folder))

    def verdict(self, name: str, fixtures: Fixtures | None = None) -> Verdict:
        scorer = self.scorer(fixtures)
        self.require_cases(name, scorer.fixtures)
        return scorer.verdict(name)

    def scorer(self, fixtures: Fixtures | None = None) -> Scorer:
        """The grader's scorer, on the kernel as it is now."""
        chosen = fixtures or self.assignment.public

        @cache
        def own_verdict(name: str) -> Verdict:
            self.require_cases(name, chosen)
            part = self.assignment.part(name)
            if isinstance(part, TrainedResult):
                return scorer.verdict(name)
            with restricted(self.folder), without_refused_packages(self.answers.namespace, self.folder):
                return self.try_cases(part, chosen.keys[name])

        scorer = Scorer(self.assignment, chosen, own_verdict, self.store.copies_of)
        return scorer

    def try_cases(self, exercise: Exercise, key: AnswerKey) -> Verdict:
        # Sleep does not count, so that a student can step through their answer in a debugger.
        limit = TimeLimit(exercise.cpu_seconds, count_sleep=False)
        with suppress(OutOfTime), limit:
            outcomes = run_cases(exercise, self.answers, key.cases)
        if limit.exceeded:
            return stopped(exercise, key, Overran(exercise.cpu_seconds))
        return judge(exercise, key, outcomes)

    def require_cases(self, name: str, fixtures: Fixtures) -> None:
        if self.assignment.part(name).name not in fixtures.points:
            raise CourseError(f"`{name}` has no cases yet: run `rlgrader build`, then restart the kernel.")

    def show_kept_agents(self) -> None:
        if links := self.links(*self.assignment.declaration.results):
            show(Panel("Trained agents", Notice("passed", "kept from earlier runs."), links))

    def links(self, *results: TrainedResult) -> str:
        best = {result.file: self.store.best(result) for result in results}
        links = " ".join(embed(file, content) for file, content in best.items() if content)
        return links and f"<div>The best so far is stored in this output: {links}</div>"

    def trained_result(self, name: str) -> TrainedResult:
        part = self.assignment.part(name)
        if isinstance(part, Exercise):
            raise CourseError(f"`{name}` is an exercise, not a trained result.")
        return part


def validating() -> bool:
    return "NBGRADER_EXECUTION" in os.environ


def is_watched() -> bool:
    return not validating() and not unattended.current()


def show_skipped(reason: str) -> None:
    show(Panel("Skipped", Notice("unfinished", reason)))


def show(panel: Panel) -> None:
    from IPython.display import display

    display(panel)
