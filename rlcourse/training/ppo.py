"""Training a PPO agent."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlcourse.experiments.algorithm import Algorithm, Budget, Training
from rlcourse.experiments.environments import sizes_of
from rlcourse.experiments.loop import train
from rlcourse.experiments.policies import Greedy, for_raw_states
from rlcourse.experiments.run import Run
from rlcourse.experiments.task import Task
from rlcourse.training.lander import LANDER_ID, STATE_SCALES
from rlcourse.training.ppo_settings import CARTPOLE, LANDER, PPOSettings
from rlcourse.training.rollouts import make_environments

Round = Callable[[Any, Any, np.ndarray], np.ndarray]


def rounds(training: Training, agent_class: Callable[..., Any], train_round: Round) -> Iterator[Greedy]:
    task, settings, (agent_seed, environment_seed) = training.task, training.settings, training.seeds(2)
    envs = make_environments(task, settings, training.log)
    agent = agent_class(*sizes_of(task.example), settings, agent_seed)
    states: Any = envs.reset(seed=environment_seed)[0]
    state_scale = STATE_SCALES.get(task.env_id)
    while True:
        yield Greedy(for_raw_states(agent.actor.get_weights(), state_scale))
        agent.optimizer.step_size = settings.step_size * (1 - training.log.steps / settings.steps)
        states = train_round(agent, envs, states)


PPO = Algorithm(
    "ppo",
    ("PPO", "train_round"),
    rounds,
    Greedy,
    {"CartPole-v1": CARTPOLE, LANDER_ID: LANDER},
    PPOSettings(),
    lambda settings: Budget(settings.steps, goal=settings.goal, goal_episodes=30),
)


def train_ppo(
    agent_class: Callable[..., Any],
    train_round: Round,
    task: str | Callable[[], Any],
    settings: PPOSettings,
    seed: int = 0,
    **options: bool,
) -> Run:
    """Build an agent, and repeat `states = train_round(agent, envs, states)` for up to `settings.steps` steps.

    `task` is an id or a function that makes an environment, with discrete actions and flat states.
    The run holds the actor as it is at the end. If you interrupt it, it holds what was learned so far.
    `progress=False` hides the progress bar.
    """
    return train(PPO, (agent_class, train_round), Task(task), settings, seed, **options)
