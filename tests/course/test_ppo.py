"""The solutions of 05, against things other than themselves: a peer, hand-worked cases and closed forms."""

import json
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from autograd import grad
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlcourse.autodiff import loss_gradients
from rlcourse.autodiff.parameters import forward
from rlcourse.checks.loading import load_definitions
from rlcourse.commands.train import train_notebook
from rlcourse.errors import CourseError
from rlcourse.experiments.run import Run
from rlcourse.experiments.task import EpisodeLog
from rlcourse.training.ppo import train_ppo
from rlcourse.training.ppo_settings import CARTPOLE, LANDER, PPOSettings
from rlcourse.training.rollouts import Batch, Rollout, make_environments
from rlgrader.demo.submissions import solved, write_submission
from rlgrader.edits import Convention
from tests.support.courses import private_of
from tests.support.work import edited, failures, grade_cells

NAME = "05_ppo"
PEER = json.loads((Path(__file__).parent / "ppo_peer" / "numbers.json").read_text("utf-8"))
BRIEF = replace(CARTPOLE, steps=600, num_envs=4, rollout_steps=25, epochs=1)
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def code():
    return load_definitions(private_of(NAME).source.cells)


@pytest.fixture
def train(code):
    return partial(train_ppo, code["PPO"], code["train_round"], progress=False)


def give_weights(agent, networks):
    for name, layers in networks.items():
        getattr(agent, name).set_weights([{key: np.array(one[key]) for key in "Wb"} for one in layers])
    return agent


def peers_agent(code):
    return give_weights(code["PPO"](4, 2, PPOSettings(**PEER["settings"])), PEER["before"])


def flat(weights):
    return np.concatenate([np.ravel(layer[key]) for layer in weights for key in "Wb"])


def test_the_peers_numbers_hold_both_endings_and_both_sides_of_the_clip():
    assert np.any(PEER["rollout"]["terminated"]) and np.any(PEER["rollout"]["truncated"])
    assert 0.2 < PEER["logged"]["clip_fraction"] < 0.8


def test_advantages_and_returns_are_those_of_stable_baselines3(code):
    agent, rollout = peers_agent(code), Rollout(**PEER["rollout"])
    values, next_values = (
        forward(agent.critic.weights, states)[..., 0] for states in (rollout.states, rollout.next_states)
    )
    endings, fading = (rollout.terminated, rollout.truncated), (agent.settings.gamma, agent.settings.lam)
    assert_allclose(
        code["gae"](rollout.rewards, values, next_values, *endings, *fading), PEER["advantages"], atol=1e-5
    )
    assert_allclose(agent.make_batch(rollout).returns, np.ravel(PEER["returns"]), atol=1e-5)


def test_the_loss_and_its_gradients_are_those_of_stable_baselines3(code):
    agent = peers_agent(code)
    batch = agent.make_batch(Rollout(**PEER["rollout"]))
    # torch's standard deviation divides by B - 1.
    batch = batch._replace(advantages=batch.advantages / batch.advantages.std(ddof=1))
    give_weights(agent, PEER["after"])
    assert agent.loss_func(batch) == pytest.approx(PEER["logged"]["loss"], abs=1e-5)
    entropies = code["entropy"](agent.actor(batch.states))
    assert -entropies.mean() == pytest.approx(PEER["logged"]["entropy_loss"], abs=1e-5)
    for name, gradient in loss_gradients(agent, batch).items():
        assert_allclose(flat(gradient), flat(PEER["gradients"][name]), atol=1e-5)


def test_the_lessons_worked_examples(code):
    assert code["log_softmax"](np.array([[1000.0, 1000, 0]])).round(2).tolist() == [[-0.69, -0.69, -1000.69]]
    assert code["entropy"](np.log([[0.5, 0.5], [0.9, 0.1], [1, 1e-300]])).round(2).tolist() == [0.69, 0.33, 0]
    table = np.array([[1, 2, 4, 0, 0], [3, 4, 6, 0, 1], [0, 1, 2, 0, 0], [-2, 2, 8, 1, 0]]).T[..., None]
    assert code["gae"](*table[:3], *table[3:].astype(bool), 0.5, 0.5).ravel().tolist() == [1.5, 2, -1, -4]
    objective = partial(
        code["clipped_objective"],
        old_log_probs=np.zeros(4),
        advantages=np.array([2, 2, -2, -2]),
        clip_range=0.2,
    )
    log_ratios = np.log([1.5, 0.5, 1.5, 0.5])
    assert objective(log_ratios) == pytest.approx(-0.3)
    assert_allclose(grad(objective)(log_ratios), [0, 1 / 4, -3 / 4, 0])


@given(seeds, st.floats(0, 1), st.floats(0, 1))
def test_gae_is_the_weighted_mean_of_the_n_step_advantages(code, seed, gamma, lam):
    rng = np.random.default_rng(seed)
    rewards, values, finals = rng.normal(size=(3, 7, 2))
    terminated, truncated = rng.random((2, 7, 2)) < 0.2
    next_values = np.where(terminated | truncated, finals, np.vstack([values[1:], finals[-1:]]))
    advantages = code["gae"](rewards, values, next_values, terminated, truncated, gamma, lam)
    for start, env in np.ndindex(7, 2):
        earned = target = 0
        for n, t in enumerate(range(start, 7)):
            earned += gamma**n * rewards[t, env]
            last = terminated[t, env] or truncated[t, env] or t == 6
            rest = 0 if terminated[t, env] else gamma ** (n + 1) * next_values[t, env]
            target += lam**n * (1 if last else 1 - lam) * (earned + rest)
            if last:
                break
        assert advantages[start, env] == pytest.approx(target - values[start, env], abs=1e-9)


def test_actions_follow_the_policy(code):
    policy = [0.1, 0.6, 0.3]
    agent = code["PPO"](1, 3, PPOSettings(), 0)
    give_weights(agent, {"actor": [{"W": np.zeros((1, 3)), "b": np.log([policy]) + 7}]})
    actions, log_probs = agent.act(np.zeros((40_000, 1)))
    assert_allclose(np.bincount(actions) / len(actions), policy, atol=0.01)
    assert_allclose(np.exp(log_probs), np.take(policy, actions))


def test_each_collected_step_obeys_cartpoles_physics_across_resets(code):
    envs = make_environments("CartPole-v1", replace(BRIEF, step_limit=15))
    agent, states = code["PPO"](4, 2, BRIEF, 0), envs.reset(seed=0)[0]
    rollout, _ = code["collect"](envs, agent.act, states, 40)
    assert rollout.terminated.any() and rollout.truncated.any()
    simulator = gymnasium.make("CartPole-v1").unwrapped
    for place in np.ndindex(rollout.actions.shape):
        simulator.reset()
        simulator.state = rollout.states[place]
        next_state, _, terminated, *_ = simulator.step(rollout.actions[place])
        assert_allclose(rollout.next_states[place], next_state, atol=1e-5)
        assert rollout.terminated[place] == terminated


def test_a_new_agents_loss_has_its_closed_form(code):
    agent = code["PPO"](2, 4, PPOSettings(value_weight=0.5, entropy_weight=0.1), 0)
    uniform = np.full(2, -math.log(4))  # With zero states and biases, the logits and values are 0.
    batch = Batch(np.zeros((2, 2)), np.array([0, 3]), uniform, np.array([1.0, 2]), np.array([1.0, 3]))
    assert agent.loss_func(batch) == pytest.approx(-1.5 + 0.5 * 5 - 0.1 * math.log(4))


@pytest.mark.parametrize(
    ("exercise", "edits", "advice"),
    [
        ("log_softmax", {"max(axis=1, keepdims=True)": "max(axis=1)"}, "must be (B, 1)"),
        ("collect", {"final_obs": "final_observation"}, 'It is "final_obs" now'),
        ("make_batch", {"merged(rollout.states))": "rollout.states)"}, "Merge time and environment"),
        ("clipped_objective", {"np.minimum": "min"}, "entry by entry"),
        (
            "clipped_objective",
            {"np.mean(": "float(np.mean(", "advantages))": "advantages)))"},
            "plain numbers",
        ),
        ("ppo_loss", {"batch.actions]": "self.act(batch.states)[0]]"}, "draws new actions"),
        ("update", {"permutation(count)": "shuffle(np.arange(count))"}, "returns None"),
    ],
)
def test_a_slip_that_raises_an_error_is_explained(grader_for, exercise, edits, advice):
    failed = failures(grade_cells(grader_for(NAME), edited(exercise, edits, NAME)))
    assert list(failed) == [exercise]
    assert advice in failed[exercise]


def test_the_log_counts_true_rewards_and_steps_however_actions_are_held():
    log, settings = EpisodeLog(), replace(BRIEF, num_envs=1, action_repeat=3, step_limit=4, reward_scale=0.5)
    envs = make_environments("CartPole-v1", settings, log)
    envs.reset(seed=0)
    steps = [envs.step(np.array([0])) for _ in range(4)]
    assert [(step[1][0], step[3][0]) for step in steps] == [(1.5, False), (0.5, True)] * 2
    assert log == EpisodeLog(8, [4, 4], [4, 8])


def test_a_seed_repeats_a_run(train):
    first, again, other = (flat(train("CartPole-v1", BRIEF, seed).weights) for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_the_saved_actor_takes_unscaled_states(code):
    seen = []

    def watched(agent, envs, states):
        seen[:] = agent, code["train_round"](agent, envs, states), envs.envs[0].task.state_scale
        return seen[1]

    saved = train_ppo(code["PPO"], watched, "LunarLander-v3", replace(LANDER, steps=1), progress=False)
    agent, states, scale = seen
    assert len(set(scale)) > 1
    assert_allclose(forward(saved.weights, states / scale), agent.actor(states), atol=1e-5)


def test_an_interrupt_keeps_what_was_learned(code):
    agents = []

    def interrupted(agent, envs, states):
        if agents:
            raise KeyboardInterrupt
        agents.append(agent)
        return code["train_round"](agent, envs, states)

    kept = train_ppo(code["PPO"], interrupted, "CartPole-v1", BRIEF, progress=False)
    assert flat(kept.weights).tolist() == flat(agents[0].actor.weights).tolist()
    assert 0 < len(kept.returns) == len(Run.from_bytes(kept.to_bytes()).steps)


def test_a_run_stops_at_its_goal(train):
    assert 30 <= len(train("CartPole-v1", replace(BRIEF, steps=9000, goal=5)).returns) < 45


def test_a_round_that_does_not_play_is_refused(code):
    with pytest.raises(CourseError, match="took no step"):
        train_ppo(code["PPO"], lambda agent, envs, states: states, "CartPole-v1", BRIEF, progress=False)


@pytest.mark.parametrize(
    ("task", "complaint"), [("Pendulum-v1", "continuous"), ("LunarLander-v2", "retired")]
)
def test_an_environment_that_will_not_do_is_refused(train, task, complaint):
    with pytest.raises(CourseError, match=complaint):
        train(task, BRIEF)


class Guess(gymnasium.Env):
    """One step, which pays for naming the state's sign."""

    observation_space, action_space = gymnasium.spaces.Box(-1, 1, (1,)), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = self.np_random.choice([-1.0, 1.0], 1)
        return self.state, {}

    def step(self, action):
        return self.state, float(action == (self.state[0] > 0)), True, False, {}


def test_it_learns_in_an_environment_that_is_not_registered(train):
    learned = train(Guess, replace(BRIEF, steps=1500, epochs=4))
    assert forward(learned.weights, np.array([[-1.0], [1]])).argmax(axis=1).tolist() == [0, 1]
    assert learned.returns[-100:].mean() > 0.8


@pytest.mark.parametrize(
    ("env_id", "graded"),
    [(None, ["ppo_cartpole.npz"]), ("LunarLander-v3", ["ppo_lander.npz"]), ("Acrobot-v1", [])],
)
@pytest.mark.slow
def test_the_command_keeps_a_run_as_the_result_for_its_environment(tmp_path, monkeypatch, env_id, graded):
    # The benchmark measures whole runs. Here the notebook itself cuts them short.
    brief = Convention("update", "", {"agent.update(agent.make_batch(rollout))": "raise KeyboardInterrupt"})
    notebook = write_submission(tmp_path, NAME, solved(private_of(NAME), brief))
    monkeypatch.setattr("rlcourse.commands.train.illustrate", lambda run, folder: None)
    train_notebook("ppo", env_id, 0, (), notebook, anyway=False)
    assert [path.name for path in (tmp_path / "results").glob("*.npz")] == graded
    (saved,) = (tmp_path / "results" / "runs").glob("*/run.npz")
    assert Run.from_bytes(saved.read_bytes()).env_id == (env_id or "CartPole-v1")
