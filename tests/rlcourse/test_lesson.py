"""Checks and saved results, as a student meets them in a running kernel."""

from dataclasses import replace

import numpy as np
import pytest

from rlcourse import Lesson
from rlcourse.checks.loading import load_definitions
from rlcourse.errors import CourseError
from rlcourse.experiments.policies import Greedy
from rlcourse.experiments.run import Run
from rlcourse.notebooks.notebook import find_embedded
from rlgrader.demo.submissions import solved
from tests.support.courses import FIRST, ROOT
from tests.support.habits import PRIVATE, RELEASE, softmax_doing
from tests.support.uploads import result
from tests.support.work import edited


def lesson_with(cells):
    return Lesson(FIRST, load_definitions(cells).namespace)


def test_a_known_mistake_is_named_above_a_case_that_can_be_worked_by_hand(shown):
    lesson_with(edited("td_error", {" * (1 - terminals)": ""})).check("td_error")
    headline, advice, *case = repr(shown[0]).splitlines()
    assert headline.startswith("td_error: ") and headline.endswith("cases pass.")
    assert advice.endswith("What is the value of a terminal state?")
    assert "  terminals = [1]" in case
    assert [line.split()[0] for line in case[-2:]] == ["expected", "got"]


def test_an_unknown_mistake_gets_the_case_and_what_the_code_printed(shown):
    lesson_with(
        edited("softmax", {"shifted = ": "print('<b>hello'); shifted = 1.1 * action_values - 0 * "})
    ).check("softmax")
    assert (shown[0].verdict.status, shown[0].verdict.advice) == ("failed", "")
    assert "Your code printed:\n      <b>hello" in repr(shown[0])
    assert "&lt;b&gt;hello" in shown[0]._repr_html_()


def test_an_error_is_shown_by_the_students_own_line_alone(shown):
    lesson_with(edited("network_forward", {'hidden @ second["W"]': 'second["W"] @ hidden'})).check(
        "network_forward"
    )
    assert 'return second["W"] @ hidden' in repr(shown[0])
    assert "ValueError" in repr(shown[0])
    assert "rlcourse" not in repr(shown[0])


def test_an_unfinished_exercise_says_so(shown):
    lesson_with(RELEASE).check("softmax")
    assert repr(shown[0]).startswith("softmax: Not finished yet.")


def test_a_check_points_to_the_earlier_exercise_that_is_the_cause(shown):
    lesson_with(edited("adam_update", {"layer[key] +=": "layer[key] -="})).check("agent_end")
    assert "relies on `adam_update`" in repr(shown[0])


def test_a_check_leaves_the_notebooks_globals_as_they_were(shown):
    lesson = lesson_with(solved(PRIVATE))
    lesson.answers.namespace["tau"] = "mine"
    before = dict(lesson.answers.namespace)
    assert lesson.passes()
    assert lesson.answers.namespace == before


def test_rerunning_a_class_cell_is_explained(shown):
    lesson = lesson_with(solved(PRIVATE))
    del lesson.answers["Adam"].update_weights
    lesson.check("adam_update")
    assert "rerun its class's cell" in repr(shown[0])


@pytest.mark.slow
def test_a_check_stops_an_endless_loop_as_the_grader_will(shown):
    lesson_with(softmax_doing("while True: pass")).check("softmax")
    assert "stopped after 5 seconds. Is there an endless loop?" in repr(shown[0])


def test_a_check_leaves_the_global_generators_as_they_were(shown):
    lesson = lesson_with(softmax_doing("np.random.random()"))
    np.random.seed(5)
    lesson.check("softmax")
    assert np.random.random() == np.random.RandomState(5).random()


def test_an_unknown_exercise_is_refused_with_the_choices():
    with pytest.raises(CourseError, match="choose from network_init"):
        Lesson(FIRST, {}).check("sofmax")


@pytest.mark.slow
def test_the_best_run_counts_and_no_run_is_lost(shown, tmp_path):
    good = Run.from_bytes((ROOT / "tests/support/first_release/lander.npz").read_bytes())
    poor = Run.from_bytes(result())
    diverged = replace(poor, policy=Greedy([{"W": np.full((8, 4), np.nan), "b": np.zeros((1, 4))}]))
    lesson = lesson_with(solved(PRIVATE))
    for run in (poor, good, poor, diverged):
        lesson.save("results", run)

    kept = (tmp_path / "results/lander.npz").read_bytes()
    assert np.array_equal(Run.from_bytes(kept).returns, good.returns)
    assert len(list(tmp_path.glob("results/history/*.npz"))) == 4
    assert [panel.verdict.passed for panel in shown] == [False, True, True, True]
    assert list(find_embedded(shown[-1]._repr_html_())) == [("lander", kept)]
    assert lesson.last_run("results") is diverged
