"""Final grades on nbgrader's route, from its database, by the same rules and tables as `rlgrader finalise`."""

from dataclasses import dataclass, field
from datetime import timezone
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from nbgrader.api import Gradebook

from rlcourse.checks.verdict import Notice
from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlgrader.classroom.coursework import Coursework
from rlgrader.classroom.entries import Entry, Student
from rlgrader.classroom.final import Result
from rlgrader.classroom.gradebooks.update import with_typed_mark
from rlgrader.classroom.records import ExerciseScore, Record
from rlgrader.classroom.store import Class, Store
from rlgrader.course.private import Private
from rlgrader.course.rules import Rules

METADATA = "rlgrader"


@dataclass(frozen=True)
class Stamp:
    """The fixtures and answers that a notebook was graded with. Empty if the first rlgrader release graded it."""

    fingerprint: str = ""
    answers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Stamp":
        try:
            return cls(**msgspec.json.decode(path.read_bytes())["metadata"][METADATA])
        except (OSError, msgspec.DecodeError, LookupError):
            return cls()


def autograded_path(coursedir: Any, assignment: str, student: str) -> Path:
    folder = coursedir.format_path(coursedir.autograded_directory, student, assignment)
    return Path(folder, f"{assignment}.ipynb")


def final_results(coursedir: Any, gradebook: Gradebook, names: list[str]) -> dict[tuple[str, str], Result]:
    """By assignment and student."""
    root = Path(coursedir.root)
    course = Course.find(root)
    rules, known = Rules.of(course), {one.name: Private(one) for one in course.assignments()}
    folders = [(store.folder, store.read()) for store in Store.all_in(root / "grades")]

    def questions(name: str) -> dict[str, float]:
        return known[name].question_points if name in known else {}

    def stored(name: str) -> tuple[Path | None, Class]:
        """The folder that `rlgrader grade` filled from this course's submissions, if any, and its class."""
        own = [(path, graded) for path, graded in folders if graded.assignment == name and graded.formgrader]
        if len(own) > 1:
            first, second = own[0][0], own[1][0]
            raise CourseError(f"{first} and {second} are both for {name}: move the one that does not count.")
        return own[0] if own else (None, Class(name))

    @cache
    def coursework(name: str) -> Coursework:
        submissions = gradebook.assignment_submissions(name)
        records = [record_of(coursedir, one, questions(name)) for one in submissions]
        folder, graded = stored(name)
        return Coursework(name, records, rules, folder, coursedir.db_url, graded.due)

    def everything() -> list[Coursework]:
        return [coursework(one.name) for one in gradebook.assignments if one.num_submissions]

    return {
        (name, result.student.id): with_typed_mark(result, stored(name)[1].gradebook)
        for name in names
        for result in coursework(name).results(questions(name), everything)
    }


def record_of(coursedir: Any, submission: Any, questions: dict[str, float]) -> Record:
    student, time = submission.student_id, submission.timestamp
    exercises = tuple(
        ExerciseScore(grade.name, grade.auto_score or 0, grade.max_score, Notice("passed", ""))
        for notebook in submission.notebooks
        for grade in notebook.grades
        if grade.name not in questions
    )
    submitted_at = time and time.replace(tzinfo=timezone.utc)
    entry = Entry((Student(student, student),), (), "nbgrader", None, submitted_at)
    stamp = Stamp.read(autograded_path(coursedir, submission.name, student))
    return Record(entry, "graded", exercises, answers=stamp.answers)
