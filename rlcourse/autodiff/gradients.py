"""The gradient of a model's loss, and plain words for what goes wrong with it."""

import re
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.core import VJPNode, backward_pass
from autograd.tracer import getval, isbox, new_box, trace_stack
from numpy.typing import ArrayLike

from rlcourse.autodiff.parameters import Weights, networks

Gradients = dict[str, Weights]

KEEP_TO = "Keep to arithmetic, indexing and the common functions of `autograd.numpy`."
# A pattern in one of autograd's errors, and what it means.
TRAPS = {
    r"item assignment": "It cannot change part of an array. Compute a new array, with `np.where` or a mask.",
    r"__array_ufunc__": "`+=` and its kin write into a plain array, which loses the gradient. Write `x = x + y`.",
    r"float\(\) argument|must be real number|attribute '(item|tolist)'": (
        "`float()`, `.item()` and the `math` module make plain numbers, which have no gradient. Leave the"
        " value as it is, and use `np` functions on it."
    ),
    r"attribute 'copy'|VJP of copy ": "Leave out the copy: autograd never changes an array, so none is needed.",
    r"VJP of asarray ": "Leave out `np.asarray`: a network's output is an array already.",
    r"VJP of (take_along_axis|take|choose) |make_diagonal": (
        "To pick one entry from each row, index with two integer arrays: one of rows, one of columns."
    ),
    r"attribute 'dot'": "Write `a @ b` in the place of `a.dot(b)`.",
    r"setting an array element": (
        "A value that depends on the weights was put into a plain array, as in `out[i] = value`. Work on"
        " whole arrays, or collect the values in a list and call autograd's `np.array` on it."
    ),
    r"no callable (\w+) method": (
        r"Make a list an array with autograd's `np.array` before you call `np.\1` on it. And see that `np` is"
        " still autograd's: if you have imported plain NumPy, write `import autograd.numpy as np` instead."
    ),
    r"VJP of (\w+) ": rf"It does not know the derivative of `\1`. {KEEP_TO}",
}


class UnusableLoss(ValueError):
    """A loss from which no gradient can be had. The message says what to change."""


def stop_gradient(values: ArrayLike) -> np.ndarray:
    """Return the same numbers as constants: no gradient flows back through the result."""
    # `getval` alone would leave the items of a list, or of an array of objects, traced.
    if isinstance(values, np.ndarray) and values.dtype == object:
        values = values.tolist()
    constants: np.ndarray = getval(values if isbox(values) else anp.array(values))
    return constants


def _traced(array: np.ndarray, trace: int, gradient: dict[str, np.ndarray], key: str) -> Any:
    """The array as a leaf of autograd's graph. The backward pass leaves its gradient in `gradient[key]`.

    This costs a fraction of what `autograd.grad` does with a list of arrays.
    """
    leaf = VJPNode.new_root()
    leaf.vjp = lambda incoming: gradient.update({key: incoming}) or ()
    return new_box(array, trace, leaf)


def loss_gradients(model: Any, *args: Any, **kwargs: Any) -> Gradients:
    """Differentiate `model.loss_func(*args, **kwargs)` with respect to all the model's networks and parameters.

    The result maps the name of each to a gradient shaped like its `weights`. It is zero for one that the
    loss does not use, or uses only through `stop_gradient`.
    """
    named = networks(model)
    if not named:
        raise ValueError(
            f"{type(model).__name__} has no network to train. "
            "Keep each Perceptron in an attribute, as in self.model = Perceptron(...)."
        )
    originals = {name: network.weights for name, network in named.items()}
    gradients = {
        name: [{key: np.zeros(np.shape(array)) for key, array in layer.items()} for layer in weights]
        for name, weights in originals.items()
    }

    try:
        with trace_stack.new_trace() as trace:
            for name, network in named.items():
                network.weights = [
                    {key: _traced(array, trace, gradient, key) for key, array in layer.items()}
                    for layer, gradient in zip(originals[name], gradients[name], strict=True)
                ]
            loss = _checked(model.loss_func(*args, **kwargs))
        backward_pass(np.ones(np.shape(getval(loss))), loss._node)
        return gradients
    except UnusableLoss:
        raise
    except Exception as error:
        obscure = error
    finally:
        for name, network in named.items():
            network.weights = originals[name]
    # An error that plain arrays raise too is clearest as they raise it. Any other is autograd's.
    _require_one_number(model.loss_func(*args, **kwargs))
    raise UnusableLoss(_in_plain_words(obscure)).with_traceback(obscure.__traceback__)


def _in_plain_words(error: Exception) -> str:
    said = f"{type(error).__name__}: {error}"
    for pattern, advice in TRAPS.items():
        if match := re.search(pattern, said):
            return f"This works on plain arrays, but autograd cannot follow it. {match.expand(advice)}"
    return f"This works on plain arrays, but autograd cannot follow it ({said[:200]}). {KEEP_TO}"


def _require_one_number(value: Any) -> None:
    if not isinstance(value, int | float | np.number | np.ndarray):
        got = "None" if value is None else f"a {type(value).__name__}"
        raise UnusableLoss(f"loss_func must return one number, but it returned {got}.")
    if np.size(value) != 1:
        raise UnusableLoss(f"loss_func must return one number, not an array of shape {np.shape(value)}.")


def _checked(loss: Any) -> Any:
    """Pass on a loss that can be learned from; say what is wrong with any other."""
    value = getval(loss)
    _require_one_number(value)
    if not isbox(loss):
        raise UnusableLoss(
            "The loss does not depend on any network's weights, so nothing can be learned. "
            "Call the network inside loss_func, and stop the gradient only of what is constant."
        )
    if not np.isfinite(value):
        raise UnusableLoss(
            f"The loss is {value}. Look for the log of zero, an exp that overflows, "
            "or a step size that is too large."
        )
    return loss
