"""One assignment's records, with the marks, overrides and extensions from the tables and from nbgrader."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from rlcourse.errors import CourseError
from rlgrader.classroom.decisions import (
    Decisions,
    Roster,
    marks_files,
    read_extensions,
    read_marks,
    read_overrides,
    refuse,
)
from rlgrader.classroom.final import Result, finalise
from rlgrader.classroom.formgrader import FormgraderEntries, read_formgrader
from rlgrader.classroom.lateness import Deadline, lateness_by_student
from rlgrader.classroom.records import Record
from rlgrader.classroom.store import Class, Store
from rlgrader.course.rules import Rules


@dataclass(frozen=True)
class Coursework:
    assignment: str
    records: Sequence[Record]
    rules: Rules
    tables: Path | None = None  # The folder with the marks, overrides and extensions.
    database: str = ""  # The URL of nbgrader's database.
    due: datetime | None = None  # Used if the rules give no due date.
    strays: list[str] = field(default_factory=list)  # Collects the rows for students with no submission.

    @classmethod
    def stored_in(cls, store: Store, graded: Class, rules: Rules) -> "Coursework":
        database = graded.formgrader and (store.folder / graded.formgrader).resolve()
        if database and not database.exists():
            raise CourseError(
                f"{database} holds Formgrader's marks for {store.folder}, and is gone: put it back, or grade the"
                " submitted folder again."
            )
        url = f"sqlite:///{database}" if database else ""
        return cls(graded.assignment, graded.records, rules, store.folder, url, graded.due)

    @cached_property
    def entered(self) -> FormgraderEntries:
        return read_formgrader(self.database, self.assignment) if self.database else FormgraderEntries()

    @cached_property
    def roster(self) -> Roster:
        return Roster([record.entry for record in self.records])

    @cached_property
    def deadline(self) -> Deadline:
        extensions = read_extensions(self.tables, self.rules.zone) if self.tables else []
        due = self.rules.due.get(self.assignment) or self.due or self.entered.due
        early = (one.source for one in extensions if due and one.due and one.due < due)
        refuse([f"{source}: its due date is before the class's." for source in early])
        by_student = self.roster.by_student([*extensions, *self.entered.extensions], self.strays)
        return Deadline(self.assignment, due, [record.entry for record in self.records], by_student)

    def decisions(self, questions: Mapping[str, float]) -> Decisions:
        exercises = {one.name: one.max_score for record in self.records for one in record.exercises}
        files = marks_files(self.tables) if self.tables else []
        marks = [mark for path in files for mark in read_marks(path, questions)]
        unknown: list[str] = []
        rows = read_overrides(self.tables, {**exercises, **questions}) if self.tables else []
        overrides = self.roster.by_student(rows, unknown)
        # A mistyped id is an error: otherwise the intended student would silently keep the old grade.
        refuse([f"{row}: no such student has been graded here. Use the id in grades.csv." for row in unknown])
        times = {key: record.entry.submitted_at for record in self.records for key in record.entry.keys}
        marks += self.entered.marks_for(times)
        return Decisions(self.roster.by_student(marks, self.strays), overrides, self.entered.penalties)

    def results(
        self, questions: Mapping[str, float], others: Callable[[], Sequence["Coursework"]]
    ) -> list[Result]:
        """`others` gives the term's other assignments, on which free days may have been spent."""
        lateness = lateness_by_student(self.deadline, self.rules, lambda: [one.deadline for one in others()])
        decisions, rule = self.decisions(questions), self.rules.late
        return [
            Result(one, record, finalise(one, record, questions, decisions, lateness[one.key], rule))
            for record in self.records
            for one in record.entry.students
        ]
