"""Writing one marker's table. They may edit it in a spreadsheet too, so all else in it stays as it is."""

from collections.abc import Collection
from pathlib import Path

from rlcourse.files import write_atomically
from rlgrader.classroom.decisions import MARK_COLUMNS, Decision, column_name, read_table
from rlgrader.classroom.tables import as_text, csv_bytes, shown


def save_mark(path: Path, mark: Decision, replacing: Collection[int]) -> None:
    """It takes the place of the rows with these numbers. One with no points and no comment only removes them."""
    if not path.exists():
        write_atomically(path, csv_bytes([MARK_COLUMNS]))
    table = read_table(path, MARK_COLUMNS[:3])
    header = [*table.header, *(one for one in MARK_COLUMNS if one not in map(column_name, table.header))]
    rows = {
        number: [*row, *[""] * (len(header) - len(row))]
        for number, row in zip(table.numbers, table.rows, strict=True)
    }
    number = min(replacing, default=max(rows, default=0) + 1)
    row = rows.get(number, [""] * len(header))
    rows = {other: cells for other, cells in rows.items() if other not in replacing}

    if mark.points is not None or mark.comment:
        points = (
            ""
            if mark.points is None
            else shown(mark.points).replace(".", "," if table.delimiter == ";" else ".")
        )
        titles = list(map(column_name, header))
        for title, cell in zip(
            MARK_COLUMNS, (mark.student, mark.item, points, mark.comment, mark.answer), strict=True
        ):
            row[titles.index(title)] = as_text(cell)
        rows[number] = row
    write_atomically(path, table.to_bytes([header, *(rows[one] for one in sorted(rows))]), durable=True)
