"""How an assignment says what is graded."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from rlcourse.checks.answers import Answers

if TYPE_CHECKING:
    from rlcourse.training.results import Run

Case = dict[str, Any]  # Arrays, numbers and strings, in lists and dicts.
Outputs = Mapping[str, Any]  # Named as the student should read them in a failed check.
# How a network is played: by its largest output, or by drawing from its outputs as logits.
Policy = Literal["greedy", "sampled"]


@dataclass(frozen=True)
class Exercise:
    """A piece of code to write. `name` is also the nbgrader id of its test cell, which holds its points."""

    name: str
    defines: tuple[str, ...]  # What the student writes: "function" or "Class.method".
    cases: Callable[[np.random.Generator], Iterable[Case]]  # Smallest first: the first failure is shown.
    drive: Callable[[Answers, Case], Outputs]  # Runs the student's code on one case.
    needs: tuple[str, ...] = ()  # Definitions of earlier exercises that this one calls.
    shown: tuple[str, ...] = ()  # The inputs to print with a failing case.
    tolerances: Mapping[str, float] = field(
        default_factory=dict
    )  # Absolute, for outputs such as frequencies.
    advice: Mapping[str, str] = field(default_factory=dict)  # A pattern in an error, and what it means.
    cpu_seconds: float = 5.0  # For all of its cases together.
    is_plain_test: bool = False


@dataclass(frozen=True)
class TrainedResult:
    """An agent to train. Its saved network is played, and the mean return earns the points."""

    name: str
    file: str  # Saved as results/<file>.npz.
    env_id: str
    episodes: int
    step_limit: int
    no_marks_at: float
    full_marks_at: float
    policy: Policy = "greedy"
    algorithm: str = ""  # Only runs that name this one count. Left out: any run does.

    def share(self, mean_return: float) -> float:
        """Of the points: a straight line between the two ends of the scale."""
        return min(max((mean_return - self.no_marks_at) / (self.full_marks_at - self.no_marks_at), 0.0), 1.0)


@dataclass(frozen=True)
class Algorithm:
    """Something that `rlcourse train` and `rlcourse sweep` can run with a student's code."""

    name: str  # On the command line: lower case, with hyphens.
    result: str  # The trained result that it makes, whose environment is the default.
    # Takes the definitions, an environment's id, a seed and, from a sweep, settings to change as keywords.
    train: Callable[..., "Run"]
    exercises: tuple[str, ...] = ()  # Those that must pass first. Left out: all of them.
    given: tuple[str, ...] = ()  # Definitions that `train` takes from the notebook and no exercise defines.
    aliases: tuple[str, ...] = ()
    other_results: tuple[str, ...] = ()  # Those that it makes in other environments.


@dataclass(frozen=True)
class Declaration:
    exercises: tuple[Exercise, ...] = ()
    results: tuple[TrainedResult, ...] = ()
    algorithms: tuple[Algorithm, ...] = ()

    @property
    def parts(self) -> dict[str, Exercise | TrainedResult]:
        parts: list[Exercise | TrainedResult] = [*self.exercises, *self.results]
        return {part.name: part for part in parts}

    @property
    def definitions(self) -> list[str]:
        return [name for exercise in self.exercises for name in exercise.defines]

    def exercises_behind(self, result: TrainedResult) -> list[str]:
        """Those whose code trains the agent."""
        makers = (one for one in self.algorithms if result.name in (one.result, *one.other_results))
        return [name for one in makers for name in one.exercises] or [one.name for one in self.exercises]

    def needed_by(self, exercise: Exercise) -> dict[str, Exercise]:
        """Each definition that `exercise` relies on, directly or not, with the exercise that owns it."""
        needs = set(exercise.needs)
        for earlier in reversed(self.exercises):
            if needs.intersection(earlier.defines):
                needs.update(earlier.needs)
        return {name: owner for owner in self.exercises for name in owner.defines if name in needs}
