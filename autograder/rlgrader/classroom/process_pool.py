"""A process pool whose workers each open a tool (a context manager that yields a function) once.

The standard pools do not fit: they close no tool, outlive a parent that is killed, and fail every job when
one process dies. Here a worker holds only its own pipe, and exits when that closes.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from multiprocessing.connection import wait
from typing import Any, TypeVar

from rlcourse.errors import CourseError, GraderFault

Job = TypeVar("Job")
Done = TypeVar("Done")
OpenTool = Callable[[], AbstractContextManager[Callable[[Job], Done]]]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def in_parallel(
    open_tool: OpenTool[Job, Done], jobs: Sequence[Job], processes: int
) -> Generator[tuple[Job, Done | None], None, None]:
    """Yield each job with its result as it finishes. A job whose process dies is retried once, and then gets None."""
    if min(processes, len(jobs)) <= 1:
        with open_tool() as tool:
            yield from ((job, tool(job)) for job in jobs)
        return

    context = multiprocessing.get_context("spawn")
    waiting = deque(jobs)
    tried_again: list[Job] = []
    busy: dict[Any, Job | None] = {}  # None while a process is starting.
    with ExitStack() as stack:

        def start() -> None:
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(open_tool, theirs))
            process.start()
            theirs.close()
            stack.callback(process.join)
            # An idle worker exits by itself, and a signal could interrupt its clean-up.
            stack.callback(lambda: None if busy.get(ours) is None else process.terminate())
            stack.callback(ours.close)
            busy[ours] = None

        for _ in range(min(processes, len(jobs))):
            start()
        while busy:
            ready: list[Any] = wait(list(busy))
            for pipe in ready:
                job = busy.pop(pipe)
                try:
                    reply = pipe.recv()
                except (EOFError, OSError):
                    if job is None:
                        raise GraderFault("A grading process ended as it started.") from None
                    if job in tried_again:
                        yield job, None
                    else:
                        tried_again.append(job)
                        waiting.append(job)
                    if waiting:
                        start()
                    continue
                if isinstance(reply, CourseError):
                    raise reply
                if waiting:
                    busy[pipe] = waiting.popleft()
                    with suppress(OSError):  # The next `recv` finds that it died.
                        pipe.send(busy[pipe])
                else:
                    pipe.close()
                if job is not None:
                    yield job, reply


def serve(open_tool: OpenTool[Job, Done], pipe: Any) -> None:
    def interrupt_once(*_: object) -> None:
        """Raise so that the tool is closed, and ignore further signals while it closes."""
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        signal.signal(number, interrupt_once)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        try:
            with open_tool() as tool:
                pipe.send(None)
                while True:
                    pipe.send(tool(pipe.recv()))
        except CourseError as problem:
            pipe.send(problem)
