"""Pictures of values and policies in Gymnasium's two grid worlds, the cliff and the frozen lake."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlcourse.errors import CourseError
from rlcourse.experiments.plots import RED

UP, RIGHT, DOWN, LEFT = (0, -1), (1, 0), (0, 1), (-1, 0)


@dataclass(frozen=True)
class Layout:
    squares: np.ndarray  # Letters: Start, Goal, Hole, or Floor.
    moves: tuple[tuple[int, int], ...]  # Where each action points on the page.
    hole: str  # What the holes are called.

    @classmethod
    def of(cls, env: Any) -> "Layout":
        if env.spec.id.startswith("CliffWalking"):
            rows = ["F" * 12] * 3 + ["S" + "H" * 10 + "G"]
            return cls(np.array([list(row) for row in rows]), (UP, RIGHT, DOWN, LEFT), "cliff")
        if env.spec.id.startswith("FrozenLake"):
            return cls(env.unwrapped.desc.astype(str), (LEFT, DOWN, RIGHT, UP), "hole")
        raise CourseError(f"`draw_grid` can draw CliffWalking and FrozenLake, but not {env.spec.id}.")


def draw_grid(
    axes: Any,
    env: Any,
    table: ArrayLike | None = None,
    title: str = "",
    limits: tuple[float, float] | None = None,
    route: bool = False,
) -> None:
    """Draw a grid world with state values (S,), with action values (S, A), or else with its state numbers.

    Action values are shown by the best one in each square, with an arrow for each action that has it.
    `limits` fixes the colour scale, and `route` traces where those arrows lead from the start.
    """
    layout = Layout.of(env)
    squares, size = layout.squares, layout.squares.size
    rows = np.reshape(np.arange(size) if table is None else table, (size, -1))
    best, arrows = rows.max(axis=1).reshape(squares.shape), rows.shape[1] > 1
    walkable = np.isin(squares, ["S", "F"])
    low, high = limits or (best[walkable].min(), best[walkable].max())
    shades = np.ma.array(np.clip((best - low) / ((high - low) or 1), 0, 1), mask=~walkable)
    # Only the pale half of the colour map is used, so that black text can be read everywhere.
    axes.imshow(shades * (table is not None), cmap="Blues", vmin=-0.08, vmax=1.9)
    axes.imshow(np.ma.array(np.ones(squares.shape), mask=squares != "H"), cmap="Greys", vmin=0, vmax=1.4)

    for state, ((y, x), square) in enumerate(np.ndenumerate(squares)):
        text = {"G": "goal", "H": layout.hole}.get(square, f"{best[y, x] + 0:.3g}".replace("-", "−"))
        if 0 < abs(best[y, x]) < 1 and walkable[y, x]:
            text = f"{best[y, x]:.2f}".replace("-", "−")
        below = 0.3 if arrows and walkable[y, x] else 0
        colour = "white" if square == "H" else "black"
        axes.text(x, y + below, text, ha="center", va="center", fontsize=8, color=colour)
        for action in np.flatnonzero(np.isclose(rows[state], best[y, x])) if below else []:
            dx, dy = np.multiply(layout.moves[action], 0.28)
            axes.arrow(x, y - 0.15, dx, dy, head_width=0.11, length_includes_head=True, color="black", lw=0.6)
    if route:
        y, x = np.unravel_index(greedy_route(env, layout, rows), squares.shape)
        axes.plot(x, y - 0.15, color=RED, linewidth=7, alpha=0.35, solid_joinstyle="round")

    axes.set_xticks(np.arange(squares.shape[1] + 1) - 0.5, [])
    axes.set_yticks(np.arange(squares.shape[0] + 1) - 0.5, [])
    axes.grid(color="white", linewidth=1.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(title)


def greedy_route(env: Any, layout: Layout, action_values: np.ndarray) -> list[int]:
    """The states from the start until the episode ends or the route meets itself, by the likeliest outcomes."""
    route, terminated = [int(np.argmax(layout.squares == "S"))], False
    while not terminated and route[-1] not in route[:-1]:
        _, state, _, terminated = max(env.unwrapped.P[route[-1]][action_values[route[-1]].argmax()])
        route.append(int(state))
    return route
