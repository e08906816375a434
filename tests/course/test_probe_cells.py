"""The lessons' probe cells pass right agents, and blame the mistakes that change what is learned."""

from types import SimpleNamespace

import pytest

from rlcourse.checks.loading import load_definitions
from rlcourse.probes.diagnosis import diagnose
from rlgrader.demo.submissions import solved
from tests.course.test_every_assignment import right_variants
from tests.support.courses import private_of

CONSTANT, STATES, DISCOUNTING = "a constant value", "telling states apart", "discounting"
CHOOSING, WAITING, TIME_LIMIT = "choosing an action", "waiting for a reward", "a time limit"

# For each probe cell, some catalogued mistakes and the skill that each one costs.
BLAMED = {
    ("01_expected_sarsa", "probes"): {
        ("td_error", "mask missing"): CONSTANT,
        ("td_error", "sign reversed"): CONSTANT,
        ("optimize_network", "gradient at the next states"): STATES,
        ("td_error", "discount missing"): DISCOUNTING,
        ("agent_step", "wrong terminal flag"): DISCOUNTING,
        ("agent_step", "new action stored"): WAITING,
    },
    ("03_dqn", "probes"): {
        ("dqn_loss", "mask missing"): CONSTANT,
        ("dqn_loss", "B x B broadcast"): STATES,
        ("dqn_episode", "target never copied"): DISCOUNTING,
        ("dqn_episode", "state not advanced"): DISCOUNTING,
        ("dqn_loss", "max over the batch"): WAITING,
        ("dqn_episode", "truncation stored as done"): TIME_LIMIT,
    },
    ("04_reinforce", "probes"): {
        ("reinforce_loss", "sign lost"): CHOOSING,
        ("reinforce_episode", "raw rewards given to the loss"): WAITING,
    },
    ("04_reinforce", "baseline-probes"): {
        ("baseline_loss", "critic term dropped"): CONSTANT,
        ("baseline_loss", "advantage reversed"): CHOOSING,
    },
    ("05_ppo", "probes"): {
        ("gae", "termination ignored"): CONSTANT,
        ("ppo_loss", "B x B errors"): STATES,
        ("gae", "gamma left out of the TD error"): DISCOUNTING,
        ("ppo_loss", "objective's sign"): CHOOSING,
        ("gae", "truncation treated as termination"): TIME_LIMIT,
    },
}
MISTAKES = [(*cell, *mistake, skill) for cell, listed in BLAMED.items() for mistake, skill in listed.items()]


def verdict_of(name, cell_id, cells):
    """Run the notebook's own cell."""
    answers, learners = load_definitions(cells), []
    source = next(cell.source for cell in private_of(name).source.cells if cell.id == cell_id)
    exec(source, {**answers.namespace, "lesson": SimpleNamespace(probe=learners.append)})
    return diagnose(*learners, answers)


@pytest.mark.parametrize(("name", "cell_id"), BLAMED)
def test_the_solution_passes_and_the_blank_is_not_blamed(name, cell_id):
    assert verdict_of(name, cell_id, private_of(name).source.cells).status == "passed"
    assert verdict_of(name, cell_id, private_of(name).assignment.release.cells).status == "unfinished"


@pytest.mark.sampled
@pytest.mark.parametrize(("name", "cell_id"), BLAMED)
def test_right_variants_are_not_blamed(name, cell_id):
    last_of_each = {variant.exercise: variant for variant in right_variants(name)}
    for variant in list(last_of_each.values())[-2:]:
        assert verdict_of(name, cell_id, solved(private_of(name), variant)).status == "passed", variant.name


@pytest.mark.sampled
@pytest.mark.parametrize(("name", "cell_id", "exercise", "mistake", "skill"), MISTAKES)
def test_a_mistake_costs_its_skill(name, cell_id, exercise, mistake, skill):
    private = private_of(name)
    edit = next(one for one in private.mistakes if (one.exercise, one.name) == (exercise, mistake))
    assert verdict_of(name, cell_id, solved(private, edit)).headline == f"The missing skill is {skill}."
