"""Playing a saved network. No number that a student reports is trusted, only what the weights earn."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rlcourse.checks.declaration import Policy, TrainedResult
from rlcourse.checks.verdict import Play, Verdict
from rlcourse.errors import CourseError
from rlcourse.perceptron import forward
from rlcourse.training.environments import make_environment, sizes_of
from rlcourse.training.results import Run, Weights


def choose_actions(
    weights: Weights, states: np.ndarray, policy: Policy, rng: np.random.Generator
) -> list[int]:
    outputs = forward(weights, states)
    if policy == "sampled":  # The largest of the logits plus Gumbel noise is an exact draw from the policy.
        outputs = outputs + rng.gumbel(size=outputs.shape)
    return outputs.argmax(axis=1).tolist()


def greedy_returns(weights: Weights, env_id: str, seeds: Sequence[int], step_limit: int) -> np.ndarray:
    return play(weights, env_id, seeds, step_limit, "greedy")


def play(weights: Weights, env_id: str, seeds: Sequence[int], step_limit: int, policy: Policy) -> np.ndarray:
    """The return of one episode for each seed. They are played side by side, to share forward passes."""
    environments: list[Any] = [make_environment(env_id).unwrapped for _ in seeds]
    sizes = sizes_of(environments[0])
    if (weights[0]["W"].shape[0], weights[-1]["W"].shape[1]) != sizes:
        raise CourseError(f"does not fit {env_id}, which needs {sizes[0]} inputs and {sizes[1]} outputs")
    if not all(np.isfinite(array).all() for layer in weights for array in layer.values()):
        raise CourseError("has weights that are NaN or infinite, so training diverged")

    states = {index: environments[index].reset(seed=seed)[0] for index, seed in enumerate(seeds)}
    returns = [0.0] * len(seeds)
    rng = np.random.default_rng([*seeds, 1])
    with np.errstate(all="ignore"):
        for _ in range(step_limit):
            actions = choose_actions(weights, np.array(list(states.values()), np.float32), policy, rng)
            for index, action in zip(list(states), actions, strict=True):
                states[index], reward, terminated, *_ = environments[index].step(action)
                returns[index] += reward
                if terminated:
                    del states[index]
            if not states:
                break
    return np.array(returns)


def require_algorithm(result: TrainedResult, run: Run) -> None:
    if result.algorithm and run.algorithms is not None and result.algorithm not in run.algorithms:
        maker = " or ".join(run.algorithms)[:60] or "none of the course's training loops"
        raise CourseError(f"was trained by {maker}, and these points are for {result.algorithm}")


@lru_cache(maxsize=8)
def mean_return(result: TrainedResult, content: bytes, first_seed: int) -> float:
    run, seeds = Run.from_bytes(content), range(first_seed, first_seed + result.episodes)
    require_algorithm(result, run)
    return float(play(run.weights, result.env_id, seeds, result.step_limit, result.policy).mean())


def assess(result: TrainedResult, copies: Sequence[bytes], first_seed: int, max_score: float) -> Verdict:
    """The verdict on the best copy of a trained result."""
    means, verdict = [], Verdict("no result")
    for content in copies:
        try:
            means.append(mean_return(result, content, first_seed))
        except CourseError as problem:
            verdict = Verdict("unusable result", explanation=str(problem))
    if not means:
        return verdict
    best = max(means)
    return Verdict(
        "passed" if best >= result.full_marks_at else "low return", play=Play(result, best, max_score)
    )
