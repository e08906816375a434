"""An exported gradebook from any platform, and matching students to its rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rlcourse.errors import CourseError
from rlgrader.classroom.entries import Student, System, could_be_named, plain_id, printable, words_of
from rlgrader.classroom.tables import Row, Table, number_in, shown, tidy

WITH_OWN_IDS = ("Canvas", "Moodle")  # Their ids mean nothing elsewhere.
ROUNDED_ID = re.compile(r"[0-9][.,]?[0-9]*E\+[0-9]+", re.IGNORECASE)


@dataclass(frozen=True)
class Gradebook:
    table: Table
    system: System
    students: list[tuple[str, Row]]  # With the platform's id for each.
    name_columns: Sequence[int]
    id_columns: Sequence[int]  # Of the institution's ids: user names, student numbers and e-mail addresses.
    column: int  # The one to fill in.
    maximum: str  # Its points possible, as written.
    kept_columns: Sequence[int]  # The other columns that an import needs.
    top_rows: Sequence[Row] = ()  # Between the header and the students.
    locked: frozenset[str] = frozenset()  # The ids of the rows that cannot be changed.

    def __post_init__(self) -> None:
        counts = Counter(id for id, _ in self.students)
        for id, row in self.students:
            whose = f"In {self.table.name}, the row of {self.name_in(row) or printable(id)}"
            if ROUNDED_ID.fullmatch(id) or (self.system in WITH_OWN_IDS and not id.isdecimal()):
                raise CourseError(f"{whose} has the id {id!r}, which is no whole number: export it again.")
            if counts[id] > 1:
                raise CourseError(f"{whose} shares the id {printable(id)} with another: export it again.")
            if self.table.overflows(row):
                raise CourseError(f"{whose} has more cells than the header: export it again.")
        if self.maximum.strip() and number_in(self.maximum) is None:
            raise CourseError(
                f"In {self.table.name}, the maximum {self.maximum!r} is unclear: write it as 1000 or 12.5."
            )

    @cached_property
    def rows(self) -> dict[str, Row]:
        return dict(self.students)

    @property
    def title(self) -> str:
        return self.table.header[self.column].strip()

    def name_in(self, row: Row) -> str:
        return printable(" ".join(row[column].strip() for column in self.name_columns))

    def name_of(self, id: str) -> str:
        return self.name_in(self.rows[id]) or printable(id)

    @cached_property
    def owners(self) -> dict[str, set[str]]:
        """For each of the institution's ids, the ids of the rows that have it."""
        owners = defaultdict(set)
        for id, row in self.students:
            for other in {plain_id(row[column]) for column in self.id_columns} - {""}:
                owners[other].add(id)
        return dict(owners)

    def find(self, ids: Sequence[str], own_numbers: bool) -> str | None:
        """The id of the only row with any of these ids. With `own_numbers`, the platform's ids count too."""
        plain = set(map(plain_id, ids))
        found = {row for id in plain for row in self.owners.get(id, ())}
        found |= plain & self.rows.keys() if own_numbers else set()
        return found.pop() if len(found) == 1 else None

    def rows_of(
        self, students: Sequence[tuple[Student, System]], given: Mapping[str, str]
    ) -> list[str | None]:
        """Match students to rows by id, since two can have one name. `given` has the pairs from `--ids`."""
        # A Brightspace download has internal ids, which only some institutions also use in the gradebook.
        inner = [student.id for student, system in students if system == "Brightspace"]
        are_shared = 2 * sum(plain_id(id) in self.owners for id in inner) > len(inner)

        def row_of(student: Student, system: System) -> str | None:
            if paired := given.get(plain_id(student.key)):
                own = plain_id(paired)
                return own if own in self.rows else self.find([paired], own_numbers=False)
            if system == self.system == "Canvas":
                return student.id if student.id in self.rows else None
            if system == self.system == "Moodle":
                return student.id if self.is_participant(student) else None
            if system in WITH_OWN_IDS:
                return self.find([student.email], own_numbers=False)
            if system == "Brightspace":  # Some institutions put a student number before the name.
                row = self.find([student.id], own_numbers=False) if are_shared else None
                if row is not None and could_be_named(student.name, self.name_in(self.rows[row])):
                    return row
                numbers = [word for word in words_of(student.name) if re.search("[0-9]{3}", word)]
                return self.find([number for number in numbers if number != student.id], own_numbers=False)
            has_given_id = system == "folder" and bool(student.id)
            may_have_canvas_id = self.system == "Canvas" and system in ("folder", "nbgrader")
            return self.find(student.ids, own_numbers=has_given_id or may_have_canvas_id)

        return [row_of(*pair) for pair in students]

    def is_participant(self, student: Student) -> bool:
        """In Moodle's download a group's number looks just like a participant's. Only the name tells them apart."""
        row, name = self.rows.get(student.id), student.name.removesuffix(f" ({student.id})")
        return row is not None and could_be_named(name, self.name_in(row))

    def written(self, points: float) -> str:
        has_comma = "," in self.maximum or (self.table.delimiter == ";" and "." not in self.maximum)
        return shown(points).replace(".", "," if has_comma else ".")

    def with_only(self, cells: Mapping[str, str]) -> bytes:
        """The file to import: only these students' rows, and no other assignment's column.

        An import treats every cell that differs from the live gradebook as a change, even a blank or stale one.
        """
        columns = sorted({*self.kept_columns, self.column})
        place = self.column
        filled = [(*row[:place], cells[id], *row[place + 1 :]) for id, row in self.students if id in cells]
        rows = ([row[column] for column in columns] for row in (self.table.header, *self.top_rows, *filled))
        return self.table.to_bytes(rows, quoted=self.system == "Blackboard")


def choose_column(
    table: Table, pattern: re.Pattern[str], assignment: str, wanted: str | None
) -> tuple[int, re.Match[str]]:
    """Among the titles that fit the pattern, find the `wanted` one, or else the one that names the assignment."""
    titles = {i: match for i, title in enumerate(table.header) if (match := pattern.fullmatch(title.strip()))}
    if wanted:
        names = {i: (one[0], one["name"], one.groupdict().get("id") or "") for i, one in titles.items()}
        chosen = [i for i in titles if tidy(wanted) in map(tidy, names[i])]
    else:
        words = r"[\W_]*".join(map(re.escape, assignment.lstrip("0123456789_").split("_")))
        named = re.compile(rf"(?<![a-z]){words}(?![a-z])", re.IGNORECASE)
        chosen = [i for i, match in titles.items() if named.search(match["name"])]
    if len(chosen) != 1:
        listed = ", ".join(repr(match[0]) for match in titles.values()) or "it has no assignment's column"
        raise CourseError(f"Say with --column which column of {table.name} is for {assignment}: {listed}.")
    return chosen[0], titles[chosen[0]]
