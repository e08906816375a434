"""The result of grading one submission: what every route reports."""

from dataclasses import dataclass
from typing import Literal

from rlcourse.scoring.scorer import Score

Status = Literal["graded", "not gradable", "grader fault"]


@dataclass(frozen=True)
class Grade:
    student: str
    status: Status
    max_score: float
    scores: tuple[Score, ...]
    notes: tuple[str, ...]
    manual_points: float = 0.0  # For written answers, and not part of `max_score`.
    warnings: tuple[str, ...] = ()  # The notes that a person should act on.

    @property
    def score(self) -> float | None:
        """None after a fault of the grader's, which must never read as a zero."""
        return None if self.status == "grader fault" else sum(one.score for one in self.scores)


def waiting_note(manual_points: float) -> str:
    return f"Another {manual_points:g} points, for written answers, wait to be marked by a person."
