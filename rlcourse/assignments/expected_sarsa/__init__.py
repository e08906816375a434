"""01: land on the moon with your own network."""

from dataclasses import replace

from rlcourse.checks.declaration import Declaration, TrainedResult
from rlcourse.experiments.reference_curves import ReferenceCurves
from rlcourse.experiments.task import Task
from rlcourse.training.expected_sarsa import EXPECTED_SARSA
from rlcourse.training.expected_sarsa_settings import CLASSIC, DEFAULT
from rlcourse.training.lander import LANDER_ID

from .adam import ADAM_INIT, ADAM_UPDATE
from .agent import AGENT_END, AGENT_STEP
from .learning import OPTIMIZE_NETWORK, SOFTMAX, TD_ERROR
from .network import NETWORK_BACKWARD, NETWORK_FORWARD, NETWORK_INIT
from .random_agent import RANDOM

DECLARATION = Declaration(
    exercises=(
        NETWORK_INIT,
        NETWORK_FORWARD,
        NETWORK_BACKWARD,
        ADAM_INIT,
        ADAM_UPDATE,
        SOFTMAX,
        TD_ERROR,
        OPTIMIZE_NETWORK,
        AGENT_STEP,
        AGENT_END,
    ),
    results=(
        TrainedResult(
            "results",
            "lander",
            EXPECTED_SARSA,
            Task(LANDER_ID, 500),
            episodes=25,
            no_points_at=0,
            full_points_at=150,
        ),
    ),
    curves=(
        ReferenceCurves("lander", EXPECTED_SARSA, 20, replace(DEFAULT, episodes=800)),
        ReferenceCurves("classic", EXPECTED_SARSA, 10, CLASSIC),
        ReferenceCurves("random", RANDOM, 10),
    ),
)
