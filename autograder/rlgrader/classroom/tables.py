"""CSV files: the instructor's, which may have been through a spreadsheet, and our own."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from rlcourse.errors import CourseError

BYTE_ORDER_MARK = "\ufeff"
NUMBER = re.compile(r"[+-]?([0-9]{1,9}(,[0-9]{1,2}|,[0-9]{4,})?|[0-9]{0,9}\.[0-9]+)(e[+-]0?[0-9])?")
Row = tuple[str, ...]


@dataclass(frozen=True)
class Table:
    name: str
    header: Row
    numbered: dict[int, Row]  # The non-empty rows, by spreadsheet row number, padded to the header's length.
    delimiter: str
    start: str  # A byte-order mark, if it had one.
    newline: str

    @classmethod
    def read(cls, path: Path, is_header: Callable[[Row, Row], bool], expected: str) -> "Table":
        """The table starts at the first row for which `is_header(row, next_row)` is true."""
        content = path.read_bytes()
        encoding = json.detect_encoding(content)  # UTF-8, or the UTF-16 that Blackboard exports.
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            raise CourseError(f'{path.name} is not UTF-8 text: save it as "CSV UTF-8".') from None
        start, newline = BYTE_ORDER_MARK * (encoding != "utf-8"), "\r\n" if "\r\n" in text else "\n"
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            try:
                rows = {number: tuple(row) for number, row in enumerate(reader, 1) if "".join(row).strip()}
            except csv.Error:
                continue
            for first, following in pairwise([*rows, 0]):  # There is no row 0, so nothing follows the last.
                header, width = rows[first], len(rows[first])
                if width > 1 and is_header(header, rows.get(following, ())):
                    below = {n: row + ("",) * (width - len(row)) for n, row in rows.items() if n > first}
                    return cls(path.name, header, below, delimiter, start, newline)
        raise CourseError(f"{path.name} is cut off, or is not {expected}.")

    @classmethod
    def with_columns(cls, path: Path, wanted: Sequence[Row], expected: str) -> tuple["Table", list[int]]:
        """Return the table and the index of each `wanted` column, given as its possible titles, best first."""

        def places_in(row: Row) -> list[int]:
            names = list(map(column_name, row))
            found = ([names.index(title) for title in titles if title in names] for titles in wanted)
            return [places[0] for places in found if places]

        table = cls.read(path, lambda row, _: len(places_in(row)) == len(wanted), expected)
        return table, places_in(table.header)

    @property
    def rows(self) -> list[Row]:
        return list(self.numbered.values())

    def columns(self, *titles: str) -> list[int]:
        return [index for index, title in enumerate(self.header) if tidy(title) in titles]

    def overflows(self, row: Row) -> bool:
        """Whether the row has a cell beyond the last title, as a stray comma causes."""
        width = max(index for index, title in enumerate(self.header) if title.strip()) + 1
        return any(cell.strip() for cell in row[width:])

    def to_bytes(self, rows: Iterable[Sequence[str]], quoted: bool = False) -> bytes:
        """Encode rows with this table's delimiter, line ending and byte-order mark."""
        return csv_bytes(rows, self.start, self.delimiter, self.newline, quoted)


def tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()


def column_name(title: str) -> str:
    return tidy(title).replace(" ", "_")


def number_in(cell: str) -> float | None:
    """`87.5` or `87,5`. Not `1,000`, which could be either."""
    match = NUMBER.fullmatch(tidy(cell))
    return float(match[0].replace(",", ".")) if match else None


def csv_bytes(
    rows: Iterable[Sequence[object]],
    start: str = BYTE_ORDER_MARK,
    delimiter: str = ",",
    newline: str = "\r\n",
    quoted: bool = False,
) -> bytes:
    """The byte-order mark is the default, since Excel garbles non-ASCII names without it."""
    text = io.StringIO()
    quoting: Any = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting).writerows(rows)
    return (start + text.getvalue()).encode(errors="replace")


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula, even one that splits cells at semicolons."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", cell)


def from_text(cell: str) -> str:
    """The reverse of `as_text`."""
    return cell if "'" not in cell else re.sub(r"(^|[;\t\r\n])'(?=[\s\"']*[=+\-@])", r"\1", cell)


def shown(points: float) -> str:
    """Format points as every output shows them: up to two decimals."""
    return f"{points + 0.0:.2f}".rstrip("0").removesuffix(".")
