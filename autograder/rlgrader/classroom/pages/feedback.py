"""A student's feedback: one page with their grade and why, their verdicts, their own code and their answers."""

from collections.abc import Sequence

from rlgrader.classroom.final import Result
from rlgrader.classroom.pages.rendering import render
from rlgrader.classroom.student_work import Work
from rlgrader.course.questions import Question


def feedback_page(assignment: str, result: Result, work: Work, questions: Sequence[Question]) -> str:
    """The page is given no model answer or rubric, so it cannot show one."""
    asked = [Question(one.name, one.points, one.text) for one in questions]
    values = {"student": result.student, "record": result.record, "final": result.final}
    return render("feedback.html", assignment=assignment, work=work, questions=asked, **values)
