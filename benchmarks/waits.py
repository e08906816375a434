"""What a student or an author waits for, apart from training and grading."""

import base64
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import measure, report, timed

from rlcourse import Lesson
from rlcourse.checks.loading import load_definitions
from rlcourse.course import Course
from rlcourse.notebooks.notebook import Cell
from rlgrader.course.private import Private
from rlgrader.demo.submissions import solved, write_submission

COURSE = Course.installed()
CHECK_SECONDS = 0.5  # The target for any one check.


@contextmanager
def solved_course() -> Iterator[Path]:
    """A student's folder, with every answer written and nothing trained."""
    with tempfile.TemporaryDirectory() as scratch:
        for assignment in COURSE.assignments():
            write_submission(Path(scratch, assignment.name), assignment.name, solved(Private(assignment)))
        yield Path(scratch)


def imports() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bare = measure(Path(scratch), "python", "-c", "import numpy")
        report("import numpy", bare)
        first_cell = f"import rlcourse; rlcourse.Lesson({COURSE.assignment('01').name!r}, {{}})"
        for what, code in {"import rlcourse": "import rlcourse", "a lesson's first cell": first_cell}.items():
            cost = measure(Path(scratch), "python", "-c", code)
            report(what, cost, f"{cost.cpu / bare.cpu:.1f} x NumPy")


def checks() -> None:
    """Each check's first call, on the solution. Those of trained results are timed with training."""
    for assignment in COURSE.assignments():
        declaration = assignment.declaration
        answers = load_definitions(Private(assignment).source.cells)
        lesson = Lesson(assignment.name, answers.namespace)
        for exercise in declaration.exercises:
            verdict, cost = timed(lesson.verdict, exercise.name)
            assert verdict.passed, verdict.message
            report(f"check {assignment.name[:2]} {exercise.name}", cost, "OVER" * (cost.cpu > CHECK_SECONDS))


def saved_notebooks() -> None:
    """`rlcourse check` exits with 1 while a result is untrained, so this calls what it calls."""
    with solved_course() as folder:
        notebooks = {path.stem: path for path in sorted(folder.glob("*/*.ipynb"))}
        large = json.loads(notebooks[COURSE.assignment("01").name].read_text("utf-8"))
        picture = {"image/png": base64.b64encode(np.random.default_rng(0).bytes(30_000)).decode()}
        outputs = [{"output_type": "display_data", "metadata": {}, "data": picture}]
        cell = {"cell_type": "code", "metadata": {}, "execution_count": 1, "outputs": outputs}
        large["cells"] += [{**cell, "source": f"x{number} = {number}"} for number in range(1000)]
        (folder / "large.ipynb").write_text(json.dumps(large), "utf-8")
        notebooks["01 with 1,000 more cells, 40 MB"] = folder / "large.ipynb"
        for what, cells in with_experiments().items():
            notebooks[f"00 with ten experiments {what}"] = write_submission(
                folder / what, "00_tabular", cells
            )
        for what, path in notebooks.items():
            code = f"import rlcourse.commands.cli; rlcourse.check({str(path)!r})"
            report(f"rlcourse check {what}", measure(folder, "python", "-c", code))


def with_experiments() -> dict[str, list[Cell]]:
    right = list(solved(Private(COURSE.assignment("00"))))
    wrong = [
        replace(cell, source=cell.source.replace("    best = ", "    epsilon **= 2\n    best = "))
        for cell in right
    ]
    endless = [Cell("code", "while True:\n    sum(range(100))")] * 10
    return {
        "at the end": right + endless,
        "at the top": endless + right,
        "above an unknown mistake": endless + wrong,
    }


def builds() -> None:
    assert COURSE.root
    with tempfile.TemporaryDirectory() as scratch:
        leave_out = shutil.ignore_patterns(".*", "build", "dist", "work", "results", "__pycache__")
        folder = Path(shutil.copytree(COURSE.root, Path(scratch, "course"), ignore=leave_out))
        report("rlgrader build, in a fresh clone", measure(folder, "rlgrader", "build"))
        report("rlgrader build, with nothing changed", measure(folder, "rlgrader", "build"))
        source = next(folder.glob("source/01*/*.ipynb"))
        source.write_text(source.read_text("utf-8").replace("A spacecraft", "A small spacecraft"), "utf-8")
        report("rlgrader build, after an edit to 01", measure(folder, "rlgrader", "build"))
