"""What training produces and the grader plays: a closed set of policies, each made only of arrays.

A saved policy may have been written by anybody, so reading one checks it. Those errors finish the sentence
"The saved result ...".
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, pairwise, takewhile
from typing import Any, ClassVar, NamedTuple

import numpy as np
from gymnasium import spaces

from rlcourse.autodiff.parameters import Weights, forward
from rlcourse.errors import CourseError
from rlcourse.experiments.environments import CHOICES, name_of

MAX_LAYERS = 8
Arrays = Mapping[str, np.ndarray]
DESCRIPTIONS = {
    ("actions", spaces.Discrete): "pick one of the actions 0, 1, 2, ...",
    ("actions", spaces.Box): "choose a row of numbers between two bounds.",
    ("states", spaces.Discrete): "take the states 0, 1, 2, ...",
    ("states", spaces.Box): "take a flat row of numbers.",
}


class Mirror(NamedTuple):
    """A symmetry of a task. Where `state @ side` is negative, the agent sees the mirror image, and acts in it."""

    side: np.ndarray  # (D,)
    states: np.ndarray  # (D, D): `state @ states` is the image of a state.
    actions: np.ndarray  # (A,): the image of each action.


class Policy:
    kind: ClassVar[str]  # Its name in a saved run.
    takes: ClassVar[Mapping[str, type]]  # The kinds of space that it needs, of "actions" and of "states".

    def act(self, observations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """An action for each row."""
        raise NotImplementedError

    def to_arrays(self) -> Arrays:
        raise NotImplementedError

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Policy":
        raise NotImplementedError

    def fits(self, states: Any, actions: Any) -> bool:
        """Whether its arrays have the sizes that these spaces need."""
        raise NotImplementedError

    def is_finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.to_arrays().values())

    @classmethod
    def require_spaces(cls, environment: Any) -> None:
        for what, space in (("actions", environment.action_space), ("states", environment.observation_space)):
            is_box = isinstance(space, spaces.Box)
            is_plain = len(space.shape) == 1 if is_box else not getattr(space, "start", 0)
            if not isinstance(space, cls.takes[what]) or not is_plain:
                form = f"continuous {what}" if is_plain and is_box else f"{what} of the form {space}"
                raise CourseError(
                    f"{name_of(environment)} has {form}, and these agents {DESCRIPTIONS[what, cls.takes[what]]}"
                    + f" {CHOICES}" * issubclass(cls, Greedy)
                )


@dataclass(frozen=True)
class Greedy(Policy):
    """Takes the action for which a network's output is largest."""

    kind = "greedy"
    takes: ClassVar = {"actions": spaces.Discrete, "states": spaces.Box}
    weights: Weights
    mirror: Mirror | None = None

    def act(self, observations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.mirror is None:
            return self.choose(forward(self.weights, observations), rng)
        flipped = observations @ self.mirror.side < 0
        seen = np.where(flipped[:, np.newaxis], observations @ self.mirror.states, observations)
        actions = self.choose(forward(self.weights, seen), rng)
        return np.where(flipped, self.mirror.actions[actions], actions)

    def choose(self, outputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return outputs.argmax(axis=1)

    def to_arrays(self) -> Arrays:
        mirror = self.mirror._asdict() if self.mirror else {}
        return layer_arrays(self.weights) | {f"mirror_{name}": array for name, array in mirror.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Greedy":
        if "mirror_side" not in arrays:
            return cls(read_layers(arrays))
        side, states, actions = (arrays[f"mirror_{name}"] for name in Mirror._fields)
        whole_actions = np.nan_to_num(actions).clip(-1, 2**20).astype(int)
        return cls(read_layers(arrays), Mirror(side, states, whole_actions))

    def fits(self, states: Any, actions: Any) -> bool:
        (size,), count = states.shape, int(actions.n)
        if self.mirror and (
            [array.shape for array in self.mirror] != [(size,), (size, size), (count,)]
            or sorted(self.mirror.actions) != list(range(count))
        ):
            return False
        return ends_of(self.weights) == (size, count)


class Sampled(Greedy):
    """Draws each action from the softmax of a network's outputs."""

    kind = "sampled"

    def choose(self, outputs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        # The largest of the logits plus Gumbel noise is an exact draw.
        return (outputs + rng.gumbel(size=outputs.shape)).argmax(axis=1)


@dataclass(frozen=True)
class Table(Policy):
    """Takes the best action in a table of action values, (S, A)."""

    kind = "table"
    takes: ClassVar = {"actions": spaces.Discrete, "states": spaces.Discrete}
    values: np.ndarray

    def act(self, observations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.values[observations].argmax(axis=1)

    def to_arrays(self) -> Arrays:
        return {"table": self.values}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Table":
        return cls(arrays["table"])

    def fits(self, states: Any, actions: Any) -> bool:
        return self.values.shape == (states.n, actions.n)


@dataclass(frozen=True)
class Gaussian(Policy):
    """Plays the mean of a Gaussian, which tanh squashes between `low` and `high`.

    The network's outputs are the means. As many log standard deviations may follow them.
    """

    kind = "Gaussian"
    takes: ClassVar = {"actions": spaces.Box, "states": spaces.Box}
    weights: Weights
    low: np.ndarray
    high: np.ndarray

    def act(self, observations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        means = forward(self.weights, observations)[:, : len(self.low)]
        return self.low + (self.high - self.low) * (np.tanh(np.nan_to_num(means)) + 1) / 2

    def to_arrays(self) -> Arrays:
        return layer_arrays(self.weights) | {"low": self.low, "high": self.high}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Gaussian":
        return cls(read_layers(arrays), arrays["low"], arrays["high"])

    def fits(self, states: Any, actions: Any) -> bool:
        (inputs, outputs), (size,) = ends_of(self.weights), actions.shape
        bounded = all(actions.contains(np.asarray(bound, actions.dtype)) for bound in (self.low, self.high))
        return bounded and (inputs,) == states.shape and outputs in (size, 2 * size)


KINDS: dict[str, type[Policy]] = {one.kind: one for one in (Greedy, Sampled, Table, Gaussian)}


def for_raw_states(weights: Weights, state_scale: np.ndarray | None) -> Weights:
    """Fold the scaling of states into the first layer, so that the network takes them as the simulator gives them."""
    if state_scale is None:
        return weights
    return [{**weights[0], "W": weights[0]["W"] * state_scale[:, np.newaxis]}, *weights[1:]]


def ends_of(weights: Weights) -> tuple[int, int]:
    return weights[0]["W"].shape[0], weights[-1]["W"].shape[1]


def layer_arrays(weights: Weights) -> dict[str, np.ndarray]:
    return {f"{key}{index}": layer[key] for index, layer in enumerate(weights) for key in ("W", "b")}


def read_layers(arrays: Arrays) -> Weights:
    indices = takewhile(lambda index: f"W{index}" in arrays, count())
    weights = [{key: arrays[f"{key}{index}"] for key in ("W", "b")} for index in indices]
    if not 0 < len(weights) <= MAX_LAYERS:
        raise CourseError(f"does not hold a network of 1 to {MAX_LAYERS} layers")
    shaped = all(layer["W"].ndim == 2 and layer["b"].shape == (1, layer["W"].shape[1]) for layer in weights)
    if not shaped or any(one["W"].shape[1] != other["W"].shape[0] for one, other in pairwise(weights)):
        raise CourseError("holds layers whose shapes do not fit together")
    return weights
