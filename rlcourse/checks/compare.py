"""When two outcomes count as the same."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rlcourse.checks.outcome import Outcome, Value

# Wide enough for a right answer in float32. Cases keep their values near 1, so mistakes land far outside.
RELATIVE = 5e-4
ABSOLUTE = 1e-4
Tolerances = Mapping[str, float]  # Replace ABSOLUTE for the outputs that they name.


def close_entries(expected: np.ndarray, actual: np.ndarray, tolerance: float) -> np.ndarray:
    return np.isclose(actual.astype(float), expected.astype(float), RELATIVE, tolerance, equal_nan=True)


def same_value(expected: Value, actual: Value | None, tolerance: float = ABSOLUTE) -> bool:
    if isinstance(expected, np.ndarray) and isinstance(actual, np.ndarray):
        if expected.shape != actual.shape:
            return False
        # Most values are right, and this settles those at a fraction of the cost of `np.isclose`.
        if math.dist(expected.ravel().tolist(), actual.ravel().tolist()) <= tolerance:
            return True
        return bool(close_entries(expected, actual, tolerance).all())
    return isinstance(expected, str) and isinstance(actual, str) and expected == actual


def first_difference(expected: Outcome, actual: Outcome, tolerances: Tolerances) -> str | None:
    """The name of the first expected output that `actual` gets wrong."""
    for name, value in expected.values.items():
        if not same_value(value, actual.values.get(name), tolerances.get(name, ABSOLUTE)):
            return name
    return None


def same_outcome(expected: Outcome, actual: Outcome, tolerances: Tolerances) -> bool:
    return expected.error == actual.error and first_difference(expected, actual, tolerances) is None


def same_outcomes(expected: Sequence[Outcome], actual: Sequence[Outcome], tolerances: Tolerances) -> bool:
    pairs = zip(expected, actual, strict=True)
    return len(expected) == len(actual) and all(same_outcome(*pair, tolerances) for pair in pairs)
