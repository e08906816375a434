from dataclasses import replace

import numpy as np
import pytest

from rlcourse.notebooks.notebook import Cell, Notebook
from rlcourse.scoring.submission import Submission
from rlgrader.classroom.similarity import leads_among, traits_of
from rlgrader.demo import BY_HAND
from rlgrader.samples import jittered, solved
from tests.support.classes import ASSIGNMENT, falling_lander
from tests.support.courses import FIRST, private_of
from tests.variants.expected_sarsa import VARIANTS

PRIVATE = private_of(FIRST)
RIGHT = solved(PRIVATE)


def leads(*work):
    """Of a class that also has ten students with the commonest answer, and two with the release."""
    usual = [(RIGHT, None)] * 10 + [(ASSIGNMENT.release.cells, None)] * 2
    traits = {
        str(number): traits_of(
            Submission(Notebook("", tuple(cells)), (("lander", run.to_bytes()),) if run else ()), ASSIGNMENT
        )
        for number, (cells, run) in enumerate([*work, *usual])
    }
    return [(lead.kind, *lead.names) for lead in leads_among(traits)]


def test_different_right_answers_and_shared_mistakes_are_no_lead():
    changes = [*VARIANTS, *PRIVATE.mistakes[::5] * 2]
    assert leads(*((solved(PRIVATE, change), None) for change in changes)) == []


def test_one_copied_answer_is_found_through_new_names_and_comments():
    original, copy = (
        BY_HAND.format(row="a", odds="b"),
        BY_HAND.format(row="c", odds="d").replace(":\n", ":  # mine\n"),
    )
    longest = sorted(VARIANTS, key=lambda one: -len(str(one.edits)))
    own = [solved(PRIVATE, one) for one in longest if one.exercise != "softmax"][:2]
    work = [([*own[0], Cell("code", original)], None), ([*own[1], Cell("code", copy)], None)]
    assert leads(*work) == [("Same unusual code", "0", "1")]
    assert leads(*work * 4) == []


def test_the_same_weights_are_found_under_another_curve():
    run = falling_lander()
    disguised, other = replace(run, returns=np.zeros(3)), jittered(run, np.random.default_rng(0), 0.01)
    assert leads((RIGHT, run), (RIGHT, other), (RIGHT, disguised)) == [("Same trained weights", "0", "2")]


@pytest.mark.parametrize("noise", [1e-6, 1e-3])
def test_a_little_noise_hides_nothing(noise):
    run, rng = falling_lander(), np.random.default_rng(0)
    noisy = [
        {key: 1.1 * one + rng.normal(0, noise, one.shape) for key, one in layer.items()}
        for layer in run.weights
    ]
    assert leads((RIGHT, run), (RIGHT, replace(run, weights=noisy))) == [("Same trained weights", "0", "1")]


def test_weights_that_many_have_are_excused_only_by_seed_0():
    assert leads(*[(RIGHT, replace(falling_lander(), settings={"seed": 0}))] * 9) == []
    assert len(leads(*[(RIGHT, replace(falling_lander(), settings={"seed": 7}))] * 9)) == 1
