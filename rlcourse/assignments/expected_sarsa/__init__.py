"""01: land on the moon with your own network."""

from rlcourse.checks.declaration import Algorithm, Declaration, TrainedResult

from .adam import ADAM_INIT, ADAM_UPDATE
from .agent import AGENT_END, AGENT_STEP
from .learning import OPTIMIZE_NETWORK, SOFTMAX, TD_ERROR
from .network import NETWORK_BACKWARD, NETWORK_FORWARD, NETWORK_INIT
from .training import train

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
            "LunarLander-v3",
            episodes=25,
            step_limit=500,
            no_marks_at=0,
            full_marks_at=150,
            algorithm="expected-sarsa",
        ),
    ),
    algorithms=(Algorithm("expected-sarsa", "results", train),),
)
