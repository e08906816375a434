"""The solutions of 01, against things other than themselves: hand-worked cases, finite differences, closed forms."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlcourse import BaseEnvironment, RLGlue, Settings
from rlcourse.checks.loading import load_definitions
from rlcourse.training.glue import Transition
from tests.support.courses import FIRST, private_of

ADAM = {"step_size": 0.1, "beta_m": 0.9, "beta_v": 0.999, "epsilon": 1e-8}
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def code():
    return load_definitions(private_of(FIRST).source.cells)


def network_of(code, *arrays):
    w0, b0, w1, b1 = (np.array(array, float) for array in arrays)
    network = code["ActionValueNetwork"](
        {"state_dim": len(w0), "num_hidden_units": len(w1), "num_actions": b1.size}
    )
    network.set_weights([{"W": w0, "b": b0.reshape(1, -1)}, {"W": w1, "b": b1.reshape(1, -1)}])
    return network


def constant_network(code, values):
    return network_of(code, [[0]], [0], np.zeros((1, len(values))), values)


def flat(weights):
    return np.concatenate([layer[key].ravel() for layer in weights for key in "Wb"])


def test_the_passes_give_the_lessons_worked_example(code):
    network, s = (
        network_of(code, [[1, -1], [1, 0]], [0, 0.5], [[2, -1], [4, 1]], [0, 1]),
        np.array([[1.0, 2]]),
    )
    assert network.get_action_values(s).tolist() == [[6, -2]]
    assert flat(network.get_TD_update(s, np.array([[0.5, 0]]))).tolist() == [
        1,
        0,
        2,
        0,
        1,
        0,
        1.5,
        0,
        0,
        0,
        0.5,
        0,
    ]


@pytest.mark.parametrize(("rows", "columns"), [(8, 128), (128, 4), (3, 3)])
def test_initial_weights_are_orthonormal(code, rows, columns):
    matrix = code["ActionValueNetwork"].init_saxe(rows, columns, np.random.default_rng(0))
    assert matrix.shape == (rows, columns)
    assert_allclose(np.linalg.svd(matrix, compute_uv=False), 1, rtol=1e-5)


@given(seeds, st.integers(1, 5))
def test_one_update_goes_down_the_finite_difference_slope_of_the_squared_td_error(code, seed, batch):
    rng = np.random.default_rng(seed)
    live, frozen = (
        network_of(code, *(rng.normal(size=shape) for shape in [(3, 4), 4, (4, 2), 2])) for _ in "ab"
    )
    states, next_states = rng.normal(size=(2, batch, 3))
    actions, terminals, rewards = (
        rng.integers(2, size=batch),
        rng.integers(2, size=batch),
        rng.normal(size=batch),
    )

    def loss():
        errors = code["get_td_error"](
            states, next_states, actions, rewards, 0.7, terminals, live, frozen, 0.5
        )
        return np.mean(errors**2) / 2

    slopes = []
    for array in (layer[key] for layer in live.weights for key in "Wb"):
        for index in np.ndindex(array.shape):
            array[index] += 1e-7
            above = loss()
            array[index] -= 1e-7
            slopes.append((above - loss()) / 1e-7)

    class Recorder:
        def update_weights(self, weights, direction):
            self.direction = direction
            return weights

    recorder = Recorder()
    code["optimize_network"](
        (states, actions, rewards, terminals, next_states), 0.7, recorder, live, frozen, 0.5
    )
    assert_allclose(flat(recorder.direction), -np.array(slopes), atol=1e-4)


@given(st.lists(st.floats(-50, 50).filter(lambda g: abs(g) > 0.01), min_size=1, max_size=6))
def test_adam_steps_by_the_ratio_of_two_weighted_means(code, gradients):
    adam, weights, expected = (
        code["Adam"]([1, 1], ADAM),
        [{"W": np.zeros((1, 1)), "b": np.zeros((1, 1))}],
        0.0,
    )
    for count, gradient in enumerate(gradients, 1):
        weights = adam.update_weights(weights, [{key: np.full((1, 1), gradient) for key in "Wb"}])
        seen, ages = np.array(gradients[:count]), np.arange(count)[::-1]
        expected += (
            0.1 * np.average(seen, weights=0.9**ages) / np.average(seen**2, weights=0.999**ages) ** 0.5
        )
        assert_allclose(flat(weights), expected, atol=1e-6)


def test_softmax_gives_the_lessons_worked_example(code):
    assert_allclose(code["softmax"](np.array([[1.0, 2, 4]])), [[0.042, 0.114, 0.844]], atol=5e-4)
    assert_allclose(code["softmax"](np.array([[1.0, 2, 4]]), 10), [[0.29, 0.32, 0.39]], atol=5e-3)


@given(st.floats(-1000, 1000), st.floats(-30, 30), st.floats(0.001, 100))
def test_softmax_of_two_actions_is_the_logistic_function(code, level, gap, tau):
    probabilities = code["softmax"](np.array([[level + gap * tau, level], [0, 0]]), tau)
    assert_allclose(
        probabilities, [[1 / (1 + math.exp(-gap)), 1 / (1 + math.exp(gap))], [0.5, 0.5]], atol=1e-7
    )


def test_the_td_error_gives_the_lessons_worked_example(code):
    live, frozen, states = (
        constant_network(code, [0, 3, 0]),
        constant_network(code, [1, 2, 4]),
        np.zeros((2, 1)),
    )
    errors = code["get_td_error"](
        states, states, np.ones(2, int), np.ones(2), 0.9, np.array([0, 1]), live, frozen, 1
    )
    assert_allclose(errors, [1.28, -2], atol=5e-3)


class Corridor(BaseEnvironment):
    """Three rooms and one action, paying 1 a step. The last room either ends the episode, or loops until cut off."""

    def env_init(self, env_info):
        self.endless = env_info["endless"]

    def env_start(self):
        self.time = 0
        return np.eye(3)[0]

    def env_step(self, action):
        self.time += 1
        return Transition(
            1.0, np.eye(3)[min(self.time, 2)], self.time == 3 and not self.endless, self.time == 3
        )


@pytest.mark.parametrize(("endless", "values"), [(False, [1.75, 1.5, 1]), (True, [2, 2, 2])])
def test_the_agent_learns_a_geometric_series_and_bootstraps_through_truncation(code, endless, values):
    glue = RLGlue(Corridor, code["Agent"])
    glue.rl_init(
        Settings(16, gamma=0.5, minibatch_sz=16, steps=900, action_repeat=1).agent_config(3, 1, 0),
        {"endless": endless},
    )
    assert [glue.rl_episode() for _ in range(300)] == [3] * 300
    assert_allclose(glue.agent.network.get_action_values(np.eye(3))[:, 0], values, atol=0.01)
