"""The solutions of 04, against things other than themselves: hand-worked cases and exact expectations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlcourse.autodiff import loss_gradients
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.models import model_with, table, table_gradient, table_states
from tests.support.courses import private_of
from tests.support.work import edited, failures, grade_cells

NAME = "04_reinforce"
LOGITS = np.log([[0.5, 0.5], [0.2, 0.8]])
EPISODE = table_states(2), np.array([0, 1]), np.array([2.0, 1.0])


@pytest.fixture(scope="module")
def code():
    private = private_of(NAME)
    return load_definitions(private.source.cells)


def test_returns_give_the_lessons_worked_example(code):
    assert_allclose(code["discount"]([1, 3, 5]), [8.8705, 7.95, 5])


@given(st.integers(1, 300), st.floats(0, 0.999))
def test_returns_of_constant_rewards_are_geometric_sums(code, steps, factor):
    left = np.arange(steps, 0, -1)
    assert_allclose(code["discount"]([1] * steps, factor), (1 - factor**left) / (1 - factor))


def test_the_plain_loss_gives_the_lessons_worked_example(code):
    model = model_with(code, "Reinforce", actor=table(LOGITS))
    assert model.loss_func(*EPISODE) == pytest.approx(1.609, abs=1e-3)
    assert_allclose(table_gradient(loss_gradients(model, *EPISODE), "actor"), [[-1, 1], [0.2, -0.2]])


@pytest.mark.parametrize(
    ("edits", "slopes"), [({}, [-2, 4]), ({"stop_gradient(advantages)": "advantages"}, [-2.69, 3.78])]
)
def test_the_baseline_loss_gives_the_lessons_worked_example(edits, slopes):
    code = load_definitions(edited("baseline_loss", edits, NAME))
    model = model_with(code, "ReinforceWithBaseline", actor=table(LOGITS), critic=table(np.array([[1], [3]])))
    assert model.loss_func(*EPISODE) == pytest.approx(5.247, abs=1e-3)
    assert_allclose(table_gradient(loss_gradients(model, *EPISODE), "critic")[:, 0], slopes, atol=0.005)


@given(st.integers(0, 2**32), st.sampled_from(["Reinforce", "ReinforceWithBaseline"]))
def test_on_average_the_gradient_is_that_of_the_expected_return_whatever_the_baseline(code, seed, name):
    rng = np.random.default_rng(seed)
    logits, prizes = rng.normal(size=(2, 3))

    def policy(logits):
        return np.exp(logits) / np.exp(logits).sum()

    nudged = [(policy(logits + nudge) - policy(logits - nudge)) @ prizes / 2e-6 for nudge in 1e-6 * np.eye(3)]
    model = model_with(code, name, actor=table(logits[None]), critic=table(rng.normal(0, 5, (1, 1))))
    gradients = [loss_gradients(model, table_states(1), np.array([a]), prizes[[a]]) for a in range(3)]
    average = policy(logits) @ np.vstack([table_gradient(one, "actor") for one in gradients])
    assert_allclose(-average, nudged, atol=1e-6)


def test_a_loss_that_counts_on_a_column_of_values_does_not_pay_for_a_bug_in_them(grader_for):
    edits = {
        "self.critic(states)[:, 0]": "np.maximum(self.critic(states), 0)",
        "- self.value_function(states)": "- self.value_function(states)[:, 0]",
    }
    marks = grade_cells(grader_for(NAME), edited("baseline_model", edits, NAME))
    assert list(failures(marks)) == ["baseline_model"]
