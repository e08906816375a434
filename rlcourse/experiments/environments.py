"""Finding and making Gymnasium's environments."""

import os
import warnings
from dataclasses import replace
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from rlcourse.errors import CourseError

CHOICES = "Try CartPole-v1, Acrobot-v1 or LunarLander-v3."


class QuickDiscrete(Discrete):
    """Simulators check each action with `contains`, which in Gymnasium's own space is 40% of a CartPole step."""

    def contains(self, action: Any) -> bool:
        if type(action) is int:
            return 0 <= action - int(self.start) < int(self.n)
        return super().contains(action)


def make_environment(env_id: str, **options: Any) -> Any:
    """`gymnasium.make` without the wrappers that limit and check each step, which cost as much as CartPole does.

    `spec` still gives the environment's own step limit.
    """
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Box2D and pygame warn on import.
            spec = gymnasium.registry.get(env_id) or gymnasium.make(env_id).unwrapped.spec
            assert spec
            bare = replace(spec, max_episode_steps=None, order_enforce=False, disable_env_checker=True)
            environment = gymnasium.make(bare, **options)
    except gymnasium.error.DeprecatedEnv as problem:
        raise CourseError(f"{env_id} has been retired. Gymnasium says: {problem}") from None
    except (gymnasium.error.DependencyNotInstalled, ImportError) as problem:
        raise CourseError(f"{env_id} needs a module that is not here ({problem}). {CHOICES}") from None
    except gymnasium.error.Error as problem:
        message = f"There is no environment {env_id!r}. Gymnasium says: {problem} {CHOICES}"
        raise CourseError(message) from None
    environment.unwrapped.spec = gymnasium.spec(spec.id)
    if type(space := environment.unwrapped.action_space) is Discrete:
        space.__class__ = QuickDiscrete
    return environment


def name_of(environment: Any) -> str:
    return getattr(environment.unwrapped.spec, "id", type(environment.unwrapped).__name__)


def sizes_of(environment: Any) -> tuple[int, int]:
    """Of the states and of the actions: how many numbers each has or, if they are discrete, how many there are."""
    states, actions = map(gymnasium.spaces.flatdim, (environment.observation_space, environment.action_space))
    return states, actions
