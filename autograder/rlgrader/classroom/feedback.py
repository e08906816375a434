"""A student's feedback: one page with their verdicts, their own code and answers, and their learning curve."""

from dataclasses import dataclass

import numpy as np

from rlcourse.course import Assignment
from rlcourse.scoring.submission import Submission
from rlgrader.classroom.entries import Entry
from rlgrader.classroom.pages import render
from rlgrader.classroom.similarity import answer_code, trained_runs
from rlgrader.grade import Grade
from rlgrader.written import text_of, written_answers

CURVE_POINTS = 40


@dataclass(frozen=True)
class Curve:
    heights: list[float]  # From 0 to 1, at even distances.
    lowest: float
    highest: float
    episodes: int


def feedback_pages(
    assignment: Assignment, entry: Entry, grade: Grade, submission: Submission | None = None
) -> dict[str, str]:
    cells = submission.notebook.cells if submission else ()
    curves: dict[str, Curve | None] = {}
    for name, run in trained_runs(submission, assignment) if submission else ():
        curves.setdefault(name, curve_of(run.returns))
    shared = {
        "assignment": assignment.name,
        "entry": entry,
        "grade": grade,
        "code": answer_code(cells, assignment),
        "written": {name: text_of(answer) for name, answer in written_answers(assignment, cells).items()},
        "curves": curves,
    }
    return {student.page: render("feedback.html", student=student, **shared) for student in entry.students}


def curve_of(returns: np.ndarray) -> Curve | None:
    if len(returns) < 2 or not (np.abs(returns) < 1e9).all():
        return None
    means = np.array([part.mean() for part in np.array_split(returns, min(CURVE_POINTS, len(returns)))])
    heights = (means - means.min()) / (np.ptp(means) or 1)
    return Curve(heights.tolist(), means.min(), means.max(), len(returns))
