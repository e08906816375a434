"""Running a trusted notebook in this process, for the sake of its definitions."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

from rlcourse.checks.answers import Answers
from rlcourse.checks.outcome import seeded_globals
from rlcourse.notebooks.execution import Observer
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.plan import ExecutionPlan
from rlcourse.notebooks.rescue import execution_of
from rlcourse.notebooks.shell import nothing_displayed
from rlcourse.unattended import Printed

STATEMENT_SECONDS = 2.0


def load_definitions(cells: Sequence[Cell]) -> Answers:
    """What the course's own cells define by their end. Demonstrations are skipped."""
    return load(ExecutionPlan(tuple(cells), tuple(cells), seconds=STATEMENT_SECONDS), None)


def load(plan: ExecutionPlan, folder: Path | None) -> Answers:
    """Modules in the notebook's `folder` can be imported from now on. Files that it writes are thrown away."""
    printed = Printed()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        home = folder.resolve() if folder else scratch
        if folder:
            sys.path += [str(home), str(scratch)]
        stack.callback(os.chdir, Path.cwd())
        os.chdir(scratch)
        for context in (
            redirect_stdout(printed),
            redirect_stderr(printed),
            nothing_displayed(),
            seeded_globals(),
        ):
            stack.enter_context(context)
        with execution_of(plan, home, Observer()) as execution:
            execution.run()
        return Answers(execution.namespace, execution.problems)
