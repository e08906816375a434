"""What a model trains: networks, and parameters of any other shape."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from types import FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

import numpy as np
from autograd.extend import defvjp_argnums, primitive
from numpy.typing import ArrayLike

Weights = list[dict[str, np.ndarray]]  # One {"W": (in, out), "b": (1, out)} a layer, with ReLUs between them.

MAX_DEPTH = 6  # Of the search for a model's networks.
MAX_ITEMS = 256  # A longer list, such as a replay memory, is data, and is not searched.
OPAQUE = (int, float, str, type, ModuleType, FunctionType, MethodType)
PLAIN_ARRAY = (
    "`{0}` is a plain array, so it is not trained. To train it, make it a Parameter."
    " If it is a constant, call it `_{0}`."
)
Self = TypeVar("Self")


def _layer(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, relu: bool) -> np.ndarray:
    outputs = np.dot(inputs, weights) + bias
    return np.maximum(outputs, 0.0) if relu else outputs


def _layer_gradients(wanted: Sequence[int], outputs: Any, arguments: Any, options: Any) -> Any:
    inputs, weights, bias, relu = arguments

    def backward(errors: Any) -> list[Any]:
        errors = errors * (outputs > 0) if relu else errors
        gradients = (
            lambda: errors @ weights.T,
            lambda: inputs.T @ errors,
            lambda: errors.sum(0).reshape(bias.shape),
        )
        return [gradients[argument]() for argument in wanted]

    return backward


_traced_layer = primitive(_layer)  # One step for autograd, where the arithmetic written out would be four.
defvjp_argnums(_traced_layer, _layer_gradients)


def forward(weights: Weights, signal: np.ndarray) -> np.ndarray:
    for number, layer in enumerate(weights, 1):
        is_plain = type(signal) is type(layer["W"]) is type(layer["b"]) is np.ndarray
        apply = _layer if is_plain else _traced_layer  # Acting needs no gradient, and is quicker without.
        signal = apply(signal, layer["W"], layer["b"], number < len(weights))
    return signal


class Trainable:
    """Something whose `weights` `loss_gradients` differentiates, and an optimiser moves."""

    weights: Weights

    def get_weights(self) -> Weights:
        """Return a copy of the weights."""
        return deepcopy(self.weights)

    def set_weights(self, weights: Weights) -> None:
        """Take a copy of `weights` as its own."""
        self.weights = deepcopy(weights)

    def copy(self: Self) -> Self:
        """Return an independent one with the same weights."""
        return deepcopy(self)


class Parameter(Trainable):
    """An array to train that is no part of a network, such as `Parameter(np.zeros(2))`. The loss reads its `value`."""

    def __init__(self, value: ArrayLike) -> None:
        self.weights = [{"value": np.array(value, float)}]

    @property
    def value(self) -> np.ndarray:
        return self.weights[0]["value"]


class Perceptron(Trainable):
    """A network with ReLU hidden layers and a linear output, such as `Perceptron([4, 64, 2])`.

    `weights` holds one `{"W": (in, out), "b": (1, out)}` a layer. `seed` is a number, or a
    generator to draw the first weights from.
    """

    def __init__(self, layer_sizes: Sequence[int], seed: int | np.random.Generator | None = None) -> None:
        if len(layer_sizes) < 2 or min(layer_sizes) < 1:
            raise ValueError(
                "layer_sizes lists the inputs, any hidden layers and the outputs, "
                f"as in [4, 64, 2]; got {layer_sizes}."
            )
        rng = np.random.default_rng(seed)
        # Dividing by the root of the number of inputs keeps a wide layer's outputs from growing.
        self.weights = [
            {"W": rng.normal(size=(n_in, n_out)) / np.sqrt(n_in), "b": np.zeros((1, n_out))}
            for n_in, n_out in pairwise(layer_sizes)
        ]
        # Outputs start near zero, so that a new policy tries every action about equally.
        self.weights[-1]["W"] *= 0.1

    @property
    def layer_sizes(self) -> list[int]:
        return [self.weights[0]["W"].shape[0], *(layer["W"].shape[1] for layer in self.weights)]

    def __repr__(self) -> str:
        return f"Perceptron({self.layer_sizes})"

    def __call__(self, inputs: ArrayLike) -> np.ndarray:
        """Map a batch (B, inputs) to (B, outputs). A lone state counts as a batch of one."""
        # Arrays pass as they are, since converting one that autograd is following would lose its gradient.
        batch: Any = inputs if hasattr(inputs, "ndim") else np.asarray(inputs, dtype=float)
        expected = self.weights[0]["W"].shape[0]
        if batch.ndim not in (1, 2) or batch.shape[-1] != expected:
            raise ValueError(f"{self} takes a batch of shape (B, {expected}), not {batch.shape}.")
        return forward(self.weights, batch if batch.ndim == 2 else batch[np.newaxis])


def networks(model: object) -> dict[str, Trainable]:
    """Return a model's networks and parameters, by names such as "actor", "critics[0]" or "head.scale".

    They may be in lists, dictionaries and other objects. One that has two names keeps the shorter path.
    """
    found, seen = {}, {id(model)}
    pending = [(name, value, 1) for name, value in vars(model).items()]
    for name, value, depth in pending:
        if isinstance(value, OPAQUE) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Trainable):
            found[name] = value
        elif isinstance(value, np.ndarray):
            if depth == 1 and value.dtype.kind == "f" and not name.startswith("_"):
                warnings.warn(PLAIN_ARRAY.format(name), stacklevel=3)
        elif depth < MAX_DEPTH:
            pending += [(name + path, item, depth + 1) for path, item in _contents(value)]
    return found


def _contents(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [(f"[{key!r}]", item) for key, item in items] if len(value) <= MAX_ITEMS else []
    return [(f".{name}", item) for name, item in getattr(value, "__dict__", {}).items()]
