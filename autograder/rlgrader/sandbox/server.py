"""The fork server: a freshly started process that has never read a fixture or a submission.

It imports what notebooks need once, so that each worker costs a few milliseconds.
"""

import gc
import importlib
import json
import os
import socket
import sys
import threading
from collections.abc import Sequence
from functools import cache
from multiprocessing.context import BaseContext
from pathlib import Path
from unittest.mock import patch

import rlcourse
from rlcourse.checks.declaration import Declaration
from rlcourse.checks.loading import load_definitions
from rlcourse.course import Course, load_declaration
from rlcourse.errors import GraderFault
from rlcourse.notebooks.names import parsed
from rlcourse.notebooks.notebook import Cell
from rlcourse.scoring import worker
from rlgrader.sandbox.confinement import Confinement, die_with_parent
from rlgrader.sandbox.files import empty

PRELOADED = ("numpy.random", "numpy.ma", "joblib")
THREAD_STACK = 2 * 2**20  # Stacks count towards the limit on memory.


def serve(control: socket.socket, scratch: Path, secrets: Sequence[Path]) -> None:
    """Each request starts a worker on two pipes, and is answered with its exit code. One runs at a time."""
    die_with_parent()
    try:
        confinement = Confinement(scratch, secrets)
    except GraderFault as reason:
        control.send(str(reason).encode())
        return
    control.send(b"ready")
    for name in rlcourse.__all__:
        getattr(rlcourse, name)
    gc.set_threshold(20_000)  # Workers are too short-lived to gain by collecting often.
    threading.stack_size(THREAD_STACK)
    # ThreadPool uses a multiprocessing lock, which needs shared memory. In one process, a thread lock is enough.
    patch.object(BaseContext, "Lock", staticmethod(threading.Lock)).start()

    while True:
        request, pipes, *_ = socket.recv_fds(control, 2**16, 2)
        if not request:
            return
        folder, modules = json.loads(request)
        declaration = prepared(Path(folder), (*PRELOADED, *modules))
        empty(scratch)  # No file may carry hidden inputs, or a substitute, from one worker to the next.
        gc.freeze()  # Otherwise the worker's collector would touch, and so copy, every page of this process.
        child = os.fork()
        if child == 0:
            control.close()
            become_worker(pipes, confinement, declaration)
        for pipe in pipes:
            os.close(pipe)
        control.send(str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])).encode())


@cache
def prepared(folder: Path, modules: tuple[str, ...]) -> Declaration:
    """Load the declaration, and warm up imports and caches here so that no worker has to."""
    for module in modules:
        importlib.import_module(module)
    load_definitions([Cell("code", "import math"), Cell("code", "%time math.pi")])
    for assignment in Course.find(folder).assignments():
        for source in assignment.release.code if assignment.folder == folder else ():
            parsed(source)
    return load_declaration(folder)


def become_worker(pipes: list[int], confinement: Confinement, declaration: Declaration) -> None:
    def prepare() -> Declaration:
        confinement.enter()
        return declaration

    worker.run(pipes[0], pipes[1], prepare)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), Path.cwd(), [Path(secret) for secret in sys.argv[2:]])
