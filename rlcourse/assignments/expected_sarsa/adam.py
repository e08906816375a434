"""Adam: its moments, and several updates in a row."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import combinations
from typing import Any

import numpy as np

from rlcourse.autodiff.parameters import Weights
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import by_layer, layers, number, unchanged
from rlcourse.checks.declaration import Case, Exercise, Outputs

from .network import sizes_of

SEPARATE = "the moments can be updated separately"


def scaled(weights: Weights, factor: float) -> Weights:
    return [{key: factor * array for key, array in layer.items()} for layer in weights]


def optimizer_info(rng: np.random.Generator, epsilon: float) -> dict[str, float]:
    """Settings far from the usual ones, so that each of them shows in the result."""
    betas = {"beta_m": number(rng, 0.5, 0.7), "beta_v": number(rng, 0.8, 0.95)}
    return {"step_size": number(rng, 0.1, 0.4), **betas, "epsilon": epsilon}


def optimizer_for(answers: Answers, weights: Weights, info: dict[str, float]) -> Any:
    """The student's optimiser, fresh, for weights of these shapes."""
    sizes = sizes_of(weights)
    state = {**info, "layer_sizes": sizes, "m": scaled(weights, 0), "v": scaled(weights, 0)}
    if "Adam.update_weights" in answers.substitutes:
        state["num_updates"] = 0  # Students may count in their own way, but the reference counts in this one.
    return answers.instance("Adam", sizes, dict(info), **state)


def init_cases(rng: np.random.Generator) -> Iterator[Case]:
    for largest in (5, 6, 8, 12):
        sizes = rng.choice(np.arange(2, largest), 3, replace=False).tolist()
        yield {
            "layer_sizes": sizes,
            "optimizer_info": optimizer_info(rng, 0.1),
            "weights": layers(rng, sizes),
        }


def drive_init(answers: Answers, case: Case) -> Outputs:
    optimizer = answers["Adam"](case["layer_sizes"], case["optimizer_info"])
    outputs = {**by_layer("m", deepcopy(optimizer.m)), **by_layer("v", deepcopy(optimizer.v))}
    floats = all(
        np.asarray(array).dtype.kind == "f" for array in outputs.values() if not isinstance(array, str)
    )
    sound = floats and not shares_memory(optimizer)
    if not sound and not answers.has("Adam.update_weights"):  # A pass here would earn the points for good.
        return {**outputs, SEPARATE: "not in place: they share arrays, or hold integers"}
    return {**outputs, SEPARATE: sound or updates_are_unharmed(optimizer, case["weights"])}


def shares_memory(optimizer: Any) -> bool:
    arrays = [
        array for array in by_layer("", [*optimizer.m, *optimizer.v]).values() if not isinstance(array, str)
    ]
    return any(np.may_share_memory(one, other) for one, other in combinations(arrays, 2))


def updates_are_unharmed(optimizer: Any, weights: Weights) -> bool:
    """Shared or integer arrays are a mistake only if the student's own update suffers from them."""

    def after_two_updates(optimizer: Any) -> Any:
        first = optimizer.update_weights(deepcopy(weights), deepcopy(weights))
        return optimizer.update_weights(first, scaled(weights, -0.5))

    try:
        separate = deepcopy(optimizer)
        separate.m, separate.v = scaled(weights, 0), scaled(weights, 0)
        expected = after_two_updates(separate)
    except Exception:  # The update is unfinished or broken, which is another exercise's business.
        return True
    try:
        return unchanged(expected, after_two_updates(optimizer))
    except TypeError:
        return False


def update_cases(rng: np.random.Generator) -> Iterator[Case]:
    # Layer sizes, number of updates, epsilon, and the size of the gradients.
    plans = [
        ([1, 1, 1], 1, 0.5, 2.0),
        ([1, 1, 1], 2, 0.5, 2.0),
        ([1, 2, 1], 3, 0.1, 2.0),
        ([2, 3, 4], 2, 1e-8, 2.0),
        ([3, 2, 4], 4, 1.0, 20.0),
        ([4, 5, 3], 6, 0.01, 0.02),
    ]
    for sizes, updates, epsilon, size in plans:
        gradients = [scaled(layers(rng, sizes), size) for _ in range(updates)]
        yield {
            "optimizer_info": optimizer_info(rng, epsilon),
            "weights": layers(rng, sizes),
            "gradients": gradients,
        }


def drive_update(answers: Answers, case: Case) -> Outputs:
    weights = case["weights"]
    optimizer = optimizer_for(answers, weights, case["optimizer_info"])
    outputs: dict[str, Any] = {}
    for update, gradients in enumerate(case["gradients"], 1):
        weights = optimizer.update_weights(weights, gradients)
        for name, value in {"weights": weights, "self.m": optimizer.m, "self.v": optimizer.v}.items():
            outputs |= by_layer(f"after update {update}, {name}", deepcopy(value))
        if not isinstance(weights, list | tuple):
            break
    return outputs


ADAM_INIT = Exercise("adam_init", ("Adam.__init__",), init_cases, drive_init, shown=("layer_sizes",))
ADAM_UPDATE = Exercise(
    "adam_update",
    ("Adam.update_weights",),
    update_cases,
    drive_update,
    shown=("optimizer_info", "weights", "gradients"),
)
