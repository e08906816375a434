"""The `rlcourse` command. Each subcommand imports its own code, so that `doctor` runs on a broken installation."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import click

from rlcourse.commands import Commands, worker_options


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
    from rlcourse.workspace import lay_out

    for path, is_new in lay_out(Course.find(), folder).items():
        click.echo(f"{'new ' if is_new else 'kept'}  {path}")
    if not no_launch:
        sys.exit(subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=folder))


@main.command()
def doctor() -> None:
    """Say what is wrong with this installation, and how to fix it."""
    from rlcourse.doctor import examine

    healthy = True
    for name, problems in examine():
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
    from rlcourse import handing_in
    from rlcourse.course import Course
    from rlcourse.overview import overview

    if not path.is_dir():
        sys.exit(0 if handing_in.check(path) else 1)
    for line in overview(Course.find(), path):
        click.echo(line)


@main.command()
@click.argument("notebook", type=Path)
def submit(notebook: Path) -> None:
    """Check NOTEBOOK, then pack it with its trained results and your own modules into a zip to hand in."""
    from rlcourse import handing_in

    handing_in.submit(notebook)


@main.command()
@click.argument("notebook", type=Path)
def update(notebook: Path) -> None:
    """Carry your answers and your own cells from the saved NOTEBOOK into the installed release. Keeps a backup."""
    from rlcourse.updating import saving

    click.echo(saving.update(notebook))


@main.command()
@click.argument("algorithm")
@click.option(
    "--env", "env_id", metavar="ID", help="A Gymnasium environment. Default: the one that is graded."
)
@click.option(
    "--seed", type=click.IntRange(min=0), help="Of the whole run. Default: your own, from results/seed.txt."
)
@click.option("--notebook", type=Path, help="Default: the nearest one in or below the current folder.")
@click.option("--anyway", is_flag=True, help="Train even if checks fail. Such a run is not graded.")
def train(algorithm: str, env_id: str | None, seed: int | None, notebook: Path | None, anyway: bool) -> None:
    """Train ALGORITHM (such as dqn or expected-sarsa) with the code in your saved notebook.

    The plot, the animation and the run are saved under results/runs. A run on the graded environment
    becomes your result if it is your best so far.
    """
    from rlcourse import trainer

    trainer.train(algorithm, env_id, seed, notebook, anyway)


@main.command()
@click.argument("algorithm")
@click.option(
    "--vary", "varied", multiple=True, metavar="NAME=A,B", help="A setting and its values. Repeatable."
)
@click.option(
    "--runs", type=click.IntRange(min=1), default=5, show_default=True, help="Seeds for each setting."
)
@click.option("--first-seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--env", "env_id", metavar="ID", help="Default: the environment that is graded.")
@click.option("--notebook", type=Path, help="Default: the nearest one in or below the current folder.")
@worker_options
def sweep(algorithm: str, runs: int, first_seed: int, **options: Any) -> None:
    """Train ALGORITHM with the code in your saved notebook, for every combination of settings and seeds.

    Each finished run is saved under results/sweeps, so the same command goes on after an interruption.
    Your graded result is left alone.
    """
    from rlcourse.sweeps.command import sweep_notebook

    sweep_notebook(algorithm, seeds=range(first_seed, first_seed + runs), **options)
