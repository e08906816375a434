"""What grading a class costs: against the stock graders, and as the class grows.

    python benchmarks/grading.py peers --students 9
    python benchmarks/grading.py classes 100 300 1000

CPU time includes every child process. Memory is the largest sum of their resident sizes.
"""

import base64
import io
import json
import re
import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import click
import nbformat
import numpy as np
from marking import time_marking
from nbgrader.api import Gradebook
from PIL import Image
from timing import Cost, measure

from rlcourse.course import Course
from rlcourse.experiments.run import Run
from rlcourse.notebooks.notebook import embed
from rlcourse.storage import write_atomically, zipped
from rlgrader.course.private import Private
from rlgrader.demo.sample_class import ASSIGNMENT, NOTEBOOK, ordinary_work, train_lander
from rlgrader.demo.submissions import jittered, notebook_bytes

PRIVATE = Private(Course.installed().assignment(ASSIGNMENT))
TRAINS_OR_ANIMATES = re.compile(r"ready_to_train|last_run|probes|plot_reference")
HIDDEN_CHECK = """\
from pathlib import Path
from rlcourse.checks.fixtures import Fixtures
assert lesson.verdict({name!r}, Fixtures.read(Path({path!r}))).passed"""
OTTER_TEST = """\
from otter.test_files import test_case
OK_FORMAT = False
name = {name!r}

@test_case(points={points})
def test(lesson):
    exec({check!r})
"""


def hidden_check(name: str) -> str:
    return HIDDEN_CHECK.format(name=name, path=str(PRIVATE.hidden_path))


def write_stock_course(folder: Path) -> nbformat.NotebookNode:
    """A plain nbgrader course and a plain otter zip with our checks. Return the finished notebook.

    Every side runs the public and hidden cases once, and plays the lander once. None trains or animates.
    """
    source = nbformat.read(str(PRIVATE.source_path), 4)
    source.cells = [
        c for c in source.cells if c.cell_type != "code" or not TRAINS_OR_ANIMATES.search(c.source)
    ]
    for cell in source.cells:
        if (name := cell.metadata.get("nbgrader", {}).get("grade_id")) in PRIVATE.hidden.points:
            public = f"lesson.check({name!r})" if name in PRIVATE.hidden.keys else "pass"
            cell.source = f"{public}\n### BEGIN HIDDEN TESTS\n{hidden_check(name)}\n### END HIDDEN TESTS"
            test = OTTER_TEST.format(name=name, points=PRIVATE.hidden.points[name], check=hidden_check(name))
            write_atomically(folder / "otter" / "tests" / f"{name}.py", test.encode())
    write_atomically(folder / "source" / ASSIGNMENT / NOTEBOOK, nbformat.writes(source).encode())
    (folder / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "stock"\n')
    measure(folder, "nbgrader", "generate_assignment", ASSIGNMENT)
    measure(folder / "otter", "otter", "generate")

    finished = nbformat.read(folder / "release" / ASSIGNMENT / NOTEBOOK, 4)
    for cell, solved in zip(finished.cells, source.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = solved.source
    return finished


def rlgrader_scores(out: Path) -> list[float]:
    return [grade["score"] for grade in json.loads((out / "grades.json").read_text())]


def grade_three_ways(folder: Path, notebook: bytes, landers: list[Run]) -> dict[str, Cost]:
    for made in ("submitted", "autograded", "grades"):
        shutil.rmtree(folder / made, ignore_errors=True)
    runs, scores = [], []
    for number, lander in enumerate(landers):
        files = {NOTEBOOK: notebook, "results/lander.npz": lander.to_bytes()}
        for name, content in files.items():
            write_atomically(folder / "submitted" / f"student-{number}" / ASSIGNMENT / name, content)
        (folder / "upload.zip").write_bytes(zipped(files))
        runs.append(measure(folder, "otter", "run", "-a", "otter/autograder.zip", "upload.zip"))
        results = json.loads((folder / "results.json").read_text())
        scores.append(sum(test.get("score", 0) for test in results["tests"]))
    costs = {
        "rlgrader grade": measure(
            folder, "rlgrader", "grade", ASSIGNMENT, "submitted", "--out", "grades", "-j1"
        ),
        "nbgrader autograde": measure(folder, "nbgrader", "autograde", ASSIGNMENT),
        "otter run": Cost(
            sum(r.cpu for r in runs), sum(r.wall for r in runs), max(r.megabytes for r in runs)
        ),
    }
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as gradebook:
        scores += [submission.score for submission in gradebook.assignment_submissions(ASSIGNMENT)]
    if (scores := scores + rlgrader_scores(folder / "grades")) != [100] * 3 * len(landers):
        raise click.ClickException(f"The three did not all give full marks: {scores}")
    return costs


def write_download(path: Path, size: int, lander: Run) -> None:
    """A Canvas download in which no two notebooks or landers are equal, with 1 MB of pictures in each notebook."""
    rng = np.random.default_rng(0)
    picture = base64.b64encode(rng.bytes(15_000)).decode() * 50
    with zipfile.ZipFile(path, "w") as download:
        for number in range(size):
            cells, run = ordinary_work(PRIVATE, lander, rng)
            own = [
                replace(c, source=f"{c.source}\n# {number}") if c.id in PRIVATE.source.answers else c
                for c in cells
            ]
            plot = io.BytesIO()
            Image.fromarray(rng.integers(256, size=(100, 100, 3), dtype=np.uint8)).save(plot, "png")
            notebook = json.loads(notebook_bytes(own, {"corridor-picture": plot.getvalue()}))
            result = run.to_bytes()
            data = {"image/png": picture, "text/html": embed("lander", result)}
            experiment = next(cell for cell in notebook["cells"] if cell["id"] == "experiment")
            experiment["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": data}]
            upload = zipped({NOTEBOOK: json.dumps(notebook).encode(), "results/lander.npz": result})
            download.writestr(f"student_{1000 + number}_{70_000 + number}_{ASSIGNMENT}.zip", upload)


@click.group()
@click.option("--lander", type=Path, help="A trained result to start from. Default: train one.")
@click.pass_context
def main(context: click.Context, lander: Path | None) -> None:
    context.obj = Run.from_bytes(lander.read_bytes()) if lander else train_lander(PRIVATE.assignment)


@main.command()
@click.option("--students", default=9, type=click.IntRange(2))
@click.pass_obj
def peers(lander: Run, students: int) -> None:
    """The cost of one more submission, so that no side is charged for starting a batch."""
    rng = np.random.default_rng(0)
    landers = [jittered(lander, rng, 0.002) for _ in range(students)]
    with tempfile.TemporaryDirectory() as scratch:
        notebook = nbformat.writes(write_stock_course(Path(scratch))).encode()
        one, many = (grade_three_ways(Path(scratch), notebook, some) for some in (landers[:1], landers))
    further = {name: (many[name].cpu - one[name].cpu) / (students - 1) for name in many}
    for name, cpu in further.items():
        wall = (many[name].wall - one[name].wall) / (students - 1)
        click.echo(
            f"{name:<19} first {one[name].cpu:5.2f} s of CPU, each further {cpu:5.2f} s ({wall:5.2f} s of wall"
            f" time): {cpu / further['rlgrader grade']:4.1f} x"
        )


@main.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(2), required=True)
@click.pass_obj
def classes(lander: Run, sizes: tuple[int, ...]) -> None:
    """Whole classes on all cores, with mistakes and trained results; again, with nothing changed; and marking them."""
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_download(folder / "submissions.zip", size, lander)
            for label in ("graded", "again"):
                cost = measure(folder, "rlgrader", "grade", ASSIGNMENT, "submissions.zip", "--out", "grades")
                mean = np.mean(rlgrader_scores(folder / "grades"))
                click.echo(
                    f"{size:>5} {label:<6} {cost.cpu:6.1f} s of CPU ({cost.cpu / size:.3f} each), {cost.wall:6.1f} s"
                    f" of wall time, {cost.megabytes:4.0f} MB, mean score {mean:.1f}"
                )
            time_marking(folder, size)


if __name__ == "__main__":
    main()
