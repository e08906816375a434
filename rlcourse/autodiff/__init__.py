"""Networks, gradients and an optimiser, for the lessons in which you write only the loss.

A *model* is any object that keeps `Perceptron`s or `Parameter`s in its attributes, and has a `loss_func` method.
One step of learning is::

    gradients = loss_gradients(model, batch)  # of model.loss_func(batch)
    model.optimizer.apply_gradients(model, gradients)

autograd does the differentiation, so write the loss with `import autograd.numpy as np`.
"""

from rlcourse.autodiff.gradients import Gradients, UnusableLoss, loss_gradients, stop_gradient
from rlcourse.autodiff.optimizers import RMSProp
from rlcourse.autodiff.parameters import Parameter, Perceptron, networks

__all__ = [
    "Gradients",
    "Parameter",
    "Perceptron",
    "RMSProp",
    "UnusableLoss",
    "loss_gradients",
    "networks",
    "stop_gradient",
]
