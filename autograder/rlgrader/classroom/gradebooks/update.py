"""Filling in a gradebook's column, without overwriting a value that a person may have typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from rlcourse.errors import CourseError
from rlgrader.classroom.entries import Student, plain_id, printable, words_of
from rlgrader.classroom.final import Result
from rlgrader.classroom.gradebooks.gradebook import Gradebook
from rlgrader.classroom.tables import Table, as_text, csv_bytes, from_text, number_in, shown, tidy

NO_GRADE = re.compile(r"-*|needs (grading|marking)|in progress")
# The column titles accepted in `--ids`. All but the first of each are Brightspace's.
PAIRED = ("student", "userid", "user_id"), ("gradebook_id", "orgdefinedid", "org_defined_id")


@dataclass(frozen=True)
class TypedMark:
    """A number in the gradebook that differs from the last grade that we wrote there."""

    points: float  # On the assignment's own scale.
    was_ours: bool  # An earlier run wrote this number, so perhaps a later file was just never imported.


@dataclass(frozen=True)
class History:
    """The grades that we have written to one column, by student key."""

    column: str = ""  # Empty if `given` is from a `grades.json`, and so holds scores and not cells.
    given: dict[str, list[float]] = field(default_factory=dict)  # Oldest first.
    export: str = ""  # Identifies the export that was last read, so that a new download is noticed.
    before_export: dict[str, float] = field(default_factory=dict)  # Our last grade before that export.
    typed: dict[str, TypedMark] = field(default_factory=dict)


@dataclass
class GradebookUpdate:
    """The file to import, and everyone whose grade is left out of it."""

    column: str
    scaled_to: float | None
    history: History
    content: bytes = b""
    filled: int = 0
    unchanged: int = 0
    unmatched: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    locked: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    suggested_ids: bytes | None = None

    @property
    def exceptions(self) -> dict[str, list[str]]:
        titled = {
            "Handed in, but their id matches no row": self.unmatched,
            "Have a row, but no submission": self.absent,
            "Left out, for want of a final grade": self.unfinished,
            "Left out, since the grade is locked": self.locked,
            "Kept the mark that was there (--overwrite replaces numbers)": self.kept,
        }
        return {title: names for title, names in titled.items() if names}


def update_gradebook(
    gradebook: Gradebook,
    results: Sequence[Result],
    history: History,
    export: str = "",
    ids: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> GradebookUpdate:
    """A cell may be filled if it is empty, or holds the last grade that we wrote before the file was exported."""
    maximum = number_in(gradebook.maximum)
    rows = gradebook.rows_of([(one.student, one.record.entry.system) for one in results], ids or {})
    claims = Counter(rows)
    if history.column not in ("", gradebook.title):
        history = History()
    new = replace(deepcopy(history), column=gradebook.title, export=export)
    is_scaled = maximum and any(one.final.max_score != maximum for one in results)
    update, cells = GradebookUpdate(gradebook.title, maximum if is_scaled else None, new), {}

    for id, result in zip(rows, results, strict=True):
        key, name, score = result.student.key, result.student.name, result.final.score
        if id is None or claims[id] > 1:
            update.unmatched.append(name if id is None else f"{name} (two submissions for one row)")
            continue
        scale = maximum / result.final.max_score if maximum and result.final.max_score else 1.0
        cell = gradebook.rows[id][gradebook.column].strip()
        old = number_in(cell)
        given = history.given.get(key, [])
        if not history.column:  # These are scores from release 0.1.0, which scaled only some of them.
            given = new.given[key] = [one if one == old else round(one * scale, 2) for one in given]
        if given and (not export or export != history.export):
            new.before_export[key] = given[-1]
        new.typed.pop(key, None)

        is_empty = NO_GRADE.fullmatch(tidy(cell))
        is_ours = is_empty or (old is not None and (overwrite or old == new.before_export.get(key)))
        points = None if score is None else round(score * scale, 2)
        if points is None:
            update.unfinished.append(name if is_empty else f"{name} ({printable(cell)} is there)")
        elif points == old and not (is_ours and given[-1:] not in ([], [points])):
            update.unchanged += 1
        elif id in gradebook.locked:
            update.locked.append(name)
        elif is_ours:
            cells[id] = gradebook.written(points)
            new.given[key] = [*(one for one in given if one != points), points]
        else:
            update.kept.append(f"{name} ({printable(cell)}, and not {shown(points)})")
            if old is not None:
                new.typed[key] = TypedMark(round(old / scale, 2), old in given)

    absent = [id for id in gradebook.rows if id not in claims]
    update.absent = list(map(gradebook.name_of, absent))
    update.filled, update.content = len(cells), gradebook.with_only(cells)
    if strangers := [one.student for id, one in zip(rows, results, strict=True) if id is None]:
        update.suggested_ids = suggested_ids(strangers, {id: gradebook.name_of(id) for id in absent})
    return update


def with_typed_mark(result: Result, history: History) -> Result:
    """What a person typed into the gradebook is the student's grade, so every other output must show it too."""
    typed, final = history.typed.get(result.student.key), result.final
    if typed is None or final.score in (None, typed.points):
        return result
    if not (typed.was_ours or final.is_overridden):
        return replace(result, final=final.replaced(typed.points, "It was entered in the gradebook."))
    problem = (
        f"The gradebook holds {shown(typed.points)} points, which a person may have typed, and the grade is now"
        f" {shown(final.score or 0)}. To keep the first, override the total. For the second, clear the cell or pass"
        " --overwrite."
    )
    return replace(result, final=final.held(problem))


def suggested_ids(students: Sequence[Student], free_rows: Mapping[str, str]) -> bytes:
    """A draft table for `--ids`. A row is suggested where the name occurs exactly once on each side."""
    rows, namesakes = defaultdict(list), Counter(name_key(student.name) for student in students)
    for id, name in free_rows.items():
        rows[name_key(name)].append(id)
    lines = [("student", "name", "gradebook_id", "gradebook_name")]
    for student in students:
        found = rows[name_key(student.name)]
        id = found[0] if len(found) == namesakes[name_key(student.name)] == 1 else ""
        lines.append((student.key, student.name, id, free_rows.get(id, "")))
    return csv_bytes([list(map(as_text, line)) for line in lines])


def name_key(name: str) -> frozenset[str]:
    return frozenset(words_of(name))


def read_ids(path: Path) -> dict[str, str]:
    """Map each student's id in the download to their id in the gradebook."""
    table, (student, other) = Table.with_columns(path, PAIRED, "a table of `student` and `gradebook_id`")
    paired: dict[str, str] = {}
    for number, row in table.numbered.items():
        ours, theirs = plain_id(from_text(row[student])), from_text(row[other]).strip().removeprefix("#")
        if ours and theirs and paired.setdefault(ours, theirs) != theirs:
            raise CourseError(printable(f"{path.name}, row {number}: {ours} is paired with two ids."))
    return paired
