import re
import subprocess
import sys
from copy import deepcopy
from types import SimpleNamespace

import autograd.numpy as anp
import numpy as np
import pytest

from rlcourse.autodiff import (
    Parameter,
    Perceptron,
    RMSProp,
    UnusableLoss,
    loss_gradients,
    networks,
    stop_gradient,
)
from rlcourse.checks.cases import unchanged


class Model:
    def __init__(self, loss, seed=0):
        rng = np.random.default_rng(seed)
        self.first = Perceptron([3, 5, 4, 2], rng)
        self.second = Perceptron([2, 1], rng)
        for layer in self.first.weights:
            layer["b"] += rng.normal(size=layer["b"].shape)
        self._inputs = rng.normal(size=(6, 3))
        self.loss_func = lambda: loss(self)


def chained(model):
    return anp.sum(model.second(model.first(model._inputs)) ** 2)


def is_zero(gradient):
    return not any(array.any() for layer in gradient for array in layer.values())


@pytest.mark.parametrize("seed", range(3))
def test_gradients_match_finite_differences(seed):
    model = Model(chained, seed)
    gradients = loss_gradients(model)
    for name, network in networks(model).items():
        for layer, gradient in zip(network.weights, gradients[name], strict=True):
            for key, array in layer.items():
                for index in np.ndindex(array.shape):
                    before = model.loss_func()
                    array[index] += 1e-7
                    slope = (model.loss_func() - before) / 1e-7
                    array[index] -= 1e-7
                    assert gradient[key][index] == pytest.approx(slope, rel=1e-3, abs=1e-8)


@pytest.mark.parametrize("form", [lambda x: x, list, tuple, np.asarray, lambda x: [list(row) for row in x]])
def test_stop_gradient_stops_arrays_and_lists(form):
    model = Model(lambda m: anp.sum(m.second(stop_gradient(form(m.first(m._inputs))))))
    gradients = loss_gradients(model)
    assert is_zero(gradients["first"])
    assert not is_zero(gradients["second"])


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda m: None, "returned None"),
        (lambda m: m.first(m._inputs), r"shape \(6, 2\)"),
        (lambda m: (chained(m), chained(m)), "a tuple"),
        (lambda m: [chained(m)], "one number"),
        (lambda m: stop_gradient(chained(m)), "does not depend"),
        (lambda m: chained(m) * np.inf, "loss is inf"),
        (lambda m: m.first(m._inputs.T), r"\(B, 3\)"),
    ],
)
def test_a_bad_loss_is_explained_and_leaves_the_weights_alone(loss, message):
    model = Model(loss)
    before = model.first.weights
    with pytest.raises(ValueError, match=message):
        loss_gradients(model)
    assert model.first.weights is before


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("q[0, 0] = 1", "Compute a new array"),
        ("out = anp.zeros(6); out[0] = q[0, 0]", "put into a plain array"),
        ("out = anp.zeros(6); out += q[:, 0]", "x = x + y"),
        ("float(q.sum())", "plain numbers"),
        ("q.sum().item()", "plain numbers"),
        ("q.copy()", "Leave out the copy"),
        ("q = anp.copy(q)", "Leave out the copy"),
        ("q = anp.asarray(q)", "Leave out `np.asarray`"),
        ("q = anp.take_along_axis(q, anp.zeros((6, 1), int), 1)", "two integer arrays"),
        ("q = q.diagonal()", "two integer arrays"),
        ("q.dot(anp.ones(2))", "a @ b"),
        ("anp.exp([q[0, 0], q[1, 0]])", "`np.exp`"),
        ("q = anp.average(q)", "derivative of `average`"),
        ("q.nbytes", "no attribute 'nbytes'"),
    ],
)
def test_what_autograd_cannot_follow_is_said_in_plain_words(code, advice):
    def loss(model):
        names = {"anp": anp, "q": model.first(model._inputs)}
        exec(code, names)
        return anp.sum(names["q"])

    with pytest.raises(UnusableLoss, match=f"autograd cannot follow.*{re.escape(advice)}"):
        loss_gradients(Model(loss))


def test_an_ordinary_error_is_not_blamed_on_autograd():
    with pytest.raises(IndexError):
        loss_gradients(Model(lambda m: m.first(m._inputs)[0, 9]))


def test_a_network_with_two_names_is_trained_once():
    model = Model(chained)
    model.alias = model.first
    assert list(loss_gradients(model)) == ["first", "second"]


def test_rmsprop_by_hand():
    model = Model(chained)
    optimizer = RMSProp({"second": 0.1}, decay=0.5)
    frozen = model.second.copy()
    for gradient in (3.0, -4.0, 1.0):
        layer = {"W": np.zeros((2, 1)), "b": np.full((1, 1), gradient)}
        optimizer.apply_gradients(model, {"second": [layer]})
    expected = -0.1 * (3 / 3 - 4 / 12.5**0.5 + 1 / 6.75**0.5)
    assert model.second.weights[0]["b"].item() == pytest.approx(expected)
    assert np.array_equal(model.second.weights[0]["W"], frozen.weights[0]["W"])
    assert frozen.weights[0]["b"].item() == 0


def test_importing_the_course_does_not_import_autograd():
    subprocess.run(
        [sys.executable, "-c", "import sys, rlcourse; assert 'autograd' not in sys.modules"], check=True
    )


class Nested:
    def __init__(self):
        self.critics = [Perceptron([2, 1], seed) for seed in (0, 1)]
        self.heads = {"mean": SimpleNamespace(network=Perceptron([2, 1], 2), scale=Parameter([[1.0, 2.0]]))}
        self.temperature = Parameter(0.5)
        self.heads["mean"].owner, self._inputs = self, np.array([[1.0, -2.0]])

    def loss_func(self):
        head = self.heads["mean"]
        outputs = [network(self._inputs * head.scale.value) for network in (*self.critics, head.network)]
        return anp.sum((sum(outputs) + self.temperature.value - 3) ** 2)


def test_parameters_are_trained_wherever_the_model_keeps_them(recwarn):
    model, optimizer = Nested(), RMSProp({"critics": 0.01, "heads": 0.01, "temperature": 0.1})
    before, loss = deepcopy(networks(model)), model.loss_func()
    gradients = loss_gradients(model)
    assert gradients["temperature"][0]["value"] == pytest.approx(-2 * loss**0.5)
    optimizer.apply_gradients(model, gradients)
    names = ["temperature", "critics[0]", "critics[1]", "heads['mean'].network", "heads['mean'].scale"]
    assert list(gradients) == names and model.temperature.value == pytest.approx(0.6)
    assert not any(unchanged(before[name].weights, networks(model)[name].weights) for name in names)
    assert model.loss_func() < loss and not recwarn


def test_a_plain_array_stays_a_constant_and_is_pointed_out():
    model = Model(chained)
    model.log_std = np.zeros(2)
    with pytest.warns(UserWarning, match="`log_std` is a plain array.*make it a Parameter"):
        assert list(loss_gradients(model)) == ["first", "second"]


def test_a_network_that_is_trained_needs_a_step_size():
    model = Model(chained)
    with pytest.raises(ValueError, match="but not 'second'"):
        RMSProp({"first": 0.1}).apply_gradients(model, loss_gradients(model))
