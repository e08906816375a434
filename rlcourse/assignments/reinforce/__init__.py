"""04: learn the policy itself, without a baseline and with one."""

from dataclasses import replace
from functools import partial

from rlcourse.checks.declaration import Declaration, TrainedResult
from rlcourse.experiments.reference_curves import ReferenceCurves
from rlcourse.experiments.task import Task
from rlcourse.training.episodic import PLAIN_REINFORCE, REINFORCE_BASELINE

from .episode import DISCOUNT, REINFORCE_EPISODE, TRAJECTORY
from .model import BASELINE_LOSS, BASELINE_MODEL, REINFORCE_LOSS, REINFORCE_MODEL

FIRST_HALF = (DISCOUNT, REINFORCE_MODEL, TRAJECTORY, REINFORCE_LOSS, REINFORCE_EPISODE)
WITHOUT_BASELINE = replace(PLAIN_REINFORCE, exercises=tuple(exercise.name for exercise in FIRST_HALF))
cartpole = partial(TrainedResult, task=Task("CartPole-v1", 500), episodes=20)


DECLARATION = Declaration(
    exercises=(*FIRST_HALF, BASELINE_MODEL, BASELINE_LOSS),
    results=(
        cartpole("reinforce_results", "reinforce", WITHOUT_BASELINE, no_points_at=40, full_points_at=120),
        cartpole("baseline_results", "baseline", REINFORCE_BASELINE, no_points_at=100, full_points_at=400),
    ),
    curves=(
        ReferenceCurves("reinforce", WITHOUT_BASELINE, 30),
        ReferenceCurves("baseline", REINFORCE_BASELINE, 30),
    ),
)
