import re
from dataclasses import replace

import numpy as np
import pytest

from rlcourse.experiments.policies import Greedy
from rlcourse.notebooks.notebook import Cell, Notebook
from rlcourse.scoring.submission import Submission
from rlgrader.classroom.similarity import leads_among
from rlgrader.classroom.similarity_features import Originals, traits_of
from rlgrader.demo.sample_class import BY_HAND
from rlgrader.demo.submissions import jittered, reworded, solved
from tests.support.classes import ASSIGNMENT, QUESTIONS, falling_lander
from tests.support.courses import FIRST, private_of
from tests.variants.expected_sarsa import VARIANTS

PRIVATE = private_of(FIRST)
ORIGINALS = Originals.of(PRIVATE)


def own(*changes, answer="It depends on the scale of the rewards."):
    """A right answer with the student's own names and words."""
    cells = reworded(solved(PRIVATE, *changes), "my_")
    return [replace(cell, source=answer) if cell.id in QUESTIONS else cell for cell in cells]


RIGHT = own()


def leads(*work):
    """The leads in a class that also has ten students with the commonest answer, and two with the release."""
    usual = [(RIGHT, None)] * 10 + [(ASSIGNMENT.release.cells, None)] * 2
    traits = {
        str(number): traits_of(
            Submission(Notebook("", tuple(cells)), (("lander", run.to_bytes()),) if run else ()), ORIGINALS
        )
        for number, (cells, run) in enumerate([*work, *usual])
    }
    return [(lead.kind, *lead.names) for lead in leads_among(traits, ORIGINALS.solution_ngrams)]


def test_different_right_answers_and_shared_mistakes_are_no_lead():
    changes = [*VARIANTS, *PRIVATE.mistakes[::5] * 2]
    assert leads(*((own(change), None) for change in changes)) == []


def test_one_copied_answer_is_found_through_new_names_and_comments():
    original, copy = (
        BY_HAND.format(row="a", odds="b"),
        BY_HAND.format(row="c", odds="d").replace(":\n", ":  # mine\n"),
    )
    longest = sorted(VARIANTS, key=lambda one: -len(str(one.edits)))
    rest = [own(one) for one in longest if one.exercise != "softmax"][:2]
    work = [([*rest[0], Cell("code", original)], None), ([*rest[1], Cell("code", copy)], None)]
    assert leads(*work) == [("Same unusual code", "0", "1")]
    for size in (4, 30):
        assert ("Same unusual code", *map(str, range(size))) in leads(*work * (size // 2))


def test_a_short_answer_that_many_share_is_no_lead():
    short = """
def softmax(action_values, tau=1.0):
    odds = np.exp((action_values - np.amax(action_values, 1)[:, None]) / tau)
    return odds / np.sum(odds, 1)[:, None]
"""
    assert leads(*[([*RIGHT, Cell("code", short)], None)] * 30) == []


@pytest.mark.parametrize("copies", [1, 30])
def test_copies_of_the_source_notebook_are_found_without_its_markers(copies):
    cells = [replace(c, source=re.sub(r".*(BEGIN|END) .*", "", c.source)) for c in PRIVATE.source.cells]
    names = tuple(map(str, range(copies)))
    assert leads(*[(cells, None)] * copies) == [
        ("The source's solutions", *names),
        ("A model answer", *names),
    ]


def test_one_exercise_that_equals_the_solution_is_no_lead():
    theirs = re.sub(r".*(BEGIN|END) .*", "", PRIVATE.source.answers["agent_step-answer"].source)
    assert (
        leads(([replace(c, source=theirs) if c.id == "agent_step-answer" else c for c in RIGHT], None)) == []
    )


def test_a_long_written_answer_that_several_share_is_a_lead():
    text = " ".join(f"word{number}" for number in range(60))
    work = [(own(answer=f"{start} {text}"), None) for start in ("Well,", "I think that", "")]
    assert leads(*work) == [("Same written answer", "0", "1", "2")]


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
    assert leads((RIGHT, run), (RIGHT, replace(run, policy=Greedy(noisy)))) == [
        ("Same trained weights", "0", "1")
    ]


def test_weights_that_many_have_are_excused_only_by_seed_0():
    assert leads(*[(RIGHT, replace(falling_lander(), settings={"seed": 0}))] * 9) == []
    assert len(leads(*[(RIGHT, replace(falling_lander(), settings={"seed": 7}))] * 9)) == 1
