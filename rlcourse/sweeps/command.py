"""`rlcourse sweep`: a sweep with the code in a student's saved notebook."""

import ast
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Algorithm, TrainedResult
from rlcourse.course import Assignment, Course, import_path
from rlcourse.errors import CourseError
from rlcourse.files import unused_path, write_atomically
from rlcourse.scoring.finding import find_notebook
from rlcourse.sweeps.results import Sweep
from rlcourse.sweeps.running import FOLDER, sweep
from rlcourse.trainer import find_algorithm, load_work
from rlcourse.training.environments import trainable_id
from rlcourse.training.plots import COLOURS, band, draw_landmarks, drawing, png
from rlcourse.training.results import Run

WINDOW = 30  # Episodes in a curve's moving average, and in a run's final return.


def sweep_notebook(
    name: str, varied: Sequence[str], seeds: range, env_id: str | None, notebook: Path | None, **where: Any
) -> None:
    grid = parse_grid(varied)
    assignment, algorithm = find_algorithm(Course.find(), name)
    result = assignment.part(algorithm.result)
    assert isinstance(result, TrainedResult)
    env_id = trainable_id(env_id or result.env_id)
    notebook = notebook or find_notebook(assignment, Path())
    train = portable(assignment, algorithm, load_work(assignment, algorithm, notebook), env_id)

    print(f"Sweeping {algorithm.name} on {env_id} with the code in {notebook}")
    found = sweep(train, grid, seeds, folder=notebook.parent / FOLDER, **where)
    print(table(found))
    folder = unused_path(notebook.parent / FOLDER / algorithm.name)
    replace(found, about={"algorithm": algorithm.name, "env_id": env_id}).write(folder / "sweep.npz")
    write_atomically(folder / "curves.png", picture(found, env_id))
    print(f"Saved in {folder}: curves.png, and sweep.npz for `rlcourse.Sweep.read`")


def parse_grid(varied: Sequence[str]) -> dict[str, list[Any]]:
    grid = {}
    for text in varied:
        name, _, values = (part.strip() for part in text.partition("="))
        if name in grid:
            raise CourseError(f"`{name}` is varied twice: give all of its values at once.")
        try:
            grid[name] = list(ast.literal_eval(f"[{values}]"))
        except (ValueError, SyntaxError, TypeError):
            grid[name] = []
        if not grid[name]:
            raise CourseError(
                f"Cannot read {text!r}: write a name and its values, as in step_size=0.001,0.01."
            )
    return grid


def portable(
    assignment: Assignment, algorithm: Algorithm, answers: Answers, env_id: str
) -> Callable[..., Run]:
    """The function to sweep, holding all that a worker cannot import."""
    from cloudpickle import register_pickle_by_value

    train = algorithm.train
    # The declaration was imported by its location, under a name that only this process knows.
    register_pickle_by_value(sys.modules[import_path(assignment.folder).__name__.partition(".")[0]])
    names = {name.partition(".")[0] for name in (*assignment.declaration.definitions, *algorithm.given)}
    definitions = {name: answers[name] for name in sorted(names) if answers.has(name)}
    return lambda seed, **changes: train(Answers(definitions), env_id, seed, **changes)


def sound_runs(found: Sweep) -> list[tuple[str, np.ndarray]]:
    """Each setting in words, with the returns of those of its runs that did not diverge."""
    labels = (
        ", ".join(f"{name}={value}" for name, value in zip(found.grid, values, strict=True)) or "default"
        for values in product(*found.grid.values())
    )
    places = zip(labels, np.ndindex(found.diverged.shape[:-1]), strict=True)
    return [(label, found.returns[place][~found.diverged[place]]) for label, place in places]


def table(found: Sweep) -> str:
    rows = sound_runs(found)
    width = max(len(label) for label, _ in rows)
    lines = [
        f"Return over each run's last {WINDOW} episodes:",
        f"{'':{width}}     mean   worst    best  diverged",
    ]
    for label, returns in rows:
        finals = [row[np.isfinite(row)][-WINDOW:].mean() for row in returns]
        cells = (f"{summary(finals):.1f}" if finals else "-" for summary in (np.mean, np.min, np.max))
        numbers = "".join(cell.rjust(8) for cell in cells)
        lines.append(f"{label:{width}} {numbers}  {len(found.seeds) - len(finals)} of {len(found.seeds)}")
    return "\n".join(lines)


def picture(found: Sweep, env_id: str) -> bytes:
    rows, styles = sound_runs(found), cycle(product(["-", "--", "-.", ":"], COLOURS))
    with drawing(width=10, height=max(3.4, min(0.2 * len(rows) + 1, 20))) as (canvas, axes):
        for (label, returns), (line, colour) in zip(rows, styles, strict=False):
            if len(returns):
                median = band(returns, WINDOW)[1][: np.isfinite(returns).sum(axis=1).max()]
                axes.plot(np.arange(1, len(median) + 1), median, line, color=colour, label=label)
        draw_landmarks(axes, env_id)
        axes.set_ylabel(f"return (mean of {WINDOW}), median run")
        return png(canvas)
