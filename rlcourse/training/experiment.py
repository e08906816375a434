"""Training an agent from start to finish."""

from dataclasses import asdict

import numpy as np

from rlcourse.errors import CourseError
from rlcourse.training.glue import BaseAgent, BaseEnvironment, RLGlue
from rlcourse.training.progress import training
from rlcourse.training.results import Run, Weights
from rlcourse.training.settings import DEFAULT, Settings

SNAPSHOTS = {"early": 0.03, "midway": 0.4}  # The share of training after which each is taken.


def run_experiment(
    environment: type[BaseEnvironment],
    agent: type[BaseAgent],
    settings: Settings = DEFAULT,
    seed: int = 0,
    *,
    env_id: str = "LunarLander-v3",
    progress: bool = True,
    keep_if_interrupted: bool = True,
) -> Run:
    """Train one agent and return its run. If you interrupt it, the run holds what was learned so far."""
    length = settings.steps if settings.episodes is None else settings.episodes
    if not length or length < 1:
        raise CourseError("The settings give no length: set `steps` or `episodes` to a positive number.")
    agent_seed, environment_seed = np.random.SeedSequence(seed).generate_state(2).tolist()
    glue = RLGlue(environment, agent)
    info = {
        "step_limit": settings.step_limit,
        "action_repeat": settings.action_repeat,
        "scale_states": settings.scale_states,
    }
    glue.environment.env_init({**info, "env_id": env_id, "seed": environment_seed})
    glue.agent.agent_init(settings.agent_config(*glue.environment.env_sizes(), agent_seed))

    returns: list[float] = []
    steps: list[int] = []
    snapshots: dict[str, Weights] = {}
    with training(
        length, "episodes" if settings.episodes else "steps", progress, keep_if_interrupted
    ) as report:
        done = 0
        while done < length:
            returns.append(glue.rl_episode())
            steps.append(glue.environment.steps)
            done = len(returns) if settings.episodes else steps[-1]
            for caption, share in SNAPSHOTS.items():
                if caption not in snapshots and done >= share * length:
                    snapshots[caption] = weights_for_raw_states(glue)
            report(done, returns)

    weights = weights_for_raw_states(glue)
    curve = np.array(returns[: len(steps)]), np.array(steps)
    return Run(
        glue.environment.env_id,
        weights,
        *curve,
        {**asdict(settings), "seed": seed},
        snapshots,
        algorithms=("expected-sarsa",),
    )


def weights_for_raw_states(glue: RLGlue) -> Weights:
    return for_raw_states(glue.agent.agent_message("get_weights"), glue.environment.state_scale)


def for_raw_states(weights: Weights, state_scale: np.ndarray) -> Weights:
    """Fold the scaling of states into the first layer, so that the network plays the unwrapped environment."""
    first, *others = weights
    return [{**first, "W": first["W"] * state_scale[:, np.newaxis]}, *others]
