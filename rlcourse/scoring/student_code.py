"""What a student has written, read without running it.

It only tells whether another run of the notebook is worth its time. Verdicts come from running.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rlcourse.checks.declaration import Exercise
from rlcourse.notebooks import names
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.parsing import parse_cell
from rlcourse.notebooks.plan import statement_key

WORD = re.compile(r'#.*|^ *"""[^"]*"""$|(\w+)', re.MULTILINE)  # Not in comments or docstrings.


@dataclass(frozen=True)
class StudentCode:
    cells: Sequence[Cell]
    release: Sequence[Cell]
    modules: Sequence[str]

    @cached_property
    def sources(self) -> list[str]:
        released = set(code_of(self.release))
        return [source for source in code_of(self.cells) if source not in released]

    @cached_property
    def words(self) -> set[str]:
        return {word for source in (*self.sources, *self.modules) for word in WORD.findall(source)}

    @cached_property
    def extra_definitions(self) -> Counter[str]:
        return count_definitions(self.cells) - count_definitions(self.release)

    def mentions(self, exercise: Exercise) -> bool:
        mentioned = (self.words.issuperset(name.split(".")) for name in exercise.defines)
        return exercise.is_plain_test or any(mentioned)

    def redefines(self, exercise: Exercise) -> bool:
        """Whether the exercise's functions, or their class, are defined more often than in the release."""
        parts = {part for name in exercise.defines for part in name.split(".")} - {"__init__"}
        return not parts.isdisjoint(self.extra_definitions)

    @cached_property
    def reads_a_demonstration(self) -> bool:
        shown = set_by(tuple(code_of(cell for cell in self.release if cell.demonstration)))
        return any(shown & globals_in(source) for source in self.sources)

    @cached_property
    def needed_statements(self) -> set[str]:
        """The keys of the statements that compute, directly or not, a global that the student's functions read."""
        nodes = (node for root in statements_in(self.sources) for node in names.top_level_nodes(root))
        needed, keys = names.read_by(node for node in nodes if isinstance(node, names.DEFINITIONS)), set()
        for number, cell in reversed(list(enumerate(self.cells, 1))):
            for index, node in reversed(list(enumerate(statements_in(code_of([cell]))))):
                if needed & (names.bound_by(node) | names.changed_by(node)):
                    needed |= names.read_by([node])
                    keys.add(statement_key(number, index))
        return keys


def code_of(cells: Iterable[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.kind == "code"]


def count_definitions(cells: Iterable[Cell]) -> Counter[str]:
    return Counter(names.DEFINITION.findall("\n".join(code_of(cells))))


def statements_in(sources: Iterable[str]) -> list[ast.stmt]:
    return [node for source in sources for node in parse_cell(source, 0, {})]


@lru_cache(maxsize=16)
def set_by(sources: tuple[str, ...]) -> set[str]:
    return {name for node in statements_in(sources) for name in names.bound_by(node)}


def globals_in(source: str) -> set[str]:
    try:
        return names.globals_read(source)
    except names.UNREADABLE:
        return names.read_by(statements_in([source]))
