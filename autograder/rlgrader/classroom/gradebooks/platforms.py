"""Reading the gradebooks that Canvas, Blackboard and Brightspace export. Moodle's worksheet is in `moodle.py`."""

import re
from pathlib import Path

from rlcourse.errors import CourseError
from rlgrader.classroom.gradebooks.gradebook import Gradebook, choose_column
from rlgrader.classroom.gradebooks.moodle import is_moodle, read_moodle
from rlgrader.classroom.tables import Row, Table, number_in, tidy

CANVAS_COLUMN = re.compile(r"(?P<name>.*)\((?P<id>[0-9]+)\)", re.DOTALL)
CANVAS_IDS = ("sis user id", "sis login id", "integration id")
CANVAS_IDENTITY = ("student", "lastname", "firstname", "id", *CANVAS_IDS, "root account", "section")
# `Tabular [Total Pts: 100 Score] |12345`
BLACKBOARD_COLUMN = re.compile(
    r"(?P<name>.*)\[[^\[\]0-9]*(?P<maximum>[0-9][0-9.,]*) *(?P<display>[^\[\]]*)\] *\|(?P<id>[0-9]+)",
    re.DOTALL,
)
NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")
# `Tabular Points Grade <Numeric MaxPoints:100 Weight:10>`
BRIGHTSPACE_COLUMN = re.compile(
    r"(?P<name>.*) Points Grade(?: *<.*?MaxPoints: *(?P<maximum>[0-9.,]+).*>)?", re.DOTALL | re.IGNORECASE
)
BRIGHTSPACE_KEYS = ("orgdefinedid", "org defined id", "username")
END_OF_LINE = "end-of-line indicator"
EXPECTED = (
    "a Canvas gradebook (with Student and ID), a Moodle grading worksheet (with Identifier), or a Blackboard or"
    " Brightspace export (with Username)"
)


def read_gradebook(path: Path, assignment: str, column: str | None = None) -> Gradebook:
    readers = {is_brightspace: read_brightspace, is_blackboard: read_blackboard, is_canvas: read_canvas}
    table = Table.read(
        path, lambda row, below: any(fits(row) for fits in readers) or is_moodle(row, below), EXPECTED
    )
    for fits, read in readers.items():
        if fits(table.header):
            return read(table, assignment, column)
    return read_moodle(table)


def is_canvas(header: Row) -> bool:
    return {"id", "section"} <= set(map(tidy, header)) or list(map(tidy, header[:2])) == ["student", "id"]


def read_canvas(table: Table, assignment: str, wanted: str | None) -> Gradebook:
    column, _ = choose_column(table, CANVAS_COLUMN, assignment, wanted)
    id_column, *others = table.columns("id")
    if others:
        raise CourseError(f"{table.name} has two columns called ID: export it again.")
    names = table.columns("student") or table.columns("lastname", "firstname") or [0]
    above = [row for row in table.rows if not row[id_column].strip()]
    possible = [row for row in above if tidy(row[names[0]]) == "points possible"]
    # In other languages, "Points Possible" is the row with no id and a number in this column.
    possible = possible[:1] or [row for row in above[:2] if number_in(row[column]) is not None][:1]
    students = [(row[id_column].strip(), row) for row in table.rows if row[id_column].strip()]
    maximum = possible[0][column] if possible else ""
    ids, kept = table.columns(*CANVAS_IDS), [*names, *table.columns(*CANVAS_IDENTITY)]
    return Gradebook(table, "Canvas", students, names, ids, column, maximum, kept, possible)


def is_blackboard(header: Row) -> bool:
    return any(BLACKBOARD_COLUMN.fullmatch(title.strip()) for title in header)


def read_blackboard(table: Table, assignment: str, wanted: str | None) -> Gradebook:
    column, title = choose_column(table, BLACKBOARD_COLUMN, assignment, wanted)
    if tidy(title["display"]) in NOT_POINTS:
        raise CourseError(
            f"{title[0]!r} does not hold points: set the column's display to Score, and download it again."
        )
    if user := table.columns("username"):
        names, ids = table.columns("first name", "last name"), [*user, *table.columns("student id")]
    elif len(table.header) > 4 and not is_blackboard(table.header[:4]):
        names, user, ids = [0, 1], [2], [2, 3]  # The titles are translated, but their order is fixed.
    else:
        raise CourseError(f"{table.name} has no Username column, by which Blackboard knows its students.")
    students = [(row[user[0]].strip(), row) for row in table.rows if row[user[0]].strip()]
    return Gradebook(table, "Blackboard", students, names, ids, column, title["maximum"], [*names, *ids])


def is_brightspace(header: Row) -> bool:
    return END_OF_LINE in map(tidy, header)


def read_brightspace(table: Table, assignment: str, wanted: str | None) -> Gradebook:
    column, title = choose_column(table, BRIGHTSPACE_COLUMN, assignment, wanted)
    keys = table.columns(*BRIGHTSPACE_KEYS)
    if not keys:
        raise CourseError(f"{table.name} has no OrgDefinedId or Username: export it with both as key fields.")
    ids = ([id for key in keys if (id := row[key].strip().removeprefix("#"))] for row in table.rows)
    students = [(own[0], row) for own, row in zip(ids, table.rows, strict=True) if own]
    names, kept = table.columns("first name", "last name"), [*keys, *table.columns(END_OF_LINE)]
    others = [*keys, *table.columns("email")]
    return Gradebook(table, "Brightspace", students, names, others, column, title["maximum"] or "", kept)
