"""Bringing the agent of the lander's lesson into a later notebook."""

from contextlib import suppress
from pathlib import Path

from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.scoring.finding import NoNotebook, find_notebook
from rlcourse.trainer import find_algorithm, load_work
from rlcourse.training.glue import BaseAgent
from rlcourse.training.tinkerer import Tinkerer


def load_agent(notebook: str | Path | None = None) -> type[BaseAgent]:
    """The `Agent` class in your saved lander notebook or, if that does not pass its checks, a simple given one."""
    try:
        assignment, algorithm = find_algorithm(Course.find(), "expected-sarsa")
        path = Path(notebook) if notebook else find_nearby(assignment)
        agent = load_work(assignment, algorithm, path)["Agent"]
    except (CourseError, OSError) as reason:
        print("Using a simple given agent.", str(reason).partition("\n")[0])
        print('To use your own, finish and save its notebook, or name it: load_agent("path/to/it.ipynb").')
        return Tinkerer
    print(f"Using your own agent, from {path}")
    return agent


def find_nearby(assignment: Assignment) -> Path:
    """In the folder where `rlcourse start` put it, or else here."""
    for folder in (Path("..", assignment.name), Path()):
        with suppress(NoNotebook):
            return find_notebook(assignment, folder)
    raise NoNotebook(f"There is no {assignment.name} notebook in this folder or next door.")
