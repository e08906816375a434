"""The RL-Glue interface: an agent, an environment, and the loop that passes messages between them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rlcourse.experiments.environments import sizes_of
from rlcourse.experiments.policies import Mirror
from rlcourse.experiments.task import Task
from rlcourse.training.lander import LANDER_ID, MIRRORS, STATE_SCALES


class Transition(NamedTuple):
    reward: float
    state: np.ndarray
    terminated: bool  # The task itself ended: nothing follows, so there is nothing to bootstrap from.
    truncated: bool  # We stopped watching: the state still has a value.


class BaseAgent:
    def agent_init(self, agent_config: dict[str, Any]) -> None:
        """Set up, once before the first episode."""
        raise NotImplementedError

    def agent_start(self, state: np.ndarray) -> int:
        """Return the first action of an episode."""
        raise NotImplementedError

    def agent_step(self, reward: float, state: np.ndarray) -> int:
        """Learn from the last action's outcome, and return the next action."""
        raise NotImplementedError

    def agent_end(self, reward: float) -> None:
        """Learn from the action that terminated the episode."""
        raise NotImplementedError

    def agent_message(self, message: str) -> Any:
        """Answer a question from the experiment, such as "get_weights"."""
        raise NotImplementedError


class BaseEnvironment:
    env_id = ""
    steps = 0  # Of the underlying simulator, over all episodes.
    state_scale: np.ndarray = np.ones(1, np.float32)  # What the simulator's states are multiplied by.
    mirror: Mirror | None = None
    reward_scale = 1.0  # What its rewards are multiplied by.

    def env_init(self, env_info: dict[str, Any]) -> None:
        """Set up, once before the first episode."""
        raise NotImplementedError

    def env_sizes(self) -> tuple[int, int]:
        """Return how many numbers a state has, and how many actions there are."""
        raise NotImplementedError

    def env_start(self) -> np.ndarray:
        """Return the first state of an episode."""
        raise NotImplementedError

    def env_step(self, action: int) -> Transition:
        raise NotImplementedError


class LunarLanderEnvironment(BaseEnvironment):
    """Gymnasium's lander, unless `env_info` has another `env_id`, or a `task`.

    `env_info` may also give a `seed`, and `step_limit`, `action_repeat`, `scale_states`, `mirror` and
    `reward_scale` as in `Settings`.
    """

    def env_init(self, env_info: dict[str, Any]) -> None:
        task = env_info.get("task") or Task(env_info.get("env_id", LANDER_ID))
        self.env_id, self.reward_scale = task.env_id, env_info.get("reward_scale", 1.0)
        scale = STATE_SCALES.get(self.env_id) if env_info.get("scale_states") else None
        self.state_scale = self.state_scale if scale is None else scale
        self.mirror = MIRRORS.get(self.env_id) if env_info.get("mirror") else None
        self.env = replace(
            task,
            step_limit=env_info.get("step_limit", 1000),
            action_repeat=env_info.get("action_repeat", 1),
            state_scale=scale,
            mirror=self.mirror,
            reward_scale=self.reward_scale,
        ).make()
        self.env.reset(seed=env_info.get("seed"))

    def env_sizes(self) -> tuple[int, int]:
        return sizes_of(self.env)

    def env_start(self) -> np.ndarray:
        return self.env.reset()[0]

    def env_step(self, action: int) -> Transition:
        state, reward, terminated, truncated, _ = self.env.step(action)
        self.steps = self.env.log.steps
        return Transition(reward, state, terminated, truncated)


class RLGlue:
    def __init__(self, env_class: type[BaseEnvironment], agent_class: type[BaseAgent]) -> None:
        self.environment = env_class()
        self.agent = agent_class()

    def rl_init(self, agent_config: dict[str, Any], env_info: dict[str, Any]) -> None:
        self.environment.env_init(env_info)
        self.agent.agent_init(agent_config)

    def rl_episode(self) -> float:
        """Play one episode and return the sum of its rewards."""
        action = self.agent.agent_start(self.environment.env_start())
        total = 0.0
        while True:
            reward, state, terminated, truncated = self.environment.env_step(action)
            total += reward
            if terminated:
                self.agent.agent_end(reward)
                return total
            action = self.agent.agent_step(reward, state)
            if truncated:
                return total
