"""What people decided: tables of marks, overrides and extensions, which grading reads and never rewrites."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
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
    source: str  # Where it stands, in words.
    answer: str = ""  # The digest of the text that it was given for. Empty for whatever was handed in.
    row: int = 0  # In its table.

    def is_for(self, answers: Mapping[str, str]) -> bool:
        """Whether it is about the text that has been handed in now."""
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
    """By the key of the student."""

    marks: dict[str, list[Decision]] = field(default_factory=dict)
    overrides: dict[str, list[Decision]] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)  # From nbgrader's own late plugin.


Decided = TypeVar("Decided", Decision, Extension)


class Roster:
    """Finds the student whom a table means: by an id, or by the entry's name where the download has no ids."""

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

    def sort(self, rows: Iterable[Decided], strays: list[str]) -> dict[str, list[Decided]]:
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
    """Anything else there is refused, since marks in it would silently not count. Spreadsheets leave lock files."""
    paths = sorted(
        path for path in (folder / MARKS).glob("[!.~]*") if path.name not in ("Thumbs.db", "desktop.ini")
    )
    for path in (path for path in paths if path.suffix.lower() not in (".csv", ".tsv", ".txt")):
        raise CourseError(
            f'{path} is not a table that can be read: save it as "CSV UTF-8", and move this one.'
        )
    return paths


def rows_naming(folder: Path, students: Collection[str]) -> list[str]:
    """The places, in any table, of the rows for these students."""

    def place(cells: dict[str, str], source: str, row: int) -> str:
        return source if plain_id(cells["student"]) in students else ""

    paths = [folder / OVERRIDES, folder / EXTENSIONS, *marks_files(folder)] if students else []
    return [
        source for path in paths for source in read_rows(path, path.name, (), ("student",), place) if source
    ]


def read_marks(path: Path, questions: Mapping[str, float]) -> list[Decision]:
    def mark(cells: dict[str, str], source: str, row: int) -> Decision:
        name = item_in(cells["question"], questions)
        if not re.fullmatch(r"(x\w+)?", cells["answer"], re.IGNORECASE):
            raise ValueError(f"`answer` is for `rlgrader mark` to fill in: {STRAY_COMMA}")
        # A question that has lost its points keeps its marks, in case it gets them back.
        points = points_in(cells["points"], questions[name] or None) if cells["points"] else None
        return Decision(
            cells["student"], name, points, cells["comment"], source, cells["answer"].lower(), row
        )

    return read_rows(path, f"{MARKS}/{path.name}", MARK_COLUMNS, MARK_COLUMNS[:3], mark)


def read_overrides(folder: Path, items: Mapping[str, float]) -> list[Decision]:
    """`items` has the most that each exercise and question can earn."""
    limits = {**items, TOTAL: sum(items.values()), BONUS: sum(items.values())}

    def override(cells: dict[str, str], source: str, row: int) -> Decision:
        name = item_in(cells["item"], limits)
        if not cells["reason"]:
            raise ValueError("it needs a reason, which the student will read")
        return Decision(
            cells["student"], name, points_in(cells["points"], limits[name]), cells["reason"], source
        )

    return read_rows(folder / OVERRIDES, OVERRIDES, OVERRIDE_COLUMNS, OVERRIDE_COLUMNS, override)


def read_extensions(folder: Path, zone: tzinfo) -> list[Extension]:
    def extension(cells: dict[str, str], source: str, row: int) -> Extension:
        days = number_in(cells["days"])
        if cells["days"] and (days is None or not 0 <= days <= MAX_DAYS):
            raise ValueError(f"{cells['days']!r} is not a number of days, such as 2 or 0.5")
        due, handed_in = (
            time_in(cells[name], zone) if cells[name] else None for name in ("due", "handed_in")
        )
        if days is not None and due:
            raise ValueError("it has both days and a new due date: keep one")
        if days is None and not (due or handed_in):
            raise ValueError("it needs days, a new due date or the time of handing in")
        extra = None if days is None else timedelta(days)
        return Extension(cells["student"], source, extra, due, handed_in, cells["reason"])

    return read_rows(folder / EXTENSIONS, EXTENSIONS, EXTENSION_COLUMNS, ("student",), extension)


def read_table(path: Path, required: Sequence[str]) -> Table:
    expected = f"a table with the columns {', '.join(required)}"
    return Table.with_columns(path, [[title] for title in required], expected)[0]


def read_rows(
    path: Path,
    name: str,
    columns: Sequence[str],
    required: Sequence[str],
    parse: Callable[[dict[str, str], str, int], Parsed],
) -> list[Parsed]:
    """`parse` is given a row's cells and its place, and raises a ValueError for a bad one. All of those are named."""
    if not path.exists():
        return []
    table = read_table(path, required)
    titles = list(map(column_name, table.header))
    for column in (column for column in columns if titles.count(column) > 1):
        raise CourseError(f"{name} has two columns called {column}: rename one.")
    parsed, problems = [], []
    for number, row in zip(table.numbers, table.rows, strict=True):
        if row == table.header:  # Tables that were pasted together repeat it.
            continue
        cells = dict.fromkeys(columns, "") | dict(
            zip(titles, (from_text(one).strip() for one in row), strict=False)
        )
        try:
            for reason in problems_in(table, titles, row):
                raise ValueError(reason)
            parsed.append(parse(cells, f"{name}, row {number}", number))
        except ValueError as problem:
            problems.append(printable(f"{name}, row {number}: {problem}."))
    refuse(problems)
    return parsed


def problems_in(table: Table, titles: Sequence[str], row: Row) -> Iterator[str]:
    if not row[titles.index("student")].strip():
        yield "it names no student"
    if table.overflows(row):
        yield f"it has more cells than the header: {STRAY_COMMA}"
    # `rlgrader mark` fills in `answer`, and always writes numbers with a point.
    is_typed = "answer" not in titles or not row[titles.index("answer")]
    for index, title in enumerate(titles[:-1] if is_typed and table.delimiter == "," else ()):
        number, following = row[index : index + 2]
        is_split = number.isdecimal() and following.isdecimal() and titles[index + 1] in ("comment", "reason")
        if title == "points" and is_split:
            yield f"{number},{following} may be one number or two cells: write it as {number}.{following}"


def refuse(problems: Sequence[str]) -> None:
    if problems:
        more = [f"And {len(problems) - MAX_NAMED} more."] * (len(problems) > MAX_NAMED)
        lines = [
            "No grade was changed. Correct these rows, and run this again:",
            *problems[:MAX_NAMED],
            *more,
        ]
        raise CourseError("\n  ".join(lines))


def item_in(cell: str, items: Collection[str]) -> str:
    if cell in items:
        return cell
    for item in items:
        if tidy(item) == tidy(cell):
            return item
    raise ValueError(f"there is no {cell!r}: choose from {', '.join(items)}")


def time_in(cell: str, zone: tzinfo) -> datetime:
    try:
        return parse_time(cell, zone)
    except ValueError as problem:
        raise ValueError(f"{problem}, in a cell that is formatted as text") from None


def points_in(cell: str, most: float | None) -> float:
    points = number_in(cell)
    if points is None:
        raise ValueError(f"{cell!r} is not a number of points, such as 3 or 2.5")
    if points < 0 or (most is not None and points > most):
        raise ValueError(f"{cell} points are not between 0 and {shown(most or 0)}")
    return points
