"""What a submission is compared by, to find copies: its own code and words, its weights, and what it has of ours.

Code is taken as runs of tokens, without comments or the names that a student chose, so renaming and reformatting
hide nothing. Text is taken as runs of words. What the release holds is no evidence.
"""

import builtins
import keyword
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rlcourse.course import Assignment
from rlcourse.experiments.run import Run
from rlcourse.scoring.submission import Submission
from rlgrader.classroom.entries import words_of
from rlgrader.classroom.student_work import answer_cells, joined, trained_runs
from rlgrader.course.private import Private
from rlgrader.course.questions import questions_of, text_of, written_answers
from rlgrader.course.rules import Rules

CODE_RUN, TEXT_RUN = 12, 6  # Tokens, which is about a line; and words.
MAX_CHARACTERS = 20_000  # Of one answer.
SKETCH_SIZE = 32
# Honest work can have every line of one exercise's solution, so only the whole of an assignment's counts.
MIN_LINES, LINE_SHARE, MIN_LINE_LENGTH = 15, 0.7, 12
MIN_MODEL_RUNS, MODEL_SHARE = 15, 0.5
TOKEN = re.compile(r'''\#.*|"""[^"]*"""|(\.?\w+|\S)''')
FIXED_NAMES = frozenset([*keyword.kwlist, *dir(builtins), "self"])
SOLUTION, MODEL_ANSWER = "The source's solutions", "A model answer"


@dataclass(frozen=True)
class Sketch:
    """Enough of a trained network to tell a copy by."""

    result: str
    seed: int | None
    direction: list[float]


@dataclass(frozen=True)
class Traits:
    code: dict[str, list[int]] = field(default_factory=dict)  # For each exercise, its runs' hashes, in order.
    text: dict[str, list[int]] = field(default_factory=dict)  # The same for each question.
    weights: list[Sketch] = field(default_factory=list)
    verbatim: list[tuple[str, str]] = field(default_factory=list)  # What it has of ours, and the evidence.


@dataclass(frozen=True)
class Originals:
    """What the course itself wrote for an assignment. Without the source notebooks, that is only the release."""

    assignment: Assignment
    released_runs: set[int]
    solution_runs: set[int]
    solution_lines: set[str]
    own_words: set[int]  # The runs of all its text, which students may quote.
    model_answers: dict[str, set[int]]

    @classmethod
    def of(cls, private: Private) -> "Originals":
        release, questions = private.assignment.release, questions_of(private, Rules())
        answers = private.source.answers.values() if private.source_path else ()
        solutions = [cell.source for cell in answers if cell.kind == "code"]
        lesson = {run for cell in release.cells for run in text_runs(cell.source)}
        return cls(
            private.assignment,
            {run for source in release.code for run in code_runs(source)},
            {run for source in solutions for run in code_runs(source)},
            lines_in(solutions) - lines_in(release.code),
            lesson.union(*(text_runs(cell.source) for cell in answers)),
            {one.name: text_runs(one.model_answer) - lesson for one in questions},
        )


def traits_of(submission: Submission, originals: Originals) -> Traits:
    assignment, cells = originals.assignment, submission.notebook.cells
    seen, code = set(originals.released_runs), {}
    for name, answer in answer_cells(cells, assignment).items():
        code[name] = sorted(code_runs(joined(answer)) - seen)
        seen.update(code[name])
    text = {name: text_runs(text_of(answer)) for name, answer in written_answers(assignment, cells).items()}
    weights = [
        Sketch(
            name,
            seed if type(seed := run.settings.get("seed")) is int and abs(seed) < 2**63 else None,
            direction,
        )
        for name, run in trained_runs(submission, assignment)
        if np.isfinite(direction := direction_of(run)).all()
    ]
    own_text = {name: sorted(runs - originals.own_words) for name, runs in text.items()}
    return Traits(code, own_text, weights, list(verbatim(submission.notebook.code, text, originals)))


def verbatim(
    code: Sequence[str], text: dict[str, set[int]], originals: Originals
) -> Iterator[tuple[str, str]]:
    lines = originals.solution_lines
    shared = len(lines & lines_in(code))
    if shared >= max(MIN_LINES, LINE_SHARE * len(lines)):
        yield SOLUTION, f"Over {LINE_SHARE:.0%} of their lines are there to the letter, names and all."
    elif any("### BEGIN SOLUTION" in source for source in code):
        yield SOLUTION, "The code has the delimiters that only the source notebook has."
    models = originals.model_answers.items()
    if copied := [
        name
        for name, runs in models
        if len(runs & text[name]) >= max(MIN_MODEL_RUNS, MODEL_SHARE * len(runs))
    ]:
        yield MODEL_ANSWER, f"Most of it is there word for word, in {', '.join(copied)}."


def lines_in(sources: Iterable[str]) -> set[str]:
    lines = ("".join(line.partition("#")[0].split()) for source in sources for line in source.splitlines())
    return {line for line in lines if len(line) >= MIN_LINE_LENGTH}


def code_runs(source: str) -> set[int]:
    tokens = filter(None, TOKEN.findall(source[:MAX_CHARACTERS].replace("'", '"')))
    return runs_of(
        ["_" if one.isidentifier() and one not in FIXED_NAMES else one for one in tokens], CODE_RUN
    )


def text_runs(text: str) -> set[int]:
    return runs_of(words_of(text[:MAX_CHARACTERS]), TEXT_RUN)


def runs_of(tokens: Sequence[str], length: int) -> set[int]:
    starts = range(len(tokens) - length + 1)
    return {zlib.crc32(" ".join(tokens[start : start + length]).encode()) for start in starts}


def direction_of(run: Run) -> list[float]:
    """The weights as a unit vector, projected at random onto a few dimensions, which roughly keeps distances."""
    arrays = [array.ravel() for array in run.policy.to_arrays().values()]
    numbers = np.concatenate(arrays, dtype=float)
    with np.errstate(all="ignore"):
        signed = np.random.default_rng(0).choice([-1, 1], len(numbers)) * numbers / np.linalg.norm(numbers)
    return np.bincount(np.arange(len(numbers)) % SKETCH_SIZE, signed, SKETCH_SIZE).tolist()
