"""Finding a student's written answers, which have no name to be found by as code has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

from rlcourse.course import Assignment
from rlcourse.notebooks.notebook import Cell
from rlgrader.source import Source


def written_answers(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """For each question, the text that the student put in its cell, or in new cells below the question."""
    release = release_of(assignment)
    return {
        stub.id: answer_to(index, release.cells, cells)
        for index, (stub, role) in enumerate(zip(release.cells, release.roles, strict=True))
        if role.get("solution") and stub.kind != "code"
    }


@cache
def release_of(assignment: Assignment) -> Source:
    return Source.read(assignment.release_path)


def answer_to(index: int, release: Sequence[Cell], cells: Sequence[Cell]) -> list[Cell]:
    stub, question = release[index], release[max(index - 1, 0)]
    others = [cell for cell in release if cell is not stub]
    ids, sources = {cell.id for cell in others}, {cell.source for cell in others} - {stub.source}

    def is_own(cell: Cell) -> bool:
        return cell.id not in ids and cell.source not in sources

    found: dict[str, Cell] = {}
    starts = [place for place, cell in enumerate(cells) if cell.id == stub.id]
    asked = [
        i for i, cell in enumerate(cells) if cell.id == question.id or cell.source.startswith(question.source)
    ]
    # Of cells that were duplicated, the first and the last are enough to look below.
    for place in asked[:1] + asked[-1:]:
        if cells[place].source.startswith(question.source):  # Editors that lock nothing let one type here.
            rest = cells[place].source.removeprefix(question.source)
            found[rest] = replace(cells[place], source=rest)
    for place in sorted([i + 1 for i in asked[:1] + asked[-1:]] + starts[:1] + starts[-1:]):
        found |= {cell.source: cell for cell in takewhile(is_own, cells[place:]) if cell.kind != "code"}
    return [cell for source, cell in found.items() if source.strip() not in ("", stub.source.strip())]


def text_of(answer: Sequence[Cell]) -> str:
    return "\n\n".join(cell.source.strip() for cell in answer)
