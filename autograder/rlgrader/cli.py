"""The `rlgrader` command."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from rlcourse.commands.base import Commands, options, worker_options
from rlcourse.course import Course
from rlgrader.course.private import sources

file_option = partial(click.option, type=Path, metavar="FILE")
flag_option = partial(click.option, is_flag=True)
out_option = partial(click.option, "--out", type=Path, required=True, metavar="DIR")


@click.group(cls=Commands)
@click.version_option(package_name="rlgrader")
def main() -> None:
    """Build and grade the rlcourse assignments."""


@main.command()
@click.argument("name")
def new(name: str) -> None:
    """Start the assignment NAME, such as 07_bandits, with one exercise to build on."""
    from rlgrader.building.new_assignment import start_assignment

    for path in start_assignment(Course.find(), name):
        click.echo(f"wrote {path}")
    click.echo(f"Edit these as docs/authoring.md describes, and run `rlgrader build {name}`.")


@main.command()
@click.argument("names", metavar="[ASSIGNMENT]...", nargs=-1)
@flag_option("--check", help="Change nothing, and fail if a release or a fixture is stale.")
def build(names: tuple[str, ...], check: bool) -> None:
    """Make the releases and fixtures (of all assignments, or those named), the student kit and the Gradescope zips."""
    from rlgrader.building.build import build_course

    for line in build_course(Course.find(), names, check):
        click.echo(line)


@main.command()
@click.argument("names", metavar="[ASSIGNMENT]...", nargs=-1)
@click.option("--exercise", "-e", "exercises", multiple=True, help="Mutate only this exercise's solution.")
def mutate(names: tuple[str, ...], exercises: tuple[str, ...]) -> None:
    """Break the solutions in every small way, and list the mutants that the checks let through."""
    from rlgrader.mutation.trial import try_mutants

    reports = []
    for private in sources(Course.find(), names):
        reports.append(try_mutants(private, exercises))
        click.echo(reports[-1])
    sys.exit(not all(report.sharp for report in reports))


@main.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@worker_options
def curves(names: tuple[str, ...], workers: int | None, scheduler: str | None) -> None:
    """Make the reference curves in assets/curves again (all, or those named). If interrupted, it goes on."""
    from rlgrader.building.curves import make_curves

    for path in make_curves(Course.find(), names, workers=workers, scheduler=scheduler):
        click.echo(path)


gradebook_options = options(
    file_option("--gradebook", help="A new export of the gradebook, to fill in."),
    click.option("--column", metavar="TITLE", help="The gradebook's column to fill in, by title or id."),
    file_option("--ids", help="A table of `student` and `gradebook_id`."),
    flag_option("--overwrite", help="Replace numbers in the gradebook that are not from here."),
)


@main.command()
@click.argument("assignment")
@click.argument("path", type=Path)
@out_option(help="Where grades, feedback and the report go.")
@gradebook_options
@click.option(
    "--student", metavar="ID", help="PATH is this student's work, and replaces what they handed in."
)
@flag_option("--fresh", help="Forget the students of earlier runs. Marks and overrides stay.")
@file_option("--groups", help="A table of `group` and `id`, or Canvas's group export.")
@click.option(
    "--due",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M%z"]),
    metavar="TIME",
    help="The due date, if course.toml has none: '2030-03-01 23:59', or '2030-03-01 23:59-08:00'.",
)
@click.option(
    "--jobs", "-j", type=click.IntRange(1), help="How many to grade at once. Default: one for each core."
)
@flag_option("--trusted", help="Where student code cannot be confined, run it with your own rights.")
def grade(assignment: str, path: Path, out: Path, **given: Any) -> None:
    """Grade PATH: a learning platform's download, nbgrader's submitted/, a folder of students, or one notebook.

    Run it again after an interruption, a fix or a late submission: only what changed is graded.
    """
    from rlgrader.classroom.grade_class import Options, grade_class
    from rlgrader.classroom.summary import student_lines, summary

    published = grade_class(Course.find().assignment(assignment), path, out, Options(**given))
    click.echo("\n".join([*student_lines(published.results), *summary(published)]))
    sys.exit(any(result.record.status == "grader fault" for result in published.results))


@main.command()
@click.argument("folder", metavar="DIR", type=Path)
@gradebook_options
def finalise(folder: Path, **given: Any) -> None:
    """Bring new marks, overrides, extensions and rules into every output of DIR. No code is graded.

    DIR is the --out of `rlgrader grade`. Given the folder that holds those, it does them all, and writes term.csv.
    """
    from rlgrader.classroom.publishing import GradebookOptions
    from rlgrader.classroom.term import finalise_folder

    for line in finalise_folder(Course.find(), folder, GradebookOptions(**given)):
        click.echo(line)


@main.command()
@click.argument("folder", metavar="DIR", type=Path)
@click.option("--marker", required=True, metavar="NAME", help="Your marks go to DIR/marks/NAME.csv.")
@click.option("--question", "-q", "questions", multiple=True, help="Mark only this question. Repeatable.")
@click.option("--part", metavar="K/N", help="Mark only the Kth of N shares of the class, such as 2/6.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any that is free.")
@flag_option("--no-browser", help="Print the page's address, but do not open it.")
def mark(
    folder: Path, marker: str, questions: tuple[str, ...], part: str | None, port: int, no_browser: bool
) -> None:
    """Mark the written answers in DIR, the --out of `rlgrader grade`, in your browser."""
    from rlgrader.classroom.marking.marker import Marker
    from rlgrader.classroom.marking.server import serve

    serve(Marker(folder, marker, questions, part), port, not no_browser, click.echo)


@main.command()
@out_option(help="Where the sample class and its grades go.")
def demo(out: Path) -> None:
    """Train a lander with the first assignment's solution, make up a class, and grade and mark it."""
    from rlgrader.classroom.summary import student_lines, summary
    from rlgrader.demo.sample_class import ASSIGNMENT, about_decisions, grade_sample_class, train_lander

    assignment = Course.find().assignment(ASSIGNMENT)
    click.echo("Training a lander for the sample class...")
    published = grade_sample_class(assignment, train_lander(assignment), out)
    lines = [*student_lines(published.results), *about_decisions(published), *summary(published)]
    click.echo("\n".join(lines))
