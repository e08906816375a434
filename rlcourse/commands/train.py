"""`rlcourse train`: training with the code in a student's saved notebook."""

import re
from collections.abc import Sequence
from pathlib import Path

from rlcourse.checks.declaration import TrainedResult
from rlcourse.checks.outcome import describe_error, last_line_in
from rlcourse.checks.verdict import averages
from rlcourse.commands.saved_work import Experiment, load_work, parse_settings
from rlcourse.errors import CourseError
from rlcourse.experiments.animation import record
from rlcourse.experiments.loop import train
from rlcourse.experiments.plots import draw_curves, drawing, png, random_return
from rlcourse.experiments.run import Run
from rlcourse.experiments.stop_button import uninterrupted
from rlcourse.experiments.task import RETURN, Task
from rlcourse.paths import RESULTS_FOLDER
from rlcourse.scoring.notebook_search import find_notebook
from rlcourse.scoring.result_store import ResultStore
from rlcourse.scoring.submission import Submission
from rlcourse.scoring.trained_results import assess
from rlcourse.storage import unused_path, write_atomically

EPISODES = 20  # Played to report on a run that is not graded.


def train_notebook(
    name: str,
    env_id: str | None,
    seed: int | None,
    changed: Sequence[str],
    notebook: Path | None,
    anyway: bool,
) -> None:
    experiment = Experiment.find(name, env_id)
    assignment, algorithm, task = experiment.assignment, experiment.algorithm, experiment.task
    changes = parse_settings(changed)
    if several := [setting for setting, values in changes.items() if len(values) > 1]:
        advice = "put a tuple in brackets, or use `rlcourse sweep`"
        raise CourseError(f"`{several[0]}` has several values: {advice}.")
    settings = experiment.settings({setting: value for setting, (value,) in changes.items()})
    notebook = notebook or find_notebook(assignment, Path())
    answers = load_work(assignment, algorithm, notebook, anyway)
    store = ResultStore(notebook.parent, assignment.public.episode_seed)
    seed = store.own_seed() if seed is None else seed

    print(f"Training {algorithm.name} on {task.env_id} with the code in {notebook}")
    try:
        run = train(algorithm, [answers[one] for one in algorithm.definitions], task, settings, seed)
    except Exception as error:
        if not last_line_in(answers, error):
            raise
        detail = describe_error(error, assignment.declaration.exercises[-1], answers)
        raise CourseError(f"Training stopped, and nothing was saved.\n{detail}") from None

    label = re.sub(r"[^\w-]", "_", f"{algorithm.name}-{task.env_id}-seed{seed}")
    folder = unused_path(notebook.parent / RESULTS_FOLDER / "runs" / label)
    with uninterrupted():
        write_atomically(folder / "run.npz", run.to_bytes())
        if experiment.result and not anyway:
            store.remember(Submission.from_notebook(notebook).notebook.embedded)
            points = assignment.public.points[experiment.result.name]
            print(keep_for_grading(run, experiment.result, store, points))
        else:
            print(against_chance(run, task))
            print("This is a side experiment: your graded result is as it was.")
    illustrate(run, folder)
    print(f"Saved in {folder}: {', '.join(sorted(path.name for path in folder.iterdir()))}")


def keep_for_grading(run: Run, result: TrainedResult, store: ResultStore, points: float) -> str:
    content, path = run.to_bytes(), store.path_of(result.file)
    store.keep(result, content)
    verdict = assess(result, [content], store.first_seed, points)
    if store.best(result) != content:
        return f"{verdict.headline}\nYour earlier run, {path}, is better and still counts."
    return f"{verdict.message}\nIt is now your graded result, {path}. `rlcourse submit` packs it with the notebook."


def against_chance(run: Run, task: Task) -> str:
    if not run.policy.is_finite():
        return "Training diverged: the weights are NaN or infinite."
    mean = task.evaluate(run.policy, range(EPISODES)).mean()
    chance = f", and a random agent {random_return(run.env_id):.1f}" if run.metric == RETURN.name else ""
    return f"Your agent {averages(mean, run.metric)} over {EPISODES} {run.policy.kind} episodes{chance}."


def illustrate(run: Run, folder: Path) -> None:
    with drawing(width=8.5) as (canvas, axes):
        draw_curves(axes, {"your agent": run})
        write_atomically(folder / "curve.png", png(canvas))
    try:
        write_atomically(folder / "episode.gif", record(run.policy, run.env_id)[0])
    except CourseError as problem:
        print(problem)
