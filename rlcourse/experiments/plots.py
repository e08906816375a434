"""Learning curves, and the look that all of the course's figures share."""

import base64
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np

from rlcourse import unattended
from rlcourse.errors import CourseError
from rlcourse.experiments.reference_curves import reference, reference_for
from rlcourse.experiments.run import Run
from rlcourse.experiments.sweeps.results import Sweep
from rlcourse.experiments.task import RETURN, Task

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
BLUE, ORANGE, GREEN, PURPLE, RED, SKY = COLOURS
GREY = "#666666"


@contextmanager
def figure(description: str, columns: int = 1, width: float = 7.5, height: float = 3.4) -> Iterator[Any]:
    """Yield axes to draw on, then show them, with `description` as the picture's alt text."""
    unattended.skip_if_quiet()
    from IPython.display import display

    with drawing(columns, width, height) as (canvas, axes):
        yield axes
        if not unattended.current():
            # Not `Image`, which takes no alt text in Colab's IPython.
            picture = {"image/png": base64.b64encode(png(canvas)).decode(), "text/plain": description}
            metadata = {"image/png": {"alt": description, "width": round(width * 96)}}
            display(picture, raw=True, metadata=metadata)


@contextmanager
def drawing(columns: int = 1, width: float = 7.5, height: float = 3.4) -> Iterator[tuple[Any, Any]]:
    """A figure in the course's style, and its axes. It needs no display, and leaves pyplot's state alone."""
    from matplotlib import cycler, rc_context  # type: ignore[attr-defined]
    from matplotlib.figure import Figure

    style: Any = {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "legend.frameon": False,
        "legend.fontsize": "small",
    }
    with rc_context(style):
        canvas = Figure((width, height), layout="constrained", facecolor="white")
        yield canvas, canvas.subplots(1, columns)


def png(canvas: Any) -> bytes:
    file = io.BytesIO()
    canvas.savefig(file, format="png", dpi=144)
    return file.getvalue()


def moving_average(values: np.ndarray, window: int) -> np.ndarray:
    """The mean of each value and the `window - 1` before it, or of as many as there are."""
    sums = np.concatenate([[0.0], np.cumsum(values)])
    ends = np.arange(1, len(values) + 1)
    starts = np.maximum(ends - window, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)


@cache
def random_return(env_id: str, episodes: int = 50) -> float:
    """What an agent that acts uniformly at random averages."""
    env = Task(env_id).make()
    env.action_space.seed(0)
    for episode in range(episodes):
        env.reset(seed=episode)
        while len(env.log.values) == episode:
            env.step(env.action_space.sample())
    return float(np.mean(env.log.values))


def band(returns: np.ndarray, window: int) -> np.ndarray:
    """The 10th, 50th and 90th percentile over runs (rows) of their moving averages.

    A run that has ended keeps its last average. Leaving it out would bend the band towards the slow learners.
    """
    curves = [moving_average(row[np.isfinite(row)], window) for row in returns if np.isfinite(row).any()]
    held = [np.pad(curve, (0, returns.shape[1] - len(curve)), "edge") for curve in curves]
    return np.percentile(held, [10, 50, 90], axis=0)


def draw_band(axes: Any, runs: Sweep, window: int, length: int | None = None) -> None:
    low, middle, high = band(runs.returns[:, :length], window)
    episodes, label = np.arange(1, len(middle) + 1), f"{len(runs.seeds)} reference runs:"
    axes.plot(episodes, middle, color=GREY, linewidth=1, label=f"{label} median")
    axes.fill_between(episodes, low, high, color=GREY, alpha=0.25, linewidth=0, label=f"{label} middle 80%")


def draw_curves(axes: Any, runs: Mapping[str, Run], window: int = 30) -> None:
    """The first run that has reference runs with its settings is drawn over their band."""
    if matching := next(filter(None, map(reference_for, runs.values())), None):
        draw_band(axes, matching, window, max(window, *(len(run.returns) for run in runs.values())))
    for colour, (label, run) in zip(cycle(COLOURS), runs.items()):
        episodes, values = np.arange(1, len(run.returns) + 1), run.returns
        if len(runs) == 1:
            axes.plot(episodes, values, ".", color=colour, alpha=0.25, markersize=3, label="each episode")
        axes.plot(episodes, moving_average(values, window), color=colour, label=f"{label} (mean of {window})")
    first = next(iter(runs.values()))
    draw_landmarks(axes, first.env_id, first.metric)


def draw_landmarks(axes: Any, env_id: str, metric: str = RETURN.name) -> None:
    if metric == RETURN.name:
        axes.axhline(random_return(env_id), color=GREY, linestyle="--", linewidth=1, label="random agent")
        if (goal := Task(env_id).solved_at) is not None:
            axes.axhline(goal, color=GREEN, linestyle=":", linewidth=1.2, label=f"solved ({goal:g})")
    axes.set(xlabel="episode", ylabel=metric, title=f"Training on {env_id}")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def plot_result(runs: Run | Mapping[str, Run], window: int = 30) -> None:
    """Draw the learning curve of a run, or of several by name, against the reference and a random agent."""
    with figure("The learning curve: how well each training episode went.", width=8.5) as axes:
        draw_curves(axes, {"your agent": runs} if isinstance(runs, Run) else runs, window)


def plot_reference(name: str, window: int = 30) -> None:
    """Draw reference runs, such as "lander" or "classic", from their first episode to their last."""
    runs = reference(name)
    if runs.grid:
        raise CourseError(f"{name!r} holds many settings: `reference({name!r}).returns` has their curves.")
    with figure(f"The median and spread of {len(runs.seeds)} reference runs.", width=8.5) as axes:
        draw_band(axes, runs, window)
        draw_landmarks(axes, runs.about["env_id"], runs.about.get("metric", RETURN.name))
        axes.set_ylabel(f"{axes.get_ylabel()} (mean of {window})")
