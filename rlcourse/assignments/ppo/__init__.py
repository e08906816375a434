"""05: proximal policy optimisation."""

from rlcourse.checks.declaration import Declaration, TrainedResult
from rlcourse.experiments.task import Task
from rlcourse.training.lander import LANDER_ID
from rlcourse.training.ppo import PPO

from .advantages import GAE, MAKE_BATCH
from .collecting import COLLECT
from .loss import CLIPPED_OBJECTIVE, ENTROPY, PPO_LOSS
from .policy import ACT, LOG_SOFTMAX, PPO_MODEL
from .update import UPDATE

DECLARATION = Declaration(
    exercises=(
        PPO_MODEL,
        LOG_SOFTMAX,
        ACT,
        COLLECT,
        GAE,
        MAKE_BATCH,
        CLIPPED_OBJECTIVE,
        ENTROPY,
        PPO_LOSS,
        UPDATE,
    ),
    results=(
        TrainedResult(
            "results_cartpole",
            "ppo_cartpole",
            PPO,
            Task("CartPole-v1", 500),
            episodes=20,
            no_points_at=250,
            full_points_at=450,
        ),
        TrainedResult(
            "results_lander",
            "ppo_lander",
            PPO,
            Task(LANDER_ID, 500),
            episodes=25,
            no_points_at=0,
            full_points_at=150,
        ),
    ),
)
