from dataclasses import asdict, replace

import numpy as np
import pytest

from rlcourse import CLASSIC, DEFAULT, Sweep, reference
from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlcourse.experiments.plots import band, draw_curves, drawing
from rlcourse.experiments.reference_curves import comparable, reference_for, reference_names
from rlcourse.experiments.run import Run
from rlgrader.building.curves import make_curves
from tests.support.courses import COURSE, FIRST, ROOT, copy_course

DECLARED = {one.name: one for assignment in COURSE.assignments() for one in assignment.declaration.curves}


def run_with(settings, env_id="LunarLander-v3", algorithm="expected-sarsa"):
    return Run(
        env_id, None, np.zeros(40), np.arange(40), {**asdict(settings), "seed": 3}, algorithms=(algorithm,)
    )


@pytest.mark.parametrize("name", sorted({*reference_names(), *DECLARED}))
def test_shipped_curves_follow_their_declaration_and_hold_no_weights(name):
    shipped, curves = reference(name), DECLARED[name]
    env_id = curves.env_id or curves.algorithm.default_env_id
    settings = curves.settings or curves.algorithm.settings_for(env_id)
    assert comparable(shipped.about["settings"]) == comparable(asdict(settings)), f"rlgrader curves {name}"
    assert (shipped.grid, len(shipped.seeds)) == (curves.grid, curves.runs)
    assert (
        curves.grid or reference_for(run_with(settings, env_id, curves.algorithm.name)).about == shipped.about
    )
    with np.load(ROOT / f"assets/curves/{name}.npz") as file:
        assert sorted(file) == ["about", "diverged", "format", "returns"]


def test_a_declaration_makes_the_curves_that_ship(tmp_path):
    declaration = copy_course(tmp_path, only=FIRST) / "rlcourse/assignments/expected_sarsa/__init__.py"
    declaration.write_text(
        declaration.read_text().replace("RANDOM, 10", "RANDOM, 2, replace(CLASSIC, episodes=3)")
    )
    (path,) = make_curves(Course(tmp_path), ["random"], workers=1)
    # Box2D's last bits differ between machines.
    assert Sweep.read(path).returns == pytest.approx(reference("random").returns[:2, :3], abs=5)
    with pytest.raises(CourseError, match="choose from lander, classic, random"):
        list(make_curves(Course(tmp_path), ["randm"]))


def test_a_sweep_of_the_first_release_opens():
    found = Sweep.read(ROOT / "tests/support/first_release/sweep.npz")
    assert (found.grid, found.seeds, found.returns.shape) == (
        {"tau": [3, 10], "episodes": [3]},
        [0, 1],
        (2, 1, 2, 3),
    )
    assert found.about == {"algorithm": "expected-sarsa", "env_id": "LunarLander-v3"}


def test_a_run_is_drawn_over_the_band_of_its_own_settings_only(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_course(tmp_path, only=FIRST))
    about = {
        "algorithm": "expected-sarsa",
        "env_id": "LunarLander-v3",
        "settings": asdict(replace(DEFAULT, gamma=0.5, episodes=90)),
    }
    returns = np.arange(11.0)[:, np.newaxis] * np.ones(90)
    Sweep({}, list(range(11)), returns, np.zeros(11, bool), about).write(tmp_path / "assets/curves/made.npz")

    with drawing() as (_, axes):
        draw_curves(axes, {"mine": run_with(replace(DEFAULT, gamma=0.5))})
    corners = axes.collections[0].get_paths()[0].vertices
    assert (corners.min(axis=0).tolist(), corners.max(axis=0).tolist()) == ([1, 1], [40, 9])
    assert reference_for(run_with(replace(DEFAULT, gamma=0.6))) is None
    assert reference_for(run_with(replace(DEFAULT, gamma=0.5), "CartPole-v1")) is None
    (tmp_path / "assets/curves/classic.npz").unlink(missing_ok=True)
    assert reference_for(run_with(CLASSIC)) is None  # The random agent has these settings too.


def test_a_run_that_ends_early_stays_in_the_band():
    returns = np.array([[2, 6, np.nan], [2, 6, np.nan], [0, 0, 0], [np.nan] * 3])
    assert band(returns, window=2)[1].tolist() == [2, 4, 4]


def test_an_unknown_reference_is_refused():
    with pytest.raises(CourseError, match=r"choose from .*random"):
        reference("../landr")
