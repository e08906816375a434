"""Letting the stop button end training, without letting it lose what was learned."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from types import FrameType

GRACE_SECONDS = 0.5  # Between two blocks, such as on the way from training to `lesson.save`.


@dataclass
class StopButton:
    """A handler of SIGINT that passes on to the usual one the presses that it does not ignore."""

    usual: Callable[[int, FrameType | None], object]
    ignored_until: float = 0.0
    armed: bool = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self.armed or time.monotonic() > self.ignored_until:
            self.armed = False
            self.usual(number, frame)

    @contextmanager
    def working_once(self) -> Iterator[None]:
        self.armed = True
        try:
            yield
        finally:
            self.armed = False


@contextmanager
def uninterrupted() -> Iterator[StopButton]:
    """The stop button does nothing in this block, nor for a moment after it."""
    handler, button = signal.getsignal(signal.SIGINT), StopButton(signal.default_int_handler)
    if callable(handler) and threading.current_thread() is threading.main_thread():
        button = handler if isinstance(handler, StopButton) else StopButton(handler)
        signal.signal(signal.SIGINT, button)
    before, button.ignored_until = button.ignored_until, inf
    try:
        yield button
    finally:
        button.ignored_until = max(before, time.monotonic() + GRACE_SECONDS)
