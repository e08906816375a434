"""Whether code is running for a check or for the grader, where nobody watches it.

The course's own calls ask here, and then draw nothing, save nothing and start no process.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

MAX_TEXT = 600  # Characters that are kept of any output or error from a student's code.


class Skipped(BaseException):
    """Ends a statement that would train or draw. A BaseException, so that `except Exception` misses it."""


@dataclass(frozen=True)
class Mode:
    quiet: bool = False  # Whether training and drawing are skipped altogether.
    on_check: Callable[[str], None] = lambda name: None  # Called in the place of `lesson.check`.


modes: list[Mode] = []


def current() -> Mode | None:
    return modes[-1] if modes else None


@contextmanager
def running(mode: Mode | None = None) -> Iterator[None]:
    modes.append(mode or Mode())
    try:
        yield
    finally:
        modes.pop()


def skip_if_quiet() -> None:
    if modes and modes[-1].quiet:
        raise Skipped


class Printed(io.StringIO):
    """Keeps the start of what is printed, however much that is."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_TEXT - self.tell()])
        return len(text)
