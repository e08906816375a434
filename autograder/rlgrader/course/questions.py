"""Written questions, and finding a student's answers to them by their position in the notebook."""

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
        cell = solved.get(stub.id, Cell("markdown", ""))
        model = replace(cell, source=SOLUTION_DELIMITER.sub("", RUBRIC.sub("", cell.source)))
        model_answer = text_of([model]) if question != stub else ""
        text, rubric = unstamped(question).source, "".join(RUBRIC.findall(cell.source)).strip()
        questions.append(Question(stub.id, points.get(stub.id, 0.0), text, model_answer, rubric))
    return questions


@cache
def questions_in(assignment: Assignment) -> list[tuple[Cell, Cell]]:
    """Each of the release's questions, with the stub of its answer. An nbgrader task cell serves as both."""
    release = Source.read(assignment.release_path)
    return [
        (cell if role.get("task") else release.cells[max(index - 1, 0)], cell)
        for index, (cell, role) in enumerate(release.with_roles())
        if is_question(role) or (role.get("solution") and cell.kind != "code")
    ]


def written_answers(assignment: Assignment, cells: Sequence[Cell]) -> dict[str, list[Cell]]:
    alignment = Alignment(cells, assignment.release.cells)
    return {stub.id: alignment.written_answer(question, stub) for question, stub in questions_in(assignment)}


def text_of(answer: Sequence[Cell]) -> str:
    """The answer's cells as one Markdown text."""
    texts = ((cell.kind, unstamped(cell).source.strip()) for cell in answer)
    return "\n\n".join(f"~~~~\n{text}\n~~~~" if kind == "code" else text for kind, text in texts)
