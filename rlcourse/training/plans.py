"""The settings of DQN and REINFORCE experiments."""

from dataclasses import dataclass

from rlcourse.experiments.algorithm import require_positive


@dataclass(frozen=True)
class Plan:
    hidden_sizes: tuple[int, ...]
    step_size: float  # RMSProp's, at the start. It falls in a straight line towards 0 at `steps`...
    steps: int  # Environment steps to train for.
    step_size_floor: float = 0.05  # ...but stays above this share of where it started.
    env_id: str = "CartPole-v1"
    step_limit: int = 500  # Steps after which an episode is truncated.
    episodes: int = 5_000  # At most, so that an agent that never learns is done soon.
    goal: float | None = None  # Stop as soon as the last 100 episodes average this.
    checkpoints: int = 10  # Parts of the run. Each keeps the weights that played its best episode.
    reward_shift: float = 0.0  # Added to each reward that the agent sees. Curves show the true rewards.
    epsilon_decay: float = 0.99  # DQN: epsilon starts at 1 and is multiplied by this after each episode...
    final_epsilon: float = 0.1  # ...until it reaches this.
    critic_speed: float = 1.0  # With a baseline: the critic's step size, as a multiple of the actor's.
    trial_goal: float | None = None  # Stop as soon as the policy averages this in a trial, without learning.

    def __post_init__(self) -> None:
        require_positive(self, "steps", "step_limit", "episodes", "checkpoints")

    def step_size_after(self, steps: int) -> float:
        return self.step_size * max(self.step_size_floor, 1 - steps / self.steps)

    def epsilon_in(self, episode: int) -> float:
        return max(self.final_epsilon, self.epsilon_decay**episode)


DQN = Plan((64,), 0.025, 40_000, 0.1, episodes=600, checkpoints=20, epsilon_decay=0.9, final_epsilon=0.4)
REINFORCE = Plan((32,), 0.004, 80_000, 0.02, episodes=1500, goal=475)
BASELINE = Plan((32,), 0.012, 140_000, episodes=1500, goal=475, critic_speed=4, trial_goal=490)

# DQN learns once an episode, so it wants short ones.
DQN_PLANS = (
    DQN,
    Plan((64, 64), 0.004, 250_000, env_id="LunarLander-v3", step_limit=250),
    Plan((64,), 0.015, 350_000, 0.1, env_id="Acrobot-v1", step_limit=200),
)
# Acrobot pays -1 a step. The long limit lets a random policy find the goal. The shift adds nearly the same
# amount to each discounted return of an episode that long, so it works as a baseline.
ACROBOT = Plan((32,), 0.003, 200_000, env_id="Acrobot-v1", step_limit=3000, reward_shift=1)
REINFORCE_PLANS = (REINFORCE, Plan((64,), 0.005, 300_000, env_id="LunarLander-v3", step_limit=300), ACROBOT)
BASELINE_PLANS = (
    BASELINE,
    Plan((64,), 0.006, 300_000, env_id="LunarLander-v3", step_limit=300, critic_speed=3),
    ACROBOT,
)
