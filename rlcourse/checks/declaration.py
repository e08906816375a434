"""How an assignment says what is graded."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import unchanged
from rlcourse.experiments.algorithm import Algorithm
from rlcourse.experiments.reference_curves import ReferenceCurves
from rlcourse.experiments.task import Task
from rlcourse.notebooks.names import defined_in
from rlcourse.notebooks.notebook import Cell

Case = dict[str, Any]  # Arrays, numbers and strings, in lists and dicts.
Outputs = Mapping[str, Any]  # Named as the student should read them in a failed check.


@dataclass(frozen=True)
class Exercise:
    """A piece of code to write. `name` is also the nbgrader id of its test cell, which holds its points."""

    name: str
    defines: tuple[str, ...]  # What the student writes: "function" or "Class.method".
    cases: Callable[[np.random.Generator], Iterable[Case]]  # Smallest first: the first failure is shown.
    drive: Callable[[Answers, Case], Outputs]  # Runs the student's code on one case.
    needs: tuple[str, ...] = ()  # Definitions of earlier exercises that this one calls.
    shown: tuple[str, ...] = ()  # The inputs to print with a failing case.
    tolerances: Mapping[str, float] = field(default_factory=dict)  # Absolute, for random outputs.
    advice: Mapping[str, str] = field(default_factory=dict)  # A pattern in an error, and what it means.
    cpu_seconds: float = 5.0  # For all of its cases together.
    is_plain_test: bool = False

    def is_defined_in(self, cell: Cell) -> bool:
        """Whether the cell appears to define any part of the answer."""
        names = defined_in(cell.source) if cell.kind == "code" else []
        methods = [f"{owner}.{name}" for owner in names for name in names]
        return not set(self.defines).isdisjoint([*names, *methods])


def function_exercise(
    name: str,
    arguments: tuple[str, ...],
    returns: str,
    cases: Callable[[np.random.Generator], Iterable[Case]],
    **others: Any,
) -> Exercise:
    """An exercise on one function. It is passed whichever `arguments` a case has, and must not modify them."""

    def drive(answers: Answers, case: Case) -> Outputs:
        given = {argument: deepcopy(case[argument]) for argument in arguments if argument in case}
        return {returns: answers[name](*given.values())} | {
            f"the caller's `{argument}` is unchanged": unchanged(case[argument], value)
            for argument, value in given.items()
            if isinstance(value, np.ndarray | list)
        }

    return Exercise(name, (name,), cases, drive, shown=arguments, **others)


@dataclass(frozen=True)
class TrainedResult:
    """An agent to train. Its saved policy is played, and the mean of the task's metric earns the points."""

    name: str
    file: str  # Saved as results/<file>.npz.
    algorithm: Algorithm  # Only its runs count.
    task: Task
    episodes: int
    no_points_at: float
    full_points_at: float

    def place_on_scale(self, mean: float) -> float:
        """0 where the points start and 1 where they are full, on a straight line that goes on beyond both."""
        return (mean - self.no_points_at) / (self.full_points_at - self.no_points_at)


@dataclass(frozen=True)
class Declaration:
    exercises: tuple[Exercise, ...] = ()
    results: tuple[TrainedResult, ...] = ()
    curves: tuple[ReferenceCurves, ...] = ()
    ungraded: tuple[Algorithm, ...] = ()  # Algorithms that can be trained and swept, and make no result.

    @property
    def algorithms(self) -> list[Algorithm]:
        return list(dict.fromkeys([*(result.algorithm for result in self.results), *self.ungraded]))

    @property
    def parts(self) -> dict[str, Exercise | TrainedResult]:
        parts: list[Exercise | TrainedResult] = [*self.exercises, *self.results]
        return {part.name: part for part in parts}

    @property
    def definitions(self) -> list[str]:
        return [name for exercise in self.exercises for name in exercise.defines]

    def exercises_behind(self, algorithm: Algorithm) -> list[str]:
        """The names of the exercises whose code the algorithm trains with."""
        return list(algorithm.exercises) or [exercise.name for exercise in self.exercises]

    def needed_by(self, exercise: Exercise) -> dict[str, Exercise]:
        """Each definition that `exercise` relies on, directly or not, with the exercise that owns it."""
        needs = set(exercise.needs)
        for earlier in reversed(self.exercises):
            if needs.intersection(earlier.defines):
                needs.update(earlier.needs)
        return {name: owner for owner in self.exercises for name in owner.defines if name in needs}
