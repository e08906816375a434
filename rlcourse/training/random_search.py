"""An agent for students whose own does not run yet. It has a temperature and a step size, and answers no exercise."""

from typing import Any

import numpy as np

from rlcourse.training.glue import BaseAgent

NUDGE = 10.0  # The spread of the change that is tried on each weight.
SPEED = 20.0  # Makes the step sizes that suit a network suit this agent too.


class RandomSearchAgent(BaseAgent):
    """Flies each episode with randomly nudged weights, and keeps more of a nudge the better it flew.

    It learns no values: a linear function scores the actions, and `tau` is the noise on those scores.
    """

    def agent_init(self, agent_config: dict[str, Any]) -> None:
        sizes = agent_config["network_config"]
        self.rng = np.random.default_rng(agent_config["seed"])
        self.weights = np.zeros((sizes["state_dim"], sizes["num_actions"]))
        self.tau, self.step_size = agent_config["tau"], agent_config["optimizer_config"]["step_size"]
        self.nudge: Any = 0.0
        self.totals: list[float] = []

    def agent_start(self, state: np.ndarray) -> int:
        # The last flight is judged here, since one that is truncated never reaches `agent_end`.
        if len(self.totals) > 1:
            rank = np.mean(self.totals[-1] > np.array(self.totals[-11:-1])) - 0.5
            self.weights += SPEED * self.step_size * NUDGE * rank * self.nudge
        self.nudge = self.rng.normal(0, NUDGE, self.weights.shape)
        self.totals.append(0.0)
        return self.agent_step(0.0, state)

    def agent_step(self, reward: float, state: np.ndarray) -> int:
        self.totals[-1] += reward
        scores = state @ (self.weights + self.nudge)
        return int(self.rng.normal(scores, self.tau).argmax())

    def agent_end(self, reward: float) -> None:
        self.totals[-1] += reward

    def agent_message(self, message: str) -> Any:
        return [{"W": self.weights.copy(), "b": np.zeros((1, self.weights.shape[1]))}]
