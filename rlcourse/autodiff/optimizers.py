"""Moving a model's weights against their gradients."""

import re
from collections.abc import Mapping

import numpy as np

from rlcourse.autodiff.gradients import Gradients
from rlcourse.autodiff.parameters import Weights, networks


class RMSProp:
    """Gradient descent that divides each weight's step by the recent size of its gradient.

    `step_size` is one number, or one for each of the model's attributes, as in `{"actor": 0.003, "critic": 0.01}`.
    It may be changed between steps. The optimiser remembers past gradients: make it once.
    """

    def __init__(
        self, step_size: float | Mapping[str, float], decay: float = 0.99, epsilon: float = 1e-8
    ) -> None:
        self.step_size = step_size
        self.decay = decay
        self.epsilon = epsilon
        self.steps = 0
        self.mean_squares: dict[str, np.ndarray] = {}

    def apply_gradients(self, model: object, gradients: Gradients) -> None:
        """Move the model's networks and parameters one step against `gradients`, which lowers the loss."""
        named = vars(model) if gradients.keys() <= vars(model).keys() else networks(model)
        # A plain average until there is enough past to forget. Decaying from zero instead would
        # make the first step ten times too long, and a policy may never recover from that.
        share = max(1 - self.decay, 1 / (self.steps + 1))
        for name, layers in gradients.items():
            weights = named[name].weights
            arrays = [new[key] for old, new in zip(weights, layers, strict=True) for key in old]
            flat = np.concatenate(arrays, None)
            if name in self.mean_squares or flat.any():  # A target network has never had a gradient.
                mean_square = (1 - share) * self.mean_squares.get(name, 0.0) + share * np.square(flat)
                self.mean_squares[name] = mean_square
                step = self._step_size_of(name) * (flat / (np.sqrt(mean_square) + self.epsilon))
                named[name].weights = _moved(weights, step)
        self.steps += 1

    def _step_size_of(self, name: str) -> float:
        if not isinstance(self.step_size, Mapping):
            return self.step_size
        for key in (name, re.split(r"[.\[]", name)[0]):
            if key in self.step_size:
                return self.step_size[key]
        raise ValueError(f"step_size has entries for {list(self.step_size)} but not {name!r}.")


def _moved(weights: Weights, step: np.ndarray) -> Weights:
    """The weights minus a flat step, in new arrays, so that whoever holds the old weights still has them."""
    moved, end = [dict(layer) for layer in weights], 0
    for layer in moved:
        for key, array in layer.items():
            start, end = end, end + array.size
            layer[key] = array - step[start:end].reshape(array.shape)
    return moved
