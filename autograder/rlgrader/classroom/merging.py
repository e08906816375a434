"""How a new download joins what earlier runs have stored, without moving a mark to other work or another student."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rlcourse.errors import CourseError
from rlgrader.classroom.decisions import Roster, rows_naming
from rlgrader.classroom.downloads.layouts import one_submission
from rlgrader.classroom.entries import Entry, Student
from rlgrader.classroom.gradebooks.gradebook import Gradebook
from rlgrader.classroom.groups import joined
from rlgrader.classroom.records import Record
from rlgrader.classroom.store import Class

BY_HAND = 2**62  # The `sequence` of work that is given with --student, so that no download replaces it.


def in_earlier_groups(entries: Sequence[Entry], graded: Class) -> list[Entry]:
    """Groups hold until a file that has them is given again."""
    members = {
        (record.entry.system, one.id or one.name): record.entry.students
        for record in graded.records
        for one in record.entry.listed_as
    }
    alone: list[Entry] = []
    groups: dict[tuple[Student, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        group = members.get((entry.system, entry.students[0].id or entry.students[0].name))
        (groups[group] if group else alone).append(entry)
    return alone + [joined(own, group) for group, own in groups.items()]


def entry_of(id: str, path: Path, graded: Class, gradebook: Gradebook | None) -> Entry:
    """Work that came by another way, in the place of whatever that student handed in. It keeps that one's time."""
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
    """Whether later work of the same students has been graded. `stored` is by their keys."""
    later = [stored[key] for key in entry.keys if key in stored and stored[key].sequence > entry.sequence]
    if any(one.keys != entry.keys for one in later):
        raise CourseError(
            f"The group {entry.name} has changed since later work of a member was graded: pass --fresh, and then"
            " grade that work again."
        )
    return bool(later)


def refuse_renumbering(entries: Sequence[Entry], stored: dict[str, Entry], folder: Path) -> None:
    """Without the worksheet a Moodle group goes by its own number, which with it is some participant's."""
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
    """What a Moodle worksheet has said of a submission holds for as long as the work is the same."""
    earlier = {(one.entry.keys, one.work): one.entry for one in graded.records if one.entry.in_worksheet}
    return [
        record
        if record.entry.in_worksheet
        else replace(record, entry=earlier.get((record.entry.keys, record.work), record.entry))
        for record in records
    ]
