"""Starting confined workers."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path

from rlcourse.errors import GraderFault
from rlcourse.scoring.process import (
    DYING_SECONDS,
    Launcher,
    MachineFault,
    Worker,
    launch_unconfined,
    worker_environment,
)
from rlgrader.course.private import PACKAGE
from rlgrader.sandbox.files import empty

TRUSTED = "RLGRADER_TRUSTED"
# Everything else in the instructor's environment, tokens included, is kept from student code.
PASSED_ON = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@contextmanager
def open_launcher(declaration: Path, secrets: Sequence[Path], trusted: bool = False) -> Iterator[Launcher]:
    """Confine wherever that is possible. Elsewhere, go on only if the instructor trusts the submissions."""
    with ExitStack() as stack:
        try:
            launch: Launcher = stack.enter_context(ForkServer(secrets)).launch
            with launch(declaration, ()):  # Some systems refuse only once a worker tries to confine itself.
                pass
        except MachineFault:
            raise
        except GraderFault as reason:
            if not trusted and os.environ.get(TRUSTED) != "1":
                raise GraderFault(
                    f"Student code cannot be confined here: {str(reason).rstrip('.')}. Grade on Linux 5.13"
                    " or later, or on Gradescope; or, if you trust these files as your own, pass --trusted"
                    f" or set {TRUSTED}=1."
                ) from None
            launch = launch_unconfined
        yield launch


class ForkServer(ExitStack):
    """A context manager for the process that confined workers are forked from. If it dies, another starts."""

    def __init__(self, secrets: Sequence[Path]) -> None:
        super().__init__()
        self.secrets = secrets
        self.process: subprocess.Popen[bytes] | None = None
        self.last_exit_code: int | None = 0  # None while a worker lives.

    def start(self) -> None:
        if sys.platform != "linux":
            raise GraderFault("that needs Linux")
        self.close()
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="rlgrader-"))).resolve()
        self.callback(empty, self.scratch)
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        environment |= worker_environment(self.scratch, PACKAGE) | {"MPL_IGNORE_SYSTEM_FONTS": "1"}
        environment |= dict.fromkeys(("HOME", "MPLCONFIGDIR"), str(self.scratch))
        self.control, remote = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.enter_context(self.control)
        with remote:
            arguments = [str(remote.fileno()), *(str(secret.resolve()) for secret in self.secrets)]
            self.process = subprocess.Popen(
                [sys.executable, "-m", "rlgrader.sandbox.server", *arguments],
                stdin=subprocess.DEVNULL,
                cwd=self.scratch,
                env=environment,
                pass_fds=[remote.fileno()],
                start_new_session=True,  # No controlling terminal, and Ctrl-C is for the grader to handle.
            )
        self.enter_context(self.process)
        self.callback(self.process.kill)
        self.last_exit_code = 0
        greeting = self.control.recv(4096).decode() or "the process that confines it exited at once"
        if greeting != "ready":
            raise GraderFault(greeting)

    @contextmanager
    def launch(self, declaration: Path, preload: tuple[str, ...]) -> Iterator[Worker]:
        if not self.process or self.exit_code(DYING_SECONDS) is None or self.process.poll() is not None:
            self.start()
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        request = json.dumps([str(declaration), preload]).encode()
        with suppress(OSError):  # If the server is gone, `Worker` finds the pipe closed and says so.
            socket.send_fds(self.control, [request], [its_input, its_output])
        self.last_exit_code = None
        os.close(its_input)
        os.close(its_output)
        with (
            os.fdopen(replies, "rb") as stream,
            closing(Worker(os.fdopen(requests, "wb"), stream, self.scratch, self.exit_code)) as worker,
        ):
            yield worker

    def exit_code(self, seconds: float) -> int | None:
        if self.last_exit_code is None and wait([self.control], seconds):
            self.last_exit_code = -signal.SIGKILL  # If the server died, its worker was killed too.
            with suppress(OSError, ValueError):
                self.last_exit_code = int(self.control.recv(16))
        return self.last_exit_code
