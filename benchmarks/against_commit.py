"""What grading costs here, against another checkout that has been installed and built.

    python benchmarks/against_commit.py ../older/.venv/bin/python

Each side grades notebooks made from its own release, by its own `rlgrader grade` on one core. The sides run
at the same time, since a virtual machine's speed drifts by more than they differ.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import numpy as np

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
        grader = subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(grader.pid, 0)  # Of this child alone, with its own children.
        if status:
            raise click.ClickException(f"{' '.join(command)} failed.")
        return usage.ru_utime + usage.ru_stime


@click.command()
@click.argument("other", type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=3, type=click.IntRange(1))
def main(other: Path, rounds: int) -> None:
    sides, times = (Path(sys.executable), other.absolute()), {}
    with ThreadPoolExecutor(2) as pool:
        for name in (assignment.name for assignment in Course.installed().assignments()):
            times[name] = np.mean(
                [list(pool.map(cpu_seconds, sides, [name] * 2)) for _ in range(rounds)], axis=0
            )
    for name, (here, there) in {**times, "all": np.sum(list(times.values()), axis=0)}.items():
        click.echo(f"{name:<20} here {here:5.1f} s, there {there:5.1f} s: {here / there:.2f}")


if __name__ == "__main__":
    main()
