"""A tiny Gymnasium environment, written down as a table."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, NamedTuple

import gymnasium
import numpy as np


class Branch(NamedTuple):
    """One thing that an action can lead to."""

    probability: float
    next_state: int | None  # None stands for the state that the action was taken in.
    reward: float
    terminated: bool


Effect = tuple[Branch, ...]


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool

    @property
    def ends_episode(self) -> bool:
        return self.terminated or self.truncated


def go(state: int, reward: float = 0) -> Effect:
    """The action pays `reward` and leads to `state`."""
    return (Branch(1.0, state, reward, False),)


def end(reward: float = 0) -> Effect:
    """The action pays `reward` and terminates the episode. The last state seen is the one it was taken in."""
    return (Branch(1.0, None, reward, True),)


def chance(*options: tuple[float, Effect]) -> Effect:
    """The action has one of several effects, as in `chance((0.9, go(1)), (0.1, end(-1)))`."""
    if not all(isinstance(one, tuple | list) and len(one) == 2 and is_effect(one[1]) for one in options):
        raise ValueError("`chance` takes pairs of a probability and an effect, such as (0.5, go(1)).")
    shares = [share for share, _ in options]
    if not math.isclose(sum(shares), 1, abs_tol=1e-6) or min(shares) < 0:
        raise ValueError(f"The probabilities {shares} must be 0 or more, and add up to 1.")
    branches = ((share, branch) for share, effect in options for branch in effect)
    return tuple(branch._replace(probability=share * branch.probability) for share, branch in branches)


def is_effect(value: Any) -> bool:
    return isinstance(value, tuple) and bool(value) and all(isinstance(one, Branch) for one in value)


class World(gymnasium.Env[np.ndarray, Any]):
    """`table[state][action]` is a `go`, an `end` or a `chance`. An agent sees each state as a one-hot vector.

    An episode begins in one of `starts`, at random, and is truncated at its `step_limit`-th step.
    """

    def __init__(
        self,
        table: Sequence[Sequence[Effect]],
        starts: Sequence[int] = (0,),
        step_limit: int | None = None,
        seed: int = 0,
    ) -> None:
        validate(table, starts, step_limit)
        self.table, self.starts, self.step_limit, self.run_seed = table, starts, step_limit, seed
        self.num_states, self.num_actions = len(table), len(table[0])
        self.states = np.eye(self.num_states, dtype=np.float32)  # Row s is how an agent sees state s.
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.num_states,))
        self.action_space = gymnasium.spaces.Discrete(self.num_actions, seed=seed + 1)
        super().reset(seed=seed)
        self.state, self.time, self.over = 0, 0, True

    @property
    def offers_a_choice(self) -> bool:
        return any(len(set(row)) > 1 for row in self.table)

    def fresh(self, seed: int) -> "World":
        """The same world, with another seed."""
        return World(self.table, self.starts, self.step_limit, seed)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.begin(self.np_random.random())
        return self.states[self.state].copy(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self.over:
            raise RuntimeError("`step` was called before `reset`, or after the episode was over")
        if not self.action_space.contains(action):
            raise ValueError(f"an action is one integer from 0 to {self.num_actions - 1}, not {action!r}")
        step = self.move(int(action), self.np_random.random())
        return self.states[self.state].copy(), step.reward, step.terminated, step.truncated, {}

    def wander(self, steps: int) -> Iterator[Step]:
        """What happens under random actions, with states as numbers. It is the same at every call."""
        hashable_table = tuple(map(tuple, self.table))
        return iter(wandering(hashable_table, tuple(self.starts), self.step_limit, self.run_seed, steps))

    def begin(self, draw: float) -> None:
        self.state, self.time, self.over = self.starts[int(draw * len(self.starts))], 0, False

    def move(self, action: int, draw: float) -> Step:
        before = self.state
        for branch in self.table[before][action]:
            draw -= branch.probability
            if draw < 0:
                break
        self.state = before if branch.next_state is None else branch.next_state
        self.time += 1
        truncated = self.time == self.step_limit
        self.over = branch.terminated or truncated
        return Step(before, action, float(branch.reward), self.state, branch.terminated, bool(truncated))


@lru_cache(maxsize=32)  # A diagnostic shows the same worlds to every patient.
def wandering(
    table: Sequence[Sequence[Effect]], starts: Sequence[int], step_limit: int | None, seed: int, steps: int
) -> list[Step]:
    world, taken = World(table, starts, step_limit, seed), []
    for start, choice, draw in np.random.default_rng(seed).random((steps, 3)).tolist():
        if world.over:
            world.begin(start)
        taken.append(world.move(int(choice * world.num_actions), draw))
    return taken


def validate(table: Any, starts: Any, step_limit: Any) -> None:
    def is_list_of(kind: Any, value: Any) -> bool:
        return isinstance(value, Sequence) and len(value) > 0 and all(map(kind, value))

    def is_state(value: Any) -> bool:
        return isinstance(value, Integral) and 0 <= int(value) < len(table)

    if not is_list_of(lambda row: is_list_of(is_effect, row), table):
        raise ValueError(
            "A world is a list of states, and a state is a list with one `go`, `end` or `chance` for each"
            " action, as in World([[go(1)], [end(1)]])."
        )
    if len({len(row) for row in table}) > 1:
        raise ValueError(f"All states need the same number of actions, not {[len(row) for row in table]}.")
    for state, row in enumerate(table):
        for branch in (branch for effect in row for branch in effect):
            target, last = branch.next_state, len(table) - 1
            if not branch.terminated and not is_state(target):
                raise ValueError(f"State {state} leads to state {target!r}, but the last is {last}.")
            if not isinstance(branch.reward, Real) or not math.isfinite(branch.reward):
                raise ValueError(f"State {state} pays {branch.reward!r}, which is not a finite number.")
    if not is_list_of(is_state, starts):
        raise ValueError(f"`starts` must be a list of states from 0 to {len(table) - 1}, not {starts!r}.")
    if step_limit is not None and not (isinstance(step_limit, Integral) and int(step_limit) > 0):
        raise ValueError(f"`step_limit` must be a whole number above 0, not {step_limit!r}.")
