"""05: proximal policy optimisation."""

from rlcourse.checks.declaration import Algorithm, Declaration, TrainedResult

from .advantages import GAE, MAKE_BATCH
from .collecting import COLLECT
from .loss import CLIPPED_OBJECTIVE, ENTROPY, PPO_LOSS
from .policy import ACT, LOG_SOFTMAX, PPO_MODEL
from .training import train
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
            "CartPole-v1",
            episodes=20,
            step_limit=500,
            no_marks_at=250,
            full_marks_at=450,
            algorithm="ppo",
        ),
        TrainedResult(
            "results_lander",
            "ppo_lander",
            "LunarLander-v3",
            episodes=25,
            step_limit=500,
            no_marks_at=0,
            full_marks_at=150,
            algorithm="ppo",
        ),
    ),
    algorithms=(
        Algorithm(
            "ppo", "results_cartpole", train, given=("train_round",), other_results=("results_lander",)
        ),
    ),
)
