"""Playing an episode, finding its returns, and making an update from it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlcourse.checks import models, scripted
from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import DRAWS, frequencies, layers, number, numbers
from rlcourse.checks.declaration import Case, Exercise, Outputs, function_exercise
from rlcourse.checks.scripted import ScriptedEnvironment, script

from .model import PLAIN

ADVICE = {**scripted.ADVICE, **models.ADVICE}


def discount_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield {"rewards": numbers(rng, 1).tolist(), "discount_factor": number(rng, 0.5, 0.8)}
    yield {"rewards": numbers(rng, 3).tolist(), "discount_factor": 0.5}
    yield {"rewards": rng.choice(range(1, 9), 3, replace=False).tolist()}
    yield {"rewards": numbers(rng, 4), "discount_factor": 1.0}
    yield {"rewards": rng.permutation([-3, 0, 0, 1, 2, 5]), "discount_factor": number(rng, 0.5, 0.8)}
    yield {"rewards": numbers(rng, 150).tolist()}


def short_episodes(rng: np.random.Generator) -> Iterator[Case]:
    plans = [
        (3, "terminated", [4, 5, 2]),
        (1, "terminated", [4, 5, 2]),
        (4, "truncated", [2, 4, 3]),
        (6, "terminated and truncated", [3, 6, 5, 4]),
    ]
    for steps, ending, sizes in plans:
        yield {**script(rng, steps, sizes[0], ending), "weights": layers(rng, sizes)}


def trajectory_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from short_episodes(rng)
    yield {**scripted.signposted(rng, 9, 3), "repeat": 4, "about": "certainty"}
    for about, odds, steps in [("frequencies", [58, 34, 8], DRAWS), ("two episodes", [3, 4, 5], 40)]:
        probabilities = rng.permutation(odds) / sum(odds)
        yield {
            **script(rng, 10, 2),
            "weights": scripted.constant(np.log(probabilities), state_size=2),
            "the policy, in every state": probabilities,
            "repeat": steps // 10,
            "about": about,
        }


def drive_trajectory(answers: Answers, case: Case) -> Outputs:
    model = models.model_with(answers, PLAIN, actor=case["weights"])
    env = ScriptedEnvironment(case, model.num_actions)
    states, actions, rewards = answers["generate_trajectory"](env, model)
    match case.get("about"):
        case "certainty":
            return {
                "an action that has probability 1 is taken": (env.actions == case["best"][env.rows]).all()
            }
        case "frequencies":
            return {
                scripted.FREQUENCIES: frequencies(env.actions, env.num_actions),
                "the actions returned are those that were taken": np.array_equal(actions, env.actions),
            }
        case "two episodes":
            answers["generate_trajectory"](env, model)
            return {
                "`env.reset` is given the same seed each time": env.reseeded_alike,
                "two long episodes take the same actions": env.repeats_itself(),
            }
    return {
        "rewards": rewards,
        "states": states,
        "shape of the actions": np.shape(actions),
        "the actions are integers": np.array(actions).dtype.kind in "iu",
    }


def episode_cases(rng: np.random.Generator) -> Iterator[Case]:
    for index, case in enumerate(short_episodes(rng)):
        case["weights"][-1]["b"] += 2
        critic = {"critic": layers(rng, [case["states"].shape[1], 3, 1])} if index == 2 else {}
        yield {**case, **critic}


def as_arrays(states: Any, actions: Any, discounted_rewards: Any) -> tuple[np.ndarray, ...]:
    return np.array(states, float), np.array(actions, int), np.array(discounted_rewards, float)


def drive_episode(answers: Answers, case: Case) -> Outputs:
    networks = {"actor": case["weights"], **({"critic": case["critic"]} if "critic" in case else {})}
    model = models.model_with(answers, PLAIN, **networks)
    optimizer = model.optimizer = models.telling_optimizer()
    env = ScriptedEnvironment(case, model.num_actions)
    updates = models.record_updates(model, "actor", as_arrays, also=list(networks)[1:])

    outputs = {"total reward": answers["train_reinforce_episode"](env, model)}
    outputs |= {"steps taken in the environment": len(env.actions), "updates": len(updates)}
    for states, actions, returns in updates[:1]:
        outputs["states given to the loss"] = states
        outputs["the loss is given the actions that were taken"] = np.array_equal(actions, env.actions)
        outputs["discounted_rewards given to the loss"] = returns
    answers["train_reinforce_episode"](env, model)
    outputs["steps counted by the model's own optimiser after two episodes"] = optimizer.steps
    outputs["`env.reset` is given the same seed each time"] = env.reseeded_alike
    return outputs | {
        f"the {name}'s output bias, after two updates with a stand-in loss": models.output_bias(
            getattr(model, name)
        )
        for name in networks
    }


DISCOUNT = function_exercise("discount", ("rewards", "discount_factor"), "returns", discount_cases)
TRAJECTORY = Exercise(
    "trajectory",
    ("generate_trajectory",),
    trajectory_cases,
    drive_trajectory,
    needs=(f"{PLAIN}.call",),
    shown=("rewards", "ending", "the policy, in every state"),
    tolerances=scripted.TOLERANCES,
    advice={r"cannot unpack non-iterable": "Return three things: the states, actions and rewards.", **ADVICE},
)
REINFORCE_EPISODE = Exercise(
    "reinforce_episode",
    ("train_reinforce_episode",),
    episode_cases,
    drive_episode,
    needs=("discount", "generate_trajectory"),
    shown=("rewards", "ending"),
    advice={r"'list'|list indices": "The loss expects arrays, and it has been given a list.", **ADVICE},
)
