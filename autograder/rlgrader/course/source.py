"""What grading needs to know of a source notebook."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rlcourse.notebooks.notebook import Cell, Notebook

HIDDEN_REGION = re.compile(r"^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*\n?", re.MULTILINE)
SOLUTION_REGION = re.compile(r"^.*BEGIN SOLUTION.*\n((?s:.*?))^.*END SOLUTION.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    cells: tuple[Cell, ...]
    roles: tuple[dict[str, Any], ...]  # Each cell's nbgrader metadata.

    @classmethod
    def read(cls, path: Path) -> "Source":
        content = path.read_bytes()
        cells = Notebook.parse(content, str(path)).cells
        roles = (node.get("metadata", {}).get("nbgrader", {}) for node in json.loads(content)["cells"])
        return cls(cells, tuple(roles))

    def place(self, cell: Cell) -> str:
        """The cell's number and id, for messages to the author."""
        number = next(number for number, one in enumerate(self.cells, 1) if one is cell)
        return f"cell {number} ({cell.id})" if cell.id else f"cell {number}"

    def written_into(self, release: Sequence[Cell]) -> tuple[Cell, ...]:
        """The release's cells, solved."""
        return tuple(self.answers.get(cell.id, cell) for cell in release)

    def with_roles(self) -> Iterator[tuple[Cell, dict[str, Any]]]:
        return zip(self.cells, self.roles, strict=True)

    @property
    def graded_code(self) -> list[Cell]:
        """The code cells that are not demonstrations."""
        return [cell for cell in self.cells if cell.kind == "code" and not cell.demonstration]

    @cached_property
    def answers(self) -> dict[str, Cell]:
        return {cell.id: cell for cell, role in self.with_roles() if role.get("solution")}

    @property
    def tests(self) -> dict[str, Cell]:
        return {cell.id: cell for cell, role in self.with_roles() if is_test(role)}

    @property
    def points(self) -> dict[str, float]:
        return {role["grade_id"]: float(role["points"]) for role in self.roles if is_test(role)}

    @property
    def question_points(self) -> dict[str, float]:
        """The points of the cells that a person marks."""
        return {role["grade_id"]: float(role["points"]) for role in self.roles if is_question(role)}


def is_test(role: dict[str, Any]) -> bool:
    return bool(role.get("grade")) and not role.get("solution")


def is_question(role: dict[str, Any]) -> bool:
    return bool(role.get("task") or (role.get("grade") and role.get("solution")))


def solution_regions(answer: str) -> list[str]:
    """What a release leaves out of an answer cell. Without delimiters, that is the whole cell."""
    return SOLUTION_REGION.findall(answer) or [answer]


def without_solutions(answer: str) -> str:
    return SOLUTION_REGION.sub("", answer) if SOLUTION_REGION.search(answer) else ""


def solution_lines(source: str) -> set[int]:
    """The numbers, from 1, of the lines that a release leaves out. Without delimiters, that is the whole cell."""
    numbers, inside = set(), "BEGIN SOLUTION" not in source
    for number, line in enumerate(source.split("\n"), 1):
        if "BEGIN SOLUTION" in line or "END SOLUTION" in line:
            inside = "BEGIN SOLUTION" in line
        elif inside:
            numbers.add(number)
    return numbers
