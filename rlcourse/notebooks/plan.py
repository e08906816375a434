"""How a saved notebook is to be run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from rlcourse.notebooks.notebook import Cell

# "quick" skips untouched demonstrations and whatever trains or draws, "full" skips nothing, and "rescue" is
# for a notebook that does not run as it stands.
Strategy = Literal["quick", "full", "rescue"]
STRATEGIES: tuple[Strategy, ...] = ("quick", "full", "rescue")


@dataclass(frozen=True)
class ExecutionPlan:
    cells: tuple[Cell, ...]
    release: tuple[Cell, ...]
    strategy: Strategy = "quick"
    seconds: float = inf  # The time limit of each statement.
    limits: Mapping[str, float] = field(default_factory=dict)  # Overrides `seconds`, by statement key.
    skipped: Mapping[str, str] = field(default_factory=dict)  # Statements that ended a process, and how.
    last_cell: float = inf
    test_cells: Mapping[str, str] = field(default_factory=dict)  # The name of each plain test, by its code.

    def limit_of(self, statement: str) -> float:
        return self.limits.get(statement, self.seconds)


def statement_key(cell: int, index: int) -> str:
    return f"{cell}.{index}"
