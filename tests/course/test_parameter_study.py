"""The solutions of 02, against things other than themselves; and the agent that its live study uses."""

from dataclasses import replace
from statistics import NormalDist, fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse import STUDY, LunarLanderEnvironment, load_agent, reference, run_experiment
from rlcourse.checks.loading import load_definitions
from rlcourse.training.random_search import RandomSearchAgent
from rlgrader.demo.submissions import write_submission
from tests.support.courses import FIRST, private_of
from tests.support.work import edited


@pytest.fixture(scope="module")
def solution():
    private = private_of("02_parameter_study")
    return load_definitions(private.source.cells)


def test_the_examples_in_the_text(solution):
    returns = solution["run_study"](lambda *call: np.array(call), [1, 10], [0.1, 0.2, 0.3], 4, 50)
    assert returns.shape == (2, 3, 4, 3) and returns[1, 0, 2].tolist() == [10, 0.1, 52]
    assert solution["performance"](np.array([-9, -3, 0, 8, 4]), 2) == (-6, 0, 6)
    assert solution["iqm"](np.array([7, -90, 2, 9, 3, 4])) == 4
    rng = np.random.default_rng(0)
    assert solution["bootstrap_interval"](np.array([0, 10]), solution["iqm"], rng, 0.9) == (0, 10)
    assert solution["best_setting"](np.array([[1, 4, 2], [7, 3, 5]])[..., np.newaxis]) == (1, 0)


@given(st.lists(st.integers(-99, 99), min_size=1, max_size=30))
def test_the_iqm_is_what_remains_after_removing_extremes(solution, scores):
    kept = list(scores)
    for _ in range(len(scores) // 4):
        kept.remove(min(kept))
        kept.remove(max(kept))
    assert solution["iqm"](np.array(scores)) == pytest.approx(fmean(kept))


def test_the_interval_of_a_mean_of_many_runs_is_the_normal_one(solution):
    rng = np.random.default_rng(0)
    scores = rng.normal(5, 2, 400)
    normal = NormalDist(scores.mean(), scores.std() / 20)
    ends = solution["bootstrap_interval"](scores, lambda x: x.mean(axis=-1), rng, 0.8, 4000)
    assert ends == pytest.approx([normal.inv_cdf(0.1), normal.inv_cdf(0.9)], abs=0.01)


def test_tuning_among_equals_reports_no_advantage(solution):
    def noise(tau, step_size, seed):
        return np.random.default_rng([tau, step_size, seed]).normal(size=1)

    fresh = [solution["tune"](noise, [1, 2, 3], [1, 2, 3], 1, 1, 1, 2 * k)[2] for k in range(200)]
    assert abs(np.mean(fresh)) < 0.25  # The best of nine averages 1.49.


def test_the_hottest_setting_falls_behind_as_the_first_question_says(solution):
    early, _, final = (
        scores.mean(axis=-1) for scores in solution["performance"](reference("study").returns, 25)
    )
    early_gaps, final_gaps = (means[:3].max(axis=0) - means[3] for means in (early, final))
    assert early_gaps.max() < 55 and (early_gaps < 0).sum() == 1 and final_gaps.min() >= 90


def test_the_shipped_study_shows_what_the_text_says(solution):
    final = solution["performance"](reference("study").returns, 25)[2]
    typical = solution["iqm"](final)
    assert typical[3].max() < typical[:3].max(axis=1).min() - 50  # tau = 10 is far behind.
    assert solution["best_setting"](final)[1] == 4  # A step size of 0.008.
    assert typical[1, 5] - final[1, 5].mean() > 30  # The collapsed run.
    votes = [solution["best_setting"](final[..., [seed]]) for seed in range(10)]
    assert votes.count(solution["best_setting"](final)) < 5


@pytest.mark.parametrize("folder", [f"../{FIRST}", "."])
def test_the_students_own_agent_is_loaded(folder, tmp_path, monkeypatch):
    (tmp_path / "02").mkdir()
    monkeypatch.chdir(tmp_path / "02")
    write_submission(tmp_path / "02" / folder, FIRST, edited("agent_end", {"The last action": "Mine"}))
    assert load_agent().agent_end.__doc__.startswith("Mine")


def test_without_a_working_notebook_the_given_agent_is_lent(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert (
        load_agent() is RandomSearchAgent
        and "There is no 01_expected_sarsa notebook" in capsys.readouterr().out
    )
    write_submission(tmp_path, FIRST, edited("softmax", {"shifted / tau": "shifted"}))
    assert load_agent() is RandomSearchAgent and "to pass: softmax" in capsys.readouterr().out


def test_the_given_agent_learns_and_heeds_its_step_size():
    def final(step_size):
        settings = replace(STUDY, tau=1.0, step_size=step_size, episodes=40)
        runs = [
            run_experiment(LunarLanderEnvironment, RandomSearchAgent, settings, seed) for seed in range(4)
        ]
        return np.mean([run.returns[-20:] for run in runs])

    assert final(0.008) > final(0.0) + 100
