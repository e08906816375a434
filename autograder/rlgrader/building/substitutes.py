"""Cutting one answer out of a source notebook, to stand in for a student's failed one."""

import ast
import textwrap
from collections.abc import Iterable

from rlcourse.errors import CourseError
from rlcourse.notebooks.names import IMPORTS, bound_by, changed_by, globals_read
from rlcourse.notebooks.parsing import parse_cell
from rlgrader.course.private import Private


def substitute(definition: str, private: Private) -> str:
    """Code that defines `definition` as a plain function, with the imports and helpers it needs and no other answer."""
    cells = private.source.graded_code
    texts = {node: cell.source for cell in cells for node in parse_cell(cell.source, 0, {})}
    owner, _, name = definition.rpartition(".")
    function = None
    for statement, source in texts.items():
        match statement:
            case ast.FunctionDef() if definition in bound_by(statement):
                function = text_of(statement, source)
            case ast.ClassDef(name=found, body=body) if found == owner:
                methods = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == name]
                function = text_of(methods[-1], source) if methods else function
    if function is None:
        raise CourseError(f"{private.assignment.name}: no cell defines the function {definition}.")

    answers = top_level(private.assignment.declaration.definitions)
    imported = {name for node in texts if isinstance(node, IMPORTS) for name in bound_by(node)}
    writes = {node: top_level(bound_by(node)) | (changed_by(node) - imported) for node in texts}
    others = [node for node in texts if answers.isdisjoint(writes[node])]
    wanted, helpers = globals_read(function), set[ast.stmt]()
    while more := [node for node in others if node not in helpers and writes[node] & wanted]:
        helpers.update(more)
        wanted |= globals_read("\n".join(map(ast.unparse, more)))
    return "\n".join([*(text_of(node, texts[node]) for node in others if node in helpers), function])


def top_level(names: Iterable[str]) -> set[str]:
    """`Agent.step` becomes `Agent`."""
    return {name.partition(".")[0] for name in names}


def text_of(node: ast.stmt, source: str) -> str:
    """The statement's own lines, without decorators. Unlike `ast.unparse`, they are the same on every Python."""
    return textwrap.dedent("\n".join(source.split("\n")[node.lineno - 1 : node.end_lineno]))
