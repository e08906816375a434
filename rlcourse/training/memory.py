"""DQN's memory: a plain list of (state, action, reward, next_state, done)."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def sample_batch(memory: Sequence[Any], batch_size: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Draw transitions uniformly, with replacement, as arrays: states, actions, rewards, next_states, done."""
    if not len(memory):
        raise ValueError("the memory is empty: store a transition before sampling")
    chosen = [memory[row] for row in rng.integers(len(memory), size=batch_size).tolist()]
    states, actions, rewards, next_states, done = zip(*chosen, strict=True)
    # Nothing follows a terminal state, so whatever was stored for it (None, NaN) must not reach a network.
    following = [now if over else after for now, after, over in zip(states, next_states, done, strict=True)]
    return np.array(states), np.array(actions), np.array(rewards), np.array(following), np.array(done, bool)
