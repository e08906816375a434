"""`rlcourse sweep`: a sweep with the code in a student's saved notebook."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse.commands.saved_work import Experiment, load_work, parse_settings
from rlcourse.experiments.plots import COLOURS, band, draw_landmarks, drawing, png
from rlcourse.experiments.sweeps.results import Sweep
from rlcourse.experiments.sweeps.running import FOLDER, sweep, trainer
from rlcourse.experiments.task import Metric, Task
from rlcourse.scoring.notebook_search import find_notebook
from rlcourse.storage import unused_path, write_atomically

WINDOW = 30  # Episodes in a curve's moving average, and in a run's final return.


def sweep_notebook(
    name: str, varied: Sequence[str], seeds: range, env_id: str | None, notebook: Path | None, **where: Any
) -> None:
    grid, experiment = parse_settings(varied), Experiment.find(name, env_id)
    algorithm, task = experiment.algorithm, experiment.task
    for setting, values in grid.items():
        for value in values:
            experiment.settings({setting: value})  # Refuses a bad value before any run starts.
    notebook = notebook or find_notebook(experiment.assignment, Path())
    answers = load_work(experiment.assignment, algorithm, notebook)

    print(f"Sweeping {algorithm.name} on {task.env_id} with the code in {notebook}")
    train = trainer(algorithm, [answers[one] for one in algorithm.definitions], task, experiment.settings({}))
    found = sweep(train, grid, seeds, folder=notebook.parent / FOLDER, **where)
    print(table(found, task.metric))
    folder = unused_path(notebook.parent / FOLDER / algorithm.name)
    about = {"algorithm": algorithm.name, "env_id": task.env_id, "metric": task.metric.name}
    replace(found, about=about).write(folder / "sweep.npz")
    write_atomically(folder / "curves.png", picture(found, task))
    print(f"Saved in {folder}: curves.png, and sweep.npz for `rlcourse.Sweep.read`")


def finished_runs(found: Sweep) -> list[tuple[str, np.ndarray]]:
    """A label for each setting, with the returns of its runs that did not diverge."""
    settings = product(*([f"{name}={value}" for value in values] for name, values in found.grid.items()))
    labels = (", ".join(setting) or "default" for setting in settings)
    places = zip(labels, np.ndindex(found.diverged.shape[:-1]), strict=True)
    return [(label, found.returns[place][~found.diverged[place]]) for label, place in places]


def table(found: Sweep, metric: Metric) -> str:
    rows = finished_runs(found)
    width = max(len(label) for label, _ in rows)
    lines = [
        f"{metric.name.capitalize()} over each run's last {WINDOW} episodes:",
        f"{'':{width}}     mean  lowest highest  diverged",
    ]
    for label, returns in rows:
        finals = [row[np.isfinite(row)][-WINDOW:].mean() for row in returns]
        cells = (f"{summary(finals):.1f}" if finals else "-" for summary in (np.mean, np.min, np.max))
        numbers = "".join(cell.rjust(8) for cell in cells)
        lines.append(f"{label:{width}} {numbers}  {len(found.seeds) - len(finals)} of {len(found.seeds)}")
    return "\n".join(lines)


def picture(found: Sweep, task: Task) -> bytes:
    rows, styles = finished_runs(found), cycle(product(["-", "--", "-.", ":"], COLOURS))
    with drawing(width=10, height=max(3.4, min(0.2 * len(rows) + 1, 20))) as (canvas, axes):
        for (label, returns), (line, colour) in zip(rows, styles, strict=False):
            if len(returns):
                median = band(returns, WINDOW)[1][: np.isfinite(returns).sum(axis=1).max()]
                axes.plot(np.arange(1, len(median) + 1), median, line, color=colour, label=label)
        draw_landmarks(axes, task.env_id, task.metric.name)
        axes.set_ylabel(f"{task.metric.name} (mean of {WINDOW}), median run")
        return png(canvas)
