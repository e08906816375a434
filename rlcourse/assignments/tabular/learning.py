"""One update of a table, and the three targets that it can aim at."""

from collections.abc import Iterator

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import number, numbers
from rlcourse.checks.declaration import Case, Exercise, Outputs, function_exercise

from .exploring import distinct_values, tied_values

TARGET_ARGUMENTS = ("reward", "next_q", "next_action", "terminated", "discount", "epsilon")


def move_cases(rng: np.random.Generator) -> Iterator[Case]:
    for shape, state, action in [((2, 2), 0, 1), ((3, 3), 2, 1), ((2, 4), 1, 0), ((4, 3), 2, 2)]:
        yield {
            "q": numbers(rng, *shape),
            "state": state,
            "action": action,
            "target": number(rng, 3, 6) * (-1) ** state,
            "step_size": number(rng, 0.15, 0.4),
        }


def drive_move(answers: Answers, case: Case) -> Outputs:
    answers["move_towards"](case["q"], case["state"], case["action"], case["target"], case["step_size"])
    return {"afterwards, q": case["q"]}


def target_cases(rng: np.random.Generator) -> Iterator[Case]:
    plans = [
        (distinct_values(rng, 2, lowest=1), False, 0),
        (distinct_values(rng, 2, lowest=1), True, 0),
        (distinct_values(rng, 3, lowest=-6), False, 1),
        (distinct_values(rng, 4), False, -1),
        (distinct_values(rng, 4, lowest=-6), True, 2),
        (tied_values(rng, 4, 2), False, 0),
        (distinct_values(rng, 5), False, 3),
    ]
    for next_q, terminated, rank in plans:
        yield {
            "reward": number(rng, 0.5, 2) * float(rng.choice([-1, 1])),
            "next_q": next_q,
            "next_action": int(np.argsort(next_q)[rank]),
            "terminated": terminated,
            "discount": number(rng, 0.5, 0.8),
            "epsilon": number(rng, 0.2, 0.4),
        }


MOVE_TOWARDS = Exercise(
    "move_towards",
    ("move_towards",),
    move_cases,
    drive_move,
    shown=("q", "state", "action", "target", "step_size"),
)
Q_LEARNING_TARGET = function_exercise("q_learning_target", TARGET_ARGUMENTS, "target", target_cases)
SARSA_TARGET = function_exercise("sarsa_target", TARGET_ARGUMENTS, "target", target_cases)
EXPECTED_SARSA_TARGET = function_exercise(
    "expected_sarsa_target", TARGET_ARGUMENTS, "target", target_cases, needs=("epsilon_greedy",)
)
