"""The three functions that make one update: the policy, the TD error and the optimiser's step."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import by_layer, layers, mixed, number, numbers, unchanged
from rlcourse.checks.declaration import Case, Exercise, Outputs, function_exercise
from rlcourse.training.replay_buffer import Experiences

from .adam import optimizer_for, optimizer_info
from .network import network_with


def softmax_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield {"action_values": numbers(rng, 1, 3)}
    yield {"action_values": numbers(rng, 1, 3), "tau": number(rng, 0.3, 0.7)}
    yield {"action_values": numbers(rng, 2, 3), "tau": number(rng, 1.5, 3)}
    yield {"action_values": numbers(rng, 3, 3), "tau": number(rng, 0.3, 0.7)}
    yield {"action_values": numbers(rng, 5, 4), "tau": number(rng, 5, 9)}
    yield {"action_values": numbers(rng, 2, 1), "tau": number(rng, 0.3, 0.7)}
    # Gaps as small as tau, in rows that are far apart on its scale.
    rows = np.array([[1.0], [-1.0], [0.0]])
    yield {"action_values": rows + numbers(rng, 3, 4) / 1000, "tau": 0.001}
    # Values as large as a lander's, with a clear winner or an exact tie in each row.
    values = (
        rng.permuted(np.tile([0.0, 3, 7, 12], (3, 1)), axis=1)
        + 250 * rows
        + numbers(rng, 3, 4, low=0, high=1)
    )
    values[2, :2] = values[2].max()
    yield {"action_values": values, "tau": 0.001}
    yield {"action_values": numbers(rng, 3, 2) + 900 * rows, "tau": 1.0}


def td_error_cases(rng: np.random.Generator) -> Iterator[Case]:
    plans = [
        ([0], 2),
        ([1], 2),
        ([0], 3),
        ([0, 1], 3),
        ([0, 0, 0], 3),
        ([1, 0, 1, 0], 2),
        ([0, 0, 1, 0, 1, 0, 0], 4),
    ]
    for terminals, num_actions in plans:
        batch = len(terminals)
        tables = ("network(states)", "network(next_states)", "current_q(states)", "current_q(next_states)")
        yield {
            "actions": mixed(rng, batch, num_actions),
            "rewards": numbers(rng, batch),
            "terminals": np.array(terminals, float),
            "discount": number(rng, 0.5, 0.8),
            "tau": number(rng, 0.4, 0.7) * (1 + 3 * (batch == 3)),
            **{table: numbers(rng, batch, num_actions) for table in tables},
        }


def drive_td_error(answers: Answers, case: Case) -> Outputs:
    # One-hot states make each network a table of values, which a failed check can print.
    batch, num_actions = case["network(states)"].shape
    one_hot = np.eye(2 * batch)

    def network(name: str) -> Any:
        table = np.vstack([case[f"{name}(states)"], case[f"{name}(next_states)"]])
        first = {"W": one_hot, "b": np.zeros((1, 2 * batch))}
        return network_with(answers, [first, {"W": table, "b": np.zeros((1, num_actions))}])

    arrays = [
        one_hot[:batch].copy(),
        one_hot[batch:].copy(),
        case["actions"],
        case["rewards"],
        case["terminals"],
    ]
    before = deepcopy(arrays[:3])
    networks = network("network"), network("current_q")
    errors = answers["get_td_error"](*arrays[:4], case["discount"], arrays[4], *networks, case["tau"])
    return {"TD errors": errors, "the states and actions are unchanged": unchanged(before, arrays[:3])}


def minibatch(rng: np.random.Generator, batch: int, sizes: list[int]) -> dict[str, np.ndarray]:
    return {
        "states": numbers(rng, batch, sizes[0]),
        "actions": mixed(rng, batch, sizes[-1]),
        "rewards": numbers(rng, batch),
        "terminals": (rng.permutation(batch) % 3 == 1).astype(float),
        "next_states": numbers(rng, batch, sizes[0]),
    }


def learning_settings(rng: np.random.Generator) -> Case:
    # With a large epsilon, Adam's step still shows how large the gradient was, and not only its sign.
    return {
        "discount": number(rng, 0.5, 0.8),
        "tau": number(rng, 0.4, 0.7),
        "optimizer_info": optimizer_info(rng, 1.0),
    }


def optimize_cases(rng: np.random.Generator) -> Iterator[Case]:
    for batch, *sizes in [(1, 2, 4, 2), (3, 2, 5, 2), (4, 3, 5, 4), (6, 2, 7, 3), (9, 5, 8, 4)]:
        networks = {"network": layers(rng, sizes), "current_q": layers(rng, sizes)}
        yield {**minibatch(rng, batch, sizes), **learning_settings(rng), **networks}


def drive_optimize(answers: Answers, case: Case) -> Outputs:
    network, frozen = network_with(answers, case["network"]), network_with(answers, case["current_q"])
    optimizer = optimizer_for(answers, case["network"], case["optimizer_info"])
    outputs: dict[str, Any] = {}
    for call in (1, 2):
        experiences = Experiences(*(case[name].copy() for name in Experiences._fields))
        answers["optimize_network"](experiences, case["discount"], optimizer, network, frozen, case["tau"])
        outputs["`network` has changed"] = not unchanged(case["network"], network.weights)
        outputs["`current_q` is unchanged"] = unchanged(case["current_q"], frozen.weights)
        outputs |= by_layer(f"after call {call}, network.weights", deepcopy(network.weights))
    return outputs


SOFTMAX = function_exercise("softmax", ("action_values", "tau"), "probabilities", softmax_cases)
TD_ERROR = Exercise(
    "td_error",
    ("get_td_error",),
    td_error_cases,
    drive_td_error,
    needs=("ActionValueNetwork.get_action_values", "softmax"),
    shown=("actions", "rewards", "terminals", "discount", "tau", "network(states)", "current_q(next_states)"),
)
OPTIMIZE_NETWORK = Exercise(
    "optimize_network",
    ("optimize_network",),
    optimize_cases,
    drive_optimize,
    needs=("ActionValueNetwork.get_TD_update", "Adam.update_weights", "get_td_error"),
    shown=("actions", "rewards", "terminals"),
)
