"""What is stored of a graded submission, before marks, overrides and lateness are applied."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rlcourse.checks.verdict import Notice
from rlcourse.scoring.scorer import Score
from rlgrader.classroom.entries import Entry
from rlgrader.grading.grade import Grade, Status


@dataclass(frozen=True)
class ExerciseScore:
    name: str
    score: float
    max_score: float
    notice: Notice
    mistake: str = ""
    mean_return: float | None = None
    explanation: str = ""  # Of the mistake.

    @classmethod
    def of(cls, one: Score) -> "ExerciseScore":
        verdict = one.verdict
        notice = Notice(verdict.status, verdict.headline, verdict.advice, verdict.detail)
        explanation = verdict.explanation if verdict.mistake else ""
        return cls(one.name, one.score, one.max_score, notice, verdict.mistake, one.mean_return, explanation)


@dataclass(frozen=True)
class Record:
    entry: Entry  # Without its parts: the download may be gone by the time that this is read.
    status: Status
    exercises: tuple[ExerciseScore, ...]
    notes: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()  # Why a person should look at it.
    answers: dict[str, str] = field(default_factory=dict)  # A digest of each written answer.
    work: str = ""  # The file that holds the student's code and answers, if there is one.
    fingerprint: str = ""  # Of the fixtures. Empty if the record was made from a `grades.json`.

    @classmethod
    def of(cls, entry: Entry, grade: Grade, fingerprint: str, answers: dict[str, str]) -> "Record":
        exercises, concerns = tuple(map(ExerciseScore.of, grade.scores)), tuple(concerns_about(grade))
        entry = replace(entry, parts=())
        return cls(entry, grade.status, exercises, grade.notes, concerns, answers, fingerprint=fingerprint)

    @property
    def score(self) -> float | None:
        """The automatic points. None after a fault of the grader's, which must never read as a zero."""
        return None if self.status == "grader fault" else sum(one.score for one in self.exercises)

    @property
    def max_score(self) -> float:
        return sum(one.max_score for one in self.exercises)


def concerns_about(grade: Grade) -> Iterator[str]:
    if grade.status == "grader fault":
        yield f"The grader failed, so there is no score. {grade.notes[0].strip().splitlines()[-1]}"
    elif grade.status == "not gradable":
        yield f"Not gradable. {' '.join(grade.notes)}"
    else:
        yield from grade.warnings if grade.score else [" ".join(["Earned nothing.", *grade.notes])]
    for scored in grade.scores:
        verdict = scored.verdict
        if verdict.reason == "stopped":
            yield f"`{scored.name}`: {verdict.explanation}"
        elif verdict.reason == "unearned result":
            yield f"`{scored.name}` is a trained agent without the code to train it. Whose is it?"
        elif verdict.hidden and not (verdict.passed or verdict.mistake):
            yield f"`{scored.name}` passes the public cases but not the hidden ones. Is it memorised?"
