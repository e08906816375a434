"""Written questions, and finding a student's answers, which have no name to be found by as code has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile

from rlcourse.course import Assignment
from rlcourse.notebooks.notebook import Cell
from rlcourse.updating.origin import unmarked
from rlgrader.policy import Policy
from rlgrader.private import Private
from rlgrader.source import Source, is_question

RUBRIC = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*", re.MULTILINE)
SOLUTION_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)
TITLE = re.compile(r"\*\*(Question \w+)\.?\*\*")


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    text: str = ""
    model_answer: str = ""
    rubric: str = ""

    @property
    def title(self) -> str:
        return found[1] if (found := TITLE.search(self.text)) else self.name

    @property
    def untitled_text(self) -> str:
        return TITLE.sub("", self.text, count=1).strip()


def questions_of(private: Private, policy: Policy) -> list[Question]:
    """Without the source notebooks, there are no model answers or rubrics."""
    release, points = release_of(private.assignment), private.points_under(policy)
    solved = {cell.id: cell for cell in private.source.cells} if private.source_path else {}
    questions = []
    for index, asked in question_places(release).items():
        name = release.cells[index].id
        cell = solved.get(name, Cell("markdown", ""))
        model = replace(cell, source=SOLUTION_MARKER.sub("", RUBRIC.sub("", cell.source)))
        questions.append(
            Question(
                name,
                points.get(name, 0.0),
                unmarked(release.cells[asked]).source,
                text_of([model]) if asked != index else "",
                "".join(RUBRIC.findall(cell.source)).strip(),
            )
        )
    return questions


def question_places(release: Source) -> dict[int, int]:
    """The place of each answer's cell, and that of its question. A task is both."""
    return {
        index: index if role.get("task") else max(index - 1, 0)
        for index, (cell, role) in enumerate(zip(release.cells, release.roles, strict=True))
        if is_question(role) or (role.get("solution") and cell.kind != "code")
    }


def written_answers(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    """For each question, the text that the student put in its cell, or in new cells below the question."""
    release = release_of(assignment)
    return {
        release.cells[index].id: answer_to(release.cells[asked], release.cells[index], release.cells, cells)
        for index, asked in question_places(release).items()
    }


@cache
def release_of(assignment: Assignment) -> Source:
    return Source.read(assignment.release_path)


def answer_to(question: Cell, stub: Cell, release: Sequence[Cell], cells: Sequence[Cell]) -> list[Cell]:
    takes_code = stub.kind == "code" or stub is question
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
        below = takewhile(is_own, cells[place:])
        found |= {cell.source: cell for cell in below if takes_code or cell.kind != "code"}
    return [cell for source, cell in found.items() if source.strip() not in ("", stub.source.strip())]


def text_of(answer: Sequence[Cell]) -> str:
    """As Markdown."""
    texts = ((cell.kind, unmarked(cell).source.strip()) for cell in answer)
    return "\n\n".join(f"~~~~\n{text}\n~~~~" if kind == "code" else text for kind, text in texts)
