"""A task: an environment as an agent meets it, and the measure of how well a policy does there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rlcourse.errors import CourseError
from rlcourse.experiments.environments import make_environment, name_of, sizes_of
from rlcourse.experiments.policies import Mirror, Policy

DEFAULT_STEP_LIMIT = 1000  # For an environment that has none of its own.


class Episode(NamedTuple):
    total_reward: float
    steps: int
    terminated: bool
    info: dict[str, Any]  # Of the last step.


@dataclass(frozen=True)
class Metric:
    name: str
    of: Callable[[Episode], float]
    sign: int = 1  # -1 where less is better.


RETURN = Metric("return", lambda episode: episode.total_reward)


@dataclass
class EpisodeLog:
    """What has happened in training, in the simulator's own steps and rewards."""

    steps: int = 0
    values: list[float] = field(default_factory=list)  # The metric of each episode.
    ends: list[int] = field(default_factory=list)  # The steps taken by the end of each.

    def add(self, value: float) -> None:
        self.ends.append(self.steps)
        self.values.append(float(value))


@dataclass(frozen=True, eq=False)
class Task:
    env: str | Callable[[], Any]  # A Gymnasium id, or a function that makes an environment.
    step_limit: int | None = None  # Simulator steps after which to truncate. None keeps the environment's.
    metric: Metric = RETURN
    # These only help an agent to learn. A policy is evaluated without them.
    action_repeat: int = 1  # Simulator steps for which each action is held.
    state_scale: np.ndarray | None = None
    mirror: Mirror | None = None
    reward_scale: float = 1.0
    reward_shift: float = 0.0

    def simulator(self) -> Any:
        return make_environment(self.env) if isinstance(self.env, str) else self.env()

    def make(self, log: EpisodeLog | None = None) -> "TaskEnvironment":
        return TaskEnvironment(self, log or EpisodeLog(), self.simulator())

    @cached_property
    def example(self) -> Any:
        """A simulator to read spaces and the `spec` from."""
        return self.simulator()

    @property
    def env_id(self) -> str:
        return name_of(self.example)

    @property
    def solved_at(self) -> float | None:
        threshold = getattr(self.example.spec, "reward_threshold", None)
        return threshold if self.metric.name == RETURN.name else None

    def evaluate(self, policy: Policy, seeds: Sequence[int]) -> np.ndarray:
        """The metric of one episode for each seed. They are played side by side, to share forward passes."""
        if not policy.fits(self.example.observation_space, self.example.action_space):
            inputs, outputs = sizes_of(self.example)
            raise CourseError(
                f"does not fit {self.env_id}, which needs {inputs} inputs and {outputs} outputs"
            )
        if not policy.is_finite():
            raise CourseError("has weights that are NaN or infinite, so training diverged")
        plain = Task(self.env, self.step_limit, self.metric)
        envs = [plain.make() for _ in seeds]
        playing = {env: env.reset(seed=seed)[0] for env, seed in zip(envs, seeds, strict=True)}
        rng = np.random.default_rng([*seeds, 1])
        with np.errstate(all="ignore"):
            while playing:
                actions = policy.act(np.array(list(playing.values())), rng)
                chosen = actions.tolist() if actions.ndim == 1 else actions
                for env, action in zip(list(playing), chosen, strict=True):
                    playing[env], _, terminated, truncated, _ = env.step(action)
                    if terminated or truncated:
                        del playing[env]
        return np.array([env.log.values[0] for env in envs])


class TaskEnvironment(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Holds actions, mirrors and scales states, truncates long episodes, and logs what really happened."""

    def __init__(self, task: Task, log: EpisodeLog, simulator: Any) -> None:
        super().__init__(simulator)
        self.task, self.log = task, log
        own_limit = getattr(simulator.spec, "max_episode_steps", None)
        self.step_limit = task.step_limit or own_limit or DEFAULT_STEP_LIMIT
        self.is_discrete = isinstance(simulator.action_space, gymnasium.spaces.Discrete)
        if task.state_scale is not None:
            self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, task.state_scale.shape)
        self.total, self.length, self.flipped = 0.0, 0, False

    @property
    def spec(self) -> Any:  # type: ignore[override]
        return self.env.spec and replace(self.env.spec, max_episode_steps=self.step_limit)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self.total, self.length = 0.0, 0
        state, info = self.env.reset(seed=seed, options=options)
        return self.as_seen(state), info

    def step(self, action: Any) -> Any:
        task, earned = self.task, 0.0
        if self.is_discrete and type(action) is not int:
            if action != int(action):
                raise ValueError(f"an action here is a whole number, and not {action}")
            action = int(action)
        if task.mirror and self.flipped:
            action = task.mirror.actions.item(action)
        for _ in range(task.action_repeat):
            state, reward, terminated, truncated, info = self.env.step(action)
            earned += float(reward)
            self.length += 1
            self.log.steps += 1
            truncated = truncated or self.length >= self.step_limit
            if terminated or truncated:
                self.log.add(task.metric.of(Episode(self.total + earned, self.length, terminated, info)))
                break
        self.total += earned
        reward = earned * task.reward_scale + task.reward_shift
        return self.as_seen(state), reward, terminated, truncated, info

    def as_seen(self, state: Any) -> Any:
        mirror, scale = self.task.mirror, self.task.state_scale
        if mirror:
            self.flipped = state.dot(mirror.side) < 0
            state = state.dot(mirror.states) if self.flipped else state
        return state if scale is None else state * scale
