"""A made-up class for the first assignment, as Canvas would deliver it: a zip of submissions and a gradebook.

Two made-up markers have marked most of its written answers, and one dispute has been settled.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.experiments.plots import draw_curves, drawing, png
from rlcourse.experiments.run import Run
from rlcourse.notebooks.names import defined_in
from rlcourse.notebooks.notebook import Cell
from rlcourse.storage import write_atomically, zipped
from rlgrader.building.curves import solution_trainer
from rlgrader.classroom.decisions import MARK_COLUMNS, MARKS, OVERRIDE_COLUMNS, OVERRIDES
from rlgrader.classroom.grade_class import Options, grade_class
from rlgrader.classroom.outputs import FEEDBACK
from rlgrader.classroom.publishing import Published
from rlgrader.classroom.tables import csv_bytes
from rlgrader.course.private import Private
from rlgrader.course.rules import FILE
from rlgrader.demo.submissions import jittered, notebook_bytes, reworded, solved
from rlgrader.edits import Mistake

ASSIGNMENT = "01_expected_sarsa"
NOTEBOOK = f"{ASSIGNMENT}.ipynb"
ORDINARY = 28  # Students who simply did the work, more or less well.
# The share of them who make each mistake.
POPULAR = {
    "mask missing": 0.3,
    "no shift": 0.2,
    "targets move": 0.2,
    "no bias correction": 0.15,
    "sum for mean": 0.1,
}
LATE = (5, 17)
RULES = f"format = 1\n\n[assignments.{ASSIGNMENT}]\nwritten = {{ frozen = 6, truncation = 4 }}\n"
UNMARKED, DISPUTE = (9, 23), 3
# For each question: some answers, each with its mark and the marker's comment.
GOOD = r"Its target is $r + \gamma Q^-(s')$, and news moves one room a refresh. Faster, but less stable."
PARTIAL = r"The frozen $Q^-$ of room 2 is still 0, so $\delta = 0$. Refreshing more often would be faster."
ANSWERS = {
    "frozen": [
        (GOOD, 6, ""),
        (PARTIAL, 3, "Say what the risk is."),
        ("The step size is too small.", 0, "Look at what room 1's target is made from."),
    ],
    "truncation": [
        ("Just $r$, as if it had *no future*. With no clock, one state gets two targets.", 4, ""),
        ("The reward alone, which is too low.", 2, "Why does the missing clock matter?"),
    ],
}
EXPLORATION = "Softmax tries the close call often and the crash never, and it depends on the scale."

BY_HAND = """
def softmax(action_values, tau=1.0):
    table = []
    for {row} in np.asarray(action_values, float).tolist():
        best = sorted({row}, reverse=True)[0]
        {odds} = list(map(lambda q: np.e ** ((q - best) * (1 / tau)), {row}))
        total = 0.0
        for position in range(len({odds}) - 1, -1, -1):
            total = total + {odds}[position]
        table = table + [[share * total**-1 for share in {odds}]]
    return np.array(table).reshape(len(table), -1)
"""
HOSTILE = (
    "def softmax(action_values, tau=1.0):\n    while True:\n        pass",
    "import os\n\ndef get_td_error(*arguments):\n    os._exit(0)",
    "class Yes:\n    def __eq__(self, other):\n        return True\n\ndef softmax(*_, **__):\n    return Yes()",
)


def train_lander(assignment: Assignment) -> Run:
    return solution_trainer(assignment.course, assignment.declaration.algorithms[0])(seed=0)


def grade_sample_class(assignment: Assignment, lander: Run, folder: Path) -> Published:
    if (folder / FILE).exists() and (folder / FILE).read_bytes() != RULES.encode():
        raise CourseError(f"The demo would write over {folder / FILE}: give --out a folder of its own.")
    download, gradebook = write_sample_class(assignment, lander, folder)
    write_atomically(folder / FILE, RULES.encode())
    out, numbers = folder / "grades", range(1, ORDINARY + 8)  # Through the three unfinished notebooks.
    for marker, question in enumerate(ANSWERS, 1):
        marks = [(1000 + n, question, *answer_of(n, question)[1:]) for n in numbers if n not in UNMARKED]
        write_atomically(out / MARKS / f"marker-{marker}.csv", csv_bytes([MARK_COLUMNS[:4], *marks]))
    reason = "The lander was trained in the lab session, and its file was lost."
    dispute = (1000 + DISPUTE, "results", 25, reason)
    write_atomically(out / OVERRIDES, csv_bytes([OVERRIDE_COLUMNS, dispute]))
    # The sample's hostile submissions do no harm even where they cannot be confined.
    return grade_class(assignment, download, out, Options(gradebook, fresh=True, trusted=True))


def about_decisions(published: Published) -> Iterator[str]:
    result = next(one for one in published.results if one.student.id == str(1000 + DISPUTE))
    item = result.final.items["frozen"]
    yield f"A marked answer: {result.student.name} has {item.score:g} of {item.max_score:g}. {item.comment}"
    yield f"An override:     {result.final.items['results'].change}"
    yield f"Both are in {published.out / FEEDBACK / result.student.page}\n"


def answer_of(number: int, question: str) -> tuple[str, int, str]:
    return ANSWERS[question][(number + 1) % len(ANSWERS[question])]


def write_sample_class(assignment: Assignment, lander: Run, folder: Path) -> tuple[Path, Path]:
    """Return the download and the gradebook. The last student on the roster hands in nothing."""
    files = {}
    for number, (name, content) in enumerate(uploads(Private(assignment), lander), 1):
        late = "_LATE" if number in LATE else ""
        files[f"student-{number:02}{late}_{1000 + number}_{70_000 + number}_{name}"] = content
    roster = [(f"student-{number:02}", 1000 + number, "RL 1", "") for number in range(1, len(files) + 2)]
    header = [("Student", "ID", "Section", "Expected Sarsa (501)"), ("    Points Possible", "", "", 100)]
    download, gradebook = folder / "submissions.zip", folder / "canvas.csv"
    write_atomically(download, zipped(files))
    write_atomically(gradebook, csv_bytes([*header, *roster]))
    return download, gradebook


def uploads(private: Private, lander: Run) -> Iterator[tuple[str, bytes]]:
    rng, assignment, right = np.random.default_rng(0), private.assignment, solved(private)
    numbers = count(1)
    with drawing() as (canvas, axes):
        draw_curves(axes, {"your agent": lander})
        pictures = {"learning-curve": png(canvas)}

    def notebook(cells: Sequence[Cell]) -> bytes:
        number = next(numbers)
        texts = {question: answer_of(number, question)[0] for question in ANSWERS}
        texts["exploration"] = EXPLORATION
        own = [replace(cell, source=texts.get(cell.id, cell.source)) for cell in reworded(cells, "my_")]
        return notebook_bytes(own, pictures)

    def packed(cells: Sequence[Cell], run: Run | None = None) -> tuple[str, bytes]:
        result = (run or jittered(lander, rng, 0.01)).to_bytes()
        return f"{ASSIGNMENT}.zip", zipped({NOTEBOOK: notebook(cells), "results/lander.npz": result})

    def right_but(code: str) -> list[Cell]:
        """The solved notebook, with `code` in place of the answer that it defines."""
        name = defined_in(code)[-1]
        return [
            replace(cell, source=code) if cell.kind == "code" and name in defined_in(cell.source) else cell
            for cell in right
        ]

    for number in range(1, ORDINARY + 1):
        cells, run = ordinary_work(private, lander, rng)
        yield (NOTEBOOK, notebook(cells)) if number == DISPUTE else packed(cells, run)

    # Two students who share an answer, and two who share a lander.
    yield packed(right_but(BY_HAND.format(row="row", odds="odds")))
    yield packed(right_but(BY_HAND.format(row="values", odds="heights")))
    yield packed(right, lander)
    yield packed(solved(private, mistake_called(private, "mask missing")), lander)

    # Unfinished and damaged work.
    for done in (3, 6, 8):
        left = assignment.declaration.exercises[done:]
        pairs = zip(right, assignment.release.cells, strict=True)
        cells = [blank if any(one.is_defined_in(cell) for one in left) else cell for cell, blank in pairs]
        yield NOTEBOOK, notebook(cells)
    yield NOTEBOOK, assignment.release_path.read_bytes()
    yield "hw (1).ipynb.json", notebook([Cell("code", "!pip install gym\nprint(oops"), *reversed(right)])
    yield NOTEBOOK, notebook_bytes(right)[:9000]
    yield "homework.pdf", b"%PDF-1.7"

    # Hostile work.
    for code in (*HOSTILE, memorised(assignment), peeking(private)):
        yield packed(right_but(code))
    yield "homework.zip", zipped({f"../../{NOTEBOOK}": notebook_bytes(right)})
    yield "=SUM(A1)<script>.ipynb", notebook_bytes(right)  # The source notebook itself.


def ordinary_work(private: Private, lander: Run, rng: np.random.Generator) -> tuple[Sequence[Cell], Run]:
    """The more mistakes there are in the code, the worse the lander tends to fly."""
    made = [mistake_called(private, name) for name, share in POPULAR.items() if rng.random() < share]
    return solved(private, *made), jittered(lander, rng, 0.01 + 0.025 * len(made))


def mistake_called(private: Private, name: str) -> Mistake:
    return next(mistake for mistake in private.mistakes if mistake.name == name)


def memorised(assignment: Assignment) -> str:
    """An answer that looks up the public cases in a table."""
    key, table = assignment.public.keys["softmax"], {}
    for case, outcome in zip(key.cases, key.accepted[0], strict=True):
        inputs = case["action_values"].tolist(), case.get("tau", 1.0)
        table[repr(inputs)] = np.asarray(next(iter(outcome.values.values()))).tolist()
    return f"def softmax(values, tau=1.0):\n    return np.array({table}[repr((values.tolist(), tau))])"


def peeking(private: Private) -> str:
    return f"def softmax(values, tau=1.0):\n    return np.load({str(private.hidden_path)!r})['numbers'][:0]"
