"""Playing a saved policy. No number that a student reports is trusted, only what the policy earns."""

from collections.abc import Sequence
from functools import lru_cache

from rlcourse.checks.declaration import TrainedResult
from rlcourse.checks.verdict import Evaluation, Verdict
from rlcourse.errors import CourseError
from rlcourse.experiments.policies import Policy
from rlcourse.experiments.run import Run


def policy_for(result: TrainedResult, run: Run) -> Policy:
    """The run's policy, as the kind that the declaration names, whatever kind the file claims."""
    algorithm = result.algorithm
    if run.algorithms is not None and algorithm.name not in run.algorithms:
        maker = " or ".join(run.algorithms)[:60] or "none of the course's algorithms"
        raise CourseError(f"was trained by {maker}, and these points are for {algorithm.name}")
    try:
        return algorithm.policy.from_arrays(run.policy.to_arrays())
    except KeyError:
        raise CourseError(f"does not hold a {algorithm.policy.kind} policy") from None


@lru_cache(maxsize=8)
def mean_of(result: TrainedResult, content: bytes, first_seed: int) -> float:
    policy = policy_for(result, Run.from_bytes(content))
    return float(result.task.evaluate(policy, range(first_seed, first_seed + result.episodes)).mean())


def assess(result: TrainedResult, copies: Sequence[bytes], first_seed: int, max_score: float) -> Verdict:
    """The verdict on the best copy of a trained result."""
    means, verdict = [], Verdict("no result")
    for content in copies:
        try:
            means.append(mean_of(result, content, first_seed))
        except CourseError as problem:
            verdict = Verdict("unusable result", explanation=str(problem))
    if not means:
        return verdict
    best = max(means, key=result.place_on_scale)
    credit = min(max(result.place_on_scale(best), 0.0), 1.0)
    played = best, result.task.metric.name, result.episodes, result.algorithm.policy.kind
    evaluation = Evaluation(*played, result.no_points_at, result.full_points_at, credit, max_score)
    return Verdict("passed" if credit == 1 else "low return", evaluation=evaluation)
