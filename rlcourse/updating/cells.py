"""Carrying a student's cells into another release."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rlcourse.notebooks.names import defined_in
from rlcourse.notebooks.notebook import Cell
from rlcourse.updating.lines import merged
from rlcourse.updating.origin import STUB, Origin, digests, is_from_another, marked, unmarked

MAX_LINES = 50_000  # In a whole notebook. Past it, cells are known by their ids alone.
COMMON = 8  # A line that more cells than this share, such as a blank one, tells none of them apart.


@dataclass(frozen=True)
class Carried:
    """One cell of the updated notebook. If it stands for a cell of the release, it has that cell's id."""

    cell: Cell
    fate: Literal["unchanged", "corrected", "added", "own", "collision", "note"]
    mine: int | None = None  # Its place in the student's notebook.

    @property
    def released(self) -> bool:
        return self.fate not in ("own", "note")


def carry(mine: Sequence[Cell], release: Sequence[Cell]) -> list[Carried]:
    """The release with the student's work in it. Only cells that they left as they were are ever dropped."""
    origin = Origin.recorded_in(mine)
    original = (origin or Origin.of(release)).cells
    cells, new = [unmarked(cell) for cell in mine], {cell.id: unmarked(cell) for cell in release}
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

    # Later definitions win, so an order of the student's own making is kept.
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
    if not is_from_another(release, cells) or is_huge(cells):
        return cells
    carried = [one.cell for one in carry(cells, release) if one.fate != "note"]
    return tuple(marked(carried, release))


def is_huge(cells: Sequence[Cell]) -> bool:
    return sum(cell.source.count("\n") for cell in cells) > MAX_LINES


def is_answered(stub: Cell, defined: set[str]) -> bool:
    """A stub that was deleted because its answer is in another cell must not come back over that answer."""
    names = defined_in(stub.source) if STUB.search(stub.source) else []
    return bool(names) and all(name in defined or name.rpartition(".")[2] in defined for name in names)


def corrected(original: list[str] | None, mine: Cell, new: Cell, index: int) -> list[Carried]:
    if original is not None:
        source = merged(original, mine, new)
    else:  # With no record, nothing says who made a difference, except that answers are the student's.
        source = mine.source if STUB.search(new.source) or digests(mine) == digests(new) else None
    if source is not None:
        cell = replace(new, source=source)
        return [Carried(cell, "unchanged" if digests(cell) == digests(mine) else "corrected", index)]
    shown = f"````python\n{new.source}\n````" if new.kind == "code" else new.source
    note = f"**The cell above is as you left it. The new release has this in its place:**\n\n{shown}"
    return [Carried(replace(mine, id=new.id), "collision", index), Carried(Cell("markdown", note), "note")]


def recognise(cells: Sequence[Cell], original: dict[str, list[str]], new: dict[str, Cell]) -> dict[int, str]:
    """Which of the student's cells, by place, is which of the release that they began with, by id."""
    places: dict[str, int] = {}
    free = set(range(len(cells)))

    def pair(name: str, index: int) -> None:
        if name not in places and index in free and new.get(name, cells[index]).kind == cells[index].kind:
            places[name] = index
            free.remove(index)

    for index, cell in enumerate(cells):
        if cell.id in original:
            pair(cell.id, index)
    if not is_huge(cells):
        for _, index, name in sorted(likenesses(cells, original)):
            pair(name, index)
    # A written answer has nothing left of its stub, but it still follows its question.
    for above, name in zip(original, list(original)[1:], strict=False):
        if above in places and name in new and new[name].kind != "code" and STUB.search(new[name].source):
            pair(name, places[above] + 1)
    return {index: name for name, index in places.items()}


def likenesses(cells: Sequence[Cell], original: dict[str, list[str]]) -> list[tuple[float, int, str]]:
    """The pairs in which most of the original's lines are left, each with the share of lines that differ."""
    holders = defaultdict(list)
    for name, found in original.items():
        for digest in set(found):
            holders[digest].append(name)
    common = {digest for digest, names in holders.items() if len(names) > COMMON}
    sizes = {name: len(set(found) - common) for name, found in original.items()}
    pairs = []
    for index, cell in enumerate(cells):
        own = set(digests(cell)) - common
        for name, shared in Counter(name for digest in own for name in holders[digest]).items():
            if 2 * shared > sizes[name]:
                pairs.append((1 - shared / (len(own) + sizes[name] - shared), index, name))
    return pairs
