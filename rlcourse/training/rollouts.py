"""Vector environments, and the records of what happens in them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from rlcourse.experiments.task import EpisodeLog, Task
from rlcourse.training.lander import STATE_SCALES
from rlcourse.training.ppo_settings import PPOSettings


@dataclass
class Rollout:
    """T steps in each of N environments. States are (T, N, D), and the rest (T, N)."""

    states: np.ndarray
    actions: np.ndarray
    log_probs: np.ndarray
    rewards: np.ndarray
    next_states: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray

    def __post_init__(self) -> None:
        # However the steps were stored, whole actions can index and the flags can mask.
        action_kind = float if np.mod(self.actions, 1).any() else int
        kinds = {"actions": action_kind, "terminated": bool, "truncated": bool}
        for one in fields(self):
            setattr(self, one.name, np.asarray(getattr(self, one.name), kinds.get(one.name, float)))

    @classmethod
    def stack(cls, steps: Iterable[Sequence[Any]]) -> "Rollout":
        """Make a rollout from one tuple for each step, which holds the seven fields in order."""
        return cls(*map(np.array, zip(*steps, strict=True)))


class Batch(NamedTuple):
    """B samples to learn from. States are (B, D), and the rest (B,)."""

    states: np.ndarray
    actions: np.ndarray
    log_probs: np.ndarray
    advantages: np.ndarray
    returns: np.ndarray


def make_environments(
    task: Task | str | Callable[[], Any], settings: PPOSettings, log: EpisodeLog | None = None
) -> SyncVectorEnv:
    """`settings.num_envs` copies of an environment, each of which resets in the step that ends its episode."""
    task = task if isinstance(task, Task) else Task(task)
    task = replace(
        task,
        step_limit=settings.step_limit,
        action_repeat=settings.action_repeat,
        state_scale=STATE_SCALES.get(task.env_id),
        reward_scale=settings.reward_scale,
    )
    makers = [partial(task.make, log)] * settings.num_envs
    return SyncVectorEnv(makers, autoreset_mode=AutoresetMode.SAME_STEP)
