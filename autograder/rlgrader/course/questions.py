"""Written questions, and finding a student's answers, which have no name to be found by as code has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from rlcourse.course import Assignment
from rlcourse.notebooks.alignment import Alignment
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.release_record import unstamped
from rlgrader.course.private import Private
from rlgrader.course.rules import Rules
from rlgrader.course.source import Source, is_question

RUBRIC = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*", re.MULTILINE)
SOLUTION_DELIMITER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)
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


def questions_of(private: Private, rules: Rules) -> list[Question]:
    """Without the source notebooks, there are no model answers or rubrics."""
    points = private.points_under(rules)
    solved = {cell.id: cell for cell in private.source.cells} if private.source_path else {}
    questions = []
    for question, stub in questions_in(private.assignment):
        name = stub.id
        cell = solved.get(name, Cell("markdown", ""))
        model = replace(cell, source=SOLUTION_DELIMITER.sub("", RUBRIC.sub("", cell.source)))
        questions.append(
            Question(
                name,
                points.get(name, 0.0),
                unstamped(question).source,
                text_of([model]) if question != stub else "",
                "".join(RUBRIC.findall(cell.source)).strip(),
            )
        )
    return questions


@cache
def questions_in(assignment: Assignment) -> list[tuple[Cell, Cell]]:
    """Each of the release's questions, with the stub of its answer. A task is both."""
    cells, roles = assignment.release.cells, Source.read(assignment.release_path).roles
    return [
        (cell if role.get("task") else cells[max(index - 1, 0)], cell)
        for index, (cell, role) in enumerate(zip(cells, roles, strict=True))
        if is_question(role) or (role.get("solution") and cell.kind != "code")
    ]


def written_answers(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    alignment = Alignment(cells, assignment.release.cells)
    return {stub.id: alignment.written_answer(question, stub) for question, stub in questions_in(assignment)}


def text_of(answer: Sequence[Cell]) -> str:
    """As Markdown."""
    texts = ((cell.kind, unstamped(cell).source.strip()) for cell in answer)
    return "\n\n".join(f"~~~~\n{text}\n~~~~" if kind == "code" else text for kind, text in texts)
