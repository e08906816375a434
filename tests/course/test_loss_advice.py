"""Errors that students of 03 and 04 really meet, and the plain advice that each one gets."""

import pytest

from rlcourse.checks.judging import judge
from rlcourse.checks.loading import load_definitions
from rlcourse.checks.outcome import run_cases
from tests.support.courses import private_of
from tests.support.work import edited

PICK = "self.call(states)[np.arange(len(actions)), actions]"
SUM = "return np.sum(-np.log(taken) * discounted_rewards)"
FOUR = {"reward, terminated, truncated, _ = env": "reward, terminated, _ = env"}
ONE = {"state, _ = env.reset()": "state = env.reset()"}
LISTS = {"(model, states,": "(model, list(states),"}
BATCH = "state[np.newaxis]"
PLAIN_NUMPY = {"import autograd.numpy as np": "import numpy as np"}
OLD_RESET, OLD_STEP = "Old Gym returned only the state", "Old Gym returned four"

TRAPS = [
    ("dqn_episode", ONE, OLD_RESET),
    ("dqn_episode", {**ONE, BATCH: "[state]"}, OLD_RESET),
    ("dqn_episode", {**ONE, BATCH: "np.array([state])"}, OLD_RESET),
    ("dqn_episode", FOUR, OLD_STEP),
    ("dqn_episode", {"    state, _ =": "    env.seed(1)\n    state, _ ="}, "no `env.seed`"),
    ("dqn_episode", {"model.call(": "model("}, "model.call(states)"),
    ("dqn_episode", {".argmax()": ".argmax(axis=1)"}, "takes one integer"),
    ("dqn_episode", {"return total_reward, memory": "return total_reward"}, "Return two things"),
    ("dqn_train", ONE, OLD_RESET),
    ("dqn_train", FOUR, OLD_STEP),
    ("dqn_train", {"if not memory:": "if len(memory) == 0:"}, "`memory` is None"),
    ("dqn_loss", {"    return np": "    predictions[0] = predictions[0]\n    return np"}, "part of an array"),
    ("dqn_loss", {"    return np": "    targets -= predictions\n    return np"}, "x = x + y"),
    ("dqn_loss", {PICK: "np.take_along_axis(self.call(states), actions[:, None], 1)[:, 0]"}, "two integer arrays"),
    ("dqn_loss", {"self.call(states)": "np.asarray(self.call(states))"}, "Leave out `np.asarray`"),
    ("dqn_loss", {"self.call(states)": "self.call(states).copy()"}, "Leave out the copy"),
    ("dqn_loss", {"return np.mean((predictions - targets) ** 2)": "return (predictions - targets) ** 2"}, "Reduce"),
    ("dqn_loss", {"    return np": "    np"}, "`return` missing"),
    ("dqn_loss", {"(1 - done)": "(1 + -done)"}, "array of booleans"),
    ("dqn_loss", {"(1 - done)": "(not done)"}, "array of booleans"),
    ("trajectory", ONE, OLD_RESET),
    ("trajectory", {**ONE, BATCH: "np.array([state])"}, OLD_RESET),
    ("trajectory", {**ONE, BATCH: "np.expand_dims(state, 0)"}, OLD_RESET),
    ("trajectory", {**ONE, BATCH: "state.reshape(1, -1)"}, OLD_RESET),
    ("trajectory", {**ONE, BATCH: "state"}, OLD_RESET),
    ("trajectory", FOUR, OLD_STEP),
    ("trajectory", {"])[0]": "])"}, "Take the row out"),
    ("reinforce_loss", {**PLAIN_NUMPY, "np.log(taken)": "np.log(np.array(taken))"}, "import autograd.numpy as np"),
    ("reinforce_loss", {SUM: f"return float({SUM[7:]})"}, "plain numbers"),
    ("reinforce_loss", {SUM: "return -np.log(taken).dot(discounted_rewards)"}, "a @ b"),
    ("reinforce_loss", {PICK: "[row[a] for row, a in zip(self.call(states), actions)]"}, "np.array"),
    ("reinforce_loss", {"self.call(states)": "stop_gradient(self.call(states))"}, "does not depend on any"),
    ("reinforce_episode", {**LISTS, SUM: f"{SUM} / states.shape[0]"}, "has been given a list"),
]  # fmt: skip


@pytest.mark.parametrize(("exercise", "edits", "advice"), TRAPS)
def test_an_obscure_error_is_explained(exercise, edits, advice):
    name = "03_dqn" if exercise.startswith("dqn") else "04_reinforce"
    assignment = private_of(name).assignment
    answers = load_definitions(edited(exercise, edits, name))
    part, key = assignment.part(exercise), assignment.public.keys[exercise]
    verdict = judge(part, key, run_cases(part, answers, key.cases))
    assert not verdict.passed
    assert advice in verdict.message, verdict.message
