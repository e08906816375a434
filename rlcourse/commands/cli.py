"""The `rlcourse` command. Each subcommand imports its own code, so that `doctor` runs on a broken installation."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import click

from rlcourse.commands.base import Commands, options, worker_options
from rlcourse.errors import CourseError

SEED, COUNT = click.IntRange(min=0), click.IntRange(min=1)
experiment_options = options(
    click.option(
        "--env", "env_id", metavar="ID", help="A Gymnasium id, or MODULE:ID. Default: the graded one."
    ),
    click.option("--notebook", type=Path, help="Default: the nearest one in or below the current folder."),
)


@click.group(cls=Commands)
@click.version_option(package_name="rlcourse")
def main() -> None:
    """A deep reinforcement learning course in Jupyter and NumPy."""


@main.command()
@click.argument("folder", metavar="[DIR]", type=Path, default=Path("work"))
@click.option("--no-launch", is_flag=True, help="Lay out the notebooks, but do not open JupyterLab.")
def start(folder: Path, no_launch: bool) -> None:
    """Put the notebooks in DIR (default: work) and open JupyterLab. Existing work is left alone."""
    from rlcourse.course import Course
    from rlcourse.storage import write_atomically

    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file: name a folder for the notebooks.")
    for assignment in Course.find().assignments():
        path = folder / assignment.name / assignment.release_path.name
        if is_new := not (path.exists() or path.is_symlink()):
            write_atomically(path, assignment.release_path.read_bytes())
        click.echo(f"{'new ' if is_new else 'kept'}  {path}")
    if not no_launch:
        sys.exit(subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=folder))


@main.command()
def doctor() -> None:
    """Say what is wrong with this installation, and how to fix it."""
    from rlcourse.commands.doctor import run_checks

    healthy = True
    for name, problems in run_checks():
        click.echo(f"{'FIX' if problems else 'ok '}  {name}")
        for problem in problems:
            click.echo(textwrap.indent(problem, "       "))
        healthy &= not problems
    sys.exit(0 if healthy else 1)


@main.command()
@click.argument("path", metavar="[NOTEBOOK]", type=Path, default=Path())
def check(path: Path) -> None:
    """Score the saved NOTEBOOK on the public cases, as the grader reads it. Exits with 1 unless all pass.

    Given a folder, or nothing, show your progress in every assignment.
    """
    from rlcourse.commands import hand_in
    from rlcourse.course import Course

    if not path.is_dir():
        sys.exit(0 if hand_in.check(path) else 1)
    for line in hand_in.overview(Course.find(), path):
        click.echo(line)


@main.command()
@click.argument("notebook", type=Path)
def submit(notebook: Path) -> None:
    """Check NOTEBOOK, then pack it with its trained results and your own modules into a zip to hand in."""
    from rlcourse.commands import hand_in

    hand_in.submit(notebook)


@main.command()
@click.argument("notebook", type=Path)
def update(notebook: Path) -> None:
    """Carry your answers and your own cells from the saved NOTEBOOK into the installed release. Keeps a backup."""
    from rlcourse.commands.update import update_notebook

    click.echo(update_notebook(notebook))


@main.command()
@click.argument("algorithm")
@click.option("--seed", type=SEED, help="Of the whole run. Default: your own, from results/seed.txt.")
@click.option("--set", "changed", multiple=True, metavar="NAME=VALUE", help="Change a setting. Repeatable.")
@experiment_options
@click.option("--anyway", is_flag=True, help="Train even if checks fail. Such a run is not graded.")
def train(algorithm: str, **given: Any) -> None:
    """Train ALGORITHM (such as dqn or expected-sarsa) with the code in your saved notebook.

    The plot, the animation and the run are saved under results/runs. A run on the graded environment
    becomes your result if it is your best so far.
    """
    from rlcourse.commands.train import train_notebook

    train_notebook(algorithm, **given)


@main.command()
@click.argument("algorithm")
@click.option(
    "--vary", "varied", multiple=True, metavar="NAME=A,B", help="A setting and its values. Repeatable."
)
@click.option("--runs", type=COUNT, default=5, show_default=True, help="Seeds for each setting.")
@click.option("--first-seed", type=SEED, default=0, show_default=True)
@experiment_options
@worker_options
def sweep(algorithm: str, runs: int, first_seed: int, **given: Any) -> None:
    """Train ALGORITHM with the code in your saved notebook, for every combination of settings and seeds.

    Each finished run is saved under results/sweeps, so the same command goes on after an interruption.
    Your graded result is left alone.
    """
    from rlcourse.commands.sweep import sweep_notebook

    sweep_notebook(algorithm, seeds=range(first_seed, first_seed + runs), **given)
