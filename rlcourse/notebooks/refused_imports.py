"""Which globals of a running kernel the grader will not have, judging by the code that the kernel has run."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rlcourse.notebooks.names import BINDINGS, IMPORTS, bound_by, parsed, read_by, top_level_nodes
from rlcourse.notebooks.packages import Missing, is_allowed, is_own, package_of
from rlcourse.notebooks.parsing import without_magics

MAX_NESTING = 3


@contextmanager
def without_refused_packages(namespace: dict[str, Any], folder: Path) -> Iterator[None]:
    """During a check, replace globals that come from refused packages with `Missing`, as the grader would."""
    scopes = [(namespace, namespace.get("_ih", []))]
    for module in list(sys.modules.values()):
        scope = getattr(module, "__dict__", {})
        if is_own(scope.get("__file__"), folder):
            scopes.append((scope, [text_of(Path(scope["__file__"]))]))
    with ExitStack() as stack:
        for scope, sources in scopes:
            refused = missing_when_grading(sources, folder)
            missing = {name: one for name, one in refused.items() if name in scope}
            stack.callback(scope.update, {name: scope[name] for name in missing})
            scope.update(missing)
        yield


def missing_when_grading(sources: Iterable[str], folder: Path) -> dict[str, Missing]:
    """The globals that this code, which has run already, got from packages that the grader refuses."""
    missing: dict[str, Missing] = {}
    callers: dict[str, Missing] = {}  # Functions that use those globals when they are called.
    for node in (node for source in sources for node in nodes_run(source, folder)):
        if isinstance(node, IMPORTS):
            found = dict(refused_imports(node, folder))
        elif isinstance(node, BINDINGS) and missing:
            cause = first_read(evaluated_parts(node), missing | callers)
            found = {} if cause is None else dict.fromkeys(bound_by(node), cause)
        else:
            continue
        for name in bound_by(node):
            missing.pop(name, None)
            callers.pop(name, None)
        missing |= found
        if isinstance(node, ast.FunctionDef) and (cause := first_read([node], missing | callers)) is not None:
            callers[node.name] = cause
    return missing


def nodes_run(source: str, folder: Path, depth: int = 0) -> Iterator[ast.AST]:
    """The top-level nodes of the code, and of the code that it hands to `exec` or to a magic such as `%%time`."""
    for node in (node for root in parsed(source) for node in top_level_nodes(root)):
        yield node
        if isinstance(node, ast.Call) and depth < MAX_NESTING and (inner := code_in(node, folder)):
            yield from nodes_run(inner if parsed(inner) else without_magics(inner), folder, depth + 1)


def code_in(call: ast.Call, folder: Path) -> str:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    match [name, *(getattr(argument, "value", None) for argument in call.args)]:
        case ["run_cell_magic", "time" | "capture" | "prun", _, str(code)]:
            return code
        case ["run_line_magic", "time", str(code)] | ["exec", str(code)]:
            return code
        case ["run_line_magic", "run", str(line)]:
            names = (word.removesuffix(".py") for word in line.split() if not word.startswith("-"))
            return text_of(folder / f"{next(names, '')}.py")
    return ""


def text_of(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8-sig", "replace")
    return ""


def refused_imports(node: ast.Import | ast.ImportFrom, folder: Path) -> Iterator[tuple[str, Missing]]:
    for alias in node.names:
        module = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
        package = package_of(module)
        # An import that failed here too has left the same fallback as it will leave when grading.
        if module in sys.modules and not is_allowed(package, folder):
            names = [alias.asname or alias.name.partition(".")[0]]
            if alias.name == "*":
                names = getattr(sys.modules[module], "__all__", list(vars(sys.modules[module])))
            yield from ((name, Missing(package)) for name in names if not name.startswith("__"))


def evaluated_parts(node: ast.stmt) -> list[ast.AST]:
    """The expressions that are evaluated as soon as a definition or assignment runs."""
    match node:
        case ast.ClassDef():
            return [*node.decorator_list, *node.bases]
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return [*node.decorator_list, *node.args.defaults]
        case ast.Assign(value=value) | ast.AnnAssign(value=value) if value:
            return [value]
    return []


def first_read(nodes: Iterable[ast.AST], causes: Mapping[str, Missing]) -> Missing | None:
    names = read_by(nodes) & causes.keys()
    return causes[min(names)] if names else None
