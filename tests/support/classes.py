"""Classes as learning platforms deliver them, and their grades."""

import json

import numpy as np

from rlcourse.checks.cases import layers
from rlcourse.checks.verdict import Verdict
from rlcourse.scoring.scorer import Mark
from rlcourse.training.results import Run
from rlgrader.classroom.entries import Entry, Student
from rlgrader.classroom.records import Result
from rlgrader.classroom.run import Options, grade_class
from rlgrader.grade import Grade
from tests.support.courses import FIRST, private_of

ASSIGNMENT = private_of(FIRST).assignment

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


def result_of(id, score, system="Canvas", status="graded", name=None):
    student = Student(name or f"student-{id}", id)
    mark = Mark("softmax", score, 100, Verdict("passed"))
    return Result(student, Entry((student,), (), system), Grade(student.name, status, 100, (mark,), ()))


def falling_lander():
    """It never fires, so it is quick to play."""
    weights = layers(np.random.default_rng(0), [8, 16, 4], -0.1, 0.1)
    weights[-1]["b"] = np.array([[3.0, 0, 0, 0]])
    weights[0]["b"] *= 30
    curve = np.linspace(-200, 200, 50), np.arange(50)
    return Run("LunarLander-v3", weights, *curve, algorithms=("expected-sarsa",))
