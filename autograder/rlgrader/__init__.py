"""The instructor's side of the course: building releases and grading them.

Student code runs in processes forked from one that imports this module, so it must load no answer.
"""

from rlcourse.checks.display import Panel
from rlcourse.checks.fixtures import Fixtures
from rlcourse.lesson import CheckFailed, Lesson, show
from rlgrader.course.private import Private


def check_hidden(lesson: Lesson, name: str) -> None:
    """Run the hidden cases on the code in this kernel, so that an author sees at once when fixtures are stale."""
    verdict = lesson.verdict(name, Fixtures.read(Private(lesson.assignment).hidden_path))
    panel = Panel(f"{name} (hidden)", verdict)
    if not verdict.passed and name in lesson.assignment.public.keys:
        raise CheckFailed(f"{panel!r}\nIf you meant to change the solution, run `rlgrader build`.")
    show(panel)
