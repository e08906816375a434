import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest

from rlcourse import DEFAULT, LunarLanderEnvironment, Sweep, run_experiment, sweep
from rlcourse.checks.loading import load_definitions
from rlcourse.errors import CourseError
from tests.support.courses import FIRST, private_of


def notebook(code, **names):
    """Globals as a kernel has them: no worker can import what is defined here."""
    namespace = {"__name__": "__main__", "np": np, **names}
    exec(code, namespace)
    return namespace


@pytest.fixture
def run(tmp_path):
    def run(train, grid, seeds, folder="saved", **options):
        return sweep(train, grid, seeds, folder=tmp_path / folder, progress=False, **options)

    return run


@pytest.fixture
def lander():
    agent = load_definitions(private_of(FIRST).source.cells)["Agent"]
    code = """
def train(seed, **changes):
    return run_experiment(environment, Agent, replace(settings, **changes), seed, progress=False)
"""
    names = {"run_experiment": run_experiment, "environment": LunarLanderEnvironment, "replace": replace}
    return notebook(code, Agent=agent, settings=replace(DEFAULT, episodes=8, minibatch_sz=16), **names)[
        "train"
    ]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_lander_learns_the_same_with_any_number_of_workers_and_with_none(run, lander):
    one, three = (run(lander, {"tau": [0.5, 2]}, [4, 9], f"with {n}", workers=n) for n in (1, 3))
    here = [[lander(seed, tau=tau).returns for seed in (4, 9)] for tau in (0.5, 2)]
    assert np.array_equal(one.returns, here) and np.array_equal(three.returns, here)


def test_a_diverged_lander_is_marked_and_the_others_finish(run, lander):
    found = run(lander, {"step_size": [1e30, 0.01]}, range(2))
    assert found.diverged.tolist() == [[True, True], [False, False]]
    assert np.isfinite(found.returns[1]).all()


def test_an_error_that_an_overflow_caused_is_divergence(run):
    code = """
def train(size, seed):
    weights = np.exp([size, 1.0])
    return [np.random.default_rng(seed).choice(2, p=weights / weights.sum()), 5]
"""
    found = run(notebook(code)["train"], {"size": [1000, 1]}, [0])
    assert found.diverged.tolist() == [[True], [False]]
    assert np.isnan(found.returns[0]).all() and found.returns[1, 0, 1] == 5


def test_axes_follow_the_grid_and_short_runs_are_padded(run):
    train = notebook("def train(a, b, seed): return [a, b, seed][: 2 + seed % 2]")["train"]
    found = run(train, {"b": np.array([1, 2, 3]), "a": [10, 20]}, [7, 8])
    assert found.returns.shape == (3, 2, 2, 3)
    np.testing.assert_equal(found.returns[2, 0], [[10, 3, 7], [10, 3, np.nan]])


def test_no_run_sees_what_an_earlier_one_did_to_globals(run):
    code = """
calls = []
class Agent:
    made = 0
def train(seed):
    calls.append(seed)
    Agent.made += 1
    return [len(calls), Agent.made, np.random.random()]
"""
    found = run(notebook(code)["train"], {}, range(5), workers=1)
    assert found.returns.tolist() == [[1, 1, np.random.RandomState(seed).random()] for seed in range(5)]


def test_saved_runs_are_used_until_the_code_changes(run):
    code = """
import time
def reward(): return 1
class Agent:
    def act(self): return reward()
def train(x, seed): return [Agent().act(), time.time()]
"""
    kernel = notebook(code)
    first = run(kernel["train"], {"x": [1]}, [0], workers=1).returns[0, 0]
    larger = run(notebook(code)["train"], {"x": [2, 1]}, [1, 0]).returns
    assert larger[1, 1].tolist() == first.tolist() and len(np.unique(larger[..., 1])) == 4
    exec("def reward(): return 2", kernel)
    assert run(kernel["train"], {"x": [1]}, [0], workers=1).returns[0, 0, 0] == 2


def test_an_edited_module_is_not_run_from_an_old_worker(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    train = notebook("def train(seed):\n    import my_rewards\n    return [my_rewards.REWARD]")["train"]
    for reward in (1, 22):
        (tmp_path / "my_rewards.py").write_text(f"REWARD = {reward}")
        assert run(train, {}, [0]).returns.item() == reward


def test_a_damaged_run_is_made_again(run, tmp_path):
    train = notebook("def train(seed): return [seed]")["train"]
    run(train, {}, [3])
    (saved,) = tmp_path.rglob("*.npz")
    saved.write_bytes(saved.read_bytes()[:100])
    assert run(train, {}, [3]).returns.item() == 3


def test_an_interrupted_sweep_goes_on_and_keeps_no_half_run(tmp_path):
    (tmp_path / "study.py").write_text("""
import time
from pathlib import Path
import rlcourse

def train(seed):
    with open("started", "a") as log:
        print(seed, file=log)
    try:
        while seed == 2 and not Path("go on").exists():
            time.sleep(0.01)
    except KeyboardInterrupt:  # As run_experiment does.
        return [-1]
    return [seed]

print(rlcourse.sweep(train, {}, range(4), workers=1).returns.tolist())
""")
    command, started = [sys.executable, "study.py"], tmp_path / "started"
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL) as first:
        wait_for(lambda: len(list(tmp_path.rglob("*.npz"))) == 2 and "2" in started.read_text())
        os.killpg(first.pid, signal.SIGINT)
    (tmp_path / "go on").touch()
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert "[[0.0], [1.0], [2.0], [3.0]]" in printed and "4/4" in printed
    assert started.read_text().split() == ["0", "1", "2", "2", "3"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return [typo]", "The run with x=1, seed=0 stopped with NameError"),
        ("return None", "must return a run, or a list of returns, and not None"),
        ("return [lock]", "cannot be sent to another process"),
        ("import os; os._exit(1)", "A worker process died"),
    ],
)
def test_a_bug_stops_the_sweep_and_is_explained(run, body, message):
    with pytest.raises(CourseError, match=message):
        run(notebook(f"def train(x, seed): {body}", lock=threading.Lock())["train"], {"x": [1]}, [0])


@pytest.mark.parametrize(
    ("grid", "seeds", "message"),
    [
        ({"tau": 0.5}, [0], r"such as \[0.5\]"),
        ({"tau": []}, [0], "no values"),
        ({}, 5, r"such as range\(5\)"),
        ({}, [1, 1], "listed twice"),
        ({}, [-1], "whole numbers"),
        ({"seed": [1]}, [0], "as `seeds`"),
        ({}, range(10**12), "more than 100,000 runs"),
    ],
)
def test_a_bad_plan_is_refused(run, grid, seeds, message):
    with pytest.raises(CourseError, match=message):
        run(print, grid, seeds)


def test_a_sweep_survives_its_file_and_a_cut_off_file_is_refused(tmp_path):
    path = tmp_path / "study.npz"
    Sweep({"tau": [0.1, None]}, [3], np.array([[[1.5]], [[np.nan]]]), np.array([[False], [True]])).write(path)
    read = Sweep.read(path)
    assert (read.grid, read.seeds, read.diverged.tolist()) == ({"tau": [0.1, None]}, [3], [[False], [True]])
    np.testing.assert_equal(read.returns.ravel(), [1.5, np.nan])
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(CourseError, match="cut off"):
        Sweep.read(path)


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_results(run, lander, tmp_path):
    from distributed import Client

    code = """
import os, time
from pathlib import Path
def train(tau, seed):
    if (tau, seed) == (2, 1) and not Path(folder, "victim").exists():
        Path(folder, "victim").write_text(f"{os.getpid()}\\n")
        time.sleep(120)
    return lander(seed, tau=tau)
"""
    train, victim = notebook(code, lander=lander, folder=str(tmp_path))["train"], tmp_path / "victim"
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", contact]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        def kill_midway():
            wait_for(lambda: victim.exists() and victim.read_text().endswith("\n"))
            workers[int(victim.read_text())].kill()

        start("scheduler", "--port", "0")
        workers = {one.pid: one for one in [start("worker", "--nthreads", "1", "--no-nanny") for _ in "ab"]}
        with Client(scheduler_file=contact, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, 120)
            address = client.scheduler.address
        threading.Thread(target=kill_midway, daemon=True).start()
        found = run(train, {"tau": [0.5, 2]}, range(4), scheduler=address)
        assert {one.poll() for one in workers.values()} == {None, -signal.SIGKILL}

    assert np.array_equal(found.returns, run(lander, {"tau": [0.5, 2]}, range(4), "local").returns)


def test_no_episodes_is_refused_and_not_taken_for_a_full_run(run, lander):
    with pytest.raises(CourseError, match="must be above 0"):
        run(lander, {"episodes": [0]}, [0])
