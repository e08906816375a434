"""Moodle's grading worksheet, whose titles are in the site's language, and what it adds to a download.

Its columns are the identifier, the name, the site's identity fields, the status, any group, the grade, its maximum,
any workflow state, whether the grade can be changed, and the times. All are about one assignment.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rlcourse.errors import CourseError
from rlgrader.classroom.entries import Entry, Student, words_of
from rlgrader.classroom.gradebooks.gradebook import Gradebook
from rlgrader.classroom.records import Record
from rlgrader.classroom.tables import Row, Table, number_in, tidy
from rlgrader.course.times import time_or_none

PARTICIPANT = re.compile(r"\s*[^\W\d][^0-9,;\t]*([0-9]+)\s*")  # "Participant 123", in any language.
IDENTITY = ("id number", "username", "email address")
NO = re.compile("no|nein|non|nee|nej|nei|não|nie|ne|nem|nu|ei|нет|ні|hayır|否|いいえ")  # noqa: RUF001
EXTENSION = re.compile(r"extension granted until:? *(.*?[0-9]:[0-9]{2}(?: ?[AP]M)?)", re.IGNORECASE)
RESUBMITTED = "The worksheet has a later submission than the one that was graded: download the work again."


def is_moodle(header: Row, below: Row) -> bool:
    if "identifier" in map(tidy, header):
        return True
    is_full = len(header) > 3 and all(cell.strip() for cell in header[:4])  # A caption row has blank cells.
    is_above_participant = bool(below and PARTICIPANT.fullmatch(below[0]))
    return is_full and is_above_participant and not PARTICIPANT.fullmatch(header[0])


def read_moodle(table: Table) -> Gradebook:
    identifier = (table.columns("identifier") or [0])[0]
    students = [(match[1], row) for row in table.rows if (match := PARTICIPANT.fullmatch(row[identifier]))]
    if not students:
        raise CourseError(f"{table.name} has no row whose identifier reads like `Participant 123`.")
    rows, everything = [row for _, row in students], range(len(table.header))
    cells = [{row[column].strip() for row in rows} - {""} for column in everything]
    grade, maximum = grade_columns(table, cells)
    if len(set(map(number_in, cells[maximum]))) != 1:
        found = " and ".join(sorted(cells[maximum])) or "empty"
        raise CourseError(f"In {table.name}, the maximum grade is {found}: download the worksheet again.")

    emails = [column for column in everything if cells[column] and all("@" in cell for cell in cells[column])]
    changeable = table.columns("grade can be changed") or everything[maximum + 1 : maximum + 3]
    locked = frozenset(id for id, row in students if any(NO.fullmatch(tidy(row[i])) for i in changeable))
    # With blind marking there is no name column, and the download uses the identifier's word as the name.
    names = (table.columns("full name") if is_english(table) else [1]) or [identifier]
    ids, most = list(dict.fromkeys([*emails, *table.columns(*IDENTITY)])), min(cells[maximum])
    return Gradebook(table, "Moodle", students, names, ids, grade, most, everything, locked=locked)


def is_english(table: Table) -> bool:
    return bool(table.columns("grade"))


def grade_columns(table: Table, cells: Sequence[set[str]]) -> tuple[int, int]:
    """In other languages, the maximum is the column with one number in every row, and the grade is before it."""
    grade, maximum = table.columns("grade"), table.columns("maximum grade")
    if not (grade and maximum):
        maximum = [i for i, own in enumerate(cells) if i and len(own) == 1 and number_in(min(own))][-1:]
        grade = [i - 1 for i in maximum]
    if not grade or (is_english(table) and grade != table.columns("grade")):
        raise CourseError(f"{table.name} has no Grade and Maximum Grade: is the assignment graded in points?")
    return grade[0], maximum[0]


def with_worksheet_facts(entries: Sequence[Entry], worksheet: Gradebook) -> list[Entry]:
    """The download names a group but not its members, and has no times. The worksheet has both."""
    table = worksheet.table
    groups = defaultdict(list)
    for column in table.columns("group") if is_english(table) else [worksheet.column - 1]:
        for id, row in worksheet.students:
            groups[letters(row[column])].append(id)

    def student_in(id: str, name: str) -> Student:
        others = (worksheet.rows[id][column].strip() for column in worksheet.id_columns)
        return Student(name, id, next(filter(None, others), ""))

    def completed(entry: Entry) -> Entry:
        if entry.system != "Moodle":
            return entry
        named, entry = entry.students[0], replace(entry, in_worksheet=True)
        if worksheet.is_participant(named):
            entry = replace(entry, students=(student_in(named.id, named.name),))
        elif members := letters(named.name) and groups.get(letters(named.name)):
            entry = entry.of_group(student_in(id, worksheet.name_of(id)) for id in members)
        else:  # The number may be a group's, and so must not pass for a participant's.
            return entry.of_group([Student(f"{named.name} {named.id}".strip())])
        return with_times(entry, worksheet.rows[entry.students[0].id], table) if is_english(table) else entry

    return list(map(completed, entries))


def with_later_worksheet(records: Sequence[Record], worksheet: Gradebook) -> list[Record]:
    """Apply a worksheet to work that is graded already. A stored time is never replaced."""
    listed = [replace(one.entry, students=one.entry.listed_as or one.entry.students) for one in records]
    updated = []
    for record, entry in zip(records, with_worksheet_facts(listed, worksheet), strict=True):
        old = record.entry
        if old.system == "Moodle" and entry.keys == old.keys:
            if old.submitted_at in (None, entry.submitted_at):
                emails = {one.id: one.email for one in entry.students}
                students = tuple(replace(one, email=emails.get(one.id, one.email)) for one in old.students)
                record = replace(record, entry=replace(entry, students=students))
            elif entry.submitted_at and RESUBMITTED not in record.concerns:
                record = replace(record, concerns=(*record.concerns, RESUBMITTED))
        elif old.system == "Moodle" and entry.listed_as and entry.students[0].id and not old.listed_as:
            raise CourseError(
                f"The worksheet says who is in {old.name}: give it to `rlgrader grade`, with the download. No code is"
                " graded twice."
            )
        updated.append(record)
    return updated


def with_times(entry: Entry, row: Row, table: Table) -> Entry:
    status = "".join(row[i] for i in table.columns("status"))
    modified = "".join(row[i] for i in table.columns("last modified (submission)"))
    extension = EXTENSION.search(status)
    return replace(
        entry,
        late=bool(re.search(r"\blate\b", status)) if status else None,
        submitted_at=time_or_none(modified),
        extended_to=time_or_none(extension[1]) if extension else None,
    )


def letters(name: str) -> str:
    return "".join(words_of(name))
