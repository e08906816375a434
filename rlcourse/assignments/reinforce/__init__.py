"""04: learn the policy itself, without a baseline and with one."""

from functools import partial
from typing import Any

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Algorithm, Declaration, TrainedResult
from rlcourse.training.episodic import train_model
from rlcourse.training.plans import BASELINE_PLANS, REINFORCE_PLANS, Plan, plan_for
from rlcourse.training.results import Run
from rlcourse.training.settings import changed

from .episode import DISCOUNT, REINFORCE_EPISODE, TRAJECTORY
from .model import BASELINE, BASELINE_LOSS, BASELINE_MODEL, PLAIN, REINFORCE_LOSS, REINFORCE_MODEL

FIRST_HALF = (DISCOUNT, REINFORCE_MODEL, TRAJECTORY, REINFORCE_LOSS, REINFORCE_EPISODE)
cartpole = partial(TrainedResult, env_id="CartPole-v1", episodes=20, step_limit=500, policy="sampled")


def train(
    name: str, plans: tuple[Plan, ...], answers: Answers, env_id: str, seed: int, **changes: Any
) -> Run:
    return train_model(answers[name], answers["train"], changed(plan_for(plans, env_id), **changes), seed)


DECLARATION = Declaration(
    exercises=(*FIRST_HALF, BASELINE_MODEL, BASELINE_LOSS),
    results=(
        cartpole("reinforce_results", "reinforce", no_marks_at=40, full_marks_at=120, algorithm="reinforce"),
        cartpole(
            "baseline_results", "baseline", no_marks_at=100, full_marks_at=400, algorithm="reinforce-baseline"
        ),
    ),
    algorithms=(
        Algorithm(
            "reinforce",
            "reinforce_results",
            partial(train, PLAIN, REINFORCE_PLANS),
            exercises=tuple(exercise.name for exercise in FIRST_HALF),
            given=("train",),
        ),
        Algorithm(
            "reinforce-baseline",
            "baseline_results",
            partial(train, BASELINE, BASELINE_PLANS),
            given=("train",),
        ),
    ),
)
