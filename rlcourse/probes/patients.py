"""Agents to practise on, each sound or with one silent fault.

A patient acts at random, counts what happens, and solves the linear equations of what it has counted.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, mode

import numpy as np

from rlcourse.probes.world import Step, World

STEPS = 2000
MAX_PAIRS = 100  # Of a state and an action.
ROUNDS = 12  # The most rounds of policy iteration.

Memory = Callable[[list[Step]], list[Step]]  # From the real steps to those that a faulty agent stores.
# From action values (S, A) to the chance of each next action, broadcast over (state, action, next state).
Plan = Callable[[np.ndarray], np.ndarray]


def best(q: np.ndarray) -> np.ndarray:
    return np.eye(q.shape[1])[q.argmax(axis=1)]


def each(change: Callable[[Step], Step]) -> Memory:
    return lambda steps: [change(step) for step in steps]


def rewards(change: Callable[[float], float]) -> Memory:
    return each(lambda step: step._replace(reward=change(step.reward)))


def with_next(change: Callable[[Step, Step], Step]) -> Memory:
    return lambda steps: [change(step, after) for step, after in pairwise(steps)]


def pooled(summary: Callable[[list[Step]], dict[str, object]]) -> Memory:
    """Overwrite some fields of each step with a summary of all steps that have its state and action."""

    def remember(steps: list[Step]) -> list[Step]:
        groups = defaultdict(list)
        for step in steps:
            groups[step.state, step.action].append(step)
        fields = {pair: summary(group) for pair, group in groups.items()}
        return [step._replace(**fields[step.state, step.action]) for step in steps]  # type: ignore[arg-type]

    return remember


def likeliest_outcome(steps: list[Step]) -> dict[str, object]:
    next_state, terminated = mode((step.next_state, step.terminated) for step in steps)
    return {"next_state": next_state, "terminated": terminated}


@dataclass(frozen=True)
class Fault:
    remembers: Memory = list
    plans: Plan = best
    discount: float | None = None


FAULTS = {
    "sound": Fault(),
    "bootstraps after termination": Fault(each(lambda step: step._replace(terminated=False))),
    "takes every state for state 0": Fault(each(lambda step: step._replace(state=0, next_state=0))),
    "always discounts by 0.99": Fault(discount=0.99),
    "credits the wrong action": Fault(with_next(lambda step, after: step._replace(action=after.action))),
    "credits the next action in mid-episode": Fault(
        with_next(lambda step, after: step if step.terminated else step._replace(action=after.action))
    ),
    "takes truncation for termination": Fault(each(lambda step: step._replace(terminated=step.ends_episode))),
    "always discounts by 0.5": Fault(discount=0.5),
    "clips high rewards": Fault(rewards(lambda reward: min(reward, 1))),
    "clips low rewards": Fault(rewards(lambda reward: max(reward, -1))),
    "stores rewards as integers": Fault(rewards(int)),
    "overflows": Fault(rewards(lambda reward: reward if abs(reward) <= 1 else np.nan)),
    "keeps the latest reward": Fault(pooled(lambda steps: {"reward": steps[-1].reward})),
    "learns the median reward": Fault(pooled(lambda steps: {"reward": median(s.reward for s in steps)})),
    "counts each outcome once": Fault(lambda steps: list({step._replace(truncated=False) for step in steps})),
    "expects the likeliest next state": Fault(pooled(likeliest_outcome)),
    "plans to act at random": Fault(plans=lambda q: np.full(q.shape, 1 / q.shape[1])),
    "plans on the first action": Fault(plans=lambda q: np.eye(q.shape[1])[0]),
    "plans on the last action": Fault(plans=lambda q: np.eye(q.shape[1])[-1]),
    "plans to repeat its action": Fault(plans=lambda q: np.eye(q.shape[1])[:, np.newaxis]),
    "plans for the old state": Fault(plans=lambda q: best(q)[:, np.newaxis, np.newaxis]),
    "drops truncated steps": Fault(lambda steps: [s for s in steps if s.terminated or not s.truncated]),
    "bootstraps from the reset": Fault(
        with_next(lambda step, after: step._replace(next_state=after.state) if step.truncated else step)
    ),
    "lets truncation overrule termination": Fault(
        each(lambda step: step._replace(terminated=step.terminated and not step.truncated))
    ),
}


def patient(fault: str = "sound", error: float = 0.0) -> Callable[[World, float], np.ndarray]:
    """An `agent(world, discount)` that returns its action values, (S, A), each `error` too high or too low."""
    if fault not in FAULTS:
        raise ValueError(f"No patient {fault!r}. Choose from: {'; '.join(FAULTS)}.")

    def agent(world: World, discount: float) -> np.ndarray:
        if not isinstance(world, World):
            raise TypeError(f"An agent takes a `World` and a discount, not a {type(world).__name__}.")
        if not 0 <= discount <= 1:
            raise ValueError(f"The discount must be from 0 to 1, not {discount}.")
        if world.num_states * world.num_actions > MAX_PAIRS:
            limit = f"at most {MAX_PAIRS} pairs of a state and an action"
            raise ValueError(f"A patient's world can have {limit}.")
        q = learn(world, discount, FAULTS[fault])
        return q + error * (-1) ** np.arange(q.size).reshape(q.shape)

    return agent


def learn(world: World, discount: float, fault: Fault) -> np.ndarray:
    shape = world.num_states, world.num_actions
    visits, earned, moves = np.zeros(shape), np.zeros(shape), np.zeros((*shape, world.num_states, 1))
    for step, count in Counter(fault.remembers(list(world.wander(STEPS)))).items():
        visits[step.state, step.action] += count
        earned[step.state, step.action] += count * step.reward
        if not step.terminated:
            moves[step.state, step.action, step.next_state] += count

    discount = min(fault.discount or discount, 1 - 1e-7)  # Even a plan that never ends then has a value.
    visits = np.maximum(visits, 1)  # An untried action's equation is then q = 0, and not 0 = 0.
    q = np.zeros(shape)
    for _ in range(ROUNDS):
        onward = (moves * fault.plans(q)).reshape(q.size, q.size)
        equations = np.diag(visits.ravel()) - discount * onward
        q, before = (np.linalg.pinv(equations) @ earned.ravel()).reshape(shape), q
        if np.array_equal(best(q), best(before)):
            break
    return q
