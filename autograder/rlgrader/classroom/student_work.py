"""What feedback and marking show of a submission: the student's own code, answers, plots and learning curves."""

import base64
import mimetypes
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import decode_source

import numpy as np

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.experiments.run import Run
from rlcourse.notebooks.alignment import Alignment
from rlcourse.notebooks.names import DEFINITION
from rlcourse.notebooks.notebook import Cell, Notebook
from rlcourse.scoring.submission import Submission
from rlcourse.storage import digest
from rlgrader.classroom.pages.markdown import markdown_html
from rlgrader.course.questions import questions_in, text_of, written_answers

CURVE_POINTS = 40
MAX_PLOTS = 60
MAX_PLOT_CHARACTERS = 4_000_000
NEAR_PLOTS = 3


@dataclass(frozen=True)
class Curve:
    heights: list[float]  # Evenly spaced means of the return, scaled to lie between 0 and 1.
    lowest: float
    highest: float
    episodes: int


@dataclass(frozen=True)
class Answer:
    html: str  # Empty if none was found.
    plots: list[str]  # The last ones before the question, and any in or right after the answer.


@dataclass(frozen=True)
class Work:
    code: dict[str, str] = field(default_factory=dict)  # For each exercise, with the helpers that it calls.
    other_code: str = ""  # Whatever else the student wrote and the grader could run.
    answers: dict[str, Answer] = field(default_factory=dict)
    other_text: str = ""  # HTML. An answer that was not found may be here.
    plots: list[str] = field(default_factory=list)  # File names.
    curves: dict[str, Curve] = field(default_factory=dict)


def work_of(submission: Submission, assignment: Assignment) -> tuple[Work, dict[str, bytes]]:
    """Return the work, and the content of its plots by file name."""
    cells = submission.notebook.cells
    own = Alignment(cells, assignment.release.cells).own_cells
    answers = {name: some for name, some in answer_cells(cells, assignment).items() if some}
    is_answer = {cell for some in answers.values() for cell in some}
    others = [cell for cell in own if cell.kind == "code" and cell not in is_answer]
    helpers = {name: helpers_of(some, others) for name, some in answers.items()}
    is_helper = {cell for some in helpers.values() for cell in some}
    modules = [f"# {path}\n{decode_source(content)}" for path, content in submission.modules]

    written = written_answers(assignment, cells)
    is_written = {cell.source for some in written.values() for cell in some}
    plots = list(plots_in(submission.notebook))
    spans = dict(question_spans(cells, assignment))
    near = {name: [file for place, file, _ in plots if place in spans.get(name, ())] for name in written}
    html = {name: markdown_html(text_of(some)) for name, some in written.items()}
    other_code = joined([cell for cell in others if cell not in is_helper])
    other_text = text_of([cell for cell in own if cell.kind != "code" and cell.source not in is_written])
    runs = reversed([*trained_runs(submission, assignment)])  # So that a result's first copy wins.
    work = Work(
        code={name: joined([*some, *helpers[name]]) for name, some in answers.items()},
        other_code="\n\n".join(filter(None, [other_code, *modules])),
        answers={name: Answer(html[name], near[name][-NEAR_PLOTS:]) for name in written},
        other_text=markdown_html(other_text),
        plots=list(dict.fromkeys(file for _, file, _ in plots)),
        curves={name: curve for name, run in runs if (curve := curve_of(run))},
    )
    return work, {file: content for _, file, content in plots}


def answer_digests(submission: Submission | None, assignment: Assignment) -> dict[str, str]:
    """A digest ties a mark to the text it was given for. The "x" keeps a spreadsheet from reading a number."""
    written = written_answers(assignment, submission.notebook.cells if submission else ())
    return {name: "x" + digest(" ".join(text_of(some).split()))[:10] for name, some in written.items()}


def answer_cells(cells: Sequence[Cell], assignment: Assignment) -> dict[str, list[Cell]]:
    """All the cells that the student wrote for each exercise, since any of them may be the one that was graded."""
    own = Alignment(cells, assignment.release.cells).own_cells
    exercises = assignment.declaration.exercises
    return {one.name: [cell for cell in own if one.is_defined_in(cell)] for one in exercises}


def helpers_of(answer: Sequence[Cell], others: Sequence[Cell]) -> list[Cell]:
    """The other cells that define something that the answer uses, directly or indirectly."""
    definers: dict[str, list[Cell]] = {}
    for cell in others:
        for name in DEFINITION.findall(cell.source):
            definers.setdefault(name, []).append(cell)
    needed, waiting = set[Cell](), list(answer)
    while waiting:
        named = {cell for word in re.findall(r"\w+", waiting.pop().source) for cell in definers.pop(word, ())}
        waiting += named - needed
        needed |= named
    return [cell for cell in others if cell in needed]


def joined(cells: Sequence[Cell]) -> str:
    return "\n\n".join(cell.source for cell in cells)


def plots_in(notebook: Notebook) -> Iterator[tuple[int, str, bytes]]:
    """For each plot: the index of its cell, a file name and the content."""
    for picture in [one for one in notebook.pictures if len(one.content) <= MAX_PLOT_CHARACTERS][:MAX_PLOTS]:
        with suppress(ValueError):
            is_text = picture.type.endswith("xml")
            content = picture.content.encode() if is_text else base64.b64decode(picture.content)
            yield picture.cell, f"{digest(content)[:32]}{mimetypes.guess_extension(picture.type)}", content


def question_spans(cells: Sequence[Cell], assignment: Assignment) -> Iterator[tuple[str, range]]:
    """For each question, the cell indices from the end of the previous answer to the end of its own."""
    alignment, start = Alignment(cells, assignment.release.cells), 0
    for question, stub in questions_in(assignment):
        for place in alignment.places_of(question)[:1]:
            end = place + 1 + len(alignment.answer_from(place + 1, stub))
            yield stub.id, range(start, end)
            start = end


def trained_runs(submission: Submission, assignment: Assignment) -> Iterator[tuple[str, Run]]:
    for result in assignment.declaration.results:
        for content in submission.copies_of(result.file):
            with suppress(CourseError):  # An unreadable copy is reported in the grade.
                yield result.name, Run.from_bytes(content)


def curve_of(run: Run) -> Curve | None:
    returns = run.returns
    if len(returns) < 2 or not (np.abs(returns) < 1e9).all():
        return None
    means = np.array([part.mean() for part in np.array_split(returns, min(CURVE_POINTS, len(returns)))])
    heights = (means - means.min()) / (np.ptp(means) or 1)
    return Curve(heights.tolist(), float(means.min()), float(means.max()), len(returns))
