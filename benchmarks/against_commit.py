"""What grading costs here, against another checkout that has been installed and built.

    python benchmarks/against_commit.py ../older/.venv/bin/python

Each side grades notebooks made from its own release, by its own `rlgrader grade` on one core. The sides take
turns, and the least CPU time of each counts.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click
from timing import measure

from rlcourse.course import Course

STUDENTS = 48
# Run by each side's Python. A third of the class is right, a half has one mistake, and the rest stopped half way.
WRITE_CLASS = """
import sys
from pathlib import Path
from rlcourse.course import Course
from rlgrader.edits import defines_part_of
from rlgrader.private import Private
from rlgrader.samples import solved, write_submission

name, folder, students = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
private = Private(Course.installed().assignment(name))
right, blank, mistakes = solved(private), private.assignment.release.cells, private.mistakes
exercises = private.assignment.declaration.exercises
left = exercises[len(exercises) // 2 :]
unfinished = [b if any(defines_part_of(r, one) for one in left) else r for r, b in zip(right, blank)]
for number in range(students):
    wrong = solved(private, mistakes[number * len(mistakes) // students])
    cells = [right, wrong, right, wrong, unfinished, wrong][number % 6]
    write_submission(folder / f"student-{number}", name, [*cells, type(cells[0])("code", f"# {number}")])
"""


def cpu_seconds(python: Path, name: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([python, "-c", WRITE_CLASS, name, "class", str(STUDENTS)], cwd=scratch, check=True)
        command = [str(python), "-m", "rlgrader", "grade", name, "class", "--out", "grades", "-j1"]
        return measure(Path(scratch), *command).cpu


@click.command()
@click.argument("other", type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=3, type=click.IntRange(1))
def main(other: Path, rounds: int) -> None:
    totals = [0.0, 0.0]
    for assignment in Course.installed().assignments():
        sides = (Path(sys.executable), other.absolute())
        times = [[cpu_seconds(python, assignment.name) for python in sides] for _ in range(rounds)]
        here, there = map(min, zip(*times, strict=True))
        totals = [totals[0] + here, totals[1] + there]
        click.echo(f"{assignment.name:<20} here {here:5.2f} s, there {there:5.2f} s: {here / there:.2f}")
    click.echo(f"{'all':<20} here {totals[0]:5.1f} s, there {totals[1]:5.1f} s: {totals[0] / totals[1]:.2f}")


if __name__ == "__main__":
    main()
