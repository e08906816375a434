"""Interrupting code that runs for too long, as the stop button would."""

import signal
import threading
import time
import traceback
from types import FrameType

AVAILABLE = hasattr(signal, "setitimer")  # Windows has no such timer.
TICK = 0.01


class OutOfTime(BaseException):
    """A BaseException, so that `except Exception` in a driver or an answer does not catch it."""


class TimeLimit:
    """Raises OutOfTime in a `with` block that computes or sleeps for too long, and again until the block ends.

    Imports do not count, since one that is cut short leaves its package broken. Nor does time in which the
    process is suspended or waits for a core, or time under an inner limit.
    """

    def __init__(self, seconds: float, count_sleep: bool = True) -> None:
        self.left, self.count_sleep = seconds, count_sleep
        self.works = AVAILABLE and threading.current_thread() is threading.main_thread()

    @property
    def exceeded(self) -> bool:
        return self.left < 0

    def __enter__(self) -> "TimeLimit":
        if self.works:
            self.outer_timer = signal.setitimer(signal.ITIMER_REAL, 0)
            self.outer_handler = signal.signal(signal.SIGALRM, self.tick)
            self.clock = time.process_time()
            signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        return self

    def __exit__(self, *exception: object) -> None:
        if self.works:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, self.outer_handler)
            signal.setitimer(signal.ITIMER_REAL, *self.outer_timer)

    def tick(self, number: int, frame: FrameType | None) -> None:
        computed, self.clock = time.process_time() - self.clock, time.process_time()
        if frame is None or frame.f_globals is globals() or is_importing(frame):
            return
        # A sleeping process gets every tick. One that is suspended or waits for a core gets them merged into one.
        self.left -= TICK if self.count_sleep and computed < TICK / 10 else min(computed, 5 * TICK)
        if self.exceeded:
            raise OutOfTime


def is_importing(frame: FrameType) -> bool:
    return any(one.f_code.co_name == "_find_and_load" for one, _ in traceback.walk_stack(frame))
