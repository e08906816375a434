"""The one grader behind every route."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rlcourse.checks.verdict import Verdict
from rlcourse.course import Assignment
from rlcourse.errors import CourseError, GraderFault
from rlcourse.notebooks.notebook import Cell, Notebook
from rlcourse.notebooks.release_record import unstamped
from rlcourse.notebooks.updating import as_of
from rlcourse.scoring.attempts import BestAttempt
from rlcourse.scoring.examination import examine
from rlcourse.scoring.process import Launcher
from rlcourse.scoring.scorer import Score, Scorer
from rlcourse.scoring.submission import Submission, identify
from rlgrader.course.private import Private
from rlgrader.grading.grade import Grade, Status
from rlgrader.intake.submission import take_in
from rlgrader.sandbox.launcher import open_launcher


@contextmanager
def open_grader(
    assignment: Assignment, secrets: Sequence[Path] = (), trusted: bool = False
) -> Iterator["Grader"]:
    """`secrets` are the folders, besides the course's own, that student code must not read."""
    private = Private(assignment)
    private.hidden  # noqa: B018 - Stale fixtures are refused before anything starts.
    with open_launcher(assignment.folder, [*private.secrets, *secrets], trusted) as launch:
        yield Grader(assignment, private, launch)


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    private: Private
    launch: Launcher

    def grade_entry(self, student: str, entry: Path) -> tuple[Grade, Submission | None]:
        """Grade whatever a student handed in: a notebook, a folder or a zip."""
        try:
            submission = take_in(entry, self.assignment)
        except GraderFault:
            raise
        except CourseError as problem:
            return self.nothing_earned(student, "not gradable", str(problem)), None
        return self.grade(student, submission), submission

    def grade(self, student: str, submission: Submission) -> Grade:
        hidden = self.private.hidden
        scorer = Scorer.of_saved(self.assignment, hidden, self.examine(submission), submission)
        scores, warnings = tuple(scorer.scores()), submission.warnings
        notes = (*submission.notes, *warnings)
        if not any(one.score for one in scores):
            notes += tuple(self.why_nothing(submission.notebook))
        max_score = sum(hidden.points.values())
        return Grade(student, "graded", max_score, scores, notes, hidden.manual_points, warnings)

    def examine(self, submission: Submission) -> dict[str, BestAttempt]:
        found = examine(self.assignment, submission, self.launch, self.private.hidden)
        if all(one.verdict.passed for one in found.values()):
            return found
        # The notebook may be from an older release. Try it updated too, and keep whatever passes in either form.
        notebook = submission.notebook
        updated = replace(notebook, cells=as_of(self.assignment.release.cells, notebook.cells))
        if self.is_corrected(updated, notebook):
            submission = replace(submission, notebook=updated)
            again = examine(self.assignment, submission, self.launch, self.private.hidden)
            found |= {name: one for name, one in again.items() if one.verdict.passed}
        return found

    def is_corrected(self, updated: Notebook, original: Notebook) -> bool:
        """Whether updating has changed more than demonstrations and the release's stamp."""
        ids = {cell.id for cell in self.assignment.release.cells if cell.demonstration}
        new, old = (
            [unstamped(cell).source for cell in one.cells if cell.kind == "code" and cell.id not in ids]
            for one in (updated, original)
        )
        return new != old

    def why_nothing(self, notebook: Notebook) -> Iterator[str]:
        other, release = identify(notebook, self.assignment.course), self.assignment.release.cells
        if other is None:
            yield f"{notebook.name} holds no exercise of this course."
        elif other != self.assignment:
            yield f"{notebook.name} is the notebook of {other.name}, not of {self.assignment.name}."
        elif contents(as_of(release, notebook.cells)) == contents(release):
            yield f"{notebook.name} is the untouched release. Was it saved before it was handed in?"

    def nothing_earned(self, student: str, status: Status, note: str) -> Grade:
        points = self.private.hidden.points
        found = tuple(Score(name, 0.0, maximum, Verdict("not graded")) for name, maximum in points.items())
        return Grade(student, status, sum(points.values()), found, (note,), self.private.hidden.manual_points)


def contents(cells: Sequence[Cell]) -> list[str]:
    return [text for cell in cells if (text := unstamped(cell).source.strip())]
