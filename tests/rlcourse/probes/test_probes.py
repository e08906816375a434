"""Tiny worlds, and the examination of an agent in them."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.checks.answers import Answers
from rlcourse.probes import PROBES, World, chance, end, go
from rlcourse.probes.diagnosis import diagnose
from rlcourse.probes.skills import Beliefs

each_probe = pytest.mark.parametrize("probe", PROBES, ids=lambda probe: probe.skill)


def truth(world, discount):
    return np.array(next(one for one in PROBES if one.world.table is world.table).true_values(discount))


def verdict_on(learner):
    return diagnose(learner, Answers({}))


@each_probe
def test_a_probe_is_a_proper_gymnasium_environment(probe):
    check_env(probe.world.fresh(0), skip_render_check=True)


@each_probe
def test_the_true_values_satisfy_bellmans_equation(probe):
    q = np.array(probe.true_values(0.7))
    for step in probe.world.fresh(0).wander(50):
        future = 0 if step.terminated else q[step.next_state].max()
        assert q[step.state, step.action] == pytest.approx(step.reward + 0.7 * future)


@given(st.floats(0, 1), st.integers(0, 1000))
def test_chance_keeps_to_its_probabilities(share, seed):
    world = World([[chance((share, end(1)), (1 - share, chance((0.5, go(0)), (0.5, go(0)))))]], seed=seed)
    assert np.mean([step.reward for step in world.wander(1000)]) == pytest.approx(share, abs=0.08)


def test_both_flags_are_set_when_the_last_step_allowed_terminates():
    world = World([[go(1)], [end(3)]], step_limit=2)
    world.reset()
    assert [world.step(0)[1:4] for _ in range(2)] == [(0, False, False), (3, True, True)]
    with pytest.raises(RuntimeError, match="after the episode was over"):
        world.step(0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: World([go(0), end(1)]), "a state is a list"),
        (lambda: World([]), "a state is a list"),
        (lambda: World([[end(), end()], [end()]]), r"same number of actions, not \[2, 1\]"),
        (lambda: World([[go(1)]]), "leads to state 1, but the last is 0"),
        (lambda: World([[end(np.nan)]]), "not a finite number"),
        (lambda: World([[end()]], starts=0), "must be a list of states"),
        (lambda: World([[end()]], step_limit=0), "above 0"),
        (lambda: chance((0.5, end()), (0.4, end())), "add up to 1"),
        (lambda: chance(0.5, end()), "takes pairs"),
    ],
)
def test_a_slip_in_a_world_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_the_first_missing_skill_is_named_with_the_values():
    verdict = verdict_on(lambda world, discount: truth(world, 0.99))
    assert verdict.headline == "The missing skill is discounting."
    assert "telling states apart" in verdict.advice
    assert "[[0.5, 0.5]," in verdict.detail
    assert "[[0.99, 0.99]," in verdict.detail


@pytest.mark.parametrize("spoil", [lambda q: q * np.nan, lambda q: q[0], lambda q: q + 0.3])
def test_nan_and_wrong_shapes_do_not_pass(spoil):
    verdict = verdict_on(lambda world, discount: spoil(truth(world, discount)))
    assert verdict.headline == "The missing skill is a constant value."


def test_bad_luck_is_not_blamed():
    assert (
        verdict_on(lambda world, discount: truth(world, discount) * (world.run_seed == 2)).status == "passed"
    )


def test_a_policy_is_judged_only_where_there_is_a_choice():
    def undecided(world, discount):
        return Beliefs(policy=np.full((world.num_states, 2), 0.5)) if world.offers_a_choice else None

    assert verdict_on(undecided).headline == "The missing skill is choosing an action."


def test_unwritten_code_and_errors_are_told_without_a_traceback(capsys):
    def unwritten(world, discount):
        raise NotImplementedError

    def noisy(world, discount):
        print("chatter")
        world.reset()
        world.step(7)

    assert verdict_on(unwritten).status == "unfinished"
    assert "one integer from 0 to 1, not 7" in verdict_on(noisy).message
    assert capsys.readouterr().out == ""
