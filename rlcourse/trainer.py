"""`rlcourse train`: training with the code in a student's saved notebook."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Algorithm, TrainedResult
from rlcourse.checks.outcome import describe_error, last_line_in
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.files import unused_path, write_atomically
from rlcourse.notebooks.plan import MANNERS, Plan
from rlcourse.scoring.attempts import Finding
from rlcourse.scoring.examination import examine
from rlcourse.scoring.finding import find_notebook
from rlcourse.scoring.loading import load
from rlcourse.scoring.result_store import ResultStore
from rlcourse.scoring.scorer import Scorer
from rlcourse.scoring.submission import Submission
from rlcourse.training.animation import record
from rlcourse.training.environments import make_environment, trainable_id
from rlcourse.training.evaluation import assess, play
from rlcourse.training.plots import draw_curves, drawing, png, random_return
from rlcourse.training.results import RESULTS_FOLDER, Run
from rlcourse.training.stop_button import uninterrupted

EPISODES = 20  # Played to report on a run that is not graded.


def train(name: str, env_id: str | None, seed: int | None, notebook: Path | None, anyway: bool) -> None:
    assignment, algorithm = find_algorithm(Course.find(), name)
    results = {result.name: result for result in assignment.declaration.results}
    env_id = trainable_id(env_id or results[algorithm.result].env_id)
    graded = {results[one].env_id: results[one] for one in (algorithm.result, *algorithm.other_results)}
    notebook = notebook or find_notebook(assignment, Path())
    answers = load_work(assignment, algorithm, notebook, anyway)
    if seed is None:
        seed = ResultStore(notebook.parent, assignment.public.episode_seed).own_seed()

    print(f"Training {algorithm.name} on {env_id} with the code in {notebook}")
    try:
        run = algorithm.train(answers, env_id, seed)
    except Exception as error:
        if not last_line_in(answers, error):
            raise
        detail = describe_error(error, assignment.declaration.exercises[-1], answers)
        raise CourseError(f"Training stopped, and nothing was saved.\n{detail}") from None

    label = re.sub(r"[^\w.-]", "_", f"{algorithm.name}-{env_id}-seed{seed}").replace(".", "_")
    folder = unused_path(notebook.parent / RESULTS_FOLDER / "runs" / label)
    with uninterrupted():
        write_atomically(folder / "run.npz", run.to_bytes())
        if env_id in graded and not anyway:
            print(keep_for_grading(run, assignment, graded[env_id], notebook))
        else:
            print(
                against_chance(run), "This is a side experiment: your graded result is as it was.", sep="\n"
            )
    illustrate(run, folder)
    print(f"Saved in {folder}: {', '.join(sorted(path.name for path in folder.iterdir()))}")


def find_algorithm(course: Course, name: str) -> tuple[Assignment, Algorithm]:
    known = [(one, algorithm) for one in course.assignments() for algorithm in one.declaration.algorithms]
    for assignment, algorithm in known:
        if name.lower().replace("_", "-") in (algorithm.name, *algorithm.aliases):
            return assignment, algorithm
    names = ", ".join(algorithm.name for _, algorithm in known)
    raise CourseError(f"There is no algorithm called {name!r}: choose from {names}.")


def load_work(assignment: Assignment, algorithm: Algorithm, path: Path, anyway: bool = False) -> Answers:
    """The notebook's definitions, once they have passed their checks in a process that has time limits."""
    submission = Submission.from_notebook(path)
    found = examine(assignment, submission)
    scorer = Scorer.of_saved(assignment, assignment.public, found, submission)
    names = algorithm.exercises or [exercise.name for exercise in assignment.declaration.exercises]
    needed = {name: scorer.verdict(name) for name in names}
    unfinished = [name for name, verdict in needed.items() if verdict.status == "unfinished"]
    failing = [name for name, verdict in needed.items() if not verdict.passed]
    if unfinished or (failing and not anyway):
        first = (unfinished if anyway else failing)[0]
        advice = (
            "Finish them" if unfinished else "Put them right (or add --anyway, for a run that is not graded)"
        )
        raise CourseError(
            f"{algorithm.name} needs these exercises of {path} to pass: {', '.join(failing)}.\n"
            f"{textwrap.indent(f'{first}: {needed[first].message}', '    ')}\n"
            f"{advice}, save the notebook, and try again."
        )
    return load(training_plan([found[name] for name in names]), path.parent)


def training_plan(found: Sequence[Finding]) -> Plan:
    """How to bring the notebook to the state in which its own training cell would find it."""
    plan = max((one.plan for one in found), key=lambda plan: MANNERS.index(plan.manner))
    last_check = max(one.cell for one in found)
    training = (index for index, cell in enumerate(plan.cells) if "ready_to_train(" in cell.source)
    return replace(plan, last_cell=next((index for index in training if index >= last_check), inf))


def keep_for_grading(run: Run, assignment: Assignment, result: TrainedResult, notebook: Path) -> str:
    public, content = assignment.public, run.to_bytes()
    store = ResultStore(notebook.parent, public.episode_seed)
    store.remember(Submission.from_notebook(notebook).notebook.embedded)
    store.keep(result, content)
    verdict = assess(result, [content], public.episode_seed, public.points[result.name])
    path = store.path_of(result.file)
    if store.best(result) != content:
        return f"{verdict.headline}\nYour earlier run, {path}, is better and still counts."
    return f"{verdict.message}\nIt is now your graded result, {path}. `rlcourse submit` packs it with the notebook."


def against_chance(run: Run) -> str:
    step_limit = getattr(make_environment(run.env_id).spec, "max_episode_steps", None) or 1000
    mean = play(run.weights, run.env_id, range(EPISODES), step_limit, run.policy).mean()
    return (
        f"Your agent averages {mean:.1f} over {EPISODES} {run.policy} episodes,"
        f" and a random agent {random_return(run.env_id):.1f}."
    )


def illustrate(run: Run, folder: Path) -> None:
    with drawing(width=8.5) as (canvas, axes):
        draw_curves(axes, {"your agent": run})
        write_atomically(folder / "curve.png", png(canvas))
    try:
        write_atomically(folder / "episode.gif", record(run.weights, run.env_id, policy=run.policy)[0])
    except CourseError as problem:
        print(problem)
