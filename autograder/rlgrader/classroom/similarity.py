"""Leads for a person: submissions with the same trained weights, or the same unusual code.

Code is compared as runs of tokens, without comments or the names that a student chose, so renaming and
reformatting hide nothing. What the release holds, and what many students share, is no evidence.
"""

import builtins
import keyword
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, takewhile

import numpy as np

from rlcourse.course import Assignment
from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Cell
from rlcourse.scoring.submission import Submission
from rlcourse.training.results import Run
from rlgrader.edits import defines_part_of

RUN_LENGTH = 12  # Tokens: about a line.
MAX_CHARACTERS = 20_000  # Of one answer.
MIN_SHARED = 60  # Unusual runs: about five lines.
MIN_SHARE = 0.6  # Of the unusual runs in the exercises concerned, of whoever has fewer.
SKETCH_SIZE = 32
NEAR = 0.05  # Runs from different seeds are about 1.4 apart.
TOKEN = re.compile(r'''\#.*|"""[^"]*"""|(\.?\w+|\S)''')
FIXED_NAMES = frozenset([*keyword.kwlist, *dir(builtins), "self"])


@dataclass(frozen=True)
class Sketch:
    """Enough of a trained network to tell a copy by."""

    result: str
    seed: object
    direction: np.ndarray


@dataclass(frozen=True)
class Traits:
    code: dict[str, np.ndarray]  # For each exercise, the hashes of the runs that are not the release's.
    weights: list[Sketch]


@dataclass(frozen=True)
class Lead:
    names: tuple[str, ...]
    kind: str
    evidence: str


def traits_of(submission: Submission, assignment: Assignment) -> Traits:
    seen = set(template_runs(assignment))
    code = {}
    for name, source in answer_code(submission.notebook.cells, assignment).items():
        own = runs_in(source[:MAX_CHARACTERS]) - seen
        code[name] = np.array(sorted(own), np.uint32)
        seen |= own
    weights = [
        Sketch(name, run.settings.get("seed"), direction_of(run))
        for name, run in trained_runs(submission, assignment)
    ]
    return Traits(code, weights)


def answer_code(cells: Sequence[Cell], assignment: Assignment) -> dict[str, str]:
    """All the cells that the student wrote for each exercise, since any of them may be the one that was graded."""
    released = {cell.source for cell in assignment.release.cells}
    written = [cell for cell in cells if cell.source not in released]
    return {
        one.name: "\n\n".join(cell.source for cell in written if defines_part_of(cell, one))
        for one in assignment.declaration.exercises
    }


def trained_runs(submission: Submission, assignment: Assignment) -> Iterator[tuple[str, Run]]:
    for result in assignment.declaration.results:
        for content in submission.copies_of(result.file):
            try:
                yield result.name, Run.from_bytes(content)
            except CourseError:  # The grade says why.
                continue


@cache
def template_runs(assignment: Assignment) -> frozenset[int]:
    return frozenset(run for source in assignment.release.code for run in runs_in(source))


def runs_in(source: str) -> set[int]:
    tokens = [
        "_" if token.isidentifier() and token not in FIXED_NAMES else token
        for token in TOKEN.findall(source)
        if token
    ]
    starts = range(len(tokens) - RUN_LENGTH + 1)
    return {zlib.crc32(" ".join(tokens[start : start + RUN_LENGTH]).encode()) for start in starts}


def leads_among(traits: Mapping[str, Traits]) -> list[Lead]:
    few = min(3 + len(traits) // 50, 8)  # More owners than this make a trait common.
    return [*same_weights(traits, few), *same_code(traits, few)]


def direction_of(run: Run) -> np.ndarray:
    """The weights as a unit vector, projected at random onto a few dimensions, which roughly keeps distances."""
    arrays = [array.ravel() for layer in run.weights for array in layer.values()]
    numbers = np.concatenate(arrays, dtype=float)
    with np.errstate(all="ignore"):
        signed = np.random.default_rng(0).choice([-1, 1], len(numbers)) * numbers / np.linalg.norm(numbers)
    return np.bincount(np.arange(len(numbers)) % SKETCH_SIZE, signed, SKETCH_SIZE)


def same_weights(traits: Mapping[str, Traits], few: int) -> Iterator[Lead]:
    sketches = [(name, one) for name, own in traits.items() for one in own.weights]
    directions = np.reshape([one.direction for _, one in sketches], (-1, SKETCH_SIZE))
    grouped = np.zeros(len(sketches), bool)
    for _, first in (pair for index, pair in enumerate(sketches) if not grouped[index]):
        near = np.flatnonzero(~grouped & (np.linalg.norm(directions - first.direction, axis=1) < NEAR))
        grouped[near] = True
        names = tuple(dict.fromkeys(sketches[index][0] for index in near))
        # Seed 0 is everybody's in notebooks that have no `lesson.seed`, and like code then gives like weights.
        if len(names) > 1 and (len(names) <= few or first.seed != 0):
            what = first.result + (f", seed {first.seed}" if type(first.seed) is int else "")
            equal = (directions[near] == first.direction).all()
            evidence = "Every weight is equal" if equal else f"The weights differ by less than {NEAR:.0%}"
            yield Lead(names, "Same trained weights", f"{evidence} ({what}).")


def same_code(traits: Mapping[str, Traits], few: int) -> Iterator[Lead]:
    """Only rare runs are paired up, so the work grows no faster than the class."""
    if not traits:
        return
    hashes = {
        name: np.concatenate([np.empty(0, np.uint32), *own.code.values()]) for name, own in traits.items()
    }
    values, counts = np.unique(np.concatenate(list(hashes.values())), return_counts=True)

    def unusual(runs: np.ndarray) -> np.ndarray:
        return runs[counts[np.searchsorted(values, runs)] <= few]

    owners = defaultdict(list)
    for name, runs in hashes.items():
        own = unusual(runs)
        for run in own[counts[np.searchsorted(values, own)] > 1].tolist():
            owners[run].append(name)
    shared = Counter(pair for names in owners.values() for pair in combinations(names, 2))

    for pair, count in takewhile(lambda item: item[1] >= MIN_SHARED, shared.most_common()):
        both = unusual(np.intersect1d(hashes[pair[0]], hashes[pair[1]]))
        places = [
            {one: runs for one, runs in traits[name].code.items() if np.isin(runs, both).any()}
            for name in pair
        ]
        share = count / min(sum(len(unusual(runs)) for runs in own.values()) for own in places)
        if share >= MIN_SHARE:
            evidence = f"They share {share:.0%} of what is unusual in {', '.join(places[0])}."
            yield Lead(pair, "Same unusual code", evidence)
