"""The release that a notebook began as, written into its cells, since editors drop metadata.

A comment in the last text cell holds a digest of each released line. That tells a student's changes from
the author's, without anybody keeping old releases. The `Lesson` call holds a stamp of the whole, for the
kernel, which cannot see the file.
"""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rlcourse.notebooks.notebook import Cell
from rlcourse.storage import digest

HEADING = (
    "<!-- Release record, format 1: `rlcourse update` tells your changes from ours by it. Please leave it.\n"
)
RECORD = re.compile(rf"(?:\n\n)?{re.escape(HEADING)}([^<>]*)-->")
LESSON_CALL = re.compile(r"""(Lesson\(\s*["'][^"'\n]*["'],\s*globals\(\))(?:,\s*release=["'](\w*)["'])?""")
STUB = re.compile(r"YOUR (ANSWER|CODE) HERE")
DIGEST_LENGTH = 4
MAX_RECORD = 100_000  # Characters: twenty times a long lesson's.


@dataclass(frozen=True)
class ReleaseRecord:
    cells: dict[str, list[str]]  # By id, the digests of each cell's lines.

    @classmethod
    def of(cls, release: Sequence[Cell]) -> "ReleaseRecord":
        return cls({cell.id: digests(unstamped(cell)) for cell in release})

    @classmethod
    def recorded_in(cls, cells: Sequence[Cell]) -> "ReleaseRecord | None":
        records = (found[1] for cell in cells if (found := RECORD.search(cell.source)))
        record = next(records, "")
        if not record or len(record) > MAX_RECORD:
            return None
        entries = (line.strip().rpartition(" ") for line in record.strip().split("\n"))
        return cls({name: re.findall("." * DIGEST_LENGTH, text) for name, _, text in entries})

    @property
    def record(self) -> str:
        return "".join(f"{name} {''.join(lines)}\n" for name, lines in self.cells.items())

    @property
    def stamp(self) -> str:
        return digest(self.record)[:8]


def stamped(cells: Sequence[Cell], release: Sequence[Cell]) -> list[Cell]:
    """The cells with this release's stamp and record. The record avoids answer cells, which get overwritten."""
    origin = ReleaseRecord.of(release)
    texts = [cell.id for cell in release if cell.kind == "markdown" and not STUB.search(cell.source)]

    def stamp(cell: Cell) -> str:
        if cell.kind == "code":
            return LESSON_CALL.sub(rf'\1, release="{origin.stamp}"', cell.source)
        return f"{cell.source}\n\n{HEADING}{origin.record}-->" if cell.id in texts[-1:] else cell.source

    return [replace(cell, source=stamp(cell)) for cell in map(unstamped, cells)]


def unstamped(cell: Cell) -> Cell:
    source = LESSON_CALL.sub(r"\1", cell.source) if cell.kind == "code" else RECORD.sub("", cell.source)
    return replace(cell, source=source)


def lines_of(cell: Cell) -> list[str]:
    return cell.source.rstrip().split("\n")


def digests(cell: Cell) -> list[str]:
    """Space at the end of a line or a cell does not count: editors trim it."""
    hashes = (digest(f"{cell.kind} {line.rstrip()}") for line in lines_of(cell))
    return [base64.b64encode(bytes.fromhex(one[:6])).decode() for one in hashes]


def is_current(release: Sequence[Cell], cells: Sequence[Cell]) -> bool:
    """Whether the cells began as this release. A notebook with no release stamp is taken to be current."""
    stamps = {found[2] for cell in cells if (found := LESSON_CALL.search(cell.source)) and found[2]}
    if recorded := ReleaseRecord.recorded_in(cells):
        stamps = {recorded.stamp}
    return stamps <= {ReleaseRecord.of(release).stamp}


def advice(notebook: str) -> str:
    notebook = f'"{notebook}"' if " " in notebook else notebook
    return (
        "This notebook and the installed rlcourse are from different builds of the course. Install the newest"
        f" kit that your instructor gave out; if this message stays, run `rlcourse update {notebook}`, which"
        " keeps your work."
    )
