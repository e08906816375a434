"""Students' notebooks, made by editing the solution."""

from rlcourse.notebooks.notebook import Notebook
from rlcourse.scoring.submission import Submission
from rlgrader.edits import Convention
from rlgrader.samples import solved
from tests.support.courses import FIRST, private_of


def edited(exercise, edits, name=FIRST):
    return solved(private_of(name), Convention(exercise, "", edits))


def grade_cells(grader, cells):
    """The marks of the code exercises, by name."""
    grade = grader.grade("student", Submission(Notebook("work.ipynb", tuple(cells))))
    trained = {result.name for result in grader.assignment.declaration.results}
    return {mark.name: mark for mark in grade.marks if mark.name not in trained}


def failures(marks):
    return {name: mark.verdict.message for name, mark in marks.items() if mark.score < mark.max_score}
