"""The features by which submissions are compared: code, text, weights, and anything copied from our solutions.

Code becomes hashed n-grams of tokens, without comments or the student's own names, so renaming and reformatting
hide nothing. Text becomes n-grams of words. Whatever is in the release is ignored.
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

CODE_NGRAM, TEXT_NGRAM = 12, 6  # The length of an n-gram: in tokens (about a line of code), and in words.
MAX_CHARACTERS = 20_000  # Of one answer.
SKETCH_SIZE = 32
# Honest work can match one exercise's solution exactly, so lines are counted over the whole assignment.
MIN_LINES, LINE_SHARE, MIN_LINE_LENGTH = 15, 0.7, 12
MIN_MODEL_NGRAMS, MODEL_SHARE = 15, 0.5
TOKEN = re.compile(r'''\#.*|"""[^"]*"""|(\.?\w+|\S)''')
FIXED_NAMES = frozenset([*keyword.kwlist, *dir(builtins), "self"])
SOLUTION, MODEL_ANSWER = "The source's solutions", "A model answer"


@dataclass(frozen=True)
class Sketch:
    """A small projection of a network's weights, enough to recognise a copy."""

    result: str
    seed: int | None
    direction: list[float]


@dataclass(frozen=True)
class Traits:
    code: dict[str, list[int]] = field(default_factory=dict)  # For each exercise, its sorted n-gram hashes.
    text: dict[str, list[int]] = field(default_factory=dict)  # The same for each question.
    weights: list[Sketch] = field(default_factory=list)
    verbatim: list[tuple[str, str]] = field(default_factory=list)  # Each kind of copying, and its evidence.


@dataclass(frozen=True)
class Originals:
    """What the course itself wrote for an assignment. Without the source notebooks, that is only the release."""

    assignment: Assignment
    released_ngrams: set[int]
    solution_ngrams: set[int]
    solution_lines: set[str]
    own_words: set[int]  # The n-grams of all its text, which students may quote.
    model_answers: dict[str, set[int]]

    @classmethod
    def of(cls, private: Private) -> "Originals":
        release, questions = private.assignment.release, questions_of(private, Rules())
        answers = private.source.answers.values() if private.source_path else ()
        solutions = [cell.source for cell in answers if cell.kind == "code"]
        lesson = {gram for cell in release.cells for gram in text_ngrams(cell.source)}
        return cls(
            private.assignment,
            {gram for source in release.code for gram in code_ngrams(source)},
            {gram for source in solutions for gram in code_ngrams(source)},
            lines_in(solutions) - lines_in(release.code),
            lesson.union(*(text_ngrams(cell.source) for cell in answers)),
            {one.name: text_ngrams(one.model_answer) - lesson for one in questions},
        )


def traits_of(submission: Submission, originals: Originals) -> Traits:
    assignment, cells = originals.assignment, submission.notebook.cells
    seen, code = set(originals.released_ngrams), {}
    for name, answer in answer_cells(cells, assignment).items():
        code[name] = sorted(code_ngrams(joined(answer)) - seen)
        seen.update(code[name])
    text = {name: text_ngrams(text_of(answer)) for name, answer in written_answers(assignment, cells).items()}
    sketches = (sketch_of(name, run) for name, run in trained_runs(submission, assignment))
    weights = [sketch for sketch in sketches if np.isfinite(sketch.direction).all()]
    own_text = {name: sorted(grams - originals.own_words) for name, grams in text.items()}
    return Traits(code, own_text, weights, list(verbatim(submission.notebook.code, text, originals)))


def verbatim(code: Sequence[str], text: dict[str, set[int]], ours: Originals) -> Iterator[tuple[str, str]]:
    lines = ours.solution_lines
    shared = len(lines & lines_in(code))
    if shared >= max(MIN_LINES, LINE_SHARE * len(lines)):
        yield SOLUTION, f"Over {LINE_SHARE:.0%} of their lines are there to the letter, names and all."
    elif any("### BEGIN SOLUTION" in source for source in code):
        yield SOLUTION, "The code has the delimiters that only the source notebook has."
    models = ours.model_answers
    needed = {name: max(MIN_MODEL_NGRAMS, MODEL_SHARE * len(grams)) for name, grams in models.items()}
    if copied := [name for name, grams in models.items() if len(grams & text[name]) >= needed[name]]:
        yield MODEL_ANSWER, f"Most of it is there word for word, in {', '.join(copied)}."


def lines_in(sources: Iterable[str]) -> set[str]:
    lines = ("".join(line.partition("#")[0].split()) for source in sources for line in source.splitlines())
    return {line for line in lines if len(line) >= MIN_LINE_LENGTH}


def code_ngrams(source: str) -> set[int]:
    tokens = filter(None, TOKEN.findall(source[:MAX_CHARACTERS].replace("'", '"')))
    unnamed = ["_" if one.isidentifier() and one not in FIXED_NAMES else one for one in tokens]
    return ngrams_of(unnamed, CODE_NGRAM)


def text_ngrams(text: str) -> set[int]:
    return ngrams_of(words_of(text[:MAX_CHARACTERS]), TEXT_NGRAM)


def ngrams_of(tokens: Sequence[str], length: int) -> set[int]:
    starts = range(len(tokens) - length + 1)
    return {zlib.crc32(" ".join(tokens[start : start + length]).encode()) for start in starts}


def sketch_of(result: str, run: Run) -> Sketch:
    """The weights as a unit vector, projected at random onto a few dimensions, which roughly keeps distances."""
    arrays = [array.ravel() for array in run.policy.to_arrays().values()]
    numbers = np.concatenate(arrays, dtype=float)
    with np.errstate(all="ignore"):
        signed = np.random.default_rng(0).choice([-1, 1], len(numbers)) * numbers / np.linalg.norm(numbers)
    direction = np.bincount(np.arange(len(numbers)) % SKETCH_SIZE, signed, SKETCH_SIZE).tolist()
    seed = run.settings.get("seed")
    return Sketch(result, seed if type(seed) is int and abs(seed) < 2**63 else None, direction)
