"""`rlgrader new`, and what a build refuses in the manual's random exercise and trained result."""

import gymnasium
import pytest

from tests.support.authoring import DECLARATION, NAME, SOURCE, Author, follow_the_manual
from tests.support.courses import run


@pytest.fixture
def author(tmp_path):
    author = Author.of_a_new_course(tmp_path)
    author.rlgrader("new", NAME)
    yield author
    gymnasium.registry.pop("Bandit-v0", None)


def test_a_new_assignment_passes_the_projects_lint_and_builds(author):
    run("ruff", "check", "--no-cache", SOURCE, DECLARATION, cwd=author.root)
    assert "wrote release/07_bandits" in author.rlgrader("build")
    assert author.private.hidden.points == {"track": 100}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (NAME, "exists already"),
        ("08_bandits", "share its cases"),
        ("09_dqn", "exists already"),
        ("../a b", "name it like"),
    ],
)
def test_nothing_is_written_over_or_outside_the_course(author, name, message):
    before = author.files()
    assert message in author.rlgrader("new", name, succeeds=False)
    assert author.files() == before


REGISTRATION = 'gymnasium.register("Bandit-v0", Bandit)'
BY_CHANCE = "choose: the output 'frequencies' depends on which random numbers"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", tolerances=TOLERANCES", "", BY_CHANCE),
        ('"frequencies": FREQUENCY_TOLERANCE', '"frequencies": 0.002', BY_CHANCE),
        (REGISTRATION, "", "results cannot be played without the notebook: register its environment"),
        ('Task("Bandit-v0"', 'Task("CartPole-v1"', "these agents take the states 0, 1, 2"),
        ('("choose", "update"), rounds', '("chose", "update"), rounds', "calls chose, which no cell defines"),
        ("no_points_at=0.3", "no_points_at=0", "the scale of results has no length"),
    ],
)
def test_a_declaration_that_would_misgrade_stops_the_build(author, old, new, message):
    follow_the_manual(author)
    author.replace(DECLARATION, old, new)
    assert message in author.rlgrader("build", succeeds=False)


@pytest.mark.parametrize("source", ["np.random", "np.random.default_rng(int(1e6 * rng.random()))"])
def test_chance_is_noticed_wherever_the_solution_gets_it(author, source):
    follow_the_manual(author)
    author.replace(DECLARATION, ", tolerances=TOLERANCES", "")
    body = f"import numpy as np\n    own = {source}\n    return own.choice(3) if own.random()"
    author.rewrite("choose-answer", "return rng.integers(len(values)) if rng.random()", body)
    assert BY_CHANCE in author.rlgrader("build", succeeds=False)
