"""Building blocks for cases and drivers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from rlcourse.autodiff.parameters import Weights

# Two samples of 1000 draws differ by more than 0.14 with probability under 2 exp(-1000 * 0.14^2) = 6e-9.
DRAWS = 1000
FREQUENCY_TOLERANCE = 0.14


def numbers(rng: np.random.Generator, *shape: int, low: float = -2.0, high: float = 2.0) -> np.ndarray:
    """Random values with two decimals, so that a failing case can be worked by hand."""
    return rng.uniform(low, high, shape).round(2)


def number(rng: np.random.Generator, low: float, high: float) -> float:
    return round(float(rng.uniform(low, high)), 2)


def mixed(rng: np.random.Generator, size: int, choices: int) -> np.ndarray:
    """`size` integers below `choices`, as evenly mixed as they can be."""
    return rng.permutation((np.arange(size) + rng.integers(choices)) % choices)


def frequencies(samples: Sequence[Any], choices: int) -> list[float]:
    """The share of the samples that equal 0, 1, 2 and so on."""
    return [np.mean([sample == choice for sample in samples]).item() for choice in range(choices)]


def layers(rng: np.random.Generator, sizes: Sequence[int], low: float = -1.0, high: float = 1.0) -> Weights:
    """Arrays shaped like the weights of a network with these layer sizes.

    Inputs times weights have four decimals. The biases have a fifth, so that no ReLU sits exactly at
    its kink, where `>` and `>=` are both right and would disagree.
    """
    return [
        {"W": numbers(rng, n, m, low=low, high=high), "b": numbers(rng, 1, m, low=low, high=high) + 5e-5}
        for n, m in pairwise(sizes)
    ]


def by_layer(label: str, weights: Any) -> dict[str, Any]:
    """Name each array of a list of layers as the student would index it: `label[0]["W"]`."""
    if weights is None:
        return {label: "None (is a `return` missing?)"}
    if not isinstance(weights, list | tuple) or not all(isinstance(layer, dict) for layer in weights):
        return {label: f"a {type(weights).__name__} of another form"}
    arrays = {f'{label}[{i}]["{key}"]': one.get(key) for i, one in enumerate(weights) for key in ("W", "b")}
    return {label: f"a list of {len(weights)} dicts", **arrays}


def unchanged(before: Any, after: Any) -> bool:
    """Whether an array, or arrays in lists and dicts, still hold the same values."""
    if isinstance(before, dict):
        return all(unchanged(value, after[key]) for key, value in before.items())
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(unchanged, before, after))
    return np.shape(before) == np.shape(after) and np.allclose(before, after, 1e-6, 1e-6, equal_nan=True)
