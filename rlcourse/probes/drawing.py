"""A picture of a tiny world."""

from collections import defaultdict
from typing import Any

import numpy as np

from rlcourse.experiments.plots import BLUE, GREY
from rlcourse.probes.world import World

RADIUS = 0.17


def draw_world(axes: Any, world: World, title: str = "") -> None:
    """States are circles, filled where an episode can start. Arrows show rewards. Squares are terminations."""
    from matplotlib.patches import Circle

    for state in range(world.num_states):
        face = "#CFE5F5" if state in world.starts else "white"
        axes.add_patch(Circle((state, 0), RADIUS, facecolor=face, edgecolor=BLUE, linewidth=1.5, zorder=3))
        axes.text(state, 0, state, ha="center", va="center", zorder=4)
        onward, endings = labelled_arrows(world, state)
        for index, label in enumerate(endings):
            offset = index - (len(endings) - 1) / 2
            x = state + offset * 0.95 / len(endings)
            arrow(axes, (state + offset * 0.1, -RADIUS), (x, -0.5), 0)
            axes.plot(x, -0.55, "s", color="black", markersize=5)
            axes.text(x, -0.65, label, ha="center", va="top", fontsize=8)
        for target, labels in onward.items():
            gap = target - state
            if gap:
                # Arrows to the right arch over the states, and those to the left pass under them.
                corner, far = RADIUS * 0.7 * np.sign(gap), abs(gap) > 1
                arrow(axes, (state + corner, corner), (target - corner, corner), -0.5 if far else -0.15)
                height = np.sign(gap) * (0.15 + 0.25 * abs(gap) if far else 0.28)
            else:
                arrow(axes, (state - 0.1, RADIUS * 0.8), (state + 0.1, RADIUS * 0.8), -2.6)
                height = 0.52
            axes.text(state + gap / 2, height, ", ".join(labels), ha="center", va="center", fontsize=8)

    middle, reach = (world.num_states - 1) / 2, max(world.num_states, 3) / 2
    axes.set(xlim=(middle - reach, middle + reach), ylim=(-0.95, 0.85), aspect="equal")
    axes.set_title(title + (f"\n(truncated at step {world.step_limit})" if world.step_limit else ""))
    axes.set_axis_off()


def labelled_arrows(world: World, state: int) -> tuple[dict[int, list[str]], list[str]]:
    """The labels of the arrows to each next state, and of those that terminate. Equal actions share one."""
    row = world.table[state]
    alike = len(set(row)) == 1
    onward: dict[int, list[str]] = defaultdict(list)
    endings: list[str] = []
    for action, effect in enumerate(row[:1] if alike else row):
        for probability, target, reward, terminated in effect:
            label = "" if alike else f"a{action}: "
            label += (f"{reward:+g}" if reward else "0").replace("-", "−")
            label += "" if probability == 1 else f" ({probability:.0%})"
            (endings if terminated or target is None else onward[target]).append(label)
    return onward, endings


def arrow(axes: Any, start: tuple[float, float], tip: tuple[float, float], bend: float) -> None:
    style = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tip, start, arrowprops={**style, "connectionstyle": f"arc3,rad={bend}"})
