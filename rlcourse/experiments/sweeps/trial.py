"""One run of a sweep: what a worker does, and the file that keeps it."""

import random
import re
import signal
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rlcourse import unattended
from rlcourse.errors import CourseError
from rlcourse.experiments.run import Run
from rlcourse.experiments.sweeps.fingerprint import stamp_of
from rlcourse.storage import npz_bytes, open_npz, write_atomically

FORMAT = 1
NOT_A_NUMBER = re.compile(r"\b(nan|inf|infinity)\b", re.IGNORECASE)

# A worker imports a package once, so what counts is how the package stood when the worker first used it.
first_stamp_of = cache(stamp_of)


@dataclass(frozen=True)
class Trial:
    returns: np.ndarray  # Of each episode. Empty if training ended in an error.
    diverged: bool

    def write(self, path: Path) -> None:
        write_atomically(path, npz_bytes(FORMAT, returns=self.returns, diverged=self.diverged))

    @classmethod
    def read(cls, path: Path) -> "Trial | None":
        """None if the file is missing or damaged, since the run can simply be made again."""
        with suppress(OSError, CourseError), open_npz(path.read_bytes(), FORMAT) as file:
            return cls(file["returns"], bool(file["diverged"]))
        return None


def start_worker(packages: dict[str, str]) -> None:
    """joblib keeps its workers for as long as this call stays the same, so an edited module gets new ones."""
    # Ctrl-C reaches the workers too. Training would catch it and return half a run, to be saved as a whole one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def run_trial(pickled: bytes, packages: dict[str, str], seed: int, position: int) -> tuple[int, Trial]:
    """Train once, on a fresh copy of the code and its globals, so that no run depends on an earlier one."""
    import cloudpickle
    from threadpoolctl import threadpool_limits

    for name, stamp in packages.items():
        if first_stamp_of(name) != stamp:
            raise CourseError(
                f"A worker's copy of `{name}` is not the one here: give it the same one, and restart it."
            )
    train, setting = cloudpickle.loads(pickled)
    with threadpool_limits(1):
        return position, attempt(train, setting, seed)


def attempt(train: Callable[..., Any], setting: dict[str, Any], seed: int) -> Trial:
    random.seed(seed)
    np.random.seed(seed)
    overflows: set[str] = set()
    watch = np.errstate(over="call", invalid="call", call=lambda kind, _: overflows.add(kind))
    try:
        with watch, redirect_stdout(unattended.Printed()):
            result = train(**setting, seed=seed)
    except CourseError:
        raise
    except Exception as error:
        if is_divergence(error, bool(overflows)):
            return Trial(np.empty(0), diverged=True)
        where = ", ".join(f"{name}={value!r}" for name, value in {**setting, "seed": seed}.items())
        raise CourseError(f"The run with {where} stopped with {type(error).__name__}: {error}") from error
    return trial_of(result)


def is_divergence(error: Exception, overflowed: bool) -> bool:
    """Whether numbers that grew too large are behind an error. Any other error is a bug, and stops the sweep."""
    if isinstance(error, OverflowError | FloatingPointError):
        return True
    numerical = isinstance(error, ValueError | IndexError | AssertionError | ArithmeticError)
    return numerical and (overflowed or bool(NOT_A_NUMBER.search(str(error))))


def trial_of(result: Any) -> Trial:
    returns = np.asarray(result.returns if isinstance(result, Run) else result)
    if returns.ndim != 1 or not returns.size or returns.dtype.kind not in "biuf":
        raise CourseError(
            f"The function to sweep must return a run, or a list of returns, and not {result!r:.60}."
        )
    is_finite = np.isfinite(returns).all() and (not isinstance(result, Run) or result.policy.is_finite())
    return Trial(returns.astype(float), not is_finite)
