"""Comparing an answer's outcomes with its key, and describing the first difference."""

import builtins
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rlcourse.checks.compare import ABSOLUTE, close_entries, first_difference, same_outcome, same_outcomes
from rlcourse.checks.declaration import Case, Exercise
from rlcourse.checks.fixtures import AnswerKey
from rlcourse.checks.outcome import UNFINISHED, Outcome, Value
from rlcourse.checks.verdict import Verdict

PRINTED_WHOLE = 12  # Larger arrays are shown by one entry that differs.


def judge(exercise: Exercise, key: AnswerKey, outcomes: Sequence[Outcome]) -> Verdict:
    def passes(expected: list[Outcome]) -> list[bool]:
        return [same_outcome(*pair, exercise.tolerances) for pair in zip(expected, outcomes, strict=True)]

    passed, expected = max(((passes(one), one) for one in key.accepted), key=lambda pair: sum(pair[0]))
    verdict = Verdict("passed", tuple(passed), plain_test=exercise.is_plain_test)
    if all(passed):
        return verdict
    first = passed.index(False)
    outcome = outcomes[first]
    if outcome.error == UNFINISHED:
        return replace(verdict, reason="unfinished", detail=outcome.detail)

    error = outcome.error if hasattr(builtins, outcome.error) else ""
    detail = describe_case(exercise, key.cases[first], expected[first], outcome)
    verdict = replace(verdict, reason="error" if outcome.error else "wrong", error=error, detail=detail)
    for mistake in key.mistakes:
        if same_outcomes(mistake.outcomes, outcomes, exercise.tolerances):
            return replace(verdict, mistake=mistake.name, explanation=mistake.message)
    return verdict


def stopped(exercise: Exercise, key: AnswerKey, reason: Exception) -> Verdict:
    """The verdict on code that had to be stopped. `reason` finishes the sentence "Your code ..."."""
    cases = (False,) * len(key.cases)
    return Verdict("stopped", cases, plain_test=exercise.is_plain_test, explanation=f"Your code {reason}")


def describe_case(exercise: Exercise, case: Case, expected: Outcome, actual: Outcome) -> str:
    lines = [labelled(f"{name} = ", show(case[name])) for name in exercise.shown if name in case]
    name = first_difference(expected, actual, exercise.tolerances)
    if actual.error or name is None:
        lines.append(actual.detail)
    else:
        tolerance = exercise.tolerances.get(name, ABSOLUTE)
        found = actual.values.get(name, "nothing")
        lines += describe_difference(name, expected.values[name], found, tolerance)
    if actual.printed.strip():
        lines += ["Your code printed:", textwrap.indent(actual.printed.rstrip(), "    ")]
    return "\n".join(lines)


def describe_difference(name: str, expected: Value, actual: Value, tolerance: float) -> list[str]:
    if isinstance(expected, np.ndarray) and isinstance(actual, np.ndarray):
        if expected.shape != actual.shape:
            return [f"{name}: expected shape {expected.shape}, got {actual.shape}"]
        if expected.size > PRINTED_WHOLE:
            wrong = np.argwhere(~close_entries(expected, actual, tolerance))
            name += f" ({len(wrong)} of {expected.size} entries differ; this is {wrong[0].tolist()})"
            expected, actual = expected[(*wrong[0], ...)], actual[(*wrong[0], ...)]
    hint = " (is a `return` missing?)" if isinstance(actual, str) and actual == "None" else ""
    rows = labelled("    expected ", show(expected)), labelled("    got      ", show(actual) + hint)
    return [f"{name}:", *rows]


def labelled(label: str, text: str) -> str:
    return label + text.replace("\n", "\n" + " " * len(label))


def show(value: Any) -> str:
    if isinstance(value, dict):
        items = (f"{name!r}: {' '.join(show(item).split())}" for name, item in value.items())
        return "{" + ", ".join(items) + "}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "[" + ",\n ".join(map(show, value)) + "]"
    if not isinstance(value, np.ndarray):
        return str(value)
    if value.dtype == bool and value.ndim == 0:
        return "yes" if value else "no"
    six_digits = "{:.6g}".format
    return np.array2string(value, 100, separator=", ", threshold=40, formatter={"float_kind": six_digits})
