from .commands.hand_in import check, submit
from .commands.saved_work import load_agent
from .experiments.animation import animate
from .experiments.grids import draw_grid
from .experiments.plots import figure, plot_reference, plot_result
from .experiments.reference_curves import reference
from .experiments.sweeps.results import Sweep
from .experiments.sweeps.running import sweep
from .lesson import Lesson
from .notebooks.methods import method_of
from .training.episodic import train_model
from .training.expected_sarsa import run_experiment
from .training.expected_sarsa_settings import CLASSIC, DEFAULT, STUDY, Settings
from .training.glue import BaseAgent, BaseEnvironment, LunarLanderEnvironment, RLGlue
from .training.memory import sample_batch
from .training.replay_buffer import ReplayBuffer

__all__ = [
    "CLASSIC",
    "DEFAULT",
    "STUDY",
    "BaseAgent",
    "BaseEnvironment",
    "Lesson",
    "LunarLanderEnvironment",
    "RLGlue",
    "ReplayBuffer",
    "Settings",
    "Sweep",
    "animate",
    "check",
    "draw_grid",
    "figure",
    "load_agent",
    "method_of",
    "plot_reference",
    "plot_result",
    "reference",
    "run_experiment",
    "sample_batch",
    "submit",
    "sweep",
    "train_model",
]
