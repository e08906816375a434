"""Experience replay."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

DRAWS_AT_ONCE = 256  # Minibatches: a call to a generator costs more than its numbers do.


class Experiences(NamedTuple):
    """A minibatch of B transitions. Row i of each array belongs to transition i."""

    states: np.ndarray  # (B, state_dim)
    actions: np.ndarray  # (B,) integers, or floats shaped (B, ...) if any action was not whole
    rewards: np.ndarray  # (B,)
    terminals: np.ndarray  # (B,): 1.0 where the episode terminated, else 0.0
    next_states: np.ndarray  # (B, state_dim)


class ReplayBuffer:
    """Holds the newest `size` transitions, and samples minibatches from them uniformly, with replacement."""

    def __init__(self, size: int, minibatch_size: int, seed: int | np.random.SeedSequence | None) -> None:
        self.max_size = size
        self.minibatch_size = minibatch_size
        self.rng = np.random.default_rng(seed)
        self.appended = 0
        self.stored: Experiences | None = None
        self.draws: list[np.ndarray] = []

    def append(
        self, state: ArrayLike, action: Any, reward: float, terminal: bool, next_state: ArrayLike | None
    ) -> None:
        """Store a copy of one transition, over the oldest one if the buffer is full."""
        self.store(state, action, reward, terminal, next_state)

    def sample(self) -> Experiences:
        return self.draw()

    def size(self) -> int:
        return min(self.appended, self.max_size)

    # The checks' buffer replaces these two, so that it sees every way of calling `append` and `sample`.
    def store(
        self, state: ArrayLike, action: Any, reward: float, terminal: bool, next_state: ArrayLike | None
    ) -> None:
        if self.stored is None:
            states = np.zeros((self.max_size, np.size(state)), np.float32)
            numbers = np.zeros(self.max_size, np.float32)
            actions = np.zeros((self.max_size, *np.shape(action)), np.intp)
            self.stored = Experiences(states, actions, numbers, numbers.copy(), states.copy())
        if type(action) is not int and self.stored.actions.dtype == np.intp and np.mod(action, 1).any():
            self.stored = self.stored._replace(actions=self.stored.actions.astype(np.float32))
        states, actions, rewards, terminals, next_states = self.stored
        row = self.appended % self.max_size
        states[row], actions[row], rewards[row], terminals[row] = state, action, reward, terminal
        # Nothing follows a terminal state, so whatever was passed for it (None, NaN) must not reach a network.
        next_states[row] = 0 if terminal else next_state
        self.appended += 1

    def draw(self) -> Experiences:
        if self.stored is None:
            raise ValueError("the replay buffer is empty: store a transition before sampling")
        if not self.draws:
            self.draws = list(self.rng.random((DRAWS_AT_ONCE, self.minibatch_size)))
        rows = (self.draws.pop() * self.size()).astype(np.intp)
        return Experiences._make([array.take(rows, axis=0) for array in self.stored])
