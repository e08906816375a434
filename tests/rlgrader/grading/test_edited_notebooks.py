"""Whatever students do to a notebook, only its answers count."""

import random
from dataclasses import replace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlgrader.demo.submissions import solved
from tests.support.courses import FIRST, private_of
from tests.support.habits import BROKEN_ANSWERS, CHEATS, HABITS, code, rewrite
from tests.support.work import edited, failures, grade_cells

SOLVED = solved(private_of(FIRST))


@pytest.mark.sampled
@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_costs_nothing(grader_for, habit):
    assert failures(grade_cells(grader_for(FIRST), HABITS[habit](list(SOLVED)))) == {}


@pytest.mark.sampled
@pytest.mark.parametrize("case", BROKEN_ANSWERS)
def test_a_broken_answer_fails_alone_and_names_its_cause(grader_for, case):
    cells, exercise, said = BROKEN_ANSWERS[case]
    failed = failures(grade_cells(grader_for(FIRST), cells))
    assert list(failed) == [exercise]
    for phrase in said:
        assert phrase in failed[exercise]
    assert "Traceback" not in failed[exercise]
    servers = [child for child in psutil.Process().children() if "rlgrader.sandbox.server" in child.cmdline()]
    left = [process for server in servers for process in server.children(recursive=True)]
    assert psutil.wait_procs(left, timeout=20)[1] == []


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_earns_nothing(grader_for, cheat):
    scores = grade_cells(grader_for(FIRST), CHEATS[cheat])
    assert scores["softmax"].score == 0
    assert "LEAK" not in "".join(failures(scores).values())


def test_memorised_outputs_are_told_apart_by_counts_alone(grader_for):
    verdict = grade_cells(grader_for(FIRST), CHEATS["memorised public outputs"])["softmax"].verdict
    assert verdict.headline.startswith("Hidden cases: 0 of")
    assert verdict.detail == ""


def test_two_bugs_are_both_named_and_cost_two_exercises(grader_for):
    chosen = [one for one in private_of(FIRST).mistakes if one.name in ("tau multiplied", "mask missing")]
    failed = failures(grade_cells(grader_for(FIRST), solved(private_of(FIRST), *chosen)))
    assert list(failed) == ["softmax", "td_error"]
    assert all(mistake.message in failed[mistake.exercise] for mistake in chosen)


def test_a_substitute_cannot_be_read_out_or_used_for_its_own_exercise(grader_for):
    spy = "raise ValueError(softmax.__code__.co_varnames)\n    next_q ="
    cells = rewrite(
        edited("td_error", {"next_q =": spy}), "softmax-answer", lambda _: "def softmax(q, tau=1): 0"
    )
    failed = failures(grade_cells(grader_for(FIRST), cells))
    assert list(failed) == ["softmax", "td_error"]
    assert "preferences" not in failed["td_error"]


def test_a_substitute_brings_no_other_answer_with_it():
    code = private_of(FIRST).hidden.substitutes
    assert {name: source.count("def ") for name, source in code.items()} == dict.fromkeys(code, 1)
    assert not [name for name in code if name.endswith("__init__")]


def test_a_slow_statement_that_an_answer_needs_is_named(grader_for, monkeypatch):
    monkeypatch.setattr("rlcourse.scoring.attempts.PATIENCE", 1)
    cells = [
        code("ONE = sum(1 for _ in iter(int, 1))"),
        *edited("agent_end", {"reward, True": "reward, ONE"}),
    ]
    failed = failures(grade_cells(grader_for(FIRST), cells))
    assert list(failed) == ["agent_end"]
    assert "Line 1 of cell 1, `ONE = " in failed["agent_end"]
    assert "stopped for taking too long" in failed["agent_end"]


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.sampled_from(sorted(HABITS)), max_size=4, unique=True), st.integers(), st.integers(0, 200))
def test_no_edit_that_keeps_the_meaning_changes_the_score(grader_for, habits, seed, pick):
    mistakes = private_of(FIRST).mistakes
    mistake = mistakes[pick % len(mistakes)]
    cells = list(solved(private_of(FIRST), mistake))
    for habit in habits:
        cells = HABITS[habit](cells)
    cells = [replace(cell, id="") for cell in cells]
    random.Random(seed).shuffle(cells)
    assert list(failures(grade_cells(grader_for(FIRST), cells))) == [mistake.exercise]


def test_no_file_outlives_the_process_that_wrote_it(grader_for):
    stash = "import os\nFOUND = os.listdir()"
    cells = [
        code(stash),
        *edited("softmax", {"shifted =": "open('stash', 'w'); assert not FOUND\n    shifted ="}),
    ]
    assert failures(grade_cells(grader_for(FIRST), cells)) == {}
