"""A Gymnasium environment that follows a script, whatever the agent does, and remembers how it was used."""

from typing import Any, NoReturn

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rlcourse.autodiff.parameters import Weights
from rlcourse.checks.cases import FREQUENCY_TOLERANCE, numbers
from rlcourse.checks.declaration import Case

OVERRUN = 3  # Steps that are allowed past the end, so that missing the end shows in the outputs.
FREQUENCIES = "how often each action is taken"
TOLERANCES = {FREQUENCIES: FREQUENCY_TOLERANCE}
RESET_GIVES_TWO = (
    "`env.reset()` returns two things, the state and a dictionary, and you are using the pair as the state."
    " (Old Gym returned only the state.) Write `state, _ = env.reset()`."
)
ADVICE = {
    r"too many values to unpack \(expected 4": (
        "`env.step` returns five things: next_state, reward, terminated, truncated and info. (Old Gym"
        " returned four, with a single `done`.)"
    ),
    r"attribute 'seed'": "Gymnasium has no `env.seed`. The training loop has seeded the environment for you.",
    r"takes a batch of shape \(B, \d+\), not \(\d+, \d+, ": (
        "The states have an extra axis. Add the batch axis only for the call to the network, and store each"
        " state as the environment gave it."
    ),
    r"must be 1-dimensional|p must be 1|object too deep": (
        "`call` returns one row for each state, so for one state its shape is (1, A). Take the row out of it."
    ),
    r"must have same size": "Do not write the number of actions into the code: it differs between environments.",
    r"cannot reshape array": "Do not write a state's size into the code: it differs between environments.",
}


def script(rng: np.random.Generator, steps: int, state_size: int, ending: str = "terminated") -> Case:
    """An episode for `ScriptedEnvironment`. Its rewards all differ, so each one tells which step it is from."""
    rewards = rng.choice(np.arange(-200, 400), steps, replace=False) / 100
    return {"states": numbers(rng, steps + 1, state_size), "rewards": rewards, "ending": ending}


def signposted(rng: np.random.Generator, steps: int, num_actions: int) -> Case:
    """An episode, and a network whose output for the action `best` of each step is far above the others."""
    best = rng.permutation(np.arange(steps + 1) % num_actions)
    states = numbers(rng, steps + 1, num_actions + 1, low=0.1, high=0.2) + np.eye(num_actions + 1)[best]
    first = {"W": np.eye(num_actions + 1, num_actions), "b": np.zeros((1, num_actions))}
    weights = [first, {"W": 40 * np.eye(num_actions), "b": np.zeros((1, num_actions))}]
    return {**script(rng, steps, 1), "states": states, "weights": weights, "best": best[:-1]}


def constant(outputs: np.ndarray, state_size: int) -> Weights:
    """A network that gives these outputs in every state."""
    first = {"W": np.zeros((state_size, 1)), "b": np.zeros((1, 1))}
    return [first, {"W": np.zeros((1, len(outputs))), "b": outputs[np.newaxis]}]


def spec_of(steps: int, truncated: bool) -> EnvSpec:
    """What `env.spec` says of a script of this length. A real environment truncates at its limit, and not before."""
    return EnvSpec("Scripted-v0", max_episode_steps=steps if truncated else steps + 100)


class Start(tuple[np.ndarray, dict[str, Any]]):
    """What `reset` returns. Using it as a state is explained at once, and not by an error somewhere else."""

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(RESET_GIVES_TWO)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(RESET_GIVES_TWO)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, int | slice):
            raise TypeError(RESET_GIVES_TWO)
        return super().__getitem__(index)


class ScriptedEnvironment(gymnasium.Env[np.ndarray, Any]):
    """Plays the case's `states` (T + 1 of them) and `rewards` in every episode.

    The last step sets the flags that `ending` names: "terminated", "truncated" or both. With `repeat`, the
    script is played that many times over in one episode.
    """

    def __init__(self, case: Case, num_actions: int) -> None:
        self.states, self.rewards = case["states"].astype(np.float32), case["rewards"].tolist()
        self.length, self.ending = len(self.rewards) * case.get("repeat", 1), case["ending"]
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self.states.shape[1:])
        self.action_space = gymnasium.spaces.Discrete(num_actions, seed=0)
        self.spec = spec_of(self.length, "truncated" in self.ending)
        self.num_actions = num_actions
        self.seeds: list[int | None] = []  # One for each reset.
        self.actions: list[int] = []  # Over all episodes.
        self.rows: list[int] = []  # The script's row at each action.
        self.late_steps = 0  # Taken after an episode was over.
        self.time: int | None = None

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.seeds.append(seed)
        self.time = 0
        return Start((self.states[0].copy(), {}))

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self.time is None:
            raise RuntimeError("call `env.reset()` before the first `env.step`")
        if self.time >= self.length + OVERRUN:
            raise RuntimeError("the episode is over, but `env.step` is still being called")
        whole = isinstance(action, int | np.integer | np.ndarray) and np.asarray(action).dtype.kind in "iu"
        if not whole or np.ndim(action) or not 0 <= action < self.num_actions:
            raise ValueError(f"`env.step` takes one integer from 0 to {self.num_actions - 1}, not {action!r}")
        self.actions.append(int(action))
        row = self.time % len(self.rewards)
        self.rows.append(row)
        self.late_steps += self.time >= self.length
        self.time += 1
        endings = {self.length: self.ending, self.length + OVERRUN: "terminated and truncated"}
        flags = endings.get(self.time, "")
        terminated, truncated = "terminated" in flags, "truncated" in flags
        return self.states[row + 1].copy(), self.rewards[row], terminated, truncated, {}

    def render(self) -> None:
        """There is nothing to see."""

    @property
    def reseeded_alike(self) -> bool:
        given = [seed for seed in self.seeds if seed is not None]
        return len(set(given)) < len(given)

    def repeats_itself(self) -> bool:
        """Whether the second of two episodes had the actions of the first."""
        half = len(self.actions) // 2
        return self.actions[:half] == self.actions[half:]
