"""03: balance a pole with a deep Q-network."""

from typing import Any

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Algorithm, Declaration, TrainedResult
from rlcourse.training.episodic import train_model
from rlcourse.training.plans import DQN_PLANS, plan_for
from rlcourse.training.results import Run
from rlcourse.training.settings import changed

from .episode import DQN_EPISODE
from .memory import DQN_TRAIN
from .model import DQN_LOSS, DQN_MODEL


def train(answers: Answers, env_id: str, seed: int, **changes: Any) -> Run:
    plan = changed(plan_for(DQN_PLANS, env_id), **changes)
    return train_model(answers["DeepQModel"], answers["train"], plan, seed)


DECLARATION = Declaration(
    exercises=(DQN_MODEL, DQN_LOSS, DQN_EPISODE, DQN_TRAIN),
    results=(
        TrainedResult(
            "results",
            "dqn",
            "CartPole-v1",
            episodes=20,
            step_limit=500,
            no_marks_at=110,
            full_marks_at=300,
            algorithm="dqn",
        ),
    ),
    algorithms=(Algorithm("dqn", "results", train, aliases=("deep-q",)),),
)
