"""Every mutant of a source notebook's solutions."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from rlcourse.checks.answers import Answers
from rlcourse.checks.declaration import Exercise
from rlcourse.checks.loading import load_definitions
from rlcourse.notebooks.parsing import parse_cell
from rlgrader.course.private import Private
from rlgrader.course.source import solution_lines
from rlgrader.mutation.operators import changes_to

Lineage = tuple[ast.AST, ...]  # The path from a top-level statement down to one of its nodes.


@dataclass(frozen=True)
class Mutant:
    name: str  # "function: old => new".
    # Only its own cell's exercises are tried: if a later one failed, the wrong code would be blamed.
    exercises: tuple[Exercise, ...]
    cell: int
    lineage: Lineage
    replacement: ast.AST


class Solution:
    """A notebook's solutions, parsed once, and then run again with one node changed."""

    def __init__(self, private: Private) -> None:
        self.source, self.declaration = private.source, private.assignment.declaration
        self.statements = {
            index: parse_cell(cell.source, index + 1, {})
            for index, cell in enumerate(self.source.cells)
            if cell.kind == "code" and cell.id in self.source.answers
        }

    def answers(self, mutant: Mutant | None = None) -> Answers:
        cells = list(self.source.cells)
        if mutant:
            with replaced(mutant.lineage, mutant.replacement):
                source = "\n".join(map(ast.unparse, self.statements[mutant.cell]))
            cells[mutant.cell] = replace(cells[mutant.cell], source=source)
        return load_definitions(cells)

    def mutants(self) -> Iterator[Mutant]:
        seen: Counter[str] = Counter()
        for index, roots in self.statements.items():
            cell, everything = self.source.cells[index], self.declaration.exercises
            exercises = tuple(one for one in everything if one.is_defined_in(cell)) or everything
            lines = solution_lines(cell.source)
            for lineage in (found for root in roots for found in descend((root,))):
                if getattr(lineage[-1], "lineno", 0) in lines:
                    for replacement in changes_to(lineage[-1]):
                        if name := describe(lineage, replacement):
                            seen[name] += 1
                            name += f" ({seen[name]})" if seen[name] > 1 else ""
                            yield Mutant(name, exercises, index, lineage, replacement)


def descend(lineage: Lineage) -> Iterator[Lineage]:
    for child in ast.iter_child_nodes(lineage[-1]):
        match child:
            case ast.keyword("strict") | ast.Expr(ast.Constant()):  # Neither computes anything.
                continue
        yield (*lineage, child)
        yield from descend((*lineage, child))


@contextmanager
def replaced(lineage: Lineage, replacement: ast.AST) -> Iterator[None]:
    parent, node = lineage[-2:]
    fields = dict(ast.iter_fields(parent))
    ast.fix_missing_locations(ast.copy_location(replacement, node))
    for name, value in fields.items():
        if isinstance(value, list):
            setattr(parent, name, [replacement if item is node else item for item in value])
        elif value is node:
            setattr(parent, name, replacement)
    try:
        yield
    finally:
        vars(parent).update(fields)


def describe(lineage: Lineage, replacement: ast.AST) -> str | None:
    """A name that survives edits elsewhere in the notebook; None if the change changes nothing."""
    readable = (ast.stmt, ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.IfExp, ast.BoolOp)
    shown = next(node for node in reversed(lineage) if isinstance(node, readable))
    with replaced(lineage, replacement):
        new = first_line(replacement if shown is lineage[-1] else shown)
    old = first_line(shown)
    owners = [node.name for node in lineage[:-1] if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return None if old == new else f"{'.'.join(owners) or 'top level'}: {old} => {new}"


def first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]
