"""Finding the answers in a notebook that does not run as it stands.

Its cells may be out of order or have syntax errors, given code may be damaged, or a stub pasted in again.
"""

import builtins
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from rlcourse.notebooks.execution import Execution, Observer, Statement
from rlcourse.notebooks.names import BINDINGS, DEFINITIONS, bound_by, top_level_nodes
from rlcourse.notebooks.notebook import Cell
from rlcourse.notebooks.parsing import parse_cell, remember_source
from rlcourse.notebooks.plan import ExecutionPlan


def execution_of(plan: ExecutionPlan, folder: Path, observer: Observer) -> Execution:
    return (Rescue if plan.strategy == "rescue" else Execution)(plan, folder, observer)


class Rescue(Execution):
    """Runs the release's code and then the student's. Only the end counts, so checks are ignored."""

    def statements(self) -> Iterator[Statement]:
        self.too_early: set[Statement] = set()
        given = list(self.read(self.plan.release, sign=-1))
        stubs = {one.source for one in given if "NotImplementedError" in one.source}
        # A stub that was left behind, or pasted in again, must not hide an answer that was written elsewhere.
        statements = given + [one for one in self.read(self.plan.cells, sign=1) if one.source not in stubs]
        yield from statements

        # Cells are often saved in another order than they were run in, and rerunning a class's cell drops
        # the methods that were added to it. So the last statement that sets each name may be retried.
        last = {name: statement for statement in statements for name in bound_by(statement.node)}
        again = {one for name, one in last.items() if one in self.too_early or self.has_lost(name)}
        pending = [statement for statement in statements if statement in again]
        while pending:
            self.too_early.clear()
            yield from pending
            still = [statement for statement in pending if statement in self.too_early]
            pending = still if len(still) < len(pending) else []

    def read(self, cells: Sequence[Cell], sign: int) -> Iterator[Statement]:
        for number, cell in enumerate(cells, 1):
            if cell.kind == "code":
                file = f"<cell {sign * number}>"
                remember_source(file, cell.source)
                for index, node in enumerate(parse_cell(cell.source, number, self.problems)):
                    if isinstance(node, BINDINGS) or cell.source not in self.demonstrations:
                        yield Statement(sign * number, index, node, file)

    def has_lost(self, name: str) -> bool:
        owner, _, method = name.partition(".")
        found = self.namespace.get(owner)
        return bool(method) and isinstance(found, type) and method not in vars(found)

    def execute(self, statement: Statement) -> BaseException | None:
        before = {name: self.value_of(name) for name in bound_by(statement.node)}
        failure = super().execute(statement)
        if isinstance(failure, NameError):
            self.too_early.add(statement)
        if failure is not None:  # Still run the definitions in a block whose experiment failed above them.
            for node in top_level_nodes(statement.node)[1:]:
                if isinstance(node, DEFINITIONS) and self.value_of(node.name) is before.get(node.name):
                    super().execute(replace(statement, index=-node.lineno, node=node))
        for name, value in before.items():
            # `discount = 0.99` further down must not erase the function `discount`.
            if is_code(value) and not is_code(self.value_of(name)):
                self.namespace[name] = value
        return failure

    def value_of(self, name: str) -> Any:
        return self.namespace.get(name, getattr(builtins, name, None))

    def at_check(self, name: str) -> None:
        pass


def is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)
