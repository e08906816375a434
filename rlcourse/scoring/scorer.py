"""The one scorer: behind a cell's check, Validate, `rlcourse check` and the grader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rlcourse.checks.declaration import TrainedResult
from rlcourse.checks.fixtures import Fixtures
from rlcourse.checks.verdict import Verdict
from rlcourse.course import Assignment
from rlcourse.scoring.attempts import Findings
from rlcourse.scoring.examination import examine
from rlcourse.scoring.submission import Submission
from rlcourse.scoring.trained_results import assess


@dataclass(frozen=True)
class Score:
    name: str
    score: float
    max_score: float
    verdict: Verdict

    @property
    def mean_return(self) -> float | None:
        return self.verdict.evaluation.mean if self.verdict.evaluation else None


@dataclass(frozen=True)
class Scorer:
    assignment: Assignment
    fixtures: Fixtures
    own_verdict: Callable[[str], Verdict]  # On one exercise, regardless of the others. Called lazily.
    copies_of: Callable[[str], Sequence[bytes]]  # Of the trained result with this file name.

    @classmethod
    def of_saved(
        cls, assignment: Assignment, fixtures: Fixtures, found: Findings, submission: Submission
    ) -> "Scorer":
        return cls(assignment, fixtures, lambda name: found[name].verdict, submission.copies_of)

    def scores(self) -> list[Score]:
        verdicts = ((name, self.verdict(name), most) for name, most in self.fixtures.points.items())
        return [Score(name, verdict.score(most), most, verdict) for name, verdict, most in verdicts]

    def verdict(self, name: str) -> Verdict:
        part = self.assignment.declaration.parts.get(name)
        if isinstance(part, TrainedResult):
            return self.result_verdict(part)
        verdict = self.own_verdict(name)
        if part is None or verdict.passed or verdict.substituted:
            return verdict
        owners = dict.fromkeys(owner.name for owner in self.assignment.declaration.needed_by(part).values())
        return verdict.relying_on(self.failing(list(owners)))

    def result_verdict(self, result: TrainedResult) -> Verdict:
        copies = self.copies_of(result.file)
        if copies and (lacking := self.lacking_for(result)):
            return Verdict("unearned result", relies_on=tuple(lacking))
        return assess(result, copies, self.fixtures.episode_seed, self.fixtures.points[result.name])

    def lacking_for(self, result: TrainedResult) -> list[str]:
        """The failing exercises that keep an agent from counting, if any do.

        Over half of the exercises that train it must pass, including one that no earlier agent needs, if any.
        """
        declaration = self.assignment.declaration
        needed = declaration.exercises_behind(result.algorithm)
        earlier = declaration.results[: declaration.results.index(result)]
        needed_earlier = {name for one in earlier for name in declaration.exercises_behind(one.algorithm)}
        new = [name for name in needed if name not in needed_earlier]
        if new and not any(self.own_verdict(name).passed for name in new):
            return new
        most = needed[: len(needed) // 2 + 1]  # Checks take time, and these usually settle it.
        failing = self.failing(needed) if self.failing(most) else []
        return failing if 2 * len(failing) >= len(needed) else []

    def failing(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if not self.own_verdict(name).passed]


def public_scores(assignment: Assignment, submission: Submission) -> list[Score]:
    found = examine(assignment, submission)
    return Scorer.of_saved(assignment, assignment.public, found, submission).scores()
