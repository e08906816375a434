"""How far a student has come, across the whole course."""

from collections.abc import Iterator
from pathlib import Path

from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.scoring.notebook_search import NoNotebook, find_notebook
from rlcourse.scoring.scorer import public_scores
from rlcourse.scoring.submission import Submission


def overview(course: Course, folder: Path) -> Iterator[str]:
    """A line for each assignment, about its notebook in or below `folder`."""
    from joblib import Parallel, delayed

    assignments = course.assignments()
    width = max(len(assignment.name) for assignment in assignments)
    # Threads suffice: each notebook's code runs in a process of its own.
    standings = Parallel(-1, prefer="threads", return_as="generator")(
        delayed(standing)(assignment, folder) for assignment in assignments
    )
    for assignment, text in zip(assignments, standings, strict=True):
        yield f"{assignment.name:<{width}}  {text}"


def standing(assignment: Assignment, folder: Path) -> str:
    try:
        path = find_notebook(assignment, folder)
        submission = Submission.from_notebook(path)
    except NoNotebook:
        return "no notebook here: `rlcourse start` lays it out"
    except CourseError as problem:
        return str(problem)
    if submission.notebook.code == assignment.release.code:
        return "not started"
    scores = public_scores(assignment, submission)
    score, maximum = sum(scored.score for scored in scores), sum(scored.max_score for scored in scores)
    waiting = (f"next: {scored.name}" for scored in scores if not scored.verdict.passed)
    return f"{score:>3g} / {maximum:g}  {next(waiting, 'done'):<28}  {path}"
