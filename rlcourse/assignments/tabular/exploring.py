"""The epsilon-greedy policy, and drawing from it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import frequencies, number, numbers
from rlcourse.checks.declaration import Case, Exercise, Outputs, function_exercise

# Two samples of 1200 draws differ by more than 0.125 with probability under 2 exp(-1200 * 0.125^2) = 2e-8.
DRAWS = 1200
FREQUENCIES = "how often each action is chosen"
FREQUENCY_TOLERANCE = 0.125


def distinct_values(rng: np.random.Generator, size: int, lowest: float = -1.5) -> np.ndarray:
    """Values at least 0.4 apart, in a random order."""
    return (lowest + 0.8 * rng.permutation(size) + numbers(rng, size, low=0, high=0.4)).round(2)


def tied_values(rng: np.random.Generator, size: int, ties: int) -> np.ndarray:
    values = distinct_values(rng, size)
    values[np.argsort(values)[-ties:]] = values.max()
    return values


def is_action(action: Any) -> bool:
    return np.ndim(action) == 0 and np.asarray(action).dtype.kind in "iu"


def policy_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield {"action_values": distinct_values(rng, 2), "epsilon": number(rng, 0.2, 0.4)}
    yield {"action_values": distinct_values(rng, 4), "epsilon": number(rng, 0.2, 0.4)}
    yield {"action_values": distinct_values(rng, 3, lowest=-9), "epsilon": number(rng, 0.6, 0.9)}
    yield {"action_values": distinct_values(rng, 3), "epsilon": 0.0}
    yield {"action_values": distinct_values(rng, 5), "epsilon": 1.0}
    yield {"action_values": tied_values(rng, 3, 2), "epsilon": number(rng, 0.2, 0.4)}
    yield {"action_values": tied_values(rng, 5, 3), "epsilon": 0.0}
    yield {"action_values": np.zeros(4), "epsilon": 0.1}
    yield {"action_values": 1 + distinct_values(rng, 4) / 100, "epsilon": number(rng, 0.2, 0.4)}
    yield {"action_values": numbers(rng, 1), "epsilon": number(rng, 0.2, 0.4)}


def choice_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield {"action_values": distinct_values(rng, 3), "epsilon": 0.0, "draws": 60}
    yield {"action_values": distinct_values(rng, 6), "epsilon": 0.0, "draws": 60}
    yield {"action_values": distinct_values(rng, 2), "epsilon": number(rng, 0.85, 0.95), "draws": DRAWS}
    yield {"action_values": distinct_values(rng, 5), "epsilon": number(rng, 0.45, 0.55), "draws": DRAWS}
    yield {"action_values": tied_values(rng, 3, 2), "epsilon": 0.0, "draws": DRAWS}


def drive_choice(answers: Answers, case: Case) -> Outputs:
    rng, values = np.random.default_rng(0), case["action_values"]
    actions = [answers["choose_action"](values.copy(), case["epsilon"], rng) for _ in range(case["draws"])]
    if not all(map(is_action, actions)):
        return {"it returns one integer": False}
    return {
        "it returns one integer": True,
        FREQUENCIES: frequencies(actions, len(values)),
        # Each possible action has a chance of 0.09 or more, so 1200 draws do not miss it.
        "the actions that were ever chosen": np.unique(actions),
    }


SHOWN = ("action_values", "epsilon")
EPSILON_GREEDY = function_exercise("epsilon_greedy", SHOWN, "probabilities", policy_cases)
CHOOSE_ACTION = Exercise(
    "choose_action",
    ("choose_action",),
    choice_cases,
    drive_choice,
    needs=("epsilon_greedy",),
    shown=SHOWN,
    tolerances={FREQUENCIES: FREQUENCY_TOLERANCE},
    advice={
        "same size|not non-negative|do not sum to 1": "`rng.choice` wants the number of actions, and one"
        " probability for each of them. Action values are not probabilities."
    },
)
