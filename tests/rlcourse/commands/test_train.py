"""`rlcourse train`, and the loop behind it. Plans are cut short: benchmarks/learning.py measures learning."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from rlcourse import train_model
from rlcourse.checks.loading import load_definitions
from rlcourse.commands.cli import main
from rlcourse.experiments.run import Run
from rlcourse.experiments.sweeps.results import Sweep
from rlcourse.training import plans
from rlgrader.demo.submissions import solved, write_submission
from tests.support.courses import COURSE, FIRST, private_of, run
from tests.support.work import edited

DQN, REINFORCE = "03_dqn", "04_reinforce"


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    short = ["--set", "steps=400", "--set", "step_limit=100"]
    return lambda *arguments: CliRunner().invoke(main, ["train", *arguments, *short], catch_exceptions=False)


def solve(folder, name):
    return write_submission(folder, name, solved(private_of(name)))


@pytest.mark.parametrize(
    ("algorithm", "name", "file"),
    [
        ("DEEP_Q", DQN, "dqn"),
        ("REINFORCE", REINFORCE, "reinforce"),
        ("REINFORCE_BASELINE", REINFORCE, "baseline"),
    ],
)
def test_it_saves_the_plot_the_animation_and_the_result(train, tmp_path, algorithm, name, file):
    results = solve(tmp_path / "my wörk" / name, name).parent / "results"
    done = train(algorithm)
    assert done.exit_code == 0 and "100%" in done.output and "now your graded result" in done.output
    (folder,) = (results / "runs").iterdir()
    assert (folder / "run.npz").read_bytes() == (results / f"{file}.npz").read_bytes()
    assert Image.open(folder / "curve.png").width > 500
    assert Image.open(folder / "episode.gif").n_frames > 1


def test_a_run_elsewhere_leaves_the_graded_result_alone(train, tmp_path):
    solve(tmp_path, DQN)
    assert "a random agent -" in train("dqn", "--env", "LunarLander-v3").output
    (saved,) = tmp_path.glob("results/**/*.npz")
    assert Run.from_bytes(saved.read_bytes()).weights[0]["W"].shape[0] == 8


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["dqn", "--env", "LunarLander-v2"], "LunarLander-v3"),
        (["dqn", "--env", "Cartpole-v1"], "Did you mean: `CartPole`"),
        (["dqn", "--env", "not an id"], "There is no environment"),
        (["reinforce", "--env", "Pendulum-v1"], "continuous actions"),
        (["expected-sarsa", "--env", "FrozenLake-v1"], "flat row of numbers"),
        (["sarsa"], "choose from expected-sarsa, dqn, reinforce, reinforce-baseline"),
        (["dqn", "--env", "absent:Pole-v0"], "No module named 'absent'"),
        (["dqn", "--set", "alpha=1"], "no setting called 'alpha': choose from hidden_sizes"),
        (["dqn", "--set", "hidden_sizes=64"], "takes values of the type tuple[int, ...]"),
        (["dqn", "--set", "hidden_sizes=64,64"], "put a tuple in brackets"),
        (["dqn", "--set", "step_size=fast"], "Cannot read 'step_size=fast'"),
        (["dqn", "--set", "checkpoints=0"], "must be above 0"),
        (["dqn", "--set", "steps=9"], "given twice"),
        (["dqn"], "There is no 03_dqn notebook"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_way_on(train, tmp_path, arguments, advice):
    done = train(*arguments)
    assert done.exit_code == 1 and advice in done.output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("algorithm", "name"), [("dqn", DQN), ("expected-sarsa", FIRST)])
def test_unfinished_code_is_refused_even_with_anyway(train, tmp_path, algorithm, name):
    write_submission(tmp_path, name, COURSE.assignment(name).release.cells)
    done = train(algorithm, "--anyway")
    assert done.exit_code == 1 and "Not finished yet" in done.output and "Finish them" in done.output


def test_a_mistake_is_named_and_trains_only_as_a_side_experiment(train, tmp_path):
    write_submission(
        tmp_path, REINFORCE, edited("baseline_loss", {"advantages**2": "0.5 * advantages**2"}, REINFORCE)
    )
    refused = train("reinforce-baseline")
    assert refused.exit_code == 1 and "half the critic's term" in refused.output
    assert "side experiment" in train("reinforce-baseline", "--anyway").output
    assert not list(tmp_path.glob("results/*.npz"))


@pytest.fixture(scope="module")
def code():
    return load_definitions(private_of(REINFORCE).source.cells)


def test_a_seed_decides_the_run(code):
    plan = replace(plans.REINFORCE, steps=300)
    first, again, other = (
        train_model(code["Reinforce"], code["train"], plan, s).to_bytes() for s in (1, 1, 2)
    )
    assert first == again != other


def test_an_interrupted_run_keeps_its_finished_episodes(code):
    def impatient(env, model, memory, epsilon):
        if model.optimizer.steps == 5:
            raise KeyboardInterrupt
        return code["train"](env, model)

    kept = train_model(code["Reinforce"], impatient, plans.REINFORCE)
    assert len(kept.returns) == 5 and np.array_equal(kept.steps, kept.returns.cumsum())


MY_ENV = """
import gymnasium
from gymnasium.envs.classic_control import CartPoleEnv

class MyPole(CartPoleEnv):
    def step(self, action):
        state, _, *rest = super().step(action)
        return state, PAY, *rest

PAY = 2.0
gymnasium.register("MyPole-v0", MyPole, max_episode_steps=50)
"""


@pytest.mark.slow
def test_settings_and_an_environment_in_this_folder_are_trained_and_swept(tmp_path):
    solve(tmp_path, DQN)
    (tmp_path / "myenv.py").write_text(MY_ENV)
    common = ["dqn", "--env", "myenv:MyPole-v0"]
    run("rlcourse", "train", *common, "--set", "steps=200", "--set", "hidden_sizes=(8,4)", cwd=tmp_path)
    trained = Run.from_bytes(next(tmp_path.rglob("run.npz")).read_bytes())
    assert (trained.env_id, [layer["W"].shape[1] for layer in trained.weights]) == ("MyPole-v0", [8, 4, 2])
    assert trained.returns[-1] == 2 * np.diff(trained.steps)[-1]

    for pay in ("2.0", "-2.0"):
        (tmp_path / "myenv.py").write_text(MY_ENV.replace("2.0", pay))
        run("rlcourse", "sweep", *common, "--vary", "steps=100", "--runs", "1", cwd=tmp_path)
    before, after = (
        Sweep.read(tmp_path / f"results/sweeps/{name}/sweep.npz").returns for name in ("dqn", "dqn-2")
    )
    assert before.min() > 0 > after.max()
