"""How an algorithm describes itself to the notebook, the commands, sweeps, probes and benchmarks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from numbers import Integral, Real
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from rlcourse.errors import CourseError
from rlcourse.experiments.policies import Policy
from rlcourse.experiments.task import EpisodeLog, Metric, Task


@dataclass(frozen=True)
class Budget:
    """Training stops at the first of these that is reached."""

    steps: int | None = None
    episodes: int | None = None
    goal: float | None = None  # For the mean of the last `goal_episodes`.
    goal_episodes: int = 100
    # If given, each of this many parts of the run keeps the policy that played its best episode, and the
    # best of those is the result. Otherwise the last policy is.
    checkpoints: int = 0
    trial_goal: float | None = None  # For the mean of a trial, in which the policy plays without learning.

    @property
    def length(self) -> int:
        """In steps or, if there is no limit on those, in episodes."""
        if not (length := self.steps or self.episodes):
            raise CourseError("The settings give no length: set `steps` or `episodes` to a positive number.")
        return length

    def used(self, log: EpisodeLog) -> int:
        return log.steps if self.steps else len(log.values)

    def is_spent(self, log: EpisodeLog, metric: Metric) -> bool:
        if self.used(log) >= self.length or len(log.values) >= (self.episodes or inf):
            return True
        recent = log.values[-self.goal_episodes :]
        if self.goal is None or len(recent) < self.goal_episodes:
            return False
        return metric.sign * (sum(recent) / len(recent) - self.goal) >= 0


@dataclass(frozen=True)
class Training:
    """What an algorithm's rounds are given."""

    task: Task
    settings: Any
    seed: int
    log: EpisodeLog = field(default_factory=EpisodeLog)  # Pass it to `task.make`.

    def seeds(self, count: int) -> list[int]:
        """Independent seeds, for the agent, the environment and so on."""
        return np.random.SeedSequence(self.seed).generate_state(count).tolist()


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str  # On the command line: lower case, with hyphens.
    definitions: tuple[str, ...]  # The names in the notebook that it calls.
    # A generator, called with a `Training` and those definitions. It yields a copy of the policy before each
    # round of learning, and must add to the log's steps in each.
    rounds: Callable[..., Iterator[Policy]]
    policy: type[Policy]
    settings: Mapping[str, Any]  # A frozen dataclass for each environment's id. The first is the default.
    other_settings: Any = None  # For any other environment. None stands for the first.
    budget: Callable[[Any], Budget] = lambda settings: Budget(settings.steps)
    exercises: tuple[str, ...] = ()  # Those that must pass first. Left out: all of them.
    aliases: tuple[str, ...] = ()

    @property
    def default_env_id(self) -> str:
        return next(iter(self.settings))

    def settings_for(self, env_id: str, /, **changes: Any) -> Any:
        """The settings for an environment, with changes that a user has typed."""
        settings = self.settings.get(env_id) or self.other_settings or self.settings[self.default_env_id]
        types = get_type_hints(type(settings))
        for name, value in changes.items():
            if name not in types.keys() - {"env_id"}:
                raise CourseError(f"There is no setting called {name!r}: choose from {', '.join(types)}.")
            if not has_type(value, types[name]):
                kind = types[name] if get_args(types[name]) else types[name].__name__
                raise CourseError(f"`{name}` takes values of the type {kind}, and not {value!r}.")
        return replace(settings, **changes, **{"env_id": env_id} if "env_id" in types else {})


def has_type(value: Any, annotation: Any) -> bool:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is UnionType:
        return any(has_type(value, one) for one in arguments)
    if origin is tuple:
        return isinstance(value, tuple | list) and all(has_type(item, arguments[0]) for item in value)
    accepted = {int: Integral, float: Real, Any: object}.get(annotation, origin or annotation)
    return isinstance(value, accepted)


def require_positive(settings: Any, *names: str) -> None:
    for name in names:
        if (value := getattr(settings, name)) is not None and not value > 0:
            raise CourseError(f"`{name}` must be above 0, not {value}.")
