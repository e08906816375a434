"""The names that a piece of code defines and reads."""

import ast
import re
import symtable
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
BINDINGS = (*DEFINITIONS, *IMPORTS, ast.Assign, ast.AnnAssign)
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)  # What parsing can raise.
DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)
OWNER = re.compile(r"^@method_of\((\w+)\)", re.MULTILINE)


def defined_in(source: str) -> list[str]:
    """The definitions that some text appears to make, whether or not it is valid Python."""
    owner = OWNER.search(source)
    return [f"{owner[1]}.{name}" if owner else name for name in DEFINITION.findall(source)]


def bound_by(statement: ast.stmt) -> set[str]:
    """The globals that a statement sets, with methods as "Class.method"."""
    names = set()
    for node in top_level_nodes(statement):
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call(ast.Name("method_of"), [ast.Name(owner)]), *_]):
                names.add(f"{owner}.{node.name}")
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.Name(name, ast.Store()):
                names.add(name)
            case ast.Attribute(ast.Name(owner), method, ast.Store()):
                names.add(f"{owner}.{method}")
    return names


def changed_by(statement: ast.stmt) -> set[str]:
    """The globals that a statement changes in place, as in `table[0] = 1` and `rows.append(1)`."""
    names = set()
    for node in top_level_nodes(statement):
        match node:
            case ast.Subscript(ast.Name(name), _, ast.Store()):
                names.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                names.add(name)
    return names


def globals_read(source: str) -> set[str]:
    """The globals that the code, or any function in it, reads."""
    tables = [symtable.symtable(source, "<cell>", "exec")]
    for table in tables:
        tables += table.get_children()
    symbols = (symbol for table in tables for symbol in table.get_symbols())
    return {symbol.get_name() for symbol in symbols if symbol.is_global() and symbol.is_referenced()}


def read_by(nodes: Iterable[ast.AST]) -> set[str]:
    """The globals that these nodes read. A node that cannot be compiled by itself is ignored."""
    names: set[str] = set()
    for node in nodes:
        with suppress(*UNREADABLE):
            names |= globals_read(ast.unparse(node))
    return names


def top_level_nodes(root: ast.AST) -> list[ast.AST]:
    """The nodes of a statement that act on the notebook's globals: not those inside a scope of their own."""
    nodes = [root]
    for node in nodes:
        if isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            nodes += ast.iter_child_nodes(node)
    return nodes


@lru_cache(maxsize=512)
def parsed(source: str) -> list[ast.stmt]:
    """The code's statements, or none if it cannot be parsed. The list is cached: do not modify it."""
    try:
        return ast.parse(source).body
    except UNREADABLE:
        return []
