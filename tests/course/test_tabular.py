"""The solutions of 00, against the lesson's worked examples and against exact values from linear algebra."""

from dataclasses import replace
from itertools import product

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlcourse import draw_grid
from rlcourse.assignments.tabular.planning import as_model, random_outcomes
from rlcourse.checks.loading import load_definitions
from rlcourse.errors import CourseError
from rlcourse.experiments.grids import Layout, greedy_route
from rlcourse.experiments.plots import drawing
from tests.support.courses import private_of

START = 36


@pytest.fixture(scope="module")
def code():
    private = private_of("00_tabular")
    return load_definitions(
        [
            replace(cell, demonstration=False) if "def shaky" in cell.source else cell
            for cell in private.source.cells
        ]
    )


@pytest.fixture
def cliff():
    env = gymnasium.make("CliffWalking-v1", max_episode_steps=200)
    env.reset(seed=0)
    return env


def matrices(model):
    """Expected rewards (S, A), and the chance of going on to each state (S, A, S)."""
    rewards = np.zeros((len(model), len(model[0])))
    moves = np.zeros((*rewards.shape, len(model)))
    for state, action in np.ndindex(rewards.shape):
        for probability, after, reward, terminated in model[state][action]:
            rewards[state, action] += probability * reward
            moves[state, action, after] += probability * (not terminated)
    return rewards, moves


def exact_values(model, policy, discount):
    """Bellman's equations for one policy are linear, so they can be solved outright."""
    rewards, moves = matrices(model)
    system = np.eye(len(model)) - discount * np.einsum("sa,sat->st", policy, moves)
    return np.linalg.solve(system, (policy * rewards).sum(axis=1))


def policy_iteration(model, discount, epsilon=0.0):
    """The action values of the best epsilon-greedy policy."""
    rewards, moves = matrices(model)
    actions = rewards.shape[1]
    policy = np.full(rewards.shape, 1 / actions)
    for _ in range(20):
        q = rewards + discount * moves @ exact_values(model, policy, discount)
        policy = epsilon / actions + (1 - epsilon) * np.eye(actions)[q.argmax(axis=1)]
    return q


def learned(code, env, target, episodes, step_size, epsilon):
    q, rng = np.zeros((48, 4)), np.random.default_rng(0)
    for _ in range(episodes):
        code["learn_episode"](env, q, code[target], step_size, 1.0, epsilon, rng)
    return q


def test_the_worked_examples_are_right(code):
    gamble = {0: {0: [(0.8, 0, -1, False), (0.2, 0, 5, True)]}}
    assert_allclose(code["lookahead"](gamble, np.array([10.0]), 0.9), [[7.4]])
    quit_or_stay = {0: {0: [(1, 0, 2.5, True)], 1: [(1, 0, 2, False)]}}
    assert_allclose(code["value_iteration"](quit_or_stay, 0.5, tolerance=0.5), [3.625])
    assert_allclose(code["value_iteration"](quit_or_stay, 0.5), [4])
    assert_allclose(code["epsilon_greedy"](np.array([5, 5, 2, 0]), 0.2), [0.45, 0.45, 0.05, 0.05])
    q = np.array([[-4.0, 1.0]])
    code["move_towards"](q, 0, 0, -10, 0.5)
    assert q.tolist() == [[-7, 1]]
    for name, target in {"q_learning": 3.5, "sarsa": 0.8, "expected_sarsa": 2.96}.items():
        targets = [code[f"{name}_target"](-1, np.array([1, 5, 2, 0]), 2, end, 0.9, 0.2) for end in (0, 1)]
        assert_allclose(targets, [target, -1])


@given(st.integers(0, 2**32), st.floats(0, 0.9))
def test_value_iteration_finds_the_best_of_all_policies(code, seed, discount):
    model = as_model(random_outcomes(np.random.default_rng(seed), 3, 2, 2))
    policies = [np.eye(2)[list(choices)] for choices in product(range(2), repeat=3)]
    best = np.max([exact_values(model, policy, discount) for policy in policies], axis=0)
    assert_allclose(code["value_iteration"](model, discount), best, atol=1e-6)


@pytest.mark.parametrize(("env_id", "discount"), [("CliffWalking-v1", 1.0), ("FrozenLake-v1", 0.99)])
def test_value_iteration_agrees_with_policy_iteration(code, env_id, discount):
    model = gymnasium.make(env_id).unwrapped.P
    q = code["lookahead"](model, code["value_iteration"](model, discount), discount)
    assert_allclose(q, policy_iteration(model, discount), atol=1e-6)


def test_the_shaky_world_gives_the_values_of_the_best_exploring_policy(code, cliff):
    model = cliff.unwrapped.P
    q = code["lookahead"](model, code["value_iteration"](code["shaky"](model, 0.1), 1.0), 1.0)
    assert_allclose(q, policy_iteration(model, 1.0, epsilon=0.1), atol=1e-6)


def test_q_learning_reaches_the_optimal_values_while_acting_at_random(code, cliff):
    q = learned(code, cliff, "q_learning_target", 300, step_size=1.0, epsilon=1.0)
    assert_allclose(q[: START + 1], policy_iteration(cliff.unwrapped.P, 1.0)[: START + 1], atol=1e-6)


def test_expected_sarsa_reaches_the_values_of_the_best_exploring_policy(code, cliff):
    cliff.unwrapped.initial_state_distrib = (np.arange(48) <= START) / (START + 1)  # To see every square.
    q = learned(code, cliff, "expected_sarsa_target", 1000, step_size=1.0, epsilon=0.4)
    exact = policy_iteration(cliff.unwrapped.P, 1.0, epsilon=0.4)
    assert_allclose(q[: START + 1], exact[: START + 1], rtol=0.01)


def test_those_values_are_where_sarsa_stands_still_on_average(code, cliff):
    model = cliff.unwrapped.P
    exact = policy_iteration(model, 0.9, epsilon=0.1)
    for state, action in np.ndindex(exact.shape):
        ((_, after, reward, terminated),) = model[state][action]
        targets = [code["sarsa_target"](reward, exact[after], b, terminated, 0.9, 0.1) for b in range(4)]
        assert code["epsilon_greedy"](exact[after], 0.1) @ targets == pytest.approx(exact[state, action])


def test_the_drawn_route_follows_the_edge_and_stops_if_it_goes_in_circles(cliff):
    best = policy_iteration(cliff.unwrapped.P, 1.0)
    assert greedy_route(cliff, Layout.of(cliff), best) == [START, *range(24, 36), 47]
    assert greedy_route(cliff, Layout.of(cliff), np.zeros((48, 4))) == [START, 24, 12, 0, 0]


def test_a_world_that_is_no_grid_is_refused():
    with drawing() as (_, axes), pytest.raises(CourseError, match="not CartPole"):
        draw_grid(axes, gymnasium.make("CartPole-v1"))
