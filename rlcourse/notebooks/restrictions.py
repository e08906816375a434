"""What the grader does not let a notebook do, refused in the same words by the check in the notebook.

These rules are easy to get round, and only the grader's sandbox confines hostile code. They also keep
`rlcourse check`, which cuts experiments short, from writing half a result over one of the student's files.
"""

import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

from rlcourse.notebooks.packages import only_allowed_imports

# Python's audit events.
SPAWNING = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.exec", "os.spawn", "os.posix_spawn"}
NETWORKING = {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}
WRITING = {"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree"}
WATCHED = SPAWNING | NETWORKING | WRITING


@dataclass(frozen=True)
class Restriction:
    writable: tuple[Path, ...]
    other_threads: set[threading.Thread]  # The kernel's own threads, which are not restricted.

    def allows_writing(self, path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, self.writable))


in_force: list[Restriction] = []


@contextmanager
def restricted(folder: Path) -> Iterator[None]:
    """Apply the grader's rules inside a `with` block, for a notebook in `folder`."""
    from joblib import parallel_config

    listen()
    writable = tuple(Path(place).resolve() for place in (folder, tempfile.gettempdir(), os.devnull))
    with (
        only_allowed_imports(folder),
        parallel_config("sequential"),
        patch.object(BaseProcess, "start", refuse_a_process),  # Spawning one raises no audit event.
    ):
        in_force.append(Restriction(writable, set(threading.enumerate()) - {threading.current_thread()}))
        try:
            yield
        finally:
            del in_force[-1:]


@cache
def listen() -> None:
    sys.addaudithook(on_event)  # A hook cannot be removed, so there is only ever this one.


def on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not in_force or event not in WATCHED or threading.current_thread() in in_force[-1].other_threads:
        return
    if event in SPAWNING:
        refuse_a_process()
    if event in NETWORKING:
        raise PermissionError("there is no network when grading")
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    for path in arguments[: 2 if event == "os.rename" else 1]:
        if not isinstance(path, int) and not in_force[-1].allows_writing(Path(os.fsdecode(path))):
            rule = "only files in the notebook's folder can be written when grading"
            raise PermissionError(f"{rule}, not {path}")


def refuse_a_process(*arguments: object) -> NoReturn:
    raise PermissionError("no other program or process can be started when grading; threads can")
