"""The settings of an Expected Sarsa experiment."""

from dataclasses import dataclass
from typing import Any

from rlcourse.experiments.algorithm import require_positive


@dataclass(frozen=True)
class Settings:
    num_hidden_units: int = 128
    step_size: float = 0.012  # Adam's, at the start.
    final_step_size: float | None = 0.0003  # Reached in a straight line; None keeps the step size constant.
    tau: float = 10.0  # The softmax temperature, at the start.
    final_tau: float | None = 0.08  # Reached by shrinking at a constant rate; None keeps it constant.
    gamma: float = 0.96  # The discount, for each decision.
    replay_buffer_size: int = 20_000
    minibatch_sz: int = 64
    num_replay_updates_per_step: int = 1
    action_repeat: int = 5  # Simulator steps for which each action is held.
    scale_states: bool = True  # Whether each number in a state is brought to about the same size.
    step_limit: int = 350  # Simulator steps after which an episode is truncated.
    steps: int | None = 180_000  # Simulator steps to train for, at most.
    episodes: int | None = None  # If given, train for this many episodes instead.
    schedule_steps: int | None = None  # When the final values are reached, if that is before `steps`.
    goal: float | None = None  # Stop before `steps`, once the greedy policy averages this in a trial.
    mirror: bool = False  # Whether the agent sees a lander that leans to the right as its mirror image.
    reward_scale: float = 1.0  # What the agent's rewards, and with them its temperatures, are multiplied by.

    def __post_init__(self) -> None:
        counts = ("num_hidden_units", "replay_buffer_size", "minibatch_sz", "action_repeat", "step_limit")
        lengths = ("steps", "episodes", "schedule_steps")
        require_positive(self, *counts, *lengths, "tau", "final_tau", "reward_scale")

    def agent_config(self, state_dim: int, num_actions: int, seed: int) -> dict[str, Any]:
        """The dictionary that `agent_init` takes."""
        ends = {"state_dim": state_dim, "num_actions": num_actions}
        adam = {"step_size": self.step_size, "beta_m": 0.9, "beta_v": 0.999, "epsilon": 1e-8}
        config = {
            "network_config": {**ends, "num_hidden_units": self.num_hidden_units},
            "optimizer_config": adam,
            "replay_buffer_size": self.replay_buffer_size,
            "minibatch_sz": self.minibatch_sz,
            "num_replay_updates_per_step": self.num_replay_updates_per_step,
            "gamma": self.gamma,
            "tau": self.tau * self.reward_scale,
            "seed": seed,
        }
        if self.steps:
            final_tau = self.final_tau and self.final_tau * self.reward_scale
            finals = {"final_tau": final_tau, "final_step_size": self.final_step_size}
            config |= {name: value for name, value in finals.items() if value is not None}
            config["schedule_steps"] = min(self.steps, self.schedule_steps or self.steps) / self.action_repeat
        return config


DEFAULT = Settings(
    num_hidden_units=100,
    step_size=0.008,
    final_step_size=0.002,
    final_tau=0.3,
    gamma=0.95,
    replay_buffer_size=3_000,
    minibatch_sz=100,
    action_repeat=6,
    step_limit=390,
    steps=200_000,
    schedule_steps=40_000,
    goal=240,
    mirror=True,
    reward_scale=0.2,
)
# With no `steps` there are no schedules: the temperature and the step size keep their values.
STUDY = Settings(steps=None, episodes=100)

# The settings of the University of Alberta's capstone assignment.
CLASSIC = Settings(
    num_hidden_units=256,
    step_size=1e-3,
    final_step_size=None,
    tau=0.001,
    final_tau=None,
    gamma=0.99,
    replay_buffer_size=50_000,
    minibatch_sz=8,
    num_replay_updates_per_step=4,
    action_repeat=1,
    scale_states=False,
    step_limit=1000,
    steps=None,
    episodes=300,
)

# A pole falls while an action is held, and its rewards are far smaller than the lander's.
ELSEWHERE = Settings(step_size=0.005, tau=0.5, final_tau=0.05, gamma=0.98, action_repeat=1, steps=30_000)
