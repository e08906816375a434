"""The probes, in the order in which their skills build on each other, and what counts as passing one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlcourse.probes.world import World, end, go

DISCOUNT = 0.5  # Far from 1, so that leaving it out shows.
TOLERANCE = 0.2  # Well above a sound network's error, and well below the 0.5 that a missing skill costs.
SURE = 0.75  # The probability that a policy must give the better action.


@dataclass(frozen=True)
class Beliefs:
    """What an agent has learned about each of a world's S states. Fields that it lacks stay None."""

    action_values: Any = None  # (S, A)
    state_values: Any = None  # (S,)
    policy: Any = None  # (S, A)
    discount: float = DISCOUNT  # The agent's own discount, if it could not be given ours.


# Trains a new agent on a world, with a discount. An array stands for action values, and None says that
# such an agent has nothing to learn there.
Learner = Callable[[World, float], Beliefs | np.ndarray | None]


@dataclass(frozen=True)
class Probe:
    skill: str
    world: World
    true_values: Callable[[float], list[list[float]]]  # The action values, for a discount.
    story: str
    suspects: str  # Where to look if this is the first probe to fail.

    def faults(self, learned: Beliefs | np.ndarray) -> list[tuple[str, np.ndarray, np.ndarray]]:
        """Each kind of belief that is wrong: its name, what it should be, and what it is."""
        beliefs = learned if isinstance(learned, Beliefs) else Beliefs(action_values=learned)
        truth = np.array(self.true_values(beliefs.discount), float)
        matters = np.ptp(truth, axis=1) > 0
        readings = []
        if beliefs.action_values is not None:
            readings.append(("action values, a row for each state", truth, beliefs.action_values, TOLERANCE))
        # Where there is a choice, a state's value depends on how much the policy has improved.
        if beliefs.state_values is not None and not matters.any():
            readings.append(("the value of each state", truth[:, 0], beliefs.state_values, TOLERANCE))
        if beliefs.policy is not None and matters.any():
            better = np.asarray(beliefs.policy)[matters, truth.argmax(axis=1)[matters]]
            readings.append(("probability of the better action", np.ones(len(better)), better, 1 - SURE))
        return [
            (name, expected, np.asarray(found, float))
            for name, expected, found, tolerance in readings
            if np.shape(found) != expected.shape or not np.all(abs(expected - found) <= tolerance)
        ]

    def passes(self, learner: Learner) -> bool:
        learned = learner(self.world.fresh(0), DISCOUNT)
        return learned is None or not self.faults(learned)


PROBES = (
    Probe(
        "a constant value",
        World([[end(1), end(1)]]),
        lambda discount: [[1, 1]],
        "There is one state. Either action pays 1 and ends the episode.",
        "Is there an update at all, does it go the right way, and does anything count after termination?",
    ),
    Probe(
        "telling states apart",
        World([[end(1), end(1)], [end(-1), end(-1)]], starts=(0, 1)),
        lambda discount: [[1, 1], [-1, -1]],
        "An episode starts in one of two states, and lasts one step. State 0 pays 1 and state 1 pays −1.",
        "Does each reward stay with its own state, in the memory and in the loss? Can a value be negative?",
    ),
    Probe(
        "discounting",
        World([[go(1), go(1)], [end(1), end(1)]]),
        lambda discount: [[discount, discount], [1, 1]],
        "State 0 pays nothing and leads to state 1, which pays 1 and ends the episode.",
        "Does the next state's value reach the state before it, and is it discounted on the way?",
    ),
    Probe(
        "choosing an action",
        World([[end(1), end(-1)], [end(-1), end(1)]], starts=(0, 1)),
        lambda discount: [[1, -1], [-1, 1]],
        "An episode lasts one step. The action with the same number as the state pays 1, and the other −1.",
        "Does the credit go to the action that was taken, and to that one alone? Are both actions tried?",
    ),
    Probe(
        "waiting for a reward",
        World([[go(1), go(2)], [end(-1), end(-1)], [end(1), end(1)]]),
        lambda discount: [[-discount, discount], [-1, -1], [1, 1]],
        "The first action pays nothing, but decides whether the second step pays −1 or 1.",
        "Does an action get the credit for what comes after it?",
    ),
    Probe(
        "a time limit",
        World([[go(0, 1), go(0, 1)]], step_limit=2),
        lambda discount: [[1 / (1 - discount)] * 2],
        "There is one state, which pays 1 and leads back to itself. We stop watching after two steps.",
        "Truncation must stop the episode, but it must not stop bootstrapping.",
    ),
)
