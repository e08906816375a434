"""Starting a worker, and talking to it within limits of time, memory and disk."""

import os
import shutil
import site
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from typing import IO, Any

import psutil

from rlcourse.errors import GraderFault
from rlcourse.paths import PACKAGE
from rlcourse.scoring.protocol import CannotStart, PassedOver, Request, Started, receive, send

# On top of what the worker starts with. The whole grader then fits in Gradescope's 768 MB.
MEMORY_LIMIT = 400 * 2**20
DISK_LIMIT = 64 * 2**20  # For the worker's scratch folder.
FILE_LIMIT = 2_000
MIN_FREE_BYTES = 2**20  # With less, the disk counts as full.
POLL_SECONDS = 0.05
STALLED_SECONDS = 120  # How long a worker may get no CPU time at all, while the judge does.
DYING_SECONDS = 10.0  # How long to wait for the exit code of a worker that has closed its pipe.
MAX_REPORTS = 100_000
OUTSIDE_SIGNALS = {1: "SIGHUP", 2: "SIGINT", 9: "SIGKILL", 15: "SIGTERM"}  # Never caused by a bug.


class Stopped(Exception):
    """The worker ended because of the student's code. The message finishes the sentence "Your code ..."."""


class Overran(Stopped):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"was stopped after {round(seconds, 1):g} seconds. Is there an endless loop?")


class MachineFault(GraderFault):
    """The worker failed through no fault of the student's, and another try may succeed."""


class Worker:
    def __init__(
        self, requests: IO[bytes], replies: IO[bytes], folder: Path, exit_code: Callable[[float], int | None]
    ) -> None:
        """`exit_code(seconds)` waits for the process. It returns None on a timeout, and -N if signal N killed it."""
        self.requests, self.replies, self.folder, self.exit_code = requests, replies, folder, exit_code
        self.statement: Started | None = None
        self.passed_over: list[PassedOver] = []
        self.seconds = 0.0  # Spent computing or asleep. Waiting for a core, or suspended, does not count.
        try:
            greeting = receive(replies)  # No student code has run yet, so this reply can be trusted.
            if isinstance(greeting, CannotStart):
                raise GraderFault(f"The process that runs answers could not start ({greeting.reason}).")
            self.process = psutil.Process(greeting.pid)
            self.memory_limit = self.process.memory_info().rss + MEMORY_LIMIT
            self.clock = self.cpu_seconds()
        except (EOFError, psutil.Error):
            raise MachineFault("The process that runs answers could not start (it exited at once).") from None
        self.thread = ThreadPoolExecutor(1)  # Pipes cannot be read with a timeout on every system.

    def ask(self, request: Request, allowance: Callable[[Started | None], float], total: float) -> Any:
        """Send a request, and wait for its reply. Each statement has its `allowance` of seconds."""
        reply = self.thread.submit(self.exchange, request)
        statement, start, end, stalled = self.statement, self.seconds, self.seconds + total, 0.0
        try:
            while wait([reply], POLL_SECONDS).not_done:
                if self.statement is not statement:
                    statement, start = self.statement, self.seconds
                stalled = 0 if self.advance_clock(POLL_SECONDS) else stalled + POLL_SECONDS
                if stalled > STALLED_SECONDS:
                    raise MachineFault("The process that runs answers was kept from running.")
                if self.seconds > min(start + allowance(statement), end):
                    raise Overran(min(allowance(statement), max(end - start, 0)))
                if self.process.memory_info().rss > self.memory_limit:
                    raise Stopped(f"was stopped for using more than {MEMORY_LIMIT >> 20} MB of memory.")
                self.enforce_disk_limits()
            answer = reply.result()
            self.advance_clock(0)
            self.enforce_disk_limits()
        except (EOFError, OSError, psutil.Error):
            raise self.cause_of_death() from None
        return answer

    def exchange(self, request: Request) -> Any:
        send(self.requests, request)
        with suppress(ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
            for _ in range(MAX_REPORTS):
                match receive(self.replies):
                    case Started(str(), int()) as started:
                        self.statement = started
                    case PassedOver(str(), int(), str(), str()) as report:
                        self.passed_over.append(report)
                    case reply:
                        return reply
        return None

    def advance_clock(self, waited: float) -> bool:
        computed = self.cpu_seconds() - self.clock
        self.clock += computed
        asleep = waited and self.is_asleep(computed)
        self.seconds += max(computed, waited * asleep)
        return bool(computed or asleep)

    def is_asleep(self, computed: float) -> bool:
        if psutil.LINUX:  # Only Linux tells a process that sleeps from one that waits for a core.
            return self.process.status() == psutil.STATUS_SLEEPING
        return not computed and self.process.status() != psutil.STATUS_STOPPED

    def cpu_seconds(self) -> float:
        times = self.process.cpu_times()
        return float(times.user + times.system)

    def enforce_disk_limits(self) -> None:
        if is_overfull(self.folder):
            raise Stopped(f"was stopped for writing more than {DISK_LIMIT >> 20} MB, or {FILE_LIMIT} files.")
        self.require_disk_space()

    def require_disk_space(self) -> None:
        if shutil.disk_usage(self.folder).free < MIN_FREE_BYTES:
            raise MachineFault(f"The disk that holds {self.folder.parent} is full.")

    def cause_of_death(self) -> Exception:
        self.require_disk_space()
        if name := OUTSIDE_SIGNALS.get(-(self.exit_code(DYING_SECONDS) or 0)):
            return MachineFault(f"The process that runs answers was killed from outside ({name}).")
        return Stopped("crashed or ended the Python process.")

    def close(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        self.thread.shutdown(wait=False)
        with suppress(OSError):
            self.requests.close()


def is_overfull(folder: Path) -> bool:
    folders, size, entries = [str(folder)], 0, 0
    try:
        for parent in folders:
            with suppress(FileNotFoundError), os.scandir(parent) as listing:
                for entry in listing:
                    size, entries = size + entry.stat(follow_symlinks=False).st_size, entries + 1
                    if size > DISK_LIMIT or entries > FILE_LIMIT:
                        return True
                    folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    except OSError:  # A folder that is unreadable, or nested too deeply, could hold anything.
        return True
    return False


# Takes the folder of the assignment's declaration, and modules that the notebook is likely to import.
Launcher = Callable[[Path, tuple[str, ...]], AbstractContextManager[Worker]]


def worker_environment(folder: Path, *packages: Path) -> dict[str, str]:
    """Variables that give a worker this process's code, one thread for arithmetic, and a fixed order of sets."""
    return {
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(str(package.parent) for package in (PACKAGE, *packages))),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "agg",
        "MALLOC_ARENA_MAX": "1",  # Otherwise each thread reserves 64 MB.
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        **dict.fromkeys(("TMPDIR", "TEMP"), str(folder)),
    }


@contextmanager
def launch_unconfined(declaration: Path, preload: tuple[str, ...] = ()) -> Iterator[Worker]:
    """A worker with all of this user's rights, for code that the user trusts. It works on every system."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-m", "rlcourse.scoring.worker", str(declaration)]
        environment = {**os.environ, **worker_environment(Path(folder))}
        child = Popen(command, stdin=PIPE, stdout=PIPE, cwd=folder, env=environment)
        assert child.stdin and child.stdout

        def exit_code(seconds: float) -> int | None:
            with suppress(TimeoutExpired):
                child.wait(seconds)
            return child.returncode

        with child, closing(Worker(child.stdin, child.stdout, Path(folder), exit_code)) as worker:
            try:
                yield worker
            finally:
                with suppress(psutil.Error):
                    for stray in worker.process.children(recursive=True):
                        stray.kill()
