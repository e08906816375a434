"""Making the reference curves in assets/curves, with the source notebooks' own solutions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.checks.loading import load_definitions
from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Algorithm
from rlcourse.experiments.run import Run
from rlcourse.experiments.sweeps.running import sweep, trainer
from rlcourse.experiments.task import Task
from rlcourse.paths import curves_folder
from rlgrader.course.private import Private, sources

FIRST_SEED = 1000  # No setting was tuned on these.


def solution_trainer(
    course: Course, algorithm: Algorithm, env_id: str = "", settings: Any = None
) -> Callable[..., Run]:
    """A function from a seed to a run of the course's own solutions."""
    env_id, definitions, task = env_id or algorithm.default_env_id, [], None
    if algorithm.definitions:
        assignment = course.algorithm(algorithm.name)[0]
        answers = load_definitions(Private(assignment).source.cells)
        definitions = [answers[name] for name in algorithm.definitions]
        task = next((one.task for one in assignment.declaration.results if one.task.env_id == env_id), None)
    return trainer(algorithm, definitions, task or Task(env_id), settings or algorithm.settings_for(env_id))


def make_curves(course: Course, names: Sequence[str], **where: Any) -> Iterator[Path]:
    """Make the named curves, or all. Finished runs are reused, and a file is written once all its runs are done."""
    declared = {one.name: one for private in sources(course) for one in private.assignment.declaration.curves}
    for name in (name for name in names if name not in declared):
        raise CourseError(f"There are no curves called {name!r}: choose from {', '.join(declared)}.")
    for curves in (declared[name] for name in names or declared):
        algorithm, env_id = curves.algorithm, curves.env_id or curves.algorithm.default_env_id
        settings = curves.settings or algorithm.settings_for(env_id)
        train = solution_trainer(course, algorithm, env_id, settings)
        seeds = range(FIRST_SEED, FIRST_SEED + curves.runs)
        found = sweep(train, curves.grid, seeds, folder=course.releases.parent / "build" / "sweeps", **where)
        about = {"algorithm": algorithm.name, "env_id": env_id, "settings": asdict(settings)}
        path = curves_folder(course.root) / f"{curves.name}.npz"
        # Half precision is plenty for a picture, and packs into half the space.
        replace(found, returns=found.returns.astype(np.float16), about=about).write(path)
        yield path
