"""Making the reference curves in assets/curves, with the source notebooks' own solutions."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse import CLASSIC, DEFAULT, BaseAgent, LunarLanderEnvironment, run_experiment, train_model
from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlcourse.scoring.loading import load_definitions
from rlcourse.sweeps.reference import RANDOM, STUDY, reference_path
from rlcourse.sweeps.running import sweep
from rlcourse.training.plans import BASELINE, DQN, REINFORCE
from rlcourse.training.results import Run
from rlgrader.private import sources

FIRST_SEED = 1000  # No setting was tuned on these.


@dataclass(frozen=True)
class Recipe:
    """Each run is `train(*definitions, settings, seed)`. A student's run with these settings gets the band."""

    assignment: str
    definitions: tuple[str, ...]  # Names in the assignment's source notebook.
    train: Callable[..., Run]
    settings: Any  # A dataclass.
    runs: int
    env_id: str = "LunarLander-v3"
    grid: Mapping[str, list[Any]] = field(default_factory=dict)  # Fields of the settings to vary.
    shown_in: str = (
        ""  # The assignment that they are released with, if it is not the one that they are made from.
    )


class RandomAgent(BaseAgent):
    def agent_init(self, agent_config: dict[str, Any]) -> None:
        self.rng = np.random.default_rng(agent_config["seed"])
        self.sizes = (
            agent_config["network_config"]["state_dim"],
            agent_config["network_config"]["num_actions"],
        )

    def agent_start(self, state: np.ndarray) -> int:
        return int(self.rng.integers(self.sizes[1]))

    def agent_step(self, reward: float, state: np.ndarray) -> int:
        return self.agent_start(state)

    def agent_end(self, reward: float) -> None:
        pass

    def agent_message(self, message: str) -> Any:
        return [{"W": np.zeros(self.sizes), "b": np.zeros((1, self.sizes[1]))}]


land = partial(run_experiment, LunarLanderEnvironment)
STUDY_GRID = {"tau": [0.3, 1.0, 3.0, 10.0], "step_size": [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032]}
RECIPES = {
    RANDOM: Recipe("01", (), partial(land, RandomAgent), CLASSIC, 10),
    "study": Recipe("01", ("Agent",), land, STUDY, 10, grid=STUDY_GRID, shown_in="02"),
    "classic": Recipe("01", ("Agent",), land, CLASSIC, 10),
    "lander": Recipe("01", ("Agent",), land, replace(DEFAULT, episodes=3000), 30),
    "dqn": Recipe("03", ("DeepQModel", "train"), train_model, DQN, 30, DQN.env_id),
    "reinforce": Recipe("04", ("Reinforce", "train"), train_model, REINFORCE, 30, REINFORCE.env_id),
    "baseline": Recipe("04", ("ReinforceWithBaseline", "train"), train_model, BASELINE, 30, BASELINE.env_id),
}


def trainer(recipe: Recipe, course: Course) -> Callable[..., Run]:
    """The function that a sweep calls."""
    (private,) = sources(course, [recipe.assignment])
    answers = load_definitions(private.source.cells)
    train, settings = partial(recipe.train, *(answers[name] for name in recipe.definitions)), recipe.settings
    return lambda seed, **changes: train(replace(settings, **changes), seed)


def make_curves(course: Course, name: str, **where: Any) -> Path:
    """Run what is missing of one reference, and write its file once every run is there."""
    if name not in RECIPES:
        raise CourseError(f"There are no curves called {name!r}: choose from {', '.join(RECIPES)}.")
    recipe, path = RECIPES[name], reference_path(course, name)
    train, seeds = trainer(recipe, course), range(FIRST_SEED, FIRST_SEED + recipe.runs)
    found = sweep(train, recipe.grid, seeds, folder=course.assets.parent / "build" / "sweeps", **where)
    about = {
        "command": f"rlgrader curves {name}",
        "env_id": recipe.env_id,
        "settings": asdict(recipe.settings),
    }
    # Eighths are exact in binary, and so pack into half the space.
    replace(found, returns=np.round(found.returns * 8) / 8, about=about).write(path)
    return path
