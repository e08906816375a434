"""The result of grading one submission: what every door reports."""

from dataclasses import dataclass
from typing import Any, Literal

from rlcourse.scoring.scorer import Mark

FORMAT = 1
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

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "student": self.student,
            "status": self.status,
            "score": self.score,
            "max_score": self.max_score,
            "manual_points": self.manual_points,
            "notes": list(self.notes),
            "exercises": [
                {
                    "name": mark.name,
                    "score": mark.score,
                    "max_score": mark.max_score,
                    "status": mark.verdict.status,
                    "message": mark.verdict.message,
                    "mistake": mark.verdict.mistake,
                    "mean_return": mark.mean_return,
                }
                for mark in self.marks
            ],
        }


def waiting_note(manual_points: float) -> str:
    return f"Another {manual_points:g} points, for written answers, wait to be marked by a person."
