"""Taking the code to train with from a student's saved notebook."""

import ast
import sys
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import TrainedResult
from rlcourse.checks.loading import load
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Algorithm
from rlcourse.experiments.task import Task
from rlcourse.notebooks.plan import STRATEGIES, ExecutionPlan
from rlcourse.scoring.attempts import BestAttempt
from rlcourse.scoring.examination import examine
from rlcourse.scoring.notebook_search import NoNotebook, find_notebook
from rlcourse.scoring.scorer import Scorer
from rlcourse.scoring.submission import Submission
from rlcourse.training.glue import BaseAgent
from rlcourse.training.random_search import RandomSearchAgent


@dataclass(frozen=True)
class Experiment:
    """What `rlcourse train` and `rlcourse sweep` are asked to run."""

    assignment: Assignment
    algorithm: Algorithm
    task: Task
    result: TrainedResult | None  # The result that is graded on this task, if any.

    @classmethod
    def find(cls, name: str, env_id: str | None) -> "Experiment":
        assignment, algorithm = Course.find().algorithm(name)
        sys.path.append(str(Path.cwd()))  # For an id such as myenv:MyPole-v0.
        task = Task(env_id or algorithm.default_env_id)
        algorithm.policy.require_spaces(task.example)
        for result in assignment.declaration.results:
            if result.algorithm is algorithm and result.task.env_id == task.env_id:
                return cls(assignment, algorithm, result.task, result)
        return cls(assignment, algorithm, task, None)

    def settings(self, changes: Mapping[str, Any]) -> Any:
        return self.algorithm.settings_for(self.task.env_id, **changes)


def parse_settings(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Each text is a name and its values, which are Python literals."""
    grid = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if name in grid:
            raise CourseError(f"`{name}` is given twice.")
        try:
            grid[name] = list(ast.literal_eval(f"[{values}]"))
        except (ValueError, SyntaxError, TypeError):
            grid[name] = []
        if not grid[name]:
            raise CourseError(f"Cannot read {text!r}: write a name and a value, as in step_size=0.001.")
    return grid


def load_work(assignment: Assignment, algorithm: Algorithm, path: Path, anyway: bool = False) -> Answers:
    """The notebook's definitions, once they have passed their checks in a process that has time limits."""
    submission = Submission.from_notebook(path)
    found = examine(assignment, submission)
    scorer = Scorer.of_saved(assignment, assignment.public, found, submission)
    names = assignment.declaration.exercises_behind(algorithm)
    needed = {name: scorer.verdict(name) for name in names}
    unfinished = [name for name, verdict in needed.items() if verdict.status == "unfinished"]
    failing = [name for name, verdict in needed.items() if not verdict.passed]
    if unfinished or (failing and not anyway):
        first = (unfinished if anyway else failing)[0]
        fix = "Put them right (or add --anyway, for a run that is not graded)"
        raise CourseError(
            f"{algorithm.name} needs these exercises of {path} to pass: {', '.join(failing)}.\n"
            f"{textwrap.indent(f'{first}: {needed[first].message}', '    ')}\n"
            f"{'Finish them' if unfinished else fix}, save the notebook, and try again."
        )
    return load(training_plan([found[name] for name in names]), path.parent)


def training_plan(found: Sequence[BestAttempt]) -> ExecutionPlan:
    """A plan that runs the notebook up to its own training cell."""
    plan = max((one.plan for one in found), key=lambda plan: STRATEGIES.index(plan.strategy))
    last_check = max(one.cell for one in found)
    training = (index for index, cell in enumerate(plan.cells) if "ready_to_train(" in cell.source)
    return replace(plan, last_cell=next((index for index in training if index >= last_check), inf))


def load_agent(notebook: str | Path | None = None) -> type[BaseAgent]:
    """The `Agent` class in your saved lander notebook or, if that does not pass its checks, a simple given one."""
    try:
        assignment, algorithm = Course.find().algorithm("expected-sarsa")
        path = Path(notebook) if notebook else find_nearby(assignment)
        agent = load_work(assignment, algorithm, path)["Agent"]
    except (CourseError, OSError) as reason:
        print("Using a simple given agent.", str(reason).partition("\n")[0])
        print('To use your own, finish and save its notebook, or name it: load_agent("path/to/it.ipynb").')
        return RandomSearchAgent
    print(f"Using your own agent, from {path}")
    return agent


def find_nearby(assignment: Assignment) -> Path:
    """The assignment's notebook, in the folder where `rlcourse start` put it, or else in the current one."""
    for folder in (Path("..", assignment.name), Path()):
        with suppress(NoNotebook):
            return find_notebook(assignment, folder)
    raise NoNotebook(f"There is no {assignment.name} notebook in this folder or next door.")
