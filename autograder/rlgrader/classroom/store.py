"""`graded/`, in an assignment's folder: all that marking and the outputs need, without the download."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from rlcourse.checks.verdict import Notice
from rlcourse.errors import CourseError
from rlcourse.storage import digest, write_atomically
from rlgrader.classroom.entries import Entry, Student, without_suffix
from rlgrader.classroom.gradebooks.update import History
from rlgrader.classroom.records import ExerciseScore, Record
from rlgrader.classroom.similarity import Lead
from rlgrader.classroom.similarity_features import Traits
from rlgrader.classroom.student_work import Work
from rlgrader.course.questions import Question
from rlgrader.grading.grade import waiting_note

GRADED, GRADES, HISTORY = "graded", "grades.json", "history"
INDEX = f"{GRADED}/class.json"

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Class:
    """Everyone who has been graded into one folder, in any run."""

    assignment: str
    records: tuple[Record, ...] = ()
    questions: tuple[Question, ...] = ()
    leads: tuple[Lead, ...] = ()
    due: datetime | None = None  # From `--due`.
    formgrader: str = ""  # The path from the folder to nbgrader's database.
    gradebook: History = History()  # noqa: RUF009
    format: Literal[1] = 1

    @property
    def entries(self) -> list[Entry]:
        return [record.entry for record in self.records]

    @property
    def students(self) -> list[Student]:
        return [student for record in self.records for student in record.entry.students]

    def with_records(self, new: Sequence[Record]) -> "Class":
        """New records replace the stored ones of the same students. Everyone else stays."""
        keys = {key for record in new for key in record.entry.keys}
        named = (one for record in new for one in (*record.entry.students, *record.entry.listed_as))
        names = {without_suffix(one.name) for one in named}
        grouped = {one.key for record in new for one in record.entry.listed_as}

        def is_replaced(one: Student) -> bool:
            has_new_name = without_suffix(one.name) in names
            return one.key in keys or (has_new_name and (one.key in grouped or not one.id))

        records = list(new)
        for record in self.records:
            if staying := tuple(one for one in record.entry.students if not is_replaced(one)):
                records.append(replace(record, entry=replace(record.entry, students=staying)))
        return replace(self, records=tuple(sorted(records, key=lambda record: record.entry.name.casefold())))


@dataclass(frozen=True)
class WorkFile:
    work: Work
    traits: Traits


@dataclass(frozen=True)
class Store:
    folder: Path  # The assignment's.

    @staticmethod
    def all_in(parent: Path) -> list["Store"]:
        stores = (Store(folder) for folder in sorted(parent.iterdir())) if parent.is_dir() else ()
        return [store for store in stores if store.exists()]

    def exists(self) -> bool:
        try:
            return (self.folder / INDEX).exists() or (self.folder / GRADES).exists()
        except PermissionError:  # Another user's folder.
            return False

    def read(self) -> Class:
        folder = self.folder
        if (folder / INDEX).exists():
            return read_json(folder / INDEX, Class)
        if not self.exists():
            raise CourseError(f"Nothing has been graded into {folder}: give the --out of `rlgrader grade`.")
        try:
            return from_grades(folder)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CourseError(f"{folder / GRADES} is not ours: give --out a folder of its own.") from None

    def write(self, graded: Class) -> None:
        write_atomically(self.folder / INDEX, msgspec.json.encode(graded), durable=True)

    def path_of(self, name: str) -> Path:
        return self.folder / GRADED / "work" / name

    def add(self, name: str, content: bytes) -> None:
        """Files are named by their digest, so an existing one is rewritten only if a power cut truncated it."""
        path = self.path_of(name)
        if not path.exists() or path.stat().st_size != len(content):
            write_atomically(path, content)

    def add_work(self, file: WorkFile) -> str:
        content = msgspec.json.encode(file)
        self.add(name := f"{digest(content)[:32]}.json", content)
        return name

    def work_file(self, record: Record) -> WorkFile:
        return read_json(self.path_of(record.work), WorkFile) if record.work else WorkFile(Work(), Traits())

    def remove_work_but(self, names: Iterable[str]) -> None:
        for path in set(self.path_of("").glob("[!.]*")) - set(map(self.path_of, names)):
            path.unlink()


def read_json(path: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError as problem:
        raise CourseError(
            f"{path} is damaged, or from a later rlgrader ({problem}): delete it, and grade the work again."
        ) from None


def from_grades(folder: Path) -> Class:
    """Read a folder from release 0.1.0, whose `grades.json` has scores and messages but not the students' work."""
    rows = json.loads((folder / GRADES).read_bytes())
    groups: dict[frozenset[str], list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(frozenset([row["student"], *row["group"]]), []).append(row)

    runs = sorted((folder / HISTORY).glob(f"*/{GRADES}"), key=lambda path: path.parent.name.zfill(9))
    given: dict[str, list[float]] = {}
    for row in (row for run in (*(json.loads(path.read_bytes()) for path in runs), rows) for row in run):
        if row["status"] == "graded" and (score := row.get("final_score", row["score"])) is not None:
            given.setdefault(row["id"] or row["student"], []).append(score)
    records = tuple(map(record_of, groups.values()))
    return Class(rows[0]["assignment"], records, gradebook=History(given=given))


def exercise_of(one: dict[str, Any]) -> ExerciseScore:
    notice = Notice(one["status"], *one["message"].split("\n", 1))
    fields = {key: one[key] for key in ("name", "score", "max_score", "mistake", "mean_return")}
    return ExerciseScore(notice=notice, **fields)


def record_of(rows: Sequence[dict[str, Any]]) -> Record:
    row = rows[0]
    students = tuple(Student(one["student"], one["id"], "", Path(one["feedback"]).name) for one in rows)
    time = row["submitted_at"] and datetime.fromisoformat(row["submitted_at"])
    exercises = tuple(map(exercise_of, row["exercises"]))
    notes = tuple(note for note in row["notes"] if note != waiting_note(row["manual_points"]))
    concerns = () if row["status"] == "graded" else (f"{row['status'].capitalize()}. {' '.join(notes)}",)
    return Record(Entry(students, (), "folder", row["late"], time), row["status"], exercises, notes, concerns)
