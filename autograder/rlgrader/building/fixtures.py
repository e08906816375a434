"""Making fixtures, by running each driver on the source notebook's solution and on every known mistake."""

import random
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import combinations
from types import FrameType
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.compare import first_difference, same_outcomes
from rlcourse.checks.declaration import Case, Exercise
from rlcourse.checks.fixtures import AnswerKey, Fixtures, KnownMistake
from rlcourse.checks.judging import judge
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.outcome import Outcome, run_cases
from rlcourse.course import Assignment, Course
from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.time_limit import OutOfTime, TimeLimit
from rlcourse.storage import digest
from rlgrader.building.substitutes import substitute
from rlgrader.course.private import PUBLIC_SEED, Private
from rlgrader.course.source import HIDDEN_REGION
from rlgrader.edits import Convention, Mistake, apply_edits

DRAWS = 8  # Cases that happen not to tell every mistake apart are drawn again.
KeyPair = tuple[AnswerKey, AnswerKey]  # Public and hidden.


class WeakCases(CourseError):
    """The cases miss a known mistake, or cannot tell it from another."""


def make_keys(course: Course, assignment: str, name: str) -> KeyPair:
    """One exercise's public and hidden key. It takes names, so that any process can be given the job."""
    private = Private(Assignment(course, assignment))
    exercise = private.assignment.part(name)
    assert isinstance(exercise, Exercise)
    try:
        versions = Versions(private, exercise)
        return versions.sharp_key(PUBLIC_SEED), versions.sharp_key(private.seed)
    except CourseError as problem:
        raise CourseError(f"{assignment}, {name}: {str(problem).removesuffix('.')}.") from None


def make_fixtures(private: Private, keys: Mapping[str, KeyPair]) -> tuple[Fixtures, Fixtures]:
    """The public and the hidden fixtures."""
    declaration, source = private.assignment.declaration, private.source
    public_keys, hidden_keys = ({name: pair[side] for name, pair in keys.items()} for side in (0, 1))
    plain = {name: cell.source for name, cell in source.tests.items() if name not in declaration.parts}
    needed = {name for exercise in declaration.exercises for name in declaration.needed_by(exercise)}
    hidden = Fixtures(
        private.fingerprint(),
        source.points,
        float(sum(private.question_points.values())),
        hidden_keys,
        plain,
        episode_seed=entropy(private.seed) % 2**30,
        substitutes={name: substitute(name, private) for name in declaration.definitions if name in needed},
        made_by=private.code_digest(),
    )
    public_tests = {name: HIDDEN_REGION.sub("", code) for name, code in plain.items()}
    public = replace(hidden, keys=public_keys, plain_tests=public_tests)
    return replace(public, episode_seed=0, substitutes={}, made_by=""), hidden


def entropy(*parts: object) -> int:
    return int(digest(repr(parts)), 16)


@contextmanager
def other_random_numbers(namespace: dict[str, Any]) -> Iterator[None]:
    """Advance each random generator when the notebook's code first sees it. The driver's own are left alone."""
    jumped: set[np.random.Generator] = set()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not namespace:
            return None
        if event == "call":
            np.random.random(101)
            random.getrandbits(10_001)
        values = list(frame.f_locals.values())
        values += [item for value in values for item in getattr(value, "__dict__", {}).values()]
        for rng in {value for value in values if isinstance(value, np.random.Generator)} - jumped:
            rng.random(10_007)
            jumped.add(rng)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


def without_text(outcomes: list[Outcome]) -> list[Outcome]:
    """Keep only values and kinds of error: an error's text would quote the edited line."""
    return [Outcome(outcome.values, outcome.error) for outcome in outcomes]


class Versions:
    """One exercise's solution under each accepted convention, and each of those with each known mistake."""

    def __init__(self, private: Private, exercise: Exercise) -> None:
        self.exercise = exercise
        solution = private.source.cells
        accepted = (one for one in private.conventions if one.exercise == exercise.name)
        conventions = [self.edited(solution, one) for one in accepted]
        self.right = [load_definitions(cells) for cells in (solution, *conventions)]
        self.wrong: list[tuple[Mistake, Answers]] = []
        for mistake in (one for one in private.mistakes if one.exercise == exercise.name):
            self.wrong.append((mistake, load_definitions(self.edited(solution, mistake))))
            for cells in conventions:
                with suppress(CourseError):  # The convention may have changed the line to edit.
                    self.wrong.append((mistake, load_definitions(self.edited(cells, mistake))))

    def edited(self, cells: Sequence[Cell], change: Mistake | Convention) -> tuple[Cell, ...]:
        try:
            return apply_edits(cells, self.exercise, change.edits)
        except CourseError as problem:
            raise CourseError(f"{change.name!r} no longer applies: {problem}") from None

    def outcomes(self, answers: Answers, cases: list[Case], label: str = "the solution") -> list[Outcome]:
        seconds = self.exercise.cpu_seconds
        try:
            with TimeLimit(seconds):
                return run_cases(self.exercise, answers, cases)
        except OutOfTime:
            message = f"{label} does not end within the exercise's `cpu_seconds`, {seconds:g}"
            raise CourseError(message) from None

    def sharp_key(self, seed: str) -> AnswerKey:
        for draw in range(DRAWS - 1):
            with suppress(WeakCases):
                return self.key(seed, draw)
        return self.key(seed, DRAWS - 1)

    def key(self, seed: str, draw: int) -> AnswerKey:
        cases = list(self.exercise.cases(np.random.default_rng(entropy(seed, self.exercise.name, draw))))
        if not cases:
            raise CourseError("it has no cases")
        accepted = [self.outcomes(answers, cases) for answers in self.right]
        for outcome in (outcome for outcomes in accepted for outcome in outcomes):
            if outcome.error or not outcome.values:
                reason = outcome.detail or "the driver returns nothing"
                raise CourseError(f"the solution fails its own check: {reason}")
        mistakes = []
        for mistake, answers in self.wrong:
            outcomes = self.outcomes(answers, cases, f"the mistake {mistake.name!r}")
            mistakes.append(KnownMistake(mistake.name, mistake.message, without_text(outcomes)))
        key = AnswerKey(cases, list(map(without_text, accepted)), mistakes)
        self.require_sharp(key)
        self.require_tolerances(key)
        return key

    def require_tolerances(self, key: AnswerKey) -> None:
        """A right answer need not use its random numbers as the solution does."""
        with other_random_numbers(self.right[0].namespace):
            outcomes = run_cases(self.exercise, self.right[0], key.cases)
        for expected, outcome in zip(key.accepted[0], outcomes, strict=True):
            if name := first_difference(expected, outcome, self.exercise.tolerances):
                raise CourseError(
                    f"the output {name!r} depends on which random numbers the solution draws, so a right answer could"
                    " fail: give it a wide enough entry in `tolerances`, or return only what chance cannot change"
                )

    def require_sharp(self, key: AnswerKey) -> None:
        tolerances = self.exercise.tolerances
        for mistake in key.mistakes:
            label = f"the mistake {mistake.name!r}"
            if judge(self.exercise, key, mistake.outcomes).passed:
                raise WeakCases(f"{label} passes every case")
            # Unrelated bugs raise the same kinds of error, and would be given this mistake's message.
            if all(outcome.error for outcome in mistake.outcomes):
                raise WeakCases(f"{label} only raises errors: explain those in the exercise's `advice`")
        for one, other in combinations(key.mistakes, 2):
            if one.message != other.message and same_outcomes(one.outcomes, other.outcomes, tolerances):
                raise WeakCases(f"no case tells the mistakes {one.name!r} and {other.name!r} apart")
