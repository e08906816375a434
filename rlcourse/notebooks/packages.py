"""The packages that answers may use. Others are refused even where they are installed, so that scores agree."""

import ast
import builtins
import importlib
import linecache
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn
from unittest.mock import patch

from rlcourse.notebooks.names import parsed

PACKAGES = ("autograd", "gymnasium", "IPython", "joblib", "matplotlib", "numpy", "PIL", "rlcourse", "tqdm")
PARTS_OF_MATPLOTLIB = ("mpl_toolkits", "pylab")
# The course and the standard library are not the student's modules, even if installed below the notebook's folder.
INSTALLED = (f"{Path(__file__).parents[1]}{os.sep}", f"{Path(os.__file__).parent}{os.sep}")


class PackageNotAllowed(ModuleNotFoundError):
    def __str__(self) -> str:
        return (
            f"{self.name} is not there when grading; use the standard library, {', '.join(PACKAGES)},"
            " or .py files of your own that you hand in beside the notebook"
        )


def package_of(module: str) -> str:
    """The package that a module needs. `autograd.scipy` counts as SciPy, since it works only with it."""
    return "scipy" if f"{module}.".startswith("autograd.scipy.") else module.partition(".")[0]


class Missing:
    """What importing a refused package gives. Only using it is an error, so an unused import costs nothing."""

    __all__ = ()

    def __init__(self, package: str) -> None:
        self._package = package

    def __getattr__(self, name: str) -> "Missing":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def _in_an_annotation(self, other: object) -> "Missing":
        return self

    def _used(self, *arguments: object, **options: object) -> NoReturn:
        raise PackageNotAllowed(name=self._package)

    __getitem__ = __or__ = __ror__ = _in_an_annotation
    __call__ = __array__ = __bool__ = __float__ = __index__ = __iter__ = __neg__ = __mro_entries__ = _used
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _used


def is_own(file: object, folder: Path) -> bool:
    """Whether a module's file is one that the student keeps beside the notebook."""
    if not isinstance(file, str) or "site-packages" in file or file.startswith(INSTALLED):
        return False
    return os.path.abspath(file).startswith(f"{folder}{os.sep}")  # noqa: PTH100 - Every import asks, so it must be quick.


def is_allowed(package: str, folder: Path) -> bool:
    if package in (*PACKAGES, *PARTS_OF_MATPLOTLIB, "__main__"):
        return True
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):
        return False
    if spec is None:
        return False
    places = spec.submodule_search_locations or [str(spec.origin)] * spec.has_location
    return package in sys.stdlib_module_names or any(is_own(place, folder) for place in places)


@contextmanager
def only_allowed_imports(folder: Path) -> Iterator[None]:
    """Refuse other packages to the notebook and the student's own modules. Libraries import what they like."""
    real_import, real_import_module = builtins.__import__, importlib.import_module

    def placeholder(name: str, caller: FrameType) -> Missing | None:
        package, scope = package_of(name), caller.f_globals
        by_student = scope.get("__name__") == "__main__" or is_own(scope.get("__file__"), folder)
        if not by_student or not package or is_allowed(package, folder):
            return None
        if expects_failure(caller):
            raise PackageNotAllowed(name=package)
        return Missing(package)

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        missing = None if level else placeholder(name, sys._getframe(1))
        return real_import(name, globals, locals, fromlist, level) if missing is None else missing

    def import_module(name: str, package: str | None = None) -> Any:
        missing = placeholder(name, sys._getframe(1))
        return real_import_module(name, package) if missing is None else missing

    with patch("builtins.__import__", import_), patch("importlib.import_module", import_module):
        yield


def expects_failure(caller: FrameType) -> bool:
    """Whether the import stands in a `try` block, which is there to find out whether the package exists."""
    source = "".join(linecache.getlines(caller.f_code.co_filename))
    nodes = (node for root in parsed(source) for node in ast.walk(root))
    blocks = (node for node in nodes if isinstance(node, ast.Try) and node.handlers)
    return any(block.lineno <= caller.f_lineno < block.handlers[0].lineno for block in blocks)
