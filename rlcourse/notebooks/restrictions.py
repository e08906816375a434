"""What the grader does not let a notebook do, refused in the same words by the check in the notebook.

This is for honest code, and is easy to get round: the grader's sandbox is what confines. It also keeps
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
STARTS_A_PROCESS = {
    "subprocess.Popen",
    "os.system",
    "os.fork",
    "os.forkpty",
    "os.exec",
    "os.spawn",
    "os.posix_spawn",
}
USES_THE_NETWORK = {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}
CHANGES_A_FILE = {"open", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree"}
WATCHED = STARTS_A_PROCESS | USES_THE_NETWORK | CHANGES_A_FILE


@dataclass(frozen=True)
class Restriction:
    writable: tuple[Path, ...]
    other_threads: set[threading.Thread]  # The kernel's own, which go on with their work.


in_force: list[Restriction] = []


@contextmanager
def restricted(folder: Path) -> Iterator[None]:
    """`folder` is the notebook's."""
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
    if event in STARTS_A_PROCESS:
        refuse_a_process()
    if event in USES_THE_NETWORK:
        raise PermissionError("there is no network when grading")
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    for path in arguments[: 2 if event == "os.rename" else 1]:
        if not isinstance(path, int):
            real = Path(os.fsdecode(path)).resolve()
            if not any(real.is_relative_to(place) for place in in_force[-1].writable):
                raise PermissionError(
                    f"only files in the notebook's folder can be written when grading, not {path}"
                )


def refuse_a_process(*arguments: object) -> NoReturn:
    raise PermissionError("no other program or process can be started when grading; threads can")
