"""The solutions of 03, against things other than themselves: hand-worked cases, a closed form, real CartPole."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlcourse.autodiff import RMSProp, loss_gradients
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.models import model_with, table, table_gradient, table_states
from rlcourse.experiments.environments import make_environment
from tests.support.courses import private_of


@pytest.fixture(scope="module")
def code():
    return load_definitions(private_of("03_dqn").source.cells)


def model_and_batch(code, live, following, actions, rewards, done):
    live, following = np.array(live, float), np.array(following, float)
    model = model_with(code, "DeepQModel", model=table(live, live), target_model=table(following, following))
    states, next_states = np.split(table_states(2 * len(live)), 2)
    return model, (states, np.array(actions), np.array(rewards), next_states, np.array(done))


def test_the_loss_gives_the_lessons_worked_example(code):
    model, batch = model_and_batch(code, [[2, 5], [3, 2]], [[4, 6], [8, 7]], [0, 1], [1, 1], [False, True])
    gradients = loss_gradients(model, batch, 0.5)
    assert model.loss_func(batch, 0.5) == 2.5
    assert table_gradient(gradients, "model").tolist() == [[-2, 0], [0, 1], [0, 0], [0, 0]]
    assert not table_gradient(gradients, "target_model").any()


@given(st.integers(0, 2**32), st.integers(1, 6), st.floats(0, 1))
def test_the_loss_of_a_batch_is_the_mean_of_those_of_its_transitions(code, seed, size, discount):
    rng = np.random.default_rng(seed)
    live, following = rng.normal(size=(2, size, 3))
    columns = live, following, rng.integers(3, size=size), rng.normal(size=size), rng.random(size) < 0.5
    model, batch = model_and_batch(code, *columns)
    errors = [
        q[a] - r - (0 if done else discount * max(after))
        for q, after, a, r, done in zip(*columns, strict=True)
    ]
    assert model.loss_func(batch, discount) == pytest.approx(np.mean(np.square(errors)))


def test_the_values_of_the_lessons_tiny_problem_reach_their_closed_form(code):
    model, here = code["DeepQModel"](1, 2, seed=0), np.ones((2, 1))
    model.optimizer = RMSProp(0.01, epsilon=1)
    batch, steps = (here, np.array([0, 1]), np.array([1.0, 3.0]), here, np.array([False, True])), []
    for _ in range(24):
        for _ in range(40):
            model.optimizer.apply_gradients(model, loss_gradients(model, batch, 0.8))
        model.target_model = model.model.copy()
        steps.append(model.call(here)[0])
    assert_allclose([step[0] for step in steps[:3]], [1, 3.4, 3.72], atol=0.1)
    assert_allclose(steps[-1], [1 / (1 - 0.8), 3], atol=0.03)


def test_on_real_cartpole_only_a_fall_is_stored_as_done(code):
    env, model, memory = (
        make_environment("CartPole-v1", max_episode_steps=15),
        code["DeepQModel"](4, 2, seed=0),
        None,
    )
    env.reset(seed=0)
    totals = []
    for _ in range(12):
        total, memory = code["train"](env, model, memory, epsilon=1)
        totals.append(total)
    assert min(totals) < max(totals) == 15
    assert len(memory) == 64 + sum(totals)
    assert [row[4] for row in memory] == [abs(row[3][2]) > np.radians(12) for row in memory]
