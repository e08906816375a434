"""Writing one marker's table. They may also edit it in a spreadsheet, so other rows and columns are preserved."""

from collections.abc import Collection
from pathlib import Path

from rlcourse.storage import write_atomically
from rlgrader.classroom.decisions import MARK_COLUMNS, Decision, read_table
from rlgrader.classroom.tables import as_text, column_name, csv_bytes, shown


class MarksFile:
    """The file is read once, and its rows keep the numbers that they had then."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            write_atomically(path, csv_bytes([MARK_COLUMNS]))
        self.path, self.table = path, read_table(path, MARK_COLUMNS[:3])
        titles = list(map(column_name, self.table.header))
        lacking = [title for title in MARK_COLUMNS if title not in titles]
        self.header = [*self.table.header, *lacking]
        self.columns = [[*titles, *lacking].index(title) for title in MARK_COLUMNS]
        blank = [""] * len(self.header)
        self.rows = {number: [*row, *blank[len(row) :]] for number, row in self.table.numbered.items()}

    def save(self, mark: Decision, replacing: Collection[int]) -> int | None:
        """Replace these rows by the mark, and return its row number. With no points or comment, just delete them."""
        number = min(replacing, default=max(self.rows, default=1) + 1)
        row = list(self.rows.get(number, [""] * len(self.header)))
        rows = {other: cells for other, cells in self.rows.items() if other not in replacing}
        if mark.points is not None or mark.comment:
            points = "" if mark.points is None else shown(mark.points)
            points = points.replace(".", ",") if self.table.delimiter == ";" else points
            cells = (mark.student, mark.item, points, mark.comment, mark.answer)
            for column, cell in zip(self.columns, cells, strict=True):
                row[column] = as_text(cell)
            rows[number] = row
        content = self.table.to_bytes([self.header, *(rows[other] for other in sorted(rows))])
        write_atomically(self.path, content, durable=True)
        self.rows = rows
        return number if number in rows else None
