"""Finding the cells of a release in a student's notebook, where they may have lost their ids or been edited."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from rlcourse.notebooks.names import defined_in
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.release_record import STUB, ReleaseRecord, digests, unstamped

MAX_LINES = 50_000  # In a whole notebook. In a longer one, cells are matched by id only.
COMMON = 8  # A line found in more cells than this, such as a blank one, is ignored when matching.


@dataclass(frozen=True)
class Alignment:
    cells: Sequence[Cell]
    release: Sequence[Cell]

    @cached_property
    def own_cells(self) -> list[Cell]:
        """The cells that the student wrote or changed."""
        released = {unstamped(cell).source.strip() for cell in self.release} | {""}
        return [cell for cell in self.cells if unstamped(cell).source.strip() not in released]

    @cached_property
    def recognised(self) -> dict[int, str]:
        by_id = {cell.id: cell for cell in self.release}
        return recognise(self.cells, ReleaseRecord.of(self.release).cells, by_id)

    def places_of(self, released: Cell) -> list[int]:
        """The indices of the first and last copy of a released cell: by id or text, or else by similarity."""
        name, text = released.id, released.source
        places = [i for i, cell in enumerate(self.cells) if cell.id == name or cell.source.startswith(text)]
        return places[:1] + places[-1:] or [i for i, found in self.recognised.items() if found == name]

    def answer_from(self, start: int, stub: Cell) -> list[Cell]:
        """The cells from index `start` up to the next released cell other than the stub."""
        others = [cell for cell in self.release if cell != stub]
        ids, sources = {cell.id for cell in others}, {cell.source for cell in others} - {stub.source}
        below = self.cells[start:]
        return list(takewhile(lambda cell: cell.id not in ids and cell.source not in sources, below))

    def written_answer(self, question: Cell, stub: Cell) -> list[Cell]:
        """What the student put in the stub, in new cells below it or the question, or in the question's own cell."""
        asked, found = self.places_of(question), {}
        for cell in (self.cells[place] for place in asked):
            if cell.source.startswith(question.source):
                rest = cell.source.removeprefix(question.source)
                found[rest] = replace(cell, source=rest)
        stubs = [place for place, cell in enumerate(self.cells) if cell.id == stub.id]
        takes_code = stub.kind == "code" or stub == question
        for start in sorted([place + 1 for place in asked] + stubs[:1] + stubs[-1:]):
            answer = self.answer_from(start, stub)
            found |= {cell.source: cell for cell in answer if takes_code or cell.kind != "code"}
        return [cell for source, cell in found.items() if source.strip() not in ("", stub.source.strip())]

    def code_answer(self, stub: Cell) -> Cell | None:
        """The student's last version of a code cell, by its id or by what it defines."""
        names = set(defined_in(stub.source)[:1])
        for cell in reversed(self.own_cells):
            if cell.kind == "code" and (cell.id == stub.id or names.intersection(defined_in(cell.source))):
                return cell
        return None


def recognise(cells: Sequence[Cell], original: dict[str, list[str]], new: dict[str, Cell]) -> dict[int, str]:
    """Map the index of each student's cell to the id of the cell that it was in the `original` release."""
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
        for _, index, name in sorted(similar_pairs(cells, original)):
            pair(name, index)
    # A written answer has nothing left of its stub, but it still follows its question.
    for above, name in zip(original, list(original)[1:], strict=False):
        if above in places and name in new and new[name].kind != "code" and STUB.search(new[name].source):
            pair(name, places[above] + 1)
    return {index: name for name, index in places.items()}


def similar_pairs(cells: Sequence[Cell], original: dict[str, list[str]]) -> list[tuple[float, int, str]]:
    """(Share of lines that differ, index, id) wherever a cell keeps most of an original cell's lines."""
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


def is_huge(cells: Sequence[Cell]) -> bool:
    return sum(cell.source.count("\n") for cell in cells) > MAX_LINES
