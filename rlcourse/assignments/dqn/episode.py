"""One episode of DQN: what it stores, what it chooses, what it learns from, and when the target moves.

Actions and batches are random, so they are judged by invariants and frequencies.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from autograd.tracer import getval

from rlcourse.checks import models, scripted
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import DRAWS, frequencies, layers, numbers, unchanged
from rlcourse.checks.declaration import Case, Exercise, Outputs
from rlcourse.checks.scripted import ScriptedEnvironment, script

from .model import NAME

HELD = "already in the memory"
FIRST_OLD_REWARD = 100  # Above any reward in a script.
ADVICE = {
    **scripted.ADVICE,
    r"cannot unpack non-iterable|not enough values to unpack \(expected 2": (
        "Return two things: the total reward and the memory."
    ),
    r"values to unpack \(expected 5": (
        "A transition is (state, action, reward, next_state, done), and a batch is five arrays in that order."
    ),
    **models.ADVICE,
}


class Bench:
    """A model whose updates are recorded, a scripted environment, and a memory of earlier transitions."""

    def __init__(self, answers: Answers, case: Case) -> None:
        self.model = models.model_with(answers, NAME, model=case["weights"], target_model=case["weights"])
        self.model.optimizer = models.telling_optimizer()
        self.env = ScriptedEnvironment(case, self.model.num_actions)
        self.targets: list[np.ndarray] = []  # The target network's output bias, at each update.
        self.updates = models.record_updates(self.model, "model", self.as_arrays)
        state = np.ones(self.model.state_size, np.float32)
        self.old = [
            (state * index, index % 2, float(FIRST_OLD_REWARD + index), state * (index + 1), False)
            for index in range(case[HELD])
        ]

    def as_arrays(self, batch: Sequence[Any], discount_factor: float = 0.99) -> tuple[Any, float]:
        self.targets.append(getval(models.output_bias(self.model.target_model)).copy())
        states, actions, rewards, next_states, done = batch
        floats = [np.array(part, float) for part in (states, rewards, next_states)]
        return (floats[0], np.array(actions, int), *floats[1:], np.array(done, bool)), discount_factor


def essence(transition: Sequence[Any]) -> tuple[Any, ...]:
    """A transition in a form that can be compared. What follows a terminal state does not matter."""
    *parts, next_state, done = transition
    parts += [] if done else [next_state]
    return tuple(np.array(part, np.float32).tobytes() for part in parts)


def episode_case(rng: np.random.Generator, steps: int, sizes: list[int], ending: str, held: int) -> Case:
    weights = layers(rng, sizes)
    weights[-1]["b"] = numbers(rng, 1, sizes[-1], low=1, high=3)
    case = script(rng, steps, sizes[0], ending)
    return {**case, "weights": weights, HELD: held, "batch_size": 3, "epsilon": 0.5, "about": "storing"}


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield episode_case(rng, 1, [4, 5, 2], "terminated", held=4)
    yield episode_case(rng, 3, [4, 5, 2], "truncated", held=5)
    yield episode_case(rng, 5, [2, 4, 3], "terminated", held=0)
    yield episode_case(rng, 4, [3, 6, 5, 4], "terminated and truncated", held=2)
    yield {**episode_case(rng, 12, [2, 4, 3], "terminated", held=12), "batch_size": 8, "about": "batches"}

    def choosing(about: str, epsilon: float, num_actions: int, repeat: int) -> Case:
        case = episode_case(rng, 10, [2, 1, num_actions], "terminated", held=0)
        weights = scripted.constant(rng.permutation(num_actions) - 5.0, state_size=2)
        return {**case, "weights": weights, "epsilon": epsilon, "repeat": repeat, "about": about}

    yield {**choosing("greed", 0.0, 3, repeat=20), **scripted.signposted(rng, 10, 3)}
    yield choosing("frequencies", 1.0, 3, repeat=DRAWS // 10)
    yield choosing("frequencies", 0.5, 4, repeat=DRAWS // 10)
    yield choosing("two episodes", 1.0, 3, repeat=15)


def drive(answers: Answers, case: Case) -> Outputs:
    bench = Bench(answers, case)
    env, model = bench.env, bench.model

    def episode(memory: Any) -> Any:
        return answers["train_deep_q_episode"](env, model, case["batch_size"], memory, case["epsilon"])

    total_reward, memory = episode(list(bench.old))
    match case["about"]:
        case "greed":
            return {"with epsilon 0, every action is greedy": (env.actions == case["best"][env.rows]).all()}
        case "frequencies":
            return {scripted.FREQUENCIES: frequencies(env.actions, env.num_actions)}
        case "two episodes":
            episode(memory)
            return {
                "`env.reset` is given the same seed each time": env.reseeded_alike,
                "two episodes with epsilon 1 take the same actions": env.repeats_itself(),
                "steps counted by model.optimizer after two episodes": model.optimizer.steps,
            }
        case "batches":
            return what_was_sampled(bench, list(memory))
    return {"total reward": total_reward, **what_was_stored(bench, list(memory)), **what_was_learned(bench)}


def what_was_stored(bench: Bench, memory: list[Any]) -> dict[str, Any]:
    old, new = memory[: len(bench.old)], memory[len(bench.old) :]
    return {
        "length of the memory": len(memory),
        "the earlier transitions are still at its start": [*map(essence, old)] == [*map(essence, bench.old)],
        "stored states": [row[0] for row in new],
        "the stored actions are those that were taken": np.array_equal(
            [r[1] for r in new], bench.env.actions
        ),
        "stored rewards": [row[2] for row in new],
        "stored done flags": [row[4] for row in new],
        "stored next states, where not done": [row[3] for row in new if not row[4]],
    }


def what_was_learned(bench: Bench) -> dict[str, Any]:
    live, target = bench.model.model, bench.model.target_model
    return {
        "updates": len(bench.updates),
        "transitions in each batch": [len(batch[2]) for batch, _ in bench.updates],
        "discount in each update": [discount for _, discount in bench.updates],
        "the target stands still during the updates": all(
            unchanged(bench.targets[0], b) for b in bench.targets
        ),
        "the live network's output bias, after updates with a stand-in loss": models.output_bias(live),
        "afterwards, the target has the live network's weights": unchanged(live.weights, target.weights),
        "the target is still a separate network": target is not live,
    }


def what_was_sampled(bench: Bench, memory: list[Any]) -> dict[str, Any]:
    """Ten batches of 8 miss a given quarter of the memory with probability (3/4)^80 = 1e-10."""
    places = {essence(row): place for place, row in reversed(list(enumerate(memory)))}
    batches = [[places.get(essence(row)) for row in zip(*batch, strict=True)] for batch, _ in bench.updates]
    drawn = [place for batch in batches for place in batch]
    return {
        "every row of a batch is one whole transition from the memory": None not in drawn,
        "the batches differ from each other": len({frozenset(batch) for batch in batches}) > len(batches) / 2,
        "batches draw on each quarter of the memory, oldest first": [
            any(place is not None and 4 * place // len(memory) == quarter for place in drawn)
            for quarter in range(4)
        ],
    }


DQN_EPISODE = Exercise(
    "dqn_episode",
    ("train_deep_q_episode",),
    cases,
    drive,
    needs=(f"{NAME}.call",),
    shown=("rewards", "ending", HELD, "batch_size", "epsilon"),
    tolerances=scripted.TOLERANCES,
    advice=ADVICE,
)
