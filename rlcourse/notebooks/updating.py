"""Carrying a student's cells into another release."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rlcourse.notebooks.alignment import is_huge, recognise
from rlcourse.notebooks.line_merge import merged
from rlcourse.notebooks.names import defined_in
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.release_record import STUB, ReleaseRecord, digests, is_current, stamped, unstamped


@dataclass(frozen=True)
class Carried:
    """One cell of the updated notebook. If it stands for a cell of the release, it has that cell's id."""

    cell: Cell
    fate: Literal["unchanged", "corrected", "added", "own", "collision", "note"]
    mine: int | None = None  # Its index in the student's notebook.

    @property
    def released(self) -> bool:
        return self.fate not in ("own", "note")


def carry(mine: Sequence[Cell], release: Sequence[Cell]) -> list[Carried]:
    """The release with the student's work in it. A cell that the student changed is never dropped."""
    origin = ReleaseRecord.recorded_in(mine)
    original = (origin or ReleaseRecord.of(release)).cells
    cells, new = [unstamped(cell) for cell in mine], {cell.id: unstamped(cell) for cell in release}
    names = recognise(cells, original, new)

    # A student's own cells stay under the released cell that they follow.
    groups: dict[str | None, list[Carried]] = {None: []}
    group = groups[None]
    for index, cell in enumerate(cells):
        name = names.get(index)
        if name is not None and name in new:
            group = groups[name] = corrected(original[name] if origin else None, cell, new[name], index)
        elif name is None or digests(cell) != original[name]:
            group.append(Carried(replace(cell, id=""), "own", index))

    # If the student has reordered the cells, keep that order: it decides which definition wins.
    order = [name for name in groups if name is not None]
    if order == [name for name in original if name in groups]:
        order = [name for name in new if name in groups]
    carried = [one for name in (None, *order) for one in groups[name]]

    defined = {name for cell in cells if cell.kind == "code" for name in defined_in(cell.source)}
    place = 0
    for name, cell in new.items():
        if name in groups:
            place = carried.index(groups[name][0]) + 1 + (groups[name][0].fate == "collision")
        elif not (name in original and is_answered(cell, defined)):
            carried.insert(place, Carried(cell, "added"))
            place += 1
    return carried


def as_of(release: Sequence[Cell], cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
    """The cells as `rlcourse update` would leave them, if they are from another release."""
    if is_current(release, cells) or is_huge(cells):
        return cells
    carried = [one.cell for one in carry(cells, release) if one.fate != "note"]
    return tuple(stamped(carried, release))


def is_answered(stub: Cell, defined: set[str]) -> bool:
    """A stub that was deleted because its answer is in another cell must not be restored over that answer."""
    names = defined_in(stub.source) if STUB.search(stub.source) else []
    return bool(names) and all(name in defined or name.rpartition(".")[2] in defined for name in names)


def corrected(original: list[str] | None, mine: Cell, new: Cell, index: int) -> list[Carried]:
    if original is not None:
        source = merged(original, mine, new)
    else:  # With no record, we cannot tell who made a change, except in answer cells, which are the student's.
        source = mine.source if STUB.search(new.source) or digests(mine) == digests(new) else None
    if source is not None:
        cell = replace(new, source=source)
        return [Carried(cell, "unchanged" if digests(cell) == digests(mine) else "corrected", index)]
    shown = f"````python\n{new.source}\n````" if new.kind == "code" else new.source
    note = f"**The cell above is as you left it. The new release has this in its place:**\n\n{shown}"
    return [Carried(replace(mine, id=new.id), "collision", index), Carried(Cell("markdown", note), "note")]
