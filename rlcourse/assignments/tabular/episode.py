"""One episode of learning, in an environment that follows a script whatever the agent does."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from rlcourse.checks.answers import Answers
from rlcourse.checks.cases import number, numbers
from rlcourse.checks.declaration import Case, Exercise, Outputs
from rlcourse.checks.scripted import spec_of

from .exploring import distinct_values, frequencies

# Two samples of 500 draws differ by more than 0.19 with probability under 2 exp(-500 * 0.19^2) = 3e-8.
EPISODES = 500
FREQUENCIES = "how often each action is taken, at the first step and at the second"
FREQUENCY_TOLERANCE = 0.19
ENDINGS = {"terminated": (True, False), "truncated": (False, True), "both at once": (True, True)}
STAND_IN = (
    "a stand-in, and none of your three. It returns the reward if `terminated` is true.\n"
    "Otherwise it ignores its arguments, and returns -6 the first time, then -7, -8, ..."
)


class ScriptedWalk(gymnasium.Env[Any, Any]):
    def __init__(self, case: Case) -> None:
        self.states, self.rewards = case["states visited"], case["rewards"]
        self.ending = ENDINGS[case["the last step is"]]
        self.observation_space, self.action_space = (Discrete(n, seed=0) for n in case["q"].shape)
        self.spec = spec_of(len(self.rewards), truncated=self.ending[1])
        self.episodes: list[list[Any]] = []  # The actions taken in each.

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.episodes.append([])
        return self.states[0], {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.episodes or len(self.episodes[-1]) == len(self.rewards):
            raise RuntimeError("`step` was called before `reset`, or after the episode was over")
        self.episodes[-1].append(action)
        time = len(self.episodes[-1])
        terminated, truncated = self.ending if time == len(self.rewards) else (False, False)
        return self.states[time], self.rewards[time - 1], terminated, truncated, {}

    def render(self) -> None:
        """There is nothing to see."""


class RecordedTarget:
    """Stands in for a target function. Its values follow no learning rule: they only have to be recognisable."""

    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []  # Those in which the episode had not terminated.

    def __call__(
        self, reward: float, next_q: Any, next_action: Any, terminated: bool, discount: float, epsilon: float
    ) -> float:
        if terminated:
            return reward
        given = {"reward": reward, "next_q": np.array(next_q), "next_action": next_action}
        self.calls.append({**given, "discount": discount, "epsilon": epsilon})
        return -5.0 - len(self.calls)


def episode_cases(rng: np.random.Generator) -> Iterator[Case]:
    def case(path: list[int], ending: str, epsilon: float = 0.0) -> Case:
        names, best = rng.permutation(4), distinct_values(rng, 3)
        q = np.array([np.roll(best, row) for row in range(4)]) + numbers(rng, 4, 3, low=0, high=0.1)
        return {
            "q": q.round(2)[np.argsort(names)],
            "states visited": names[path].tolist(),
            "rewards": numbers(rng, len(path) - 1, low=2, high=5).tolist(),
            "the last step is": ending,
            "target": STAND_IN,
            "step_size": number(rng, 0.3, 0.45),
            "discount": number(rng, 0.6, 0.9),
            "epsilon": epsilon,
        }

    yield case([0, 1], "terminated")
    yield case([0, 1, 2], "terminated")
    yield case([0, 1], "truncated")
    yield case([0, 1, 2], "both at once")
    yield case([0, 1, 2, 0, 3], "truncated")
    # Bumping into a wall: the update changes which action looks best, after the next one has been chosen.
    yield case([0, 0, 0, 1], "terminated")
    yield {**case([0, 1, 2], "terminated", epsilon=number(rng, 0.7, 0.8)), "step_size": 0.0}


def drive_episode(answers: Answers, case: Case) -> Outputs:
    env, target, rng = ScriptedWalk(case), RecordedTarget(), np.random.default_rng(0)
    settings = case["step_size"], case["discount"], case["epsilon"]
    totals = [
        answers["learn_episode"](env, case["q"], target, *settings, rng)
        for _ in range(EPISODES if case["epsilon"] else 1)
    ]
    played = [actions for actions in env.episodes if actions]
    outputs: dict[str, Any] = {"steps taken": sum(map(len, played))}

    def given(name: str) -> list[Any]:
        return [call[name] for call in target.calls]

    if case["epsilon"]:
        followed = [actions[1:] for actions in played] == [[action] for action in given("next_action")]
        return outputs | {
            FREQUENCIES: [frequencies(list(step), 3) for step in zip(*played, strict=True)],
            "the `next_action` given to `target` is the one that is then taken": followed,
            "`epsilon`, as given to `target`": given("epsilon")[:1],
        }
    return outputs | {
        "actions taken (epsilon is 0)": [action for actions in played for action in actions],
        "calls of `target` in which `terminated` is false": len(target.calls),
        **{
            f"`{name}` in those calls": given(name)
            for name in ("reward", "next_q", "next_action", "discount")
        },
        "afterwards, q": case["q"],
        "what `learn_episode` returns": totals[0],
    }


LEARN_EPISODE = Exercise(
    "learn_episode",
    ("learn_episode",),
    episode_cases,
    drive_episode,
    needs=("choose_action", "move_towards"),
    shown=(
        "q",
        "states visited",
        "rewards",
        "the last step is",
        "target",
        "step_size",
        "discount",
        "epsilon",
    ),
    tolerances={FREQUENCIES: FREQUENCY_TOLERANCE},
    advice={
        "to unpack|only integers, slices": "`env.reset()` returns two things and `env.step(action)` five:"
        " see part 1.",
        "RecordedTarget": "`target` takes the same six arguments as the three target functions.",
    },
)
