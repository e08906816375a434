"""The result of grading one submission: what every door reports."""

from dataclasses import dataclass
from typing import Literal

from rlcourse.scoring.scorer import Mark

Status = Literal["graded", "not gradable", "grader fault"]


@dataclass(frozen=True)
class Grade:
    student: str
    status: Status
    max_score: float
    marks: tuple[Mark, ...]
    notes: tuple[str, ...]
    manual_points: float = 0.0  # Not in `max_score`: they wait for a person.
    doubts: tuple[str, ...] = ()  # Those of the notes that a person should act on.

    @property
    def score(self) -> float | None:
        """None after a fault of the grader's, which must never read as a zero."""
        return None if self.status == "grader fault" else sum(mark.score for mark in self.marks)


def waiting_note(manual_points: float) -> str:
    return f"Another {manual_points:g} points, for written answers, wait to be marked by a person."
