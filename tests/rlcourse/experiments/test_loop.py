"""Policies of every kind, through the one loop, a file and the scale."""

from dataclasses import dataclass, replace

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.autodiff.parameters import forward
from rlcourse.checks.cases import layers
from rlcourse.checks.declaration import TrainedResult
from rlcourse.errors import CourseError
from rlcourse.experiments.algorithm import Algorithm, Budget
from rlcourse.experiments.loop import train
from rlcourse.experiments.policies import Gaussian, Greedy, Sampled, Table, for_raw_states
from rlcourse.experiments.run import Run
from rlcourse.experiments.task import Metric, Task
from rlcourse.scoring.trained_results import assess
from rlcourse.training.lander import LANDER_ID, MIRRORS, STATE_SCALES

MIRROR = MIRRORS[LANDER_ID]
COST = Metric("cost", lambda episode: episode.info["cost"], sign=-1)


class Dial(gymnasium.Env):
    """One step, which pays the action's number and costs as much."""

    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(400)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, action, True, False, {"cost": action}


@dataclass(frozen=True)
class Script:
    steps: int
    actions: tuple[int, ...] = ()


def dialling(action):
    return Table(np.eye(400)[[action]])


def rounds(training):
    env = training.task.make(training.log)
    for action in training.settings.actions:
        yield dialling(action)
        env.reset()
        env.step(action)
    yield dialling(0)


DIAL = Algorithm("dial", (), rounds, Table, {"Dial": Script(1)})


def dialled(actions, task=None, **budget):
    algorithm = replace(DIAL, budget=lambda _: Budget(**budget))
    return train(algorithm, (), task or Task(Dial), Script(0, actions), progress=False)


@pytest.mark.parametrize(
    ("budget", "episodes"),
    [
        ({"steps": 3}, 3),
        ({"episodes": 2}, 2),
        ({"steps": 9, "episodes": 4}, 4),
        ({"steps": 9, "goal": 6, "goal_episodes": 2}, 4),
        ({"steps": 99}, 6),
    ],
)
def test_a_run_stops_at_the_first_limit_or_when_the_rounds_end(budget, episodes):
    assert dialled((7, 1, 4, 8, 2, 3), **budget).returns.tolist() == [7, 1, 4, 8, 2, 3][:episodes]


def test_goals_and_checkpoints_follow_the_metrics_direction():
    actions, costly = (7, 1, 4, 8, 2, 3), Task(Dial, metric=COST)
    assert dialled(actions, steps=6, checkpoints=3).policy.values.argmax() == 8
    assert dialled(actions, costly, steps=6, checkpoints=3).policy.values.argmax() == 1
    run = dialled(actions, costly, steps=6, goal=3, goal_episodes=2)
    assert (run.returns.tolist(), Run.from_bytes(run.to_bytes()).metric) == ([7, 1, 4], "cost")


def test_training_ends_with_the_first_policy_that_passes_a_trial(monkeypatch):
    monkeypatch.setattr("rlcourse.experiments.history.TRIAL_EVERY", 2)
    run = dialled((1, 9, 2, 9, 8, 3, 9, 9), steps=8, trial_goal=8)
    assert (run.returns.tolist(), run.policy.values.argmax()) == ([1, 9, 2, 9], 8)


def test_snapshots_are_shares_of_the_run_as_it_turned_out():
    run = dialled(tuple(range(400)), steps=10**6, goal=199, goal_episodes=1)
    assert [one.values.argmax() for one in run.snapshots.values()] == pytest.approx([6, 80], rel=0.1)


def scored(result, *policies):
    runs = (
        Run("", policy, np.ones(1), np.ones(1), algorithms=(result.algorithm.name,)) for policy in policies
    )
    return assess(result, [run.to_bytes() for run in runs], 0, 25)


@pytest.mark.parametrize(("mean", "points"), [(0, 0), (50, 0), (125, 12), (199, 24), (200, 25), (300, 25)])
def test_the_scale_is_a_straight_line_rounded_down(mean, points):
    assert scored(TrainedResult("r", "r", DIAL, Task(Dial), 2, 50, 200), dialling(mean)).score(25) == points


def test_where_less_is_better_the_lowest_copy_counts():
    verdict = scored(
        TrainedResult("r", "r", DIAL, Task(Dial, metric=COST), 2, 100, 0), *map(dialling, (90, 20, 300))
    )
    assert verdict.headline == "Your agent has a mean cost of 20 over 2 table episodes: 20 of 25 points."


def test_continuous_actions_reach_the_environment_as_they_are():
    policy = Gaussian(
        [{"W": np.zeros((3, 2)), "b": np.array([[np.arctanh(0.35), 9]])}], np.array([-2.0]), np.array([2.0])
    )
    env = gymnasium.make("Pendulum-v1")
    env.reset(seed=0)
    expected = sum(env.step(np.array([0.7]))[1] for _ in range(200))
    result = TrainedResult("r", "r", replace(DIAL, policy=Gaussian), Task("Pendulum-v1"), 1, -2000, -200)
    assert scored(result, policy).evaluation.mean == pytest.approx(expected, rel=1e-4)
    assert "does not fit" in scored(result, replace(policy, high=np.array([20.0]))).headline
    assert "does not hold a network" in scored(result, dialling(0)).headline


def test_a_fraction_is_never_taken_for_a_whole_action():
    with pytest.raises(ValueError, match=r"not 0\.7"):
        Task(Dial).make().step(0.7)


@given(st.integers(0, 2**32), st.sampled_from([Greedy, Sampled]), st.sampled_from([None, MIRROR]))
def test_a_saved_policy_acts_as_it_did(seed, kind, mirror):
    rng = np.random.default_rng(seed)
    policy, states = kind(layers(rng, [8, 5, 4]), mirror), rng.normal(size=(9, 8))
    saved = Run.from_bytes(Run("", policy, np.ones(1), np.ones(1)).to_bytes()).policy
    assert np.array_equal(*(one.act(states, np.random.default_rng(0)) for one in (policy, saved)))


@pytest.mark.parametrize("seed", range(3))
def test_a_policy_plays_the_bare_lander_as_its_network_played_the_mirrored_and_scaled_one(seed):
    weights, scale = layers(np.random.default_rng(seed), [8, 9, 4]), STATE_SCALES[LANDER_ID]
    task = Task(LANDER_ID, 80, state_scale=scale, mirror=MIRROR)
    env = task.make()
    state = env.reset(seed=seed)[0]
    while not env.log.values:
        state = env.step(forward(weights, state[np.newaxis]).argmax())[0]
    assert task.evaluate(Greedy(for_raw_states(weights, scale), MIRROR), [seed]) == pytest.approx(
        env.log.values
    )


@pytest.mark.parametrize(
    "part", [{"actions": np.array([0, 1, 2, 9])}, {"side": np.ones(3)}, {"actions": np.array(np.nan)}]
)
def test_a_forged_mirror_is_refused(part):
    forged = Greedy(layers(np.random.default_rng(0), [8, 4]), MIRROR._replace(**part))
    with pytest.raises(CourseError, match="does not fit"):
        Task(LANDER_ID).evaluate(
            Run.from_bytes(Run("", forged, np.ones(1), np.ones(1)).to_bytes()).policy, [0]
        )
