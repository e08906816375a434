"""Running a trusted notebook in this process, for the sake of its definitions."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from rlcourse.checks.answers import Answers
from rlcourse.checks.outcome import seeded_globals
from rlcourse.notebooks.execution import Observer
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.plan import ExecutionPlan
from rlcourse.notebooks.rescue import execution_of
from rlcourse.unattended import Printed

STATEMENT_SECONDS = 2.0


def load_definitions(cells: Sequence[Cell]) -> Answers:
    """The definitions that the course's own cells make. Demonstrations are skipped."""
    return load(ExecutionPlan(tuple(cells), tuple(cells), seconds=STATEMENT_SECONDS), None)


def load(plan: ExecutionPlan, folder: Path | None) -> Answers:
    """Run the plan, discarding the files that it writes. Modules in the notebook's `folder` stay importable."""
    printed = Printed()
    with redirect_stdout(printed), redirect_stderr(printed), seeded_globals(), ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        home = folder.resolve() if folder else scratch
        if folder:
            sys.path += [str(home), str(scratch)]
        stack.callback(os.chdir, Path.cwd())
        os.chdir(scratch)
        # In a real kernel, what the loaded notebook displays must not appear in the open one.
        in_kernel = InteractiveShell.initialized()
        stack.enter_context(capture_output(stdout=False, stderr=False, display=in_kernel))
        with execution_of(plan, home, Observer()) as execution:
            execution.run()
        return Answers(execution.namespace, execution.problems)
