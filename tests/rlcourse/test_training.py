"""The replay buffer, the environment and the experiment loop."""

import io
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rlcourse import DEFAULT, LunarLanderEnvironment, ReplayBuffer, run_experiment
from rlcourse.checks.declaration import TrainedResult
from rlcourse.checks.verdict import Play, Verdict
from rlcourse.scoring.loading import load_definitions
from rlcourse.training.animation import record
from rlcourse.training.evaluation import greedy_returns
from rlcourse.training.plots import moving_average
from rlcourse.training.results import Run
from tests.support.habits import PRIVATE

LANDER = "LunarLander-v3"
SHORT = replace(DEFAULT, steps=2000)


@pytest.fixture(scope="module")
def agent_class():
    return load_definitions(PRIVATE.source.cells)["Agent"]


@pytest.fixture(scope="module")
def short_run(agent_class):
    return run_experiment(LunarLanderEnvironment, agent_class, SHORT, progress=False)


@given(st.integers(1, 9), st.integers(1, 25))
def test_the_buffer_samples_whole_transitions_from_all_of_the_newest(size, appended):
    buffer, state = ReplayBuffer(size, 400, seed=0), np.zeros(2)
    for number in range(appended):
        state[:] = number  # The same array each time: the buffer must copy it.
        buffer.append(state, number, number, number % 2, None if number % 2 else state + 1)
    states, actions, rewards, terminals, next_states = buffer.sample()
    assert buffer.size() == min(size, appended)
    assert set(actions) == set(range(appended)[-size:])
    assert (states[:, 0] == actions).all() and (rewards == actions).all() and (terminals == actions % 2).all()
    assert (next_states[:, 0] == (actions + 1) * (1 - terminals)).all()


def test_a_held_action_is_gymnasiums_steps_added_up():
    ours, theirs = LunarLanderEnvironment(), gymnasium.make(LANDER)
    ours.env_init({"seed": 3, "action_repeat": 4, "step_limit": 8})
    theirs.reset(seed=3)
    assert np.array_equal(ours.env_start(), theirs.reset()[0])
    for action, truncated in ((2, False), (1, True)):
        steps, transition = [theirs.step(action) for _ in range(4)], ours.env_step(action)
        assert transition.reward == pytest.approx(sum(step[1] for step in steps))
        assert np.array_equal(transition.state, steps[-1][0])
        assert (transition.terminated, transition.truncated) == (False, truncated)


def test_a_seed_fixes_a_run(agent_class, short_run):
    same, other = (
        run_experiment(LunarLanderEnvironment, agent_class, SHORT, seed, progress=False) for seed in (0, 1)
    )
    assert np.array_equal(same.weights[0]["W"], short_run.weights[0]["W"])
    assert not np.array_equal(other.returns[:5], short_run.returns[:5])


def test_an_interrupted_run_keeps_what_was_learned(agent_class, capsys):
    seen = {}

    class Interrupted(agent_class):
        def agent_step(self, reward, state):
            seen.setdefault("untrained", self.network.copy())
            if self.optimizer.num_updates == 200:
                seen.update(trained=self.network, state=state)
                raise KeyboardInterrupt
            return super().agent_step(reward, state)

    run = Run.from_bytes(run_experiment(LunarLanderEnvironment, Interrupted).to_bytes())
    assert "Interrupted" in capsys.readouterr().out
    assert 0 < run.steps[-1] < 2000 and len(run.returns) == len(run.steps)

    # The saved network takes the simulator's own states, and the agent's takes scaled ones.
    environment = LunarLanderEnvironment()
    environment.env_init({"scale_states": True})
    saved, state = seen["trained"].copy(), seen["state"][np.newaxis]
    saved.set_weights(run.weights)
    values = saved.get_action_values(state / environment.state_scale)
    assert np.allclose(values, seen["trained"].get_action_values(state), atol=1e-3)
    assert not np.allclose(values, seen["untrained"].get_action_values(state), atol=1)


def test_grading_plays_what_a_plain_gymnasium_loop_plays(short_run):
    (first, second), expected = short_run.weights, []
    for seed in (5, 6, 7):
        environment = gymnasium.make(LANDER, max_episode_steps=150)
        state, total, ended = environment.reset(seed=seed)[0], 0, False
        while not ended:
            values = np.maximum(state @ first["W"] + first["b"], 0) @ second["W"] + second["b"]
            state, reward, terminated, truncated, _ = environment.step(int(values.argmax()))
            total, ended = total + reward, terminated or truncated
        expected.append(total)
    assert greedy_returns(short_run.weights, LANDER, [5, 6, 7], 150) == pytest.approx(expected)


def test_an_episode_becomes_a_moving_picture(short_run):
    gif, _ = record(short_run.weights, LANDER, step_limit=30)
    assert Image.open(io.BytesIO(gif)).n_frames > 5


@pytest.mark.parametrize(("mean", "points"), [(-50, 0), (0, 0), (75, 12), (149.9, 24), (150, 25), (300, 25)])
def test_the_scale_is_a_straight_line_rounded_down(mean, points):
    play = Play(TrainedResult("results", "lander", LANDER, 25, 500, 0, 150), mean, 25)
    assert Verdict("low return", play=play).score(25) == points


def test_a_moving_average_starts_with_what_there_is():
    assert moving_average(np.array([2.0, 4, 9, 1]), 2).tolist() == [2, 3, 6.5, 5]
