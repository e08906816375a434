"""03: balance a pole with a deep Q-network."""

from rlcourse.checks.declaration import Declaration, TrainedResult
from rlcourse.experiments.reference_curves import ReferenceCurves
from rlcourse.experiments.task import Task
from rlcourse.training.episodic import DEEP_Q

from .episode import DQN_EPISODE
from .memory import DQN_TRAIN
from .model import DQN_LOSS, DQN_MODEL

DECLARATION = Declaration(
    exercises=(DQN_MODEL, DQN_LOSS, DQN_EPISODE, DQN_TRAIN),
    results=(
        TrainedResult(
            "results",
            "dqn",
            DEEP_Q,
            Task("CartPole-v1", 500),
            episodes=20,
            no_points_at=110,
            full_points_at=300,
        ),
    ),
    curves=(ReferenceCurves("dqn", DEEP_Q, 30),),
)
