"""Known mistakes and accepted conventions, each written as a small edit to the solution."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rlcourse.checks.declaration import Exercise
from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Cell


@dataclass(frozen=True)
class Mistake:
    exercise: str
    name: str  # For the instructor. Several edits may share a name and a message.
    edits: Mapping[str, str]  # Old text to new text.
    message: str  # For the student: point to the idea, and do not give the line.


@dataclass(frozen=True)
class Convention:
    """Another right answer whose outputs differ from the solution's, such as a mean for a sum."""

    exercise: str
    name: str
    edits: Mapping[str, str]


def departure(used: str, asked: str) -> str:
    """The message for a sound technique that the exercise does not ask for."""
    return (
        f"It looks as if you use {used}. That is a respectable choice and no misunderstanding, but this"
        f" exercise asks for {asked}. Try yours in a side experiment."
    )


def apply_edits(cells: Sequence[Cell], exercise: Exercise, edits: Mapping[str, str]) -> tuple[Cell, ...]:
    """Each old text must stand exactly once in the exercise's own cells or, failing that, in the whole notebook."""
    edited = list(cells)
    code = [index for index, cell in enumerate(cells) if cell.kind == "code"]
    own = [index for index in code if exercise.is_defined_in(cells[index])]
    for old, new in edits.items():
        places = [i for i in own if old in edited[i].source] or [i for i in code if old in edited[i].source]
        count = sum(edited[index].source.count(old) for index in places)
        if count != 1:
            raise CourseError(
                f"its edit looks for {old!r}, which the solution has {count} times and not once"
            )
        edited[places[0]] = replace(edited[places[0]], source=edited[places[0]].source.replace(old, new))
    return tuple(edited)
