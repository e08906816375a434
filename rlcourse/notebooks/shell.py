"""The IPython shell in which saved notebooks run."""

import ast
import atexit
import inspect
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any
from unittest.mock import patch

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from rlcourse.notebooks.names import parsed


class Shell(InteractiveShell):
    """Runs a cell statement by statement, so that each can fail or be stopped by itself."""

    swallowed: BaseException | None = None

    def parse(self, source: str) -> tuple[str, list[ast.stmt]]:
        """The file name that tracebacks give the cell, and its statements, with magics turned into Python."""
        plain = parsed(source)  # IPython takes far longer to find that a cell has no magics.
        code = source if plain else self.transform_cell(source)
        self.history_manager.store_inputs(self.execution_count, code, source)  # type: ignore[union-attr]
        file = self.compile.cache(code, self.execution_count, raw_code=source)
        self.execution_count += 1
        return file, plain or self.compile.ast_parse(code, file).body

    def run_statement(self, node: ast.stmt, file: str, ends_cell: bool) -> None:
        with self.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT):
            if ends_cell and isinstance(node, ast.Expr):  # Its value becomes `_`.
                code = self.compile(ast.Interactive([node]), file, "single")
            else:
                code = self.compile(ast.Module([node], []), file, "exec")
        self.swallowed = None
        result = eval(code, self.user_ns)
        if code.co_flags & inspect.CO_COROUTINE:
            self.loop_runner(result)
        if self.swallowed:
            raise self.swallowed

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """Magics such as `%%time` call this, and do not raise the error of the code that they run."""
        self.swallowed = sys.exc_info()[1]

    def showsyntaxerror(self, *arguments: Any, **options: Any) -> None:
        self.showtraceback()

    def enable_gui(self, gui: Any = None) -> None:
        """There is no screen."""

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"


@cache
def the_shell() -> Shell:
    """One shell serves every notebook in a process, since starting it takes longer than running a notebook."""
    main = sys.modules["__main__"]
    with tempfile.TemporaryDirectory() as profile:
        shell = Shell(ipython_dir=profile, config=Config({"HistoryManager": {"enabled": False}}))
    sys.modules["__main__"] = main
    atexit.unregister(shell.atexit_operations)
    shell.display_formatter.active_types = ["text/plain"]  # type: ignore[union-attr]
    return shell


@contextmanager
def new_session() -> Iterator[Shell]:
    """The shell with an empty namespace, as after a restart. A real kernel remains the global shell."""
    shell, main = the_shell(), sys.modules["__main__"]
    shell.init_create_namespaces()
    shell.history_manager.reset(new_session=False)  # type: ignore[union-attr]
    shell.execution_count = 1
    shell.init_user_ns()
    shell.compile.reset_compiler_flags()
    with ExitStack() as stack:
        if not InteractiveShell.initialized():
            stack.enter_context(patch.object(InteractiveShell, "_instance", shell))
        stack.enter_context(shell.builtin_trap)
        stack.enter_context(shell.display_trap)
        stack.callback(sys.modules.__setitem__, "__main__", main)
        shell.init_sys_modules()
        yield shell
