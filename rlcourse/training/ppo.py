"""Training a PPO agent from start to finish."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from rlcourse.errors import CourseError
from rlcourse.perceptron import Weights
from rlcourse.training.environments import sizes_of, trainable_id
from rlcourse.training.episodic import reached
from rlcourse.training.experiment import SNAPSHOTS, for_raw_states
from rlcourse.training.ppo_settings import PPOSettings
from rlcourse.training.progress import RECENT, training
from rlcourse.training.results import Run
from rlcourse.training.rollouts import Tally, Task, make_environments


def train_ppo(
    agent_class: Callable[..., Any],
    train_round: Callable[[Any, Any, np.ndarray], np.ndarray],
    task: Task,
    settings: PPOSettings,
    seed: int = 0,
    *,
    progress: bool = True,
    keep_if_interrupted: bool = True,
) -> Run:
    """Build an agent, and repeat `states = train_round(agent, envs, states)` for up to `settings.steps` steps.

    `task` is an id or a function that makes an environment, with discrete actions and flat states.
    The run holds the actor as it is at the end. If you interrupt it, it holds what was learned so far.
    """
    agent_seed, environment_seed = np.random.SeedSequence(seed).generate_state(2).tolist()
    tally = Tally()
    envs: Any = make_environments(trainable_id(task) if isinstance(task, str) else task, settings, tally)
    view = envs.envs[0]
    agent = agent_class(*sizes_of(view), settings, agent_seed)
    states, _ = envs.reset(seed=environment_seed)

    def weights() -> Weights:
        return for_raw_states(agent.actor.get_weights(), view.state_scale)

    snapshots: dict[str, Weights] = {}
    with training(settings.steps, "steps", progress, keep_if_interrupted) as report:
        while (done := tally.steps) < settings.steps and not reached(settings.goal, tally.returns, RECENT):
            agent.optimizer.step_size = settings.step_size * (1 - done / settings.steps)
            states = train_round(agent, envs, states)
            if tally.steps == done:
                raise CourseError("A round took no step in the environments, so training would never end.")
            for caption, share in SNAPSHOTS.items():
                if caption not in snapshots and tally.steps >= share * settings.steps:
                    snapshots[caption] = weights()
            report(tally.steps, tally.returns)
        report(settings.steps, tally.returns)

    curve = np.array(tally.returns[: len(tally.ends)]), np.array(tally.ends)
    return Run(
        view.env_id, weights(), *curve, {**asdict(settings), "seed": seed}, snapshots, algorithms=("ppo",)
    )
