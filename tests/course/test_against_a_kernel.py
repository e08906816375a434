"""The grader and a real kernel agree, on every lesson, whatever harmless habits are combined."""

import os
import random
import re
from dataclasses import replace

import pytest

from rlcourse.notebooks.names import defined_in
from rlgrader.demo.submissions import solved
from tests.support.courses import NAMES, private_of
from tests.support.habits import code
from tests.support.kernels import passing, run_all
from tests.support.right_work import Work

SEEDS = int(os.environ.get("DIFFERENTIAL_SEEDS", 3))  # For each lesson.
HABITS_AT_ONCE = 6

# Cells for an answer to rely on, a line for that answer, and a cell that comes after every check.
PROPS = {
    "a constant": (["LIMIT = 1"], "assert LIMIT == 1", "LIMIT = 2"),
    "a table filled by a call": (["TABLE = {}\ndef fill():\n    TABLE['a'] = 1", "fill()"], "TABLE['a']", "TABLE.clear()"),
    "a table filled by a loop": (["SQUARES = []\nfor i in range(3):\n    SQUARES.append(i * i)"], "SQUARES[2]", "del SQUARES"),
    "a star import": (["from cmath import *\nphase = 2"], "phase + 1", "from cmath import *"),
    "a dataclass": (
        ["import dataclasses, typing\n@dataclasses.dataclass\nclass Note:\n    count: typing.ClassVar[int] = 0\n    text: str"],
        "Note('a')",
        "Note = None",
    ),
    "a value from a magic": (["%time TIMED = 1", "%%capture said\nCAUGHT = 1"], "TIMED + CAUGHT", "%reset -f"),
    "the last output": (["6 * 7", "ANSWER = Out[max(Out)]"], "assert ANSWER == 42", "ANSWER = 0"),
    "a written module": (["%%writefile notes.py\nONE = 1", "import notes"], "notes.ONE", "del notes.ONE"),
    "a module beside it": (["from beside import TWO"], "TWO + 1", "TWO = None"),
    "an open log": (["import os\nos.makedirs('logs', exist_ok=True)\ndiary = open('logs/a.txt', 'w')"], "diary.write('')", "diary.close()"),
    "a thread": (
        ["from concurrent.futures import ThreadPoolExecutor\nwith ThreadPoolExecutor(2) as pool:\n    TOTAL = sum(pool.map(abs, [1, -2]))"],
        "assert TOTAL == 3",
        "TOTAL = 0",
    ),
    "an unused package": (["import pandas as pd, fractions"], "fractions.Fraction", "pd.DataFrame()"),
    "a figure": (["import matplotlib.pyplot as plt\nfig, own_axes = plt.subplots()"], "own_axes.get_title()", "own_axes = 0"),
    "a slow constant": (["import time\nPAUSED = time.sleep(0.4)"], "assert PAUSED is None", "PAUSED = 1"),
    "a value set by exec": (["exec('HIDDEN = 1')\nglobals()['OTHER'] = 1"], "HIDDEN + OTHER", "exec('del HIDDEN')"),
}  # fmt: skip
SCRATCH = [
    "1 / 0",
    "print 'hello'",
    "%matplotlib inline\n%load_ext autoreload\n%autoreload 2",
    "!echo hello",
    "len?",
    "import time\nfor _ in range(60):\n    time.sleep(0.01)",
    "%timeit -n 1 -r 1 pass",
    "import warnings\nwarnings.simplefilter('ignore')\nimport numpy\nnumpy.set_printoptions(precision=1)\nnumpy.random.seed(3)",
    "display('a', display_id=True).update('b')",
    "import sys\nsys.exit()",
]


def with_habits(cells, rng):
    cells, afterwards = list(cells), []

    def an_answer():
        return rng.choice(
            [
                i
                for i, cell in enumerate(cells)
                if cell.id.endswith("-answer") and "    ### BEGIN" in cell.source
            ]
        )

    for above, line, last in rng.sample(list(PROPS.values()), HABITS_AT_ONCE):
        index = an_answer()
        indent = re.search(r"( +)### BEGIN", cells[index].source)[1]
        cells[index] = replace(
            cells[index],
            source=cells[index].source.replace(
                "### BEGIN SOLUTION", f"{line}\n{indent}### BEGIN SOLUTION", 1
            ),
        )
        place = rng.choice([i for i in range(2, index + 1) if cells[i].id])
        cells[place:place] = map(code, above)
        afterwards.append(code(last))
    for source in rng.sample(SCRATCH, 3):
        cells.insert(rng.choice([i for i in range(2, len(cells)) if cells[i].id]), code(source))
    name = defined_in(cells[an_answer()].source)[0].partition(".")[0]
    afterwards += [code(f"def {name}(*arguments):\n    return 0"), code("import numpy as np")]
    rng.shuffle(afterwards)
    return [replace(cell, id="") for cell in (*cells, *afterwards)]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, SEEDS))]
)
def test_the_grader_agrees_with_a_real_kernel(grader_for, name, seed, tmp_path):
    """With an odd seed, the work also has a known mistake."""
    private, rng = private_of(name), random.Random(f"{name} {seed}")
    mistakes = [rng.choice(private.mistakes)] * (seed % 2)
    path = Work(name, with_habits(solved(private, *mistakes), rng), {"beside.py": "TWO = 2"}).write(tmp_path)
    grade, _ = grader_for(name).grade_entry("student", tmp_path)

    exercises = set(private.assignment.public.keys)
    earned = {mark.name for mark in grade.scores if mark.verdict.passed}
    on_its_own = {mark.name for mark in grade.scores if mark.verdict.passed and not mark.verdict.substituted}
    assert passing(run_all(path)) & exercises == on_its_own
    assert earned == exercises - {mistake.exercise for mistake in mistakes}
