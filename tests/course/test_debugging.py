"""What the text of 06 promises about its patients and its repairs, against exact values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rlcourse.assignments.debugging.losses import LOSSES, loss_cases
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.outcome import run_cases
from rlcourse.probes import PROBES, World, end, go, patient
from tests.support.courses import private_of
from tests.support.work import edited, failures, grade_cells
from tests.variants.expected_sarsa import body

NAME = "06_debugging"
DIAGNOSTICS = ("keeps_rewards", "averages_chance", "plans_ahead", "ends_properly")
REPAIRS = ("solve", "values", "memory", "improve")
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def code():
    private = private_of(NAME)
    return load_definitions(private.source.cells)


def repaired(code, count):
    return code["inherited"](**{part: code[f"repaired_{part}"] for part in REPAIRS[:count]})


def first_failure(agent):
    return next((probe.skill for probe in PROBES if not probe.passes(agent)), None)


def random_world(seed):
    rng = np.random.default_rng(seed)
    table = [
        [end(rng.normal()) if rng.random() < 0.3 else go(rng.integers(3), rng.normal()) for _ in range(2)]
        for _ in range(3)
    ]
    return World(table, starts=[0, 1, 2], step_limit=3)


def assert_bellman(world, q, discount):
    for state, action in np.ndindex(q.shape):
        ((_, after, reward, terminated),) = world.table[state][action]
        future = 0 if terminated else q[after].max()
        assert q[state, action] == pytest.approx(reward + discount * future, abs=1e-6)


@given(seeds, st.floats(0, 0.95))
def test_a_sound_patient_and_the_repaired_agent_satisfy_bellmans_equation(code, seed, discount):
    world = random_world(seed)
    assert_bellman(world, patient()(world, discount), discount)
    assert_bellman(world, repaired(code, 4)(world, discount), discount)


def test_an_action_that_is_never_tried_is_worth_nothing(code):
    world = World([[go(1, 2), end(3)], [end(10), end(1)]], step_limit=1)
    for agent in (patient(), repaired(code, 4)):
        assert_allclose(agent(world, 0.5), [[2, 3], [0, 0]], atol=1e-6)


def test_a_diagnostic_that_returns_an_array_is_told_to_reduce_it():
    unreduced = edited("plans_ahead", {"[0, 0], 2": ", 2"}, NAME)
    outcome = run_cases(
        private_of(NAME).assignment.part("plans_ahead"),
        load_definitions(unreduced),
        [{"patient": "sound"}],
    )[0]
    assert "one True or False" in outcome.detail


def test_a_sound_patient_finds_its_way_out_of_a_loop_with_no_discount():
    assert_allclose(patient()(World([[go(0, -1), end(-5)]]), 1), [[-6, -5]], atol=1e-4)


@pytest.mark.parametrize("exercise", DIAGNOSTICS)
def test_the_six_probes_miss_every_patient_of_an_exercise_and_its_text_names_them(exercise):
    private = private_of(NAME)
    faults = {case["patient"] for case in private.hidden.keys[exercise].cases} - {"sound"}
    text = next(cell.source for cell in private.source.cells if f"Exercise `{exercise}`" in cell.source)
    assert len(faults) >= 3
    for fault in faults:
        assert first_failure(patient(fault)) is None
        assert f'`"{fault}"`' in text


def test_each_repair_moves_the_first_failure_on(code):
    skills = [first_failure(repaired(code, count)) for count in range(5)]
    assert skills == ["a constant value", "telling states apart", "a time limit", None, None]
    assert [bool(code["plans_ahead"](repaired(code, count))) for count in (3, 4)] == [False, True]


def test_the_worked_examples_are_right(code):
    assert code["repaired_values"](np.array([[10, 1]]), np.arange(1, 5)).tolist() == [[12, 34]]
    endless = World([[go(0, 1)]], step_limit=2)
    assert_allclose(patient("takes truncation for termination")(endless, 0.5), 4 / 3)


@given(seeds)
def test_losses_keep_to_the_gaps_that_the_text_promises(seed):
    for case in loss_cases(np.random.default_rng(seed)):
        loss, fitted, labels = LOSSES[case["loss"]], case["batch"][0].sum(axis=1), case["batch"][1]
        with np.errstate(invalid="ignore"):
            gap = abs(loss(fitted, labels) - np.mean(list(map(loss, fitted[:, None], labels[:, None]))))
        assert gap < 0.001 if case["loss"].startswith("sound") else not gap <= 0.05


def test_a_verdict_that_rests_on_no_world_earns_nothing(grader_for):
    peeking = body("""
    import inspect
    return inspect.getclosurevars(agent).nonlocals["case"]["patient"] == "sound"
""")
    marks = grade_cells(grader_for(NAME), edited("plans_ahead", peeking, NAME))
    assert "its fault changes the values in a world of yours" in failures(marks)["plans_ahead"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: patient("sleepy"), "Choose from: sound"),
        (lambda: patient()([[end()]], 0.5), "takes a `World`"),
        (lambda: patient()(World([[end()]]), 5), "from 0 to 1"),
        (lambda: patient()(World([[end()]] * 101), 0.5), "at most 100"),
    ],
)
def test_a_slip_in_calling_a_patient_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
