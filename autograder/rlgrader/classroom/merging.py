"""Merging a new download with earlier runs, so that no mark moves to other work or to another student."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rlcourse.errors import CourseError
from rlgrader.classroom.decisions import Roster, rows_naming
from rlgrader.classroom.downloads.layouts import one_submission
from rlgrader.classroom.entries import Entry, Student
from rlgrader.classroom.gradebooks.gradebook import Gradebook
from rlgrader.classroom.records import Record
from rlgrader.classroom.store import Class

BY_HAND = 2**62  # The `sequence` of work that is given with --student, so that no download replaces it.


def entry_of(id: str, path: Path, graded: Class, gradebook: Gradebook | None) -> Entry:
    """The entry for `--student`. It replaces the student's submission, and keeps its time."""
    if not path.exists():
        raise CourseError(f"There is nothing at {path}: give a notebook, a folder or a zip.")
    roster, row = Roster(graded.entries), gradebook.find([id], own_numbers=True) if gradebook else None
    key = roster.key_of(id, "--student") or (row and roster.key_of(row, "--student"))
    entry = next((one for one in graded.entries if key in one.keys), None)
    if entry is None and row is None and (gradebook or any(student.id for student in graded.students)):
        raise CourseError(
            f"No student has the id {id!r}: take it from grades.csv or, if they have handed in nothing, from the"
            " gradebook, and pass that with --gradebook."
        )
    entry = entry or Entry((Student(gradebook.name_of(row) if gradebook and row else id, id),), ())
    return replace(entry, parts=one_submission(path), sequence=BY_HAND)


def is_superseded(entry: Entry, stored: dict[str, Entry]) -> bool:
    """Whether later work by the same students is graded already. `stored` maps student keys to entries."""
    later = [stored[key] for key in entry.keys if key in stored and stored[key].sequence > entry.sequence]
    if any(one.keys != entry.keys for one in later):
        raise CourseError(
            f"The group {entry.name} has changed since later work of a member was graded: pass --fresh, and then"
            " grade that work again."
        )
    return bool(later)


def refuse_renumbering(entries: Sequence[Entry], stored: dict[str, Entry], folder: Path) -> None:
    """Refuse table rows that name a Moodle group by its number, if the worksheet gives that number to a student."""
    participants = {key for entry in entries for key in entry.keys}
    members = {
        group.key: entry.students[0].key
        for entry in entries
        for group in entry.listed_as
        if group.key in participants - entry.keys
        and group.key in stored
        and group.name == stored[group.key].name
    }
    if rows := rows_naming(folder, members):
        raise CourseError(
            f"These rows name a group by a number that the worksheet gives to a student: {'; '.join(rows)}. Move"
            " those files away, and run this again. Then put them back with a member's id for each number:"
            f" {', '.join(f'{new} for {old}' for old, new in members.items())}."
        )


def with_earlier_times(records: Sequence[Record], graded: Class) -> list[Record]:
    """Keep the times from an earlier Moodle worksheet for each submission whose work has not changed."""
    earlier = {(one.entry.keys, one.work): one.entry for one in graded.records if one.entry.in_worksheet}
    return [
        record
        if record.entry.in_worksheet
        else replace(record, entry=earlier.get((record.entry.keys, record.work), record.entry))
        for record in records
    ]
