"""Running a saved notebook from top to bottom, as Restart and Run All does.

Where Jupyter would stop at an error or wait for an experiment, that one statement is passed over.
"""

import ast
import linecache
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

from rlcourse import unattended
from rlcourse.notebooks.names import DEFINITIONS, bound_by, defined_in
from rlcourse.notebooks.parsing import parse_cell
from rlcourse.notebooks.plan import ExecutionPlan, statement_key
from rlcourse.notebooks.restrictions import restricted
from rlcourse.notebooks.shell import new_session
from rlcourse.notebooks.time_limit import OutOfTime, TimeLimit

DEMONSTRATION_SECONDS = 2.0  # Caps any plan's limit, since a demonstration may call an endless answer.


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement of a cell: what is run, timed and allowed to fail as a whole."""

    cell: int  # Counted from 1. The release's cells are counted from -1.
    index: int
    node: ast.stmt
    file: str
    ends_cell: bool = False

    @property
    def key(self) -> str:
        return statement_key(self.cell, self.index)

    @property
    def source(self) -> str:
        return "".join(linecache.getlines(self.file)[self.node.lineno - 1 : self.node.end_lineno])

    def __str__(self) -> str:
        cell = f"cell {self.cell}" if self.cell > 0 else f"the release's cell {-self.cell}"
        return f"Line {self.node.lineno} of {cell}, `{linecache.getline(self.file, self.node.lineno).strip()[:200]}`,"


class Observer:
    """Callbacks for the events of a run."""

    def starting(self, statement: Statement) -> None:
        """The statement is about to run."""

    def passed_over(self, key: str, cell: int, error: BaseException) -> None:
        """A statement did not finish. With a SyntaxError, its whole cell may have been skipped."""

    def at_check(self, name: str) -> None:
        """The notebook calls the check of this exercise. The run resumes when this returns."""


class Execution(ExitStack):
    """A context manager, inside which the notebook's code is held to the grader's rules."""

    def __init__(self, plan: ExecutionPlan, folder: Path, observer: Observer) -> None:
        super().__init__()
        self.plan, self.folder, self.observer = plan, folder, observer
        self.demonstrations = {cell.source for cell in plan.release if cell.demonstration}
        self.problems: dict[str, str] = {}  # Why a name is missing, where that is known.
        self.tested: set[str] = set()  # Plain tests that the observer has run, and that must not run twice.

    def __enter__(self) -> "Execution":
        self.shell = self.enter_context(new_session())
        self.namespace: dict[str, Any] = self.shell.user_ns
        self.enter_context(restricted(self.folder))
        return self

    def run(self) -> None:
        self.note_answers_outside_code()
        with unattended.running(unattended.Mode(self.plan.strategy != "full", self.at_check)):
            for statement in self.statements():
                self.execute(statement)

    def statements(self) -> Iterator[Statement]:
        for number, cell in enumerate(self.plan.cells, 1):
            skipped = self.plan.strategy == "quick" and cell.source in self.demonstrations
            if cell.kind != "code" or skipped or number > self.plan.last_cell:
                continue
            if test := self.plan.test_cells.get(cell.source):
                self.at_check(test)
            if test in self.tested:
                continue
            try:
                file, nodes = self.shell.parse(cell.source)
            except Exception as error:
                parse_cell(cell.source, number, self.problems)  # Records which definitions are lost.
                self.observer.passed_over(statement_key(number, 0), number, SyntaxError(error))
                continue
            yield from (Statement(number, i, node, file, node is nodes[-1]) for i, node in enumerate(nodes))
            if pyplot := sys.modules.get("matplotlib.pyplot"):
                pyplot.close("all")  # As Jupyter does after each cell.

    def execute(self, statement: Statement) -> BaseException | None:
        """Run the statement, and return what cut it short, if anything."""
        if statement.key in self.plan.skipped:
            self.note(statement, self.plan.skipped[statement.key])
            return OutOfTime()
        self.observer.starting(statement)
        seconds = self.plan.limit_of(statement.key)
        if statement.cell > 0 and self.plan.cells[statement.cell - 1].source in self.demonstrations:
            seconds = min(seconds, DEMONSTRATION_SECONDS)
        limit, failure = TimeLimit(seconds), None
        try:
            with limit:
                self.shell.run_statement(statement.node, statement.file, statement.ends_cell)
        except (Exception, SystemExit, OutOfTime, unattended.Skipped) as error:
            failure = error
        if limit.exceeded:  # Even if the code caught the interruption, or raised another error.
            failure = OutOfTime()
        if failure is not None:
            self.note(statement, describe(failure))
            self.observer.passed_over(statement.key, statement.cell, failure)
        return failure

    def at_check(self, name: str) -> None:
        with TimeLimit(inf):
            self.observer.at_check(name)

    def note(self, statement: Statement, what_happened: str) -> None:
        names = bound_by(statement.node)
        body = statement.node.body if isinstance(statement.node, ast.ClassDef) else []
        methods = [f"{name}.{node.name}" for name in names for node in body if isinstance(node, DEFINITIONS)]
        self.problems.update(dict.fromkeys([*names, *methods], f"{statement} {what_happened}"))

    def note_answers_outside_code(self) -> None:
        released = {cell.source for cell in self.plan.release}
        for number, cell in enumerate(self.plan.cells, 1):
            if cell.kind != "code" and cell.source not in released:
                names = defined_in(cell.source)
                kind = cell.kind[:20]
                problem = f"Cell {number} is a {kind} cell, so it never runs: change its type to Code."
                methods = [f"{names[0]}.{method}" for method in names[1:]]
                self.problems.update(dict.fromkeys([*names, *methods], problem))


def describe(failure: BaseException) -> str:
    if isinstance(failure, OutOfTime):
        return "was stopped for taking too long. Grading does not wait for experiments."
    if isinstance(failure, unattended.Skipped):
        return "trains or draws, which grading skips."
    try:
        return f"failed with {type(failure).__name__}: {str(failure)[:300]}"
    except Exception:  # An exception class defined in the notebook may have a broken `__str__`.
        return f"failed with {type(failure).__name__}"
