"""The verdict on an exercise or a trained result, as data, and the messages that are made from it."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rlcourse.experiments.task import RETURN

Status = Literal["passed", "failed", "unfinished"]
Reason = Literal[
    "passed",
    "not graded",
    # Of code.
    "wrong",
    "error",
    "stopped",  # It ran out of time or memory, or ended the process.
    "unfinished",
    "blocked",  # It was not run, since it calls an answer that had to be stopped.
    # Of a trained result.
    "no result",
    "unusable result",
    "unearned result",  # Too little of the code that trains it passes.
    "low return",
]
ONLY_PUBLIC = "The public cases pass, but the same kinds of case with other numbers do not."


@dataclass(frozen=True)
class Evaluation:
    """How a trained agent did."""

    mean: float
    metric: str
    episodes: int
    policy: str
    no_points_at: float
    full_points_at: float
    credit: float
    max_score: float


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    cases: tuple[bool, ...] = ()  # Whether each one passes.
    hidden: bool = False  # Whether those are the hidden cases, which are tried once the public ones pass.
    plain_test: bool = False
    mistake: str = ""  # The name of the known mistake that was recognised.
    explanation: str = ""  # Of that mistake, or of the reason. It is the course's text, never the student's.
    error: str = ""  # The type of the error in the first failing case, if it is one of Python's own.
    detail: str = ""  # Values and errors. Student code chooses them, so hidden cases have none.
    relies_on: tuple[str, ...] = ()  # Exercises that must pass first.
    substituted: tuple[str, ...] = ()  # Exercises whose answers were replaced by the course's.
    evaluation: Evaluation | None = None

    @property
    def passed(self) -> bool:
        return self.reason == "passed"

    @property
    def status(self) -> Status:
        if self.reason in ("unfinished", "no result") and not self.hidden:
            return "unfinished"
        return "passed" if self.passed else "failed"

    @property
    def credit(self) -> float:
        """The share of the points. Code earns all or none, and an agent its place on the scale."""
        return self.evaluation.credit if self.evaluation else float(self.passed)

    def score(self, max_score: float) -> float:
        """Less than full credit is rounded down to a whole point."""
        return max_score if self.credit == 1 else float(math.floor(self.credit * max_score))

    def relying_on(self, failing: Sequence[str]) -> "Verdict":
        """Name the earlier exercises that fail. Until they pass, this one's wrong outputs would only mislead."""
        keep_detail = not failing or self.mistake or self.reason == "unfinished"
        return replace(self, relies_on=tuple(failing), detail=self.detail if keep_detail else "")

    @property
    def headline(self) -> str:
        if self.substituted:
            return f"With our {listed(self.substituted)} in the place of yours: {self.summary()}"
        return self.summary()

    def summary(self) -> str:
        match self:
            case Verdict(evaluation=Evaluation(mean, metric, episodes, policy, max_score=maximum)):
                points = f"{self.score(maximum):g} of {maximum:g} points"
                return f"Your agent {averages(mean, metric)} over {episodes} {policy} episodes: {points}."
            case Verdict("no result"):
                return "No trained result yet."
            case Verdict("unusable result"):
                return f"The saved result {self.explanation}."
            case Verdict("unearned result"):
                return "A trained agent counts only beside code that could have trained it."
            case Verdict("not graded"):
                return "Not graded."
            case Verdict("blocked"):
                return "Not run."
            case Verdict(status="unfinished"):
                return "Not finished yet."
            case Verdict(plain_test=True):
                return "The test passes." if self.passed else "The test fails."
            case Verdict("passed"):
                return f"All {'public and hidden' if self.hidden else len(self.cases)} cases pass."
        return f"{'Hidden cases: ' * self.hidden}{sum(self.cases)} of {len(self.cases)} cases pass."

    @property
    def advice(self) -> str:
        earlier = listed(self.relies_on)
        match self:
            case Verdict("passed"):
                return ""
            case Verdict(evaluation=Evaluation(no_points_at=start, full_points_at=full)):
                return (
                    f"Points start at {start:g} and are full at {full:g}. If every"
                    " check passes, train again with another seed: your best run is the one that is kept."
                )
            case Verdict("no result"):
                return "Run the experiment cell, then save the notebook."
            case Verdict("unusable result"):
                return "Run the experiment cell again."
            case Verdict("unearned result"):
                return f"It is kept, and earns its points once more of these pass: {earlier}."
            case Verdict(relies_on=(), hidden=True, plain_test=False):
                return self.explanation or ONLY_PUBLIC
            case Verdict(relies_on=()):
                return self.explanation
            case Verdict("unfinished"):
                return f"It also relies on {earlier}."
        first = f"This exercise relies on {earlier}, which must pass first."
        if self.mistake:  # An earlier bug can give just the outputs of a known one here.
            return f"{first} If it still fails then: {self.explanation}"
        return f"{first} Your code here may well be right."

    @property
    def message(self) -> str:
        return Notice(self.status, self.headline, self.advice, self.detail).message


@dataclass(frozen=True)
class Notice:
    """A message that is displayed like a verdict, but earns no points."""

    status: Status
    headline: str
    advice: str = ""
    detail: str = ""

    @property
    def message(self) -> str:
        return "\n".join(filter(None, [self.headline, self.advice, textwrap.indent(self.detail, "  ")]))


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def averages(mean: float, metric: str) -> str:
    return f"averages {mean:.1f}" if metric == RETURN.name else f"has a mean {metric} of {mean:.3g}"
