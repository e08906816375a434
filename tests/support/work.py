"""Students' notebooks, made by editing the solution."""

from rlcourse.notebooks.notebook import Notebook
from rlcourse.scoring.submission import Submission
from rlgrader.demo.submissions import solved
from rlgrader.edits import Convention
from tests.support.courses import FIRST, private_of


def edited(exercise, edits, name=FIRST):
    return solved(private_of(name), Convention(exercise, "", edits))


def grade_cells(grader, cells):
    """The scores of the code exercises, by name."""
    grade = grader.grade("student", Submission(Notebook("work.ipynb", tuple(cells))))
    trained = {result.name for result in grader.assignment.declaration.results}
    return {scored.name: scored for scored in grade.scores if scored.name not in trained}


def failures(scores):
    return {
        name: scored.verdict.message for name, scored in scores.items() if scored.score < scored.max_score
    }
