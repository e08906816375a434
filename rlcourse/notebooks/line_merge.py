"""A three-way merge of the author's corrections with a student's changes to the same cell."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from rlcourse.notebooks.names import UNREADABLE, globals_read
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.release_record import digests, lines_of

MAX_LINES = 500  # Comparing takes more than linear time.
MAX_CHARACTERS = 50_000


class Change(NamedTuple):
    start: int
    stop: int  # These lines of the original cell are replaced by `lines`.
    lines: tuple[str, ...]


def merged(original: list[str], mine: Cell, new: Cell) -> str | None:
    """The text with both sets of changes, or None if they conflict. `original` holds the old lines' digests."""
    if digests(mine) in (original, digests(new)):
        return new.source
    if digests(new) == original:
        return mine.source
    if max(len(original), len(lines_of(mine))) > MAX_LINES or len(mine.source) > MAX_CHARACTERS:
        return None

    # A line that neither side changed is still in the student's cell, so its text can be looked up by digest.
    text = dict(zip(digests(mine), lines_of(mine), strict=True))
    lines: list[str] = []
    last = Change(-1, 0, ())
    for change in sorted({*changes(original, mine), *changes(original, new)}):
        if change.start < last.stop or change[:2] == last[:2]:
            return None
        lines += [*(text[digest] for digest in original[last.stop : change.start]), *change.lines]
        last = change
    source = "\n".join([*lines, *(text[digest] for digest in original[last.stop :])])
    return source if mine.kind != "code" or fits_together(source, mine.source, new.source) else None


def changes(original: list[str], cell: Cell) -> Iterator[Change]:
    lines = lines_of(cell)
    for kind, start, stop, first, end in SequenceMatcher(None, original, digests(cell)).get_opcodes():
        if kind != "equal":
            yield Change(start, stop, tuple(lines[first:end]))


def fits_together(source: str, mine: str, new: str) -> bool:
    """A correction that renames an argument must not be merged with an answer that uses the old name."""
    try:
        return globals_read(source) <= globals_read(mine) | globals_read(new)
    except UNREADABLE:
        return False
