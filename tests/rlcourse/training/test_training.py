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
from rlcourse.autodiff.parameters import forward
from rlcourse.checks.loading import load_definitions
from rlcourse.experiments.animation import record
from rlcourse.experiments.environments import make_environment
from rlcourse.experiments.plots import moving_average
from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlcourse.experiments.task import Task
from rlcourse.training.expected_sarsa_settings import STUDY
from rlcourse.training.lander import MIRRORS, STATE_SCALES
from rlcourse.training.rollouts import Rollout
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
    assert Task(LANDER, 150).evaluate(Greedy(short_run.weights), [5, 6, 7]) == pytest.approx(expected)


def test_an_episode_becomes_a_moving_picture(short_run):
    gif, _ = record(short_run.policy, LANDER, step_limit=30)
    assert Image.open(io.BytesIO(gif)).n_frames > 5


def test_a_moving_average_starts_with_what_there_is():
    assert moving_average(np.array([2.0, 4, 9, 1]), 2).tolist() == [2, 3, 6.5, 5]


def test_an_interrupted_run_keeps_the_network_of_its_last_finished_episode(agent_class, capsys):
    seen = {}

    class Interrupted(agent_class):
        def agent_start(self, state):
            seen["trained"] = self.network.copy()
            seen.setdefault("untrained", seen["trained"])
            return super().agent_start(state)

        def agent_step(self, reward, state):
            if self.optimizer.num_updates == 200:
                seen["state"] = state[np.newaxis]
                raise KeyboardInterrupt
            return super().agent_step(reward, state)

    run = Run.from_bytes(run_experiment(LunarLanderEnvironment, Interrupted).to_bytes())
    assert "Interrupted" in capsys.readouterr().out
    assert 0 < run.steps[-1] < 3000 and len(run.returns) == len(run.steps)

    # The saved network takes the simulator's own states, and the agent's takes scaled ones.
    values = forward(run.weights, seen["state"] / STATE_SCALES[LANDER])
    assert np.allclose(values, seen["trained"].get_action_values(seen["state"]), atol=1e-3)
    assert not np.allclose(values, seen["untrained"].get_action_values(seen["state"]), atol=0.1)


def test_an_environment_of_ones_own_is_trained_in_as_it_is(agent_class):
    class Generous(LunarLanderEnvironment):
        def env_step(self, action):
            return super().env_step(action)._replace(reward=1.0)

    run = run_experiment(Generous, agent_class, replace(STUDY, action_repeat=1, episodes=2), progress=False)
    assert run.returns.cumsum().tolist() == run.steps.tolist()


@pytest.mark.parametrize(
    ("actions", "kind"),
    [([0, 2.0], "i"), ([np.int64(1), 0], "i"), ([1, 0.7], "f"), ([[1.0, 0.0], [0.5, -0.25]], "f")],
)
def test_the_buffer_and_a_rollout_keep_any_action_as_it_was(actions, kind):
    buffer = ReplayBuffer(2, 50, seed=0)
    for number, action in enumerate(actions):
        buffer.append([number], action, 0, False, [0])
    batch, wanted = buffer.sample(), np.array(actions)
    assert batch.actions.dtype.kind == kind
    assert batch.actions == pytest.approx(wanted[batch.states[:, 0].astype(int)])
    stored = Rollout.stack([(0, action, 0, 0, 0, False, False) for action in wanted]).actions
    assert (stored.tolist(), stored.dtype.kind) == (wanted.tolist(), kind)


def test_the_landers_mirror_image_flies_as_the_lander_does():
    mirror, pair = MIRRORS[LANDER], [make_environment(LANDER), make_environment(LANDER)]
    for sign, env in zip((1, -1), pair, strict=True):
        env.reset(seed=0)
        for body in (env.lander, *env.legs):
            body.linearVelocity, body.angularVelocity = (2 * sign, 0), 0
    for action in [1] * 8 + [2] * 8 + [3] * 3:
        state, image = pair[0].step(action)[0], pair[1].step(mirror.actions[action])[0]
    assert abs(state[[0, 2, 4, 5]]).min() > 0.05
    assert state @ mirror.states == pytest.approx(image, abs=0.06)  # The engines' noise is not mirrored.
