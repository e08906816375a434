"""The process that runs student code. It is sent inputs and returns outputs: it never sees a right answer."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO
from unittest.mock import patch

from rlcourse import unattended
from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Declaration
from rlcourse.checks.outcome import run_cases, seeded_globals
from rlcourse.checks.plain_tests import plain_test
from rlcourse.course import load_declaration
from rlcourse.notebooks.execution import Observer, Statement
from rlcourse.notebooks.names import IMPORTS, top_level_nodes
from rlcourse.notebooks.rescue import execution_of
from rlcourse.notebooks.time_limit import OutOfTime
from rlcourse.scoring import protocol
from rlcourse.scoring.protocol import PassedOver, receive, send


class Server(Observer):
    """Runs one job."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], declaration: Declaration) -> None:
        self.requests, self.replies = requests, replies
        self.exercises = {exercise.name: exercise for exercise in declaration.exercises}

    def serve(self) -> None:
        self.job: protocol.Job = receive(self.requests)
        install_modules(Path.cwd(), self.job.modules)
        with seeded_globals(), execution_of(self.job.plan, Path.cwd(), self) as self.execution:
            self.execution.run()
            self.at_check("")

    def starting(self, statement: Statement) -> None:
        self.threads = threading.active_count()
        imports = any(isinstance(node, IMPORTS) for node in top_level_nodes(statement.node))
        send(self.replies, protocol.Started(statement.key, statement.cell, imports))

    def passed_over(self, key: str, cell: int, error: BaseException) -> None:
        if isinstance(error, OutOfTime):
            send(self.replies, PassedOver(key, cell, "slow"))
            if threading.active_count() > self.threads:
                os._exit(0)  # Threads cannot be stopped, so the judge starts over without this statement.
        elif isinstance(error, unattended.Skipped):
            send(self.replies, PassedOver(key, cell, "skipped"))
        else:
            send(self.replies, PassedOver(key, cell, "failed", type(error).__name__))

    def at_check(self, name: str) -> None:
        send(self.replies, protocol.Paused(name))
        while isinstance(request := receive(self.requests), protocol.RunCases):
            exercise = self.exercises.get(request.exercise) or plain_test(request.exercise)
            answers = Answers(self.execution.namespace, self.execution.problems)
            with substituting(answers, self.job.substitutes):
                send(self.replies, protocol.Outcomes(run_cases(exercise, answers, request.cases)))
            self.execution.tested.add(exercise.name)


def install_modules(folder: Path, modules: Mapping[str, bytes]) -> None:
    """Write the student's modules to the folder. They can be imported, but never shadow an installed one."""
    for name, content in modules.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    sys.path[:] = [*(entry for entry in sys.path if Path(entry).resolve() != folder), str(folder)]


@contextmanager
def substituting(answers: Answers, substitutes: Mapping[str, str]) -> Iterator[None]:
    """Put substitutes in the place of failed definitions.

    A substitute's globals are a copy of the notebook's, so that it can call earlier answers, plus the imports
    that it needs from the source notebook.
    """
    with ExitStack() as stack:
        for definition, source in substitutes.items():
            namespace = dict(answers.namespace)
            exec(source, namespace)
            class_name, _, name = definition.rpartition(".")
            answers.substitutes[definition] = None
            if not class_name:
                answers.substitutes[definition] = answers.namespace.get(name)
                stack.enter_context(answers.replacing(**{name: namespace[name]}))
            elif isinstance(owner := answers.namespace.get(class_name), type):
                answers.substitutes[definition] = getattr(owner, name, None)
                stack.enter_context(patch.object(owner, name, namespace[name], create=True))
        yield


def run(requests: int, replies: int, prepare: Callable[[], Declaration]) -> None:
    """Serve on these descriptors until the judge hangs up, then exit without running students' exit hooks."""
    incoming, outgoing = os.fdopen(requests, "rb"), os.fdopen(replies, "wb")
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # So that the judge can tell an interrupt from an exit.
        try:
            declaration = prepare()
        except Exception as error:
            send(outgoing, protocol.CannotStart(f"{type(error).__name__}: {error}"))
            return
        with Path(os.devnull).open("r+b") as nothing:
            for descriptor in (0, 1, 2):
                os.dup2(nothing.fileno(), descriptor)
        send(outgoing, protocol.Ready(os.getpid()))
        Server(incoming, outgoing, declaration).serve()
    finally:
        os._exit(0)


if __name__ == "__main__":
    run(os.dup(0), os.dup(1), lambda: load_declaration(Path(sys.argv[1])))
