"""The training loop of the lessons in which a student writes one episode of learning: DQN and REINFORCE."""

import inspect
import random
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from rlcourse.checks.declaration import Policy
from rlcourse.perceptron import Weights
from rlcourse.training.environments import make_environment, sizes_of, trainable_id
from rlcourse.training.evaluation import play
from rlcourse.training.experiment import SNAPSHOTS
from rlcourse.training.plans import Plan
from rlcourse.training.progress import training
from rlcourse.training.results import Run
from rlcourse.training.stop_button import uninterrupted

TRIAL_EPISODES = 5  # That each checkpoint plays at the end.
TRIAL_STEPS = 500
GOAL_EPISODES = 100


def train_model(
    model_class: Callable[..., Any],
    train: Callable[..., tuple[float, Any]],
    plan: Plan,
    seed: int = 0,
    *,
    progress: bool = True,
    keep_if_interrupted: bool = True,
) -> Run:
    """Build a model, and call `train(env, model, memory, epsilon)` once for each episode of the plan.

    The run holds the checkpoint that plays best. If you interrupt it, it holds what was learned so far.
    """
    env_id = trainable_id(plan.env_id)
    seeds = np.random.SeedSequence(seed).generate_state(6).tolist()
    environment_seed, model_seed, python_seed, numpy_seed, action_seed, trial_seed = seeds
    env, record = recorded_environment(plan, environment_seed)
    # For code that draws from these, and not from the model's own generator.
    random.seed(python_seed)
    np.random.seed(numpy_seed)
    env.action_space.seed(action_seed)
    model = build(model_class, sizes_of(env), hidden_sizes=plan.hidden_sizes, seed=model_seed)
    policy: Policy = "sampled" if hasattr(model, "actor") else "greedy"

    def weights() -> Weights:
        return (model.actor if policy == "sampled" else model.model).get_weights()

    returns: list[float] = []
    steps: list[int] = []
    snapshots: dict[str, Weights] = {}
    checkpoints: dict[int, tuple[float, Weights]] = {}
    memory, done = None, 0
    with training(plan.steps, "steps", progress, keep_if_interrupted) as report:
        while done < plan.steps and len(returns) < plan.episodes and not reached(plan.goal, returns):
            playing = weights()
            step_size = plan.step_size_after(done)
            if hasattr(model, "critic"):
                model.optimizer.step_size = {"actor": step_size, "critic": step_size * plan.critic_speed}
            else:
                model.optimizer.step_size = step_size
            _, memory = train(env, model, memory, plan.epsilon_in(len(returns)))

            returns.append(float(record.return_queue[-1]))
            part = done * plan.checkpoints // plan.steps
            if part not in checkpoints or returns[-1] >= checkpoints[part][0]:
                checkpoints[part] = returns[-1], playing
            for caption, share in SNAPSHOTS.items():
                if done <= share * plan.steps / (2 if plan.goal else 1):  # A goal ends most runs early.
                    snapshots[caption] = playing
            done += record.length_queue[-1]
            steps.append(done)
            report(done, returns)
        report(plan.steps, returns)

    with uninterrupted():
        finalists = [kept for _, kept in reversed(checkpoints.values())] or [weights()]
        best = best_player(finalists, env_id, policy, trial_seed)
        curve = np.array(returns[: len(steps)]), np.array(steps)
        algorithm = (
            "dqn" if policy == "greedy" else "reinforce-baseline" if hasattr(model, "critic") else "reinforce"
        )
        return Run(env_id, best, *curve, {**asdict(plan), "seed": seed}, snapshots, policy, (algorithm,))


def recorded_environment(plan: Plan, seed: int) -> tuple[Any, Any]:
    """The environment as the agent meets it, and the record of its true returns."""
    from gymnasium.wrappers import RecordEpisodeStatistics, TransformReward

    env: Any = make_environment(plan.env_id, max_episode_steps=plan.step_limit)
    env = record = RecordEpisodeStatistics(env, buffer_length=1)
    if plan.reward_shift:
        env = TransformReward(env, lambda reward: float(reward) + plan.reward_shift)
    env.reset(seed=seed)
    return env, record


def build(model_class: Callable[..., Any], sizes: tuple[int, int], **options: Any) -> Any:
    """Only the two sizes are promised by the contract, so a constructor is passed the options that it names."""
    parameters = inspect.signature(model_class).parameters
    return model_class(*sizes, **{name: value for name, value in options.items() if name in parameters})


def reached(goal: float | None, returns: list[float], episodes: int = GOAL_EPISODES) -> bool:
    enough = goal is not None and len(returns) >= episodes
    return enough and sum(returns[-episodes:]) / episodes >= (goal or 0)


def best_player(finalists: Iterable[Weights], env_id: str, policy: Policy, seed: int) -> Weights:
    """The first of the finalists that plays best, or the first that solves the task with room to spare."""
    solved = getattr(make_environment(env_id).spec, "reward_threshold", None)
    tried = []
    for weights in finalists:
        mean = play(weights, env_id, range(seed, seed + TRIAL_EPISODES), TRIAL_STEPS, policy).mean()
        if solved is not None and mean >= solved + 15:
            return weights
        tried.append((mean, weights))
    return max(tried, key=lambda trial: trial[0])[1]
