"""An agent that learns nothing, for the reference curves of chance."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rlcourse.training.expected_sarsa import EXPECTED_SARSA, rounds
from rlcourse.training.expected_sarsa_settings import CLASSIC
from rlcourse.training.glue import BaseAgent
from rlcourse.training.lander import LANDER_ID


class RandomAgent(BaseAgent):
    def agent_init(self, agent_config: dict[str, Any]) -> None:
        self.rng = np.random.default_rng(agent_config["seed"])
        self.sizes = (
            agent_config["network_config"]["state_dim"],
            agent_config["network_config"]["num_actions"],
        )

    def agent_start(self, state: np.ndarray) -> int:
        return int(self.rng.integers(self.sizes[1]))

    def agent_step(self, reward: float, state: np.ndarray) -> int:
        return self.agent_start(state)

    def agent_end(self, reward: float) -> None:
        pass

    def agent_message(self, message: str) -> Any:
        return [{"W": np.zeros(self.sizes), "b": np.zeros((1, self.sizes[1]))}]


RANDOM = replace(
    EXPECTED_SARSA,
    name="random",
    definitions=(),
    rounds=partial(rounds, agent_class=RandomAgent),
    settings={LANDER_ID: CLASSIC},
)
