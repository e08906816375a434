"""What people decided: tables of marks, overrides and extensions, which grading reads and never rewrites."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import TypeVar

from rlcourse.errors import CourseError
from rlcourse.storage import write_atomically
from rlgrader.classroom.entries import Entry, plain_id, printable, without_suffix
from rlgrader.classroom.tables import Row, Table, column_name, csv_bytes, from_text, number_in, shown, tidy
from rlgrader.course.times import parse_time

MARKS, OVERRIDES, EXTENSIONS = "marks", "overrides.csv", "extensions.csv"
MARK_COLUMNS = ("student", "question", "points", "comment", "answer")
OVERRIDE_COLUMNS = ("student", "item", "points", "reason")
EXTENSION_COLUMNS = ("student", "days", "due", "handed_in", "reason")
TOTAL, BONUS = "total", "bonus"  # Items that are neither an exercise nor a question.
STRAY_COMMA = "put quotes around a cell that holds a comma"
SYSTEM_FILES = ("Thumbs.db", "desktop.ini")
MAX_DAYS = 1000
MAX_NAMED = 20  # Bad rows in one message.

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Decision:
    """The points that a person gave for one item."""

    student: str
    item: str
    points: float | None  # None for a comment alone.
    comment: str
    source: str  # The table and row, for messages.
    answer: str = ""  # The digest of the answer that was marked. If empty, it applies to any answer.
    row: int = 0  # In its table.

    def is_for(self, answers: Mapping[str, str]) -> bool:
        """Whether this applies to the answer that is handed in now."""
        return self.answer in ("", answers.get(self.item, self.answer))


@dataclass(frozen=True)
class Extension:
    student: str
    source: str
    extra: timedelta | None = None
    due: datetime | None = None
    handed_in: datetime | None = None  # Where the download gives no time, or the wrong one.
    reason: str = ""


@dataclass(frozen=True)
class Decisions:
    """Each field is keyed by `Student.key`."""

    marks: dict[str, list[Decision]] = field(default_factory=dict)
    overrides: dict[str, list[Decision]] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)  # From nbgrader's own late plugin.


Decided = TypeVar("Decided", Decision, Extension)


class Roster:
    """Finds the student that a table's row refers to: by id, or by name if the download has no ids."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.exact = {key for entry in entries for key in entry.keys}
        self.keys: dict[str, set[str]] = defaultdict(set)
        for student in (student for entry in entries for student in entry.students):
            for id in (student.key, *student.ids):
                self.keys[plain_id(id)].add(student.key)
        # A group may have been marked under its own name, before its members were known.
        for entry in entries:
            for id in (id for group in entry.listed_as for id in group.ids):
                self.keys.setdefault(plain_id(id), {entry.students[0].key})

    def key_of(self, cell: str, source: str) -> str | None:
        found = {cell} if cell in self.exact else self.keys.get(plain_id(without_suffix(cell)), set())
        if len(found) > 1:
            raise CourseError(printable(f"{source}: {cell!r} could be {' or '.join(sorted(found))}."))
        return next(iter(found), None)

    def by_student(self, rows: Iterable[Decided], strays: list[str]) -> dict[str, list[Decided]]:
        by_key = defaultdict(list)
        for row in rows:
            if (key := self.key_of(row.student, row.source)) is None:
                strays.append(printable(f"{row.source} ({row.student})"))
            else:
                by_key[key].append(row)
        return dict(by_key)


def start_tables(folder: Path) -> None:
    for name, columns in ((OVERRIDES, OVERRIDE_COLUMNS), (EXTENSIONS, EXTENSION_COLUMNS)):
        if not (folder / name).exists():
            write_atomically(folder / name, csv_bytes([columns]))
    (folder / MARKS).mkdir(exist_ok=True)


def marks_files(folder: Path) -> list[Path]:
    """Other kinds of file are refused, since their marks would silently not count. Lock files are ignored."""
    paths = sorted(path for path in (folder / MARKS).glob("[!.~]*") if path.name not in SYSTEM_FILES)
    for path in paths:
        if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
            raise CourseError(
                f'{path} is not a table that can be read: save it as "CSV UTF-8", and move this one.'
            )
    return paths


def rows_naming(folder: Path, students: Collection[str]) -> list[str]:
    """The table and row number of every row for these students."""

    def place(cells: dict[str, str], source: str, row: int) -> str:
        return source if plain_id(cells["student"]) in students else ""

    paths = [folder / OVERRIDES, folder / EXTENSIONS, *marks_files(folder)] if students else []
    return [one for path in paths for one in read_rows(path, path.name, (), ("student",), place) if one]


def read_marks(path: Path, questions: Mapping[str, float]) -> list[Decision]:
    def mark(cells: dict[str, str], source: str, row: int) -> Decision:
        name, answer = item_in(cells["question"], questions), cells["answer"]
        if not re.fullmatch(r"(x\w+)?", answer, re.IGNORECASE):
            raise ValueError(f"`answer` is for `rlgrader mark` to fill in: {STRAY_COMMA}")
        # A question that has lost its points keeps its marks, in case it gets them back.
        points = points_in(cells["points"], questions[name] or None) if cells["points"] else None
        return Decision(cells["student"], name, points, cells["comment"], source, answer.lower(), row)

    return read_rows(path, f"{MARKS}/{path.name}", MARK_COLUMNS, MARK_COLUMNS[:3], mark)


def read_overrides(folder: Path, items: Mapping[str, float]) -> list[Decision]:
    """`items` has the most that each exercise and question can earn."""
    limits = {**items, TOTAL: sum(items.values()), BONUS: sum(items.values())}

    def override(cells: dict[str, str], source: str, row: int) -> Decision:
        name = item_in(cells["item"], limits)
        if not cells["reason"]:
            raise ValueError("it needs a reason, which the student will read")
        points = points_in(cells["points"], limits[name])
        return Decision(cells["student"], name, points, cells["reason"], source)

    return read_rows(folder / OVERRIDES, OVERRIDES, OVERRIDE_COLUMNS, OVERRIDE_COLUMNS, override)


def read_extensions(folder: Path, zone: tzinfo) -> list[Extension]:
    def extension(cells: dict[str, str], source: str, row: int) -> Extension:
        days = number_in(cells["days"])
        if cells["days"] and (days is None or not 0 <= days <= MAX_DAYS):
            raise ValueError(f"{cells['days']!r} is not a number of days, such as 2 or 0.5")
        due, handed_in = time_in(cells["due"], zone), time_in(cells["handed_in"], zone)
        if days is not None and due:
            raise ValueError("it has both days and a new due date: keep one")
        if days is None and not (due or handed_in):
            raise ValueError("it needs days, a new due date or the time of handing in")
        extra = None if days is None else timedelta(days)
        return Extension(cells["student"], source, extra, due, handed_in, cells["reason"])

    return read_rows(folder / EXTENSIONS, EXTENSIONS, EXTENSION_COLUMNS, ("student",), extension)


def read_table(path: Path, required: Sequence[str]) -> Table:
    expected = f"a table with the columns {', '.join(required)}"
    return Table.with_columns(path, [(title,) for title in required], expected)[0]


def read_rows(
    path: Path,
    name: str,
    columns: Sequence[str],
    required: Sequence[str],
    parse: Callable[[dict[str, str], str, int], Parsed],
) -> list[Parsed]:
    """`parse(cells, source, number)` raises a ValueError for a bad row. All bad rows are reported together."""
    if not path.exists():
        return []
    table = read_table(path, required)
    titles = list(map(column_name, table.header))
    for column in (column for column in columns if titles.count(column) > 1):
        raise CourseError(f"{name} has two columns called {column}: rename one.")
    parsed, problems = [], []
    for number, row in table.numbered.items():
        if row == table.header:  # Tables that were pasted together repeat it.
            continue
        filled = {title: from_text(cell).strip() for title, cell in zip(titles, row, strict=False)}
        source = f"{name}, row {number}"
        try:
            check_row(table, titles, row)
            parsed.append(parse(dict.fromkeys(columns, "") | filled, source, number))
        except ValueError as problem:
            problems.append(printable(f"{source}: {problem}."))
    refuse(problems)
    return parsed


def check_row(table: Table, titles: Sequence[str], row: Row) -> None:
    if not row[titles.index("student")].strip():
        raise ValueError("it names no student")
    if table.overflows(row):
        raise ValueError(f"it has more cells than the header: {STRAY_COMMA}")
    # A typed decimal comma splits the points over two cells. `rlgrader mark`, which fills in `answer`, uses a point.
    is_typed = "answer" not in titles or not row[titles.index("answer")]
    for index, title in enumerate(titles[:-1] if is_typed and table.delimiter == "," else ()):
        left, right = row[index : index + 2]
        is_split = left.isdecimal() and right.isdecimal() and titles[index + 1] in ("comment", "reason")
        if title == "points" and is_split:
            raise ValueError(f"{left},{right} may be one number or two cells: write it as {left}.{right}")


def refuse(problems: Sequence[str]) -> None:
    if problems:
        lines = ["No grade was changed. Correct these rows, and run this again:", *problems[:MAX_NAMED]]
        if len(problems) > MAX_NAMED:
            lines.append(f"And {len(problems) - MAX_NAMED} more.")
        raise CourseError("\n  ".join(lines))


def item_in(cell: str, items: Collection[str]) -> str:
    if cell in items:
        return cell
    for item in items:
        if tidy(item) == tidy(cell):
            return item
    raise ValueError(f"there is no {cell!r}: choose from {', '.join(items)}")


def time_in(cell: str, zone: tzinfo) -> datetime | None:
    try:
        return parse_time(cell, zone) if cell else None
    except ValueError as problem:
        raise ValueError(f"{problem}, in a cell that is formatted as text") from None


def points_in(cell: str, most: float | None) -> float:
    points = number_in(cell)
    if points is None:
        raise ValueError(f"{cell!r} is not a number of points, such as 3 or 2.5")
    if points < 0 or (most is not None and points > most):
        raise ValueError(f"{cell} points are not between 0 and {shown(most or 0)}")
    return points
