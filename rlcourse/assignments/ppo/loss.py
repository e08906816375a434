"""The three terms of the loss. Each is judged by its gradient as well as its value."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NoReturn

import numpy as np

from rlcourse.autodiff.parameters import forward
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import layers, mixed, number, numbers, unchanged
from rlcourse.checks.declaration import Case, Exercise, Outputs
from rlcourse.checks.models import ADVICE, gradient_outputs, loss_and_gradients
from rlcourse.training.rollouts import Batch

from .agents import agent_with
from .gradients import gradient_at
from .policy import drive_on_logits, logits_cases

WEIGHTS = ("clip_range", "value_weight", "entropy_weight")


def objective_cases(rng: np.random.Generator) -> Iterator[Case]:
    # A sample is the sign of its advantage, and how many clip ranges its ratio lies from 1.
    kinds: list[Any] = [(sign, distance) for distance in (0.5, 1.7, -1.7) for sign in (1, -1)]
    edges = [(sign, side * distance) for sign in (1, -1) for side in (1, -1) for distance in (0.95, 1.05)]
    for samples in [
        *([kind] for kind in kinds),
        [(1, 0), (-1, 0)],
        kinds,
        [*edges, (1, 15), (-1, 15), (0, 2)],
    ]:
        signs, distances = np.array(samples).T
        clip_range = number(rng, 0.25, 0.4) if len(samples) != len(kinds) else number(rng, 0.08, 0.15)
        old = numbers(rng, len(samples), low=-3.5, high=-2)
        yield {
            "log_probs": (old + np.log(1 + clip_range * distances)).round(3),
            "old_log_probs": old,
            "advantages": signs * numbers(rng, len(samples), low=0.5, high=3),
            "clip_range": clip_range,
        }


def drive_objective(answers: Answers, case: Case) -> Outputs:
    before = [case[name] for name in ("log_probs", "old_log_probs", "advantages")]
    arrays = deepcopy(before)
    objective = answers["clipped_objective"](*arrays, case["clip_range"])
    if objective is None or np.size(objective) != 1:
        return {"J": objective}

    def of(log_probs: Any) -> Any:
        return answers["clipped_objective"](log_probs, *deepcopy(before[1:]), case["clip_range"])

    return {
        "J": np.squeeze(objective),
        "the arguments are unchanged": unchanged(before, arrays),
        "its gradient with respect to log_probs": gradient_at(of, case["log_probs"], np.ones(1)),
    }


def drive_entropy(answers: Answers, case: Case) -> Outputs:
    return drive_on_logits(answers["entropy"], case, "entropies", axes=1)


def loss_cases(rng: np.random.Generator) -> Iterator[Case]:
    for count, size, hidden, num_actions in [(1, 2, 4, 2), (3, 2, 5, 3), (6, 3, 5, 2), (13, 5, 6, 4)]:
        case: Case = {
            "states": numbers(rng, count, size, low=-1, high=1),
            "actions": mixed(rng, count, num_actions),
            "log_probs": numbers(rng, count, high=-0.3),
            "advantages": numbers(rng, count),
            "returns": numbers(rng, count, low=-3, high=3),
            "clip_range": number(rng, 0.25, 0.4),
            "value_weight": number(rng, 0.6, 0.9),
            "entropy_weight": number(rng, 0.2, 0.4),
            "actor": layers(rng, [size, hidden, num_actions]),
            "critic": layers(rng, [size, hidden + 3, 1]),
        }
        # These two are only shown, so that a failing case can be worked by hand.
        yield case | {
            "the actor's logits": forward(case["actor"], case["states"]),
            "the critic's values": forward(case["critic"], case["states"]),
        }


def refuse_to_act(states: np.ndarray) -> NoReturn:
    raise RuntimeError("`act` draws new actions. The loss is about those that were taken, `batch.actions`.")


def drive_loss(answers: Answers, case: Case) -> Outputs:
    agent = agent_with(answers, case["actor"], case["critic"], **{name: case[name] for name in WEIGHTS})
    agent.act = refuse_to_act
    before = Batch(*(case[name] for name in Batch._fields))
    loss, gradients = loss_and_gradients(agent, before)
    agent.loss_func(batch := deepcopy(before))
    return {
        "the loss": loss,
        **gradient_outputs(gradients, "actor"),
        **gradient_outputs(gradients, "critic"),
        "the batch is unchanged": unchanged(before, batch),
    }


CLIPPED_OBJECTIVE = Exercise(
    "clipped_objective",
    ("clipped_objective",),
    objective_cases,
    drive_objective,
    shown=("log_probs", "old_log_probs", "advantages", "clip_range"),
    advice={
        "truth value of an array|cannot be interpreted as an integer|only integer scalar arrays": (
            "`min` and `np.min` find the smallest of one collection. `np.minimum` compares two arrays entry by entry."
        )
    },
)
ENTROPY = Exercise(
    "entropy", ("entropy",), logits_cases, drive_entropy, needs=("log_softmax",), shown=("logits",)
)
PPO_LOSS = Exercise(
    "ppo_loss",
    ("PPO.loss_func",),
    loss_cases,
    drive_loss,
    needs=("log_softmax", "clipped_objective", "entropy"),
    shown=(
        "the actor's logits",
        "the critic's values",
        "actions",
        "log_probs",
        "advantages",
        "returns",
        *WEIGHTS,
    ),
    advice={pattern: advice for pattern, advice in ADVICE.items() if "callable" not in pattern},
)
