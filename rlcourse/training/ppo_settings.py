"""The settings of a PPO experiment."""

from dataclasses import dataclass

from rlcourse.experiments.algorithm import require_positive


@dataclass(frozen=True)
class PPOSettings:
    steps: int = 100_000  # Simulator steps to train for, over all the environments.
    goal: float | None = None  # Stop sooner, once the last 30 episodes average this.
    num_envs: int = 16
    rollout_steps: int = 64  # Decisions in each environment between updates.
    epochs: int = 4  # Passes over each batch.
    minibatch_size: int = 256
    hidden_sizes: tuple[int, ...] = (64, 64)  # Of the actor, and of the critic.
    step_size: float = 0.002  # RMSProp's, at the start. It falls in a straight line to 0.
    gamma: float = 0.99  # The discount, for each decision.
    lam: float = 0.9  # GAE's lambda.
    clip_range: float = 0.2
    value_weight: float = 0.5
    entropy_weight: float = 0.01
    reward_scale: float = 0.03  # What rewards are multiplied by before the agent sees them.
    action_repeat: int = 1  # Simulator steps for which each action is held.
    step_limit: int | None = None  # Simulator steps after which to truncate; None keeps the environment's.

    def __post_init__(self) -> None:
        counts = ("steps", "num_envs", "rollout_steps", "epochs", "minibatch_size", "action_repeat")
        require_positive(self, *counts)


CARTPOLE = PPOSettings(hidden_sizes=(64,), step_size=0.006, lam=0.95, goal=495, step_limit=500)
LANDER = PPOSettings(
    steps=180_000,
    num_envs=8,
    minibatch_size=128,
    step_size=0.003,
    gamma=0.97,
    action_repeat=5,
    step_limit=400,
)
