"""The action-value network: its layers, its forward pass and its backward pass."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np

from rlcourse.autodiff.parameters import Weights
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import by_layer, layers, numbers, unchanged
from rlcourse.checks.declaration import Case, Exercise, Outputs

# Batch size, then layer sizes. Where they all differ, no transposed or mixed-up axis can go unnoticed.
SHAPES = [
    (1, 2, 3, 2),
    (2, 2, 3, 2),
    (1, 3, 5, 2),
    (4, 3, 5, 2),
    (5, 2, 7, 3),
    (3, 3, 3, 3),
    (7, 8, 6, 4),
    (9, 5, 12, 3),
]
CONFIG_KEYS = ("state_dim", "num_hidden_units", "num_actions")


def sizes_of(weights: Weights) -> list[int]:
    return [len(weights[0]["W"]), *(layer["W"].shape[1] for layer in weights)]


def network_with(answers: Answers, weights: Weights) -> Any:
    """The student's network, holding a copy of these weights."""
    sizes = sizes_of(weights)
    config = dict(zip(CONFIG_KEYS, sizes, strict=True))
    state = {**config, "layer_sizes": sizes, "weights": deepcopy(weights)}
    return answers.instance("ActionValueNetwork", {**config, "seed": 0}, **state)


def init_cases(rng: np.random.Generator) -> Iterator[Case]:
    for largest in (6, 10, 20, 40):
        sizes = rng.choice(np.arange(2, largest), 3, replace=False).tolist()
        yield {"network_config": {**dict(zip(CONFIG_KEYS, sizes, strict=True)), "seed": 0}}


def drive_init(answers: Answers, case: Case) -> Outputs:
    network = answers["ActionValueNetwork"](case["network_config"])
    return {
        "layer_sizes": network.layer_sizes,
        "shapes of the weights": [np.shape(layer[key]) for layer in network.weights for key in ("W", "b")],
    }


def forward_cases(rng: np.random.Generator) -> Iterator[Case]:
    for batch, *sizes in SHAPES:
        yield {"s": numbers(rng, batch, sizes[0]), "weights": layers(rng, sizes)}
    yield {"s": numbers(rng, 6, 4, low=-9, high=9), "weights": layers(rng, [4, 9, 3])}


def drive_forward(answers: Answers, case: Case) -> Outputs:
    network, states = network_with(answers, case["weights"]), case["s"].copy()
    return {
        "action values": network.get_action_values(states),
        "`s` is unchanged": unchanged(case["s"], states),
        "the weights are unchanged": unchanged(case["weights"], network.weights),
    }


def backward_cases(rng: np.random.Generator) -> Iterator[Case]:
    for batch, *sizes in SHAPES:
        delta_mat = np.zeros((batch, sizes[-1]))
        errors = numbers(rng, batch, low=0.5, high=3) * rng.choice([-1, 1], batch)
        delta_mat[np.arange(batch), rng.integers(sizes[-1], size=batch)] = errors
        yield {"s": numbers(rng, batch, sizes[0]), "delta_mat": delta_mat, "weights": layers(rng, sizes)}


def drive_backward(answers: Answers, case: Case) -> Outputs:
    network, states = network_with(answers, case["weights"]), case["s"].copy()
    with suppress(Exception):  # As in training, for those who keep the hidden layer from the forward pass.
        network.get_action_values(case["s"].copy())
    network.weights = deepcopy(case["weights"])
    return {
        **by_layer("update", network.get_TD_update(states, case["delta_mat"])),
        "`s` is unchanged": unchanged(case["s"], states),
        "the weights are unchanged": unchanged(case["weights"], network.weights),
    }


NETWORK_INIT = Exercise(
    "network_init", ("ActionValueNetwork.__init__",), init_cases, drive_init, shown=("network_config",)
)
NETWORK_FORWARD = Exercise(
    "network_forward",
    ("ActionValueNetwork.get_action_values",),
    forward_cases,
    drive_forward,
    shown=("s", "weights"),
)
NETWORK_BACKWARD = Exercise(
    "network_backward",
    ("ActionValueNetwork.get_TD_update",),
    backward_cases,
    drive_backward,
    shown=("s", "delta_mat", "weights"),
)
