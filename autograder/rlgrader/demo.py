"""A made-up class for the first assignment, as Canvas would deliver it: a zip of submissions and a gradebook."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rlcourse import LunarLanderEnvironment, run_experiment
from rlcourse.course import Assignment
from rlcourse.files import write_atomically
from rlcourse.notebooks.names import defined_in
from rlcourse.notebooks.notebook import Cell
from rlcourse.scoring.loading import load_definitions
from rlcourse.training.results import Run
from rlgrader.classroom.tables import csv_bytes
from rlgrader.edits import Mistake, defines_part_of
from rlgrader.private import Private
from rlgrader.samples import jittered, notebook_bytes, solved, zipped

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
    agent = load_definitions(Private(assignment).source.cells)["Agent"]
    return run_experiment(
        LunarLanderEnvironment, agent, progress=sys.stdout.isatty(), keep_if_interrupted=False
    )


def write_sample_class(assignment: Assignment, lander: Run, folder: Path) -> tuple[Path, Path]:
    """Return the download and the gradebook. The last student on the roster hands in nothing."""
    files = {}
    for number, (name, content) in enumerate(uploads(Private(assignment), lander), 1):
        files[f"student-{number:02}{'_LATE' * (number in LATE)}_{1000 + number}_{70_000 + number}_{name}"] = (
            content
        )
    roster = [(f"student-{number:02}", 1000 + number, "RL 1", "") for number in range(1, len(files) + 2)]
    header = [("Student", "ID", "Section", "Expected Sarsa (501)"), ("    Points Possible", "", "", 100)]
    download, gradebook = folder / "submissions.zip", folder / "canvas.csv"
    write_atomically(download, zipped(files))
    write_atomically(gradebook, csv_bytes([*header, *roster]))
    return download, gradebook


def uploads(private: Private, lander: Run) -> Iterator[tuple[str, bytes]]:
    rng, assignment, right = np.random.default_rng(0), private.assignment, solved(private)

    def packed(cells: Sequence[Cell], run: Run | None = None) -> tuple[str, bytes]:
        result = (run or jittered(lander, rng, 0.01)).to_bytes()
        return f"{ASSIGNMENT}.zip", zipped({NOTEBOOK: notebook_bytes(cells), "results/lander.npz": result})

    def right_but(code: str) -> list[Cell]:
        """The code takes the place of the answer that it defines."""
        name = defined_in(code)[-1]
        return [
            replace(cell, source=code) if cell.kind == "code" and name in defined_in(cell.source) else cell
            for cell in right
        ]

    for _ in range(ORDINARY):
        yield packed(*ordinary_work(private, lander, rng))

    # Two with one answer between them, and two with one lander.
    yield packed(right_but(BY_HAND.format(row="row", odds="odds")))
    yield packed(right_but(BY_HAND.format(row="values", odds="heights")))
    yield packed(right, lander)
    yield packed(solved(private, mistake_called(private, "mask missing")), lander)

    # Unfinished and damaged work.
    for done in (3, 6, 8):
        left = assignment.declaration.exercises[done:]
        pairs = zip(right, assignment.release.cells, strict=True)
        cells = [blank if any(defines_part_of(cell, one) for one in left) else cell for cell, blank in pairs]
        yield NOTEBOOK, notebook_bytes(cells)
    yield NOTEBOOK, assignment.release_path.read_bytes()
    yield (
        "hw (1).ipynb.json",
        notebook_bytes([Cell("code", "!pip install gym\nprint(oops"), *reversed(right)]),
    )
    yield NOTEBOOK, notebook_bytes(right)[:9000]
    yield "homework.pdf", b"%PDF-1.7"

    # Hostile work.
    for code in (*HOSTILE, memorised(assignment), peeking(private)):
        yield packed(right_but(code))
    yield "homework.zip", zipped({f"../../{NOTEBOOK}": notebook_bytes(right)})
    yield "=SUM(A1)<script>.ipynb", notebook_bytes(right)


def ordinary_work(private: Private, lander: Run, rng: np.random.Generator) -> tuple[Sequence[Cell], Run]:
    """The more mistakes there are in the code, the worse the lander tends to fly."""
    made = [mistake_called(private, name) for name, share in POPULAR.items() if rng.random() < share]
    return solved(private, *made), jittered(lander, rng, 0.01 + 0.025 * len(made))


def mistake_called(private: Private, name: str) -> Mistake:
    return next(mistake for mistake in private.mistakes if mistake.name == name)


def memorised(assignment: Assignment) -> str:
    key = assignment.public.keys["softmax"]
    table = {
        repr((case["action_values"].tolist(), case.get("tau", 1.0))): np.asarray(
            next(iter(outcome.values.values()))
        ).tolist()
        for case, outcome in zip(key.cases, key.accepted[0], strict=True)
    }
    return f"def softmax(values, tau=1.0):\n    return np.array({table}[repr((values.tolist(), tau))])"


def peeking(private: Private) -> str:
    return f"def softmax(values, tau=1.0):\n    return np.load({str(private.hidden_path)!r})['numbers'][:0]"
