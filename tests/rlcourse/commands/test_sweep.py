from dataclasses import replace

import numpy as np
import pytest

from rlcourse import DEFAULT, LunarLanderEnvironment, Sweep, run_experiment, sweep
from rlcourse.checks.loading import load_definitions
from rlcourse.commands.saved_work import parse_settings
from rlcourse.errors import CourseError
from rlcourse.experiments.sweeps.running import trainer
from rlcourse.experiments.task import Task
from rlgrader.demo.submissions import write_submission
from tests.support.courses import COURSE, FIRST, private_of, run
from tests.support.work import edited

COMMAND = [
    "rlcourse",
    "sweep",
    "expected-sarsa",
    "--vary",
    "step_size=0.01,1e30",
    "--vary",
    "episodes=12",
    "--runs",
    "2",
    "--workers",
    "1",
]


@pytest.mark.slow
def test_it_sweeps_the_saved_notebook_and_reuses_runs_until_an_answer_changes(tmp_path):
    def saved_runs():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/sweeps/*/*-[01].npz")}

    cells = edited("softmax", {})
    write_submission(tmp_path, FIRST, cells)
    printed = run(*COMMAND, cwd=tmp_path)
    agent = load_definitions(cells)["Agent"]
    settings = replace(DEFAULT, step_size=0.01, episodes=12)
    here = [run_experiment(LunarLanderEnvironment, agent, settings, seed).returns for seed in (0, 1)]
    found = Sweep.read(next(tmp_path.rglob("sweep.npz")))
    assert np.allclose(found.returns[0, 0], here)
    assert f"{np.mean(here):.1f}" in printed and "0 of 2" in printed and "2 of 2" in printed
    assert not (tmp_path / "results" / "lander.npz").exists()

    first = saved_runs()
    run(*COMMAND, cwd=tmp_path)
    assert saved_runs() == first and len(first) == 4
    write_submission(tmp_path, FIRST, edited("softmax", {"shifted / tau": "shifted * (1 / tau)"}))
    run(*COMMAND, cwd=tmp_path)
    assert len(saved_runs()) == 8


def test_an_unknown_setting_is_refused_with_the_known_ones(tmp_path):
    write_submission(tmp_path, FIRST, edited("softmax", {}))
    printed = run(*COMMAND, "--vary", "alpha=1", cwd=tmp_path, succeeds=False)
    assert "no setting called 'alpha': choose from num_hidden_units" in printed and "Traceback" not in printed


def test_values_are_python_literals():
    grid = parse_settings(["tau = 1, 1e-3,", "final_tau=None", "hidden_sizes=(8,),(8,4)"])
    assert grid == {"tau": [1, 0.001], "final_tau": [None], "hidden_sizes": [(8,), (8, 4)]}


@pytest.mark.parametrize("varied", [["tau"], ["tau="], ["tau=hot"], ["tau=1;2"], ["tau=1", "tau=2"]])
def test_unreadable_values_are_refused(varied):
    with pytest.raises(CourseError, match="tau"):
        parse_settings(varied)


ALGORITHMS = {
    one.name: (owner, one) for owner in COURSE.assignments() for one in owner.declaration.algorithms
}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_algorithm_can_be_swept(name, tmp_path):
    assignment, algorithm = ALGORITHMS[name]
    answers = load_definitions(private_of(assignment.name).source.cells)
    env_id = algorithm.default_env_id
    train = trainer(
        algorithm,
        [answers[one] for one in algorithm.definitions],
        Task(env_id),
        algorithm.settings_for(env_id),
    )
    found = sweep(train, {"steps": [600]}, [3], workers=1, folder=tmp_path)
    assert np.array_equal(found.returns[0, 0], train(3, steps=600).returns)
    assert train(3, steps=600).steps[-1] < 5000
