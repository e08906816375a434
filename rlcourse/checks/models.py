"""Building blocks for the drivers of models that are trained through `rlcourse.autodiff`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
from autograd.tracer import isbox

from rlcourse.autodiff import Gradients, Perceptron, RMSProp, loss_gradients
from rlcourse.autodiff.parameters import Weights
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import by_layer, layers, numbers
from rlcourse.checks.declaration import Case

# Batch size, then layer sizes. Where they all differ, no mixed-up axis can go unnoticed.
SHAPES = [(1, 2, 3, 2), (2, 4, 5, 3), (3, 3, 3, 3), (5, 2, 7, 4), (7, 5, 6, 4, 3)]
SPARE_ROWS = 2  # So that a table's states are not as wide as its batch is long.
ADVICE = {
    r"must return one number, but it returned None": "Is a `return` missing?",
    r"must return one number, not an array": "Reduce every term of the loss over the batch before you add them.",
    r"could not be broadcast|shape mismatch": (
        "Print the shape of each part: there should be one number for each transition, so (B,) throughout."
    ),
    r"out of bounds for axis 0": (
        "`values[actions]` picks whole rows. To pick one entry from each row, index with two arrays."
    ),
    r"numpy boolean (negative|subtract)|truth value of an array": (
        "An array of booleans works with neither `if`, `not` nor a bare minus sign. In arithmetic with a number"
        " it counts as ones and zeros, and `np.where` chooses entry by entry."
    ),
    r"object is not callable": "A model is called through its method: `model.call(states)`.",
}


def perceptron(weights: Weights) -> Perceptron:
    network = Perceptron([1, 1], seed=0)
    network.set_weights(weights)
    return network


def table(*parts: np.ndarray) -> Weights:
    """A network that acts as a lookup table, so that a failing case can print it. Its inputs are `table_states`."""
    values = np.vstack([*parts, np.zeros((SPARE_ROWS, parts[0].shape[1]))])
    identity = {"W": np.eye(len(values)), "b": np.zeros((1, len(values)))}
    return [identity, {"W": values, "b": np.zeros((1, values.shape[1]))}]


def table_states(rows: int) -> np.ndarray:
    return np.eye(rows, rows + SPARE_ROWS)


def table_gradient(gradients: Gradients, name: str) -> np.ndarray:
    """The gradient with respect to each output of a `table`."""
    return gradients[name][-1]["W"][:-SPARE_ROWS]


def output_bias(network: Perceptron) -> Any:
    return network.weights[-1]["b"]


def model_state(**networks: Weights) -> dict[str, Any]:
    """The attributes that the lesson specifies for a model with these networks. The first has an output per action."""
    built = {name: perceptron(weights) for name, weights in networks.items()}
    sizes = next(iter(built.values())).layer_sizes
    given = {"state_size": sizes[0], "num_actions": sizes[-1], "rng": np.random.default_rng(0)}
    return {**given, **built, "optimizer": RMSProp(0.01)}


def model_with(answers: Answers, name: str, **networks: Weights) -> Any:
    """The student's model, holding copies of these weights."""
    state = model_state(**networks)
    return answers.instance(name, state["state_size"], state["num_actions"], **state)


def network_cases(rng: np.random.Generator) -> Iterator[Case]:
    for batch, *sizes in SHAPES:
        yield {
            "state_size": sizes[0],
            "num_actions": sizes[-1],
            "states": numbers(rng, batch, sizes[0]),
            "weights": layers(rng, sizes),
            "probe": numbers(rng, batch, sizes[-1]),
        }


def ends_of(model: Any, name: str) -> Any:
    """A network's numbers of inputs and outputs. The student is free to choose the hidden sizes."""
    network = getattr(model, name, None)
    if not isinstance(network, Perceptron):
        return "no such attribute" if network is None else f"a {type(network).__name__}, not a Perceptron"
    return [network.layer_sizes[0], network.layer_sizes[-1]]


def has_optimizer(model: Any) -> bool:
    return callable(getattr(getattr(model, "optimizer", None), "apply_gradients", None))


def gradient_through(model: Any, name: str, compute: Callable[[], Any], probe: np.ndarray) -> Any:
    """The gradient of `compute() * probe` for the first layer of network `name`. It shows whether gradients flow."""
    if np.size(compute()) != probe.size:
        return "not tried"

    def probed() -> Any:
        values = compute()
        # The second term is zero, and keeps the loss usable when no gradient comes through the first.
        return (values.reshape(probe.shape) * probe).sum() + 0 * getattr(model, name).weights[0]["b"].sum()

    model.loss_func = probed
    return loss_gradients(model)[name][0]["W"]


def loss_and_gradients(model: Any, *arguments: Any) -> tuple[Any, Gradients]:
    """Each call gets its own copy of the arguments."""
    gradients = loss_gradients(model, *deepcopy(arguments))
    return np.squeeze(model.loss_func(*deepcopy(arguments))), gradients


def gradient_outputs(gradients: Gradients, name: str) -> dict[str, Any]:
    return by_layer(f"gradient of self.{name}.weights", gradients[name])


def telling_optimizer() -> RMSProp:
    """An optimiser whose large epsilon makes a step show the gradient's size, and not only its sign."""
    return RMSProp(0.3, epsilon=1.0)


def record_updates(
    model: Any, name: str, as_arrays: Callable[..., Any], also: Sequence[str] = ()
) -> list[Any]:
    """Give the model a loss that ignores its arguments, and return the list in which they are recorded.

    What is learned then depends neither on chance nor on the student's loss, which is another exercise.
    It moves the output biases of the network `name`, and of those in `also`.
    `as_arrays` takes the loss's arguments, and returns them in the form that the lesson specifies.
    """
    calls: list[Any] = []
    own = getattr(model, "loss_func", None)

    def loss_func(*arguments: Any, **options: Any) -> Any:
        biases = [output_bias(getattr(model, one)) for one in (name, *also)]
        loss = sum((bias * (bias + 1)).sum() for bias in biases)
        if isbox(loss):  # An extra call, to print the loss perhaps, is no update.
            calls.append(as_arrays(*arguments, **options))
        if len(calls) == 1 and own and works(lambda: own(*deepcopy(calls[0]))):
            # The student's loss works on arrays. If it fails on what their loop passes, such as lists, real
            # training would stop. Raise that on plain weights too, or `loss_gradients` would blame autograd.
            own(*deepcopy(arguments), **deepcopy(options))
        return loss

    model.loss_func = loss_func
    return calls


def works(attempt: Callable[[], Any]) -> bool:
    with suppress(Exception):
        attempt()
        return True
    return False
