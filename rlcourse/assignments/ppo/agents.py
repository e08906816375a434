"""Agents in a known state, whatever the student's constructor does."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlcourse.autodiff.parameters import Weights
from rlcourse.checks.answers import Answers
from rlcourse.checks.models import model_state
from rlcourse.training.ppo_settings import PPOSettings


def linear(matrix: np.ndarray) -> Weights:
    return [{"W": matrix, "b": np.zeros((1, matrix.shape[1]))}]


def agent_with(answers: Answers, actor: Weights, critic: Weights, **choices: Any) -> Any:
    """`choices` are the settings that differ from the defaults."""
    settings, state = PPOSettings(**choices), model_state(actor=actor, critic=critic)
    return answers.instance(
        "PPO", state["state_size"], state["num_actions"], settings, 0, settings=settings, **state
    )


def is_pair(returned: Any) -> bool:
    return isinstance(returned, Sequence) and len(returned) == 2


def kind_of(returned: Any) -> str:
    return "None" if returned is None else f"a value of type {type(returned).__name__}"
