"""Running a driver on the student's code, and recording what came of it as plain data."""

import linecache
import random
import re
import traceback
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from rlcourse import unattended
from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Case, Exercise
from rlcourse.unattended import MAX_TEXT, Printed

UNFINISHED = "Unfinished"  # The error of an answer that has not been written.
MAX_VALUES = 20_000  # In one output; every right output is far smaller.

Value = np.ndarray | str


@dataclass(frozen=True)
class Outcome:
    """What one case gave: values, or else an error."""

    values: dict[str, Value] = field(default_factory=dict)
    error: str = ""  # The exception's type.
    detail: str = ""  # The error in words. It comes from student code, so only public cases may show it.
    printed: str = ""


def run_cases(exercise: Exercise, answers: Answers, cases: Iterable[Case]) -> list[Outcome]:
    missing = [name for name in exercise.defines if not answers.has(name)]
    if missing:
        detail = f"`{missing[0]}` is not defined. Run its cell (again, if you have rerun its class's cell)."
        return [Outcome(error=UNFINISHED, detail=answers.problems.get(missing[0], detail)) for _ in cases]
    with warnings.catch_warnings(), np.errstate(all="ignore"), unattended.running(), seeded_globals():
        warnings.simplefilter("ignore")
        return [run_case(exercise, answers, case) for case in cases]


def run_case(exercise: Exercise, answers: Answers, case: Case) -> Outcome:
    printed = Printed()
    seed_globals()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            outputs = exercise.drive(answers, deepcopy(case))
            values = {name: plain(value) for name, value in outputs.items()}
        return Outcome(values, printed=printed.getvalue())
    except NotImplementedError as error:
        return Outcome(error=UNFINISHED, detail=describe_unfinished(error, exercise, answers))
    except (Exception, SystemExit) as error:
        detail = describe_error(error, exercise, answers)
        return Outcome(error=type(error).__name__, detail=detail, printed=printed.getvalue())


def seed_globals() -> None:
    """Code that draws from the global generators gives the same outcome every time, and everywhere."""
    random.seed(0)
    np.random.seed(0)


@contextmanager
def seeded_globals() -> Iterator[None]:
    """Seed the global generators inside a `with` block, and restore their state afterwards."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    seed_globals()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def plain(value: Any) -> Value:
    """An array of numbers or, for anything else, a description that no array equals."""
    if value is None or isinstance(value, str):
        return str(value)[:MAX_TEXT]
    try:
        array = np.array(value)
    except ValueError:
        return "a list whose rows differ in length"
    if array.dtype.kind not in "biuf":
        return f"a value of type {type(value).__name__}, which is not an array of numbers"
    return array if array.size <= MAX_VALUES else f"an array of shape {array.shape}"


def last_line_in(answers: Answers, error: BaseException) -> tuple[FrameType, int] | None:
    """Where the error last passed through the notebook's code."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals is answers.namespace]
    return own[-1] if own else None


def describe_unfinished(error: NotImplementedError, exercise: Exercise, answers: Answers) -> str:
    for name in exercise.defines:
        if name in answers.problems:
            return answers.problems[name]
    place = last_line_in(answers, error)
    name = place[0].f_code.co_name if place else exercise.defines[0]
    return f"`{name}` still raises NotImplementedError. Replace that line with your code, and run its cell."


def describe_error(error: BaseException, exercise: Exercise, answers: Answers) -> str:
    summary = f"{type(error).__name__}: {error}"[:MAX_TEXT].removesuffix(": ")
    where = "The check could not call your code, or use what it returned, as the docstring describes:"
    if place := last_line_in(answers, error):
        code, line = place[0].f_code, place[1]
        source = linecache.getline(code.co_filename, line).strip()[:MAX_TEXT]
        where = f"`{code.co_name}` stopped at line {line} of its cell:\n    {source}"
    lines = [where, summary]
    said = "\n".join(lines)
    lines += [advice for pattern, advice in exercise.advice.items() if re.search(pattern, said)][:1]
    if isinstance(error, NameError) and error.name in answers.problems:
        lines.append(answers.problems[error.name])
    return "\n".join(lines)
