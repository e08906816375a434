"""Classes as learning platforms deliver them, and their grades."""

import csv
import io
import itertools
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rlcourse.checks.cases import layers
from rlcourse.checks.verdict import Notice
from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlgrader.classroom.coursework import Coursework
from rlgrader.classroom.entries import Entry, Student
from rlgrader.classroom.grade_class import Options, grade_class
from rlgrader.classroom.publishing import GradebookOptions, publish
from rlgrader.classroom.records import ExerciseScore, Record
from rlgrader.classroom.store import Class, Store
from rlgrader.classroom.tables import csv_bytes
from rlgrader.course.rules import Rules
from tests.support.courses import COURSE, FIRST, private_of

ASSIGNMENT = private_of(FIRST).assignment
FINGERPRINT = ASSIGNMENT.public.fingerprint
QUESTIONS = ("exploration", "frozen", "truncation")
WRITTEN = "[assignments.01]\nwritten = { frozen = 20, truncation = 10 }\n"
CLOCK = itertools.count(1_900_000_000)

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (500),Expected Sarsa (501),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,100.00,(read only)
"01, Student",1001,007,s01@example.edu,RL 1,9.50,,95.00
"02, Студент",1002,008,s02@example.edu,RL 1,EX,,
"03, Student",1003,009,s03@example.edu,RL 2,7.00,,70.00
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade","Last modified (grade)"
"Participant 11","Student 01",s01@example.edu,"Submitted for grading","Team A",,100.00,-
"Participant 12","Student 02",s02@example.edu,"Submitted for grading - 2 hours late","Team B",,100.00,-
"Participant 13","Student 03",s03@example.edu,"No submission","Team A",,100.00,-
"""


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def graded(path, out, **options):
    return grade_class(ASSIGNMENT, path, out, Options(**{"jobs": 1, **options}))


def grades_in(out):
    return {grade["student"]: grade for grade in json.loads((out / "grades.json").read_text())}


def record_of(id, score, system="Canvas", status="graded", name=None, **facts):
    """As if graded: 60 points for `softmax`, and the rest of 100 for `td_error`."""
    ids = id if isinstance(id, tuple) else (id,)
    students = tuple(Student(name or f"student-{one}", one, page=f"{one or name}.html") for one in ids)
    parts = [("softmax", min(score, 60), 60), ("td_error", max(score - 60, 0), 40)]
    exercises = tuple(ExerciseScore(*part, Notice("passed", "It passes.")) for part in parts)
    answers = dict.fromkeys(QUESTIONS, "xfirst")
    return Record(
        Entry(students, (), system, **facts), status, exercises, answers=answers, fingerprint=FINGERPRINT
    )


def result_of(*about, **more):
    record = record_of(*about, **more)
    (result,) = Coursework(FIRST, [record], Rules()).results({}, list)
    return result


@dataclass(frozen=True)
class Folder:
    """An assignment's folder under `root/grades`, with records that no code was run for."""

    root: Path
    assignment: str = FIRST

    @property
    def path(self):
        return self.root / "grades" / self.assignment[:2]

    def holding(self, *records):
        store = Store(self.path)
        store.write((store.read() if store.exists() else Class(self.assignment)).with_records(records))
        return self

    def with_files(self, **files):
        """`policy` is the course file. Any other is a table, with `marks_a` for `marks/a.csv`."""
        for name, content in files.items():
            path = (
                "course.toml" if name == "policy" else f"grades/{self.path.name}/{name.replace('_', '/')}.csv"
            )
            lay_out(self.root, {path: content})
        return self

    def finalised(self, export=None, **options):
        """With an `export`, that is a new download of the gradebook."""
        if export is not None:
            options["gradebook"] = lay_out(self.root, {"export.csv": export}) / "export.csv"
            os.utime(options["gradebook"], (next(CLOCK),) * 2)
        return publish(COURSE, Store(self.path), GradebookOptions(**options))

    def scores(self, *export, **options):
        return [result.final.score for result in self.finalised(*export, **options).results]

    def imports(self):
        """The cells that gradebook.csv would fill in, by Canvas's id."""
        return {row[1]: row[-1] for row in rows((self.path / "gradebook.csv").read_text())[1:] if row[1]}


def rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter))


def in_a_european_spreadsheet(text):
    cells = [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows(text)]
    return csv_bytes(cells, delimiter=";").decode()


# Each takes a table's text, and gives what a person's program may make of it.
WAYS_TO_SAVE = {
    "on Windows": lambda text: "\ufeff" + text.removeprefix("\ufeff").replace("\n", "\r\n"),
    "with empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "under a title": lambda text: "Grades of the spring term\n\n" + text.removeprefix("\ufeff"),
    "with tabs": lambda text: csv_bytes(rows(text), delimiter="\t").decode(),
    "as UTF-16": lambda text: csv_bytes(rows(text), "", "\t").decode().encode("utf-16"),
    "in another order": lambda text: csv_bytes(row[:1] + row[:0:-1] for row in rows(text)).decode(),
    "with spaces": lambda text: csv_bytes([f" {cell} " for cell in row] for row in rows(text)).decode(),
    "in a European spreadsheet": in_a_european_spreadsheet,
}


def falling_lander():
    """It never fires, so it is quick to play."""
    weights = layers(np.random.default_rng(0), [8, 16, 4], -0.1, 0.1)
    weights[-1]["b"] = np.array([[3.0, 0, 0, 0]])
    weights[0]["b"] *= 30
    curve = np.linspace(-200, 200, 50), np.arange(50)
    return Run("LunarLander-v3", Greedy(weights), *curve, algorithms=("expected-sarsa",))
