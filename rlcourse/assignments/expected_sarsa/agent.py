"""The agent: what it stores, what it chooses and what it learns.

Its actions are random, so they are judged by invariants and frequencies. What it learns is not: the
buffer hands out scripted minibatches, whatever was stored.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from itertools import cycle
from typing import Any

import numpy as np

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import DRAWS, FREQUENCY_TOLERANCE, by_layer, frequencies, layers, numbers
from rlcourse.checks.declaration import Case, Exercise, Outputs
from rlcourse.training.replay_buffer import Experiences, ReplayBuffer

from .adam import optimizer_for
from .learning import learning_settings, minibatch
from .network import CONFIG_KEYS, network_with, sizes_of

FREQUENCIES = "how often each action is chosen"
# A notebook usually has globals with these names. Pinning them makes reading one a mistake that can be named.
LEFTOVER_GLOBALS = {"tau": 7.0}
MAX_RECORDED = 50  # Only the case that counts frequencies has more steps, and it reads none.


class ScriptedBuffer(ReplayBuffer):
    """Starts out holding `held` transitions, records what is appended and hands out the given minibatches."""

    def __init__(self, held: int, minibatch_size: int, batches: list[dict[str, np.ndarray]]) -> None:
        super().__init__(10_000, minibatch_size, seed=0)
        self.appended = held
        self.batches = cycle(batches)
        self.transitions: list[list[np.ndarray]] = []
        self.sizes_when_sampled: list[int] = []

    def store(self, state: Any, action: Any, reward: Any, terminal: Any, next_state: Any) -> None:
        if len(self.transitions) < MAX_RECORDED:
            parts = state, action, reward, terminal, next_state
            self.transitions.append([np.array(part).squeeze() for part in parts])
        self.appended += 1

    def draw(self) -> Experiences:
        self.sizes_when_sampled.append(self.size())
        return Experiences(**deepcopy(next(self.batches)))


@contextmanager
def agent_for(answers: Answers, case: Case) -> Iterator[tuple[Any, ScriptedBuffer]]:
    network = network_with(answers, case["weights"])
    optimizer = optimizer_for(answers, case["weights"], case["optimizer_info"])
    config = {
        "network_config": dict(zip(CONFIG_KEYS, sizes_of(case["weights"]), strict=True)),
        "optimizer_config": case["optimizer_info"],
        "replay_buffer_size": 10_000,
        "gamma": case["discount"],
        "seed": 0,
        **{key: case[key] for key in ("tau", "minibatch_sz", "num_replay_updates_per_step")},
    }
    # `agent_init` must not depend on the constructors, which are other exercises.
    stand_ins = {"ActionValueNetwork": lambda *_, **__: deepcopy(network), "Adam": lambda *_, **__: optimizer}
    agent = answers["Agent"]()
    with answers.replacing(**stand_ins):
        agent.agent_init(config)
    buffer = agent.replay_buffer = ScriptedBuffer(
        case["already in the buffer"], case["minibatch_sz"], case["batches"]
    )
    with answers.replacing(**LEFTOVER_GLOBALS):
        yield agent, buffer


def episode_case(rng: np.random.Generator, steps: int, held: int, replays: int = 0) -> Case:
    sizes, batch = [3, 6, 4], 5
    return {
        **learning_settings(rng),
        "weights": layers(rng, sizes),
        "states": numbers(rng, steps + 1, sizes[0]),
        "rewards": numbers(rng, steps, low=2.1, high=4),
        "already in the buffer": held,
        "minibatch_sz": batch,
        "num_replay_updates_per_step": replays or 2,
        "batches": [minibatch(rng, batch, sizes) for _ in range(replays * steps)]
        or [minibatch(rng, batch, sizes)],
    }


def greedy_case(rng: np.random.Generator, steps: int) -> Case:
    """The network copies its input and tau is tiny, so each state names the one action to take in it."""
    case = episode_case(rng, steps, held=0)
    best = np.resize(rng.permutation(3), steps + 1)
    identity = {"W": np.eye(3), "b": np.zeros((1, 3))}
    states = numbers(rng, steps + 1, 3, low=0.1, high=0.4) + np.eye(3)[best]
    batches = [minibatch(rng, 5, [3, 3, 3])]
    return {
        **case,
        "weights": [identity, deepcopy(identity)],
        "states": states,
        "tau": 0.01,
        "batches": batches,
        "greedy": True,
    }


def step_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield greedy_case(rng, steps=1)
    yield greedy_case(rng, steps=4)
    yield episode_case(rng, steps=1, held=5, replays=1)
    yield episode_case(rng, steps=1, held=20, replays=3)
    yield episode_case(rng, steps=4, held=3, replays=2)
    yield episode_case(rng, steps=3, held=8, replays=2)
    # Values that ignore the state, and a buffer that never fills: every draw is from the same distribution.
    case = episode_case(rng, steps=1, held=0)
    case["weights"][1] = {"W": np.zeros((6, 4)), "b": rng.permutation([0.0, -0.1, -0.6, -1.0])[None]}
    yield {**case, "tau": 0.25, "minibatch_sz": 2 * DRAWS, "draws": DRAWS}


def drive_step(answers: Answers, case: Case) -> Outputs:
    with agent_for(answers, case) as (agent, buffer):
        actions = [agent.agent_start(case["states"][0].copy())]
        if "draws" in case:
            actions = [agent.agent_step(1.0, case["states"][1]) for _ in range(case["draws"])]
            return {FREQUENCIES: frequencies(actions, 4)}
        for reward, state in zip(case["rewards"].tolist(), case["states"][1:], strict=True):
            actions.append(agent.agent_step(reward, state.copy()))
    whole = all(
        isinstance(action, int | np.integer | np.ndarray) and np.ndim(action) == 0 for action in actions
    )
    outputs: dict[str, Any] = {"`agent_step` returns an action": whole}
    if "greedy" in case and whole:
        outputs["actions chosen (tau is tiny, so each is the largest entry of its state)"] = actions
    stored = what_was_stored(buffer, actions if whole else None)
    return (
        outputs
        | stored
        | {"stored next states": [row[4] for row in buffer.transitions]}
        | what_was_learned(agent, buffer)
    )


def end_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield {**episode_case(rng, steps=1, held=0), "last_action": 1}
    yield {**episode_case(rng, steps=1, held=4), "last_action": 3}
    yield {**episode_case(rng, steps=1, held=5, replays=1), "last_action": 0}
    yield {**episode_case(rng, steps=1, held=20, replays=3), "last_action": 2}


def drive_end(answers: Answers, case: Case) -> Outputs:
    with agent_for(answers, case) as (agent, buffer):
        # The policy is no part of this exercise, so the action is chosen for it.
        agent.policy = lambda *_, **__: case["last_action"]
        with suppress(Exception):
            agent.agent_start(case["states"][0].copy())
        del agent.policy
        agent.last_state, agent.last_action = case["states"][0].copy(), case["last_action"]
        agent.agent_end(case["rewards"].item())
    return what_was_stored(buffer, [case["last_action"]]) | what_was_learned(agent, buffer)


def what_was_stored(buffer: ScriptedBuffer, actions: list[Any] | None) -> dict[str, Any]:
    stored = buffer.transitions
    outputs = {
        "transitions stored": len(stored),
        "stored states": [row[0] for row in stored],
        "stored terminal flags": [row[3] for row in stored],
    }
    if actions is not None:
        pairs = zip(stored, actions, strict=False)
        outputs["each stored action is the one taken in its stored state"] = all(
            np.array_equal(row[1], action) for row, action in pairs
        )
    return outputs | {"stored rewards": [row[2] for row in stored]}


def what_was_learned(agent: Any, buffer: ScriptedBuffer) -> dict[str, Any]:
    return {
        "minibatches sampled": len(buffer.sizes_when_sampled),
        "size of the buffer at each sample": buffer.sizes_when_sampled,
        **by_layer("afterwards, self.network.weights", agent.network.weights),
    }


SHOWN = (
    "states",
    "rewards",
    "last_action",
    "already in the buffer",
    "minibatch_sz",
    "num_replay_updates_per_step",
)
AGENT_STEP = Exercise(
    "agent_step",
    ("Agent.replay", "Agent.agent_step"),
    step_cases,
    drive_step,
    needs=("optimize_network",),
    shown=SHOWN,
    tolerances={FREQUENCIES: FREQUENCY_TOLERANCE},
)
AGENT_END = Exercise(
    "agent_end",
    ("Agent.agent_end",),
    end_cases,
    drive_end,
    needs=("optimize_network", "Agent.replay"),
    shown=SHOWN,
)
