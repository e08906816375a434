"""A digest of all that a function's results depend on, so that a saved run is reused only by the same code.

It is the digest of the pickle that a worker is sent, and of the packages that the worker imports for itself.
"""

import ast
import dis
import io
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from site import getsitepackages, getusersitepackages
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from rlcourse.storage import digest, digest_files

# Training reaches these through imports inside the course's own functions.
ALWAYS = ("rlcourse", "numpy", "gymnasium", "Box2D", "autograd")
# What Python and cloudpickle note on a class or function, and what changes when lines are added above it.
BOOKKEEPING = ("__slotnames__", "__firstlineno__", "_cloudpickle_submodules")


def fingerprint(value: Any, packages: dict[str, str]) -> str:
    """Adds to `packages` the stamp of each one that the value needs."""
    file = io.BytesIO()
    CanonicalPickler(file, packages).dump(value)
    return digest(file.getvalue())[:24]


class CanonicalPickler(cloudpickle.Pickler):
    """Leaves out what differs between two kernels that have run the same code. Its pickles cannot be loaded."""

    def __init__(self, file: io.BytesIO, packages: dict[str, str]) -> None:
        super().__init__(file)
        self.packages = packages

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:  # Otherwise the pickle shows which equal strings are the same object.
            return value.encode(errors="surrogatepass")
        if type(value) in (set, frozenset):
            return sorted(fingerprint(item, self.packages) for item in value)
        if hasattr(type(value), "cache_info"):  # A function under `functools.cache` pickles as its name.
            return [value.__wrapped__]
        if isinstance(value, CodeType):
            for instruction in dis.get_instructions(value):
                if instruction.opname == "IMPORT_NAME":
                    note_package(instruction.argval, self.packages)
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_flags & 0xFF
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_consts, names, signature, getattr(value, "co_exceptiontable", b"")
        if isinstance(value, ModuleType | FunctionType | type):
            module = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
            note_package(module, self.packages)
        return None

    def reducer_override(self, value: Any) -> Any:
        match super().reducer_override(value):
            case (make, arguments, states, *rest):
                # The last but one argument of a class is an id that cloudpickle draws at random.
                arguments = arguments[:-2] if isinstance(value, type) else arguments
                states = [{key: state[key] for key in state if key not in BOOKKEEPING} for state in states]
                return make, arguments, states, *rest
            case recipe:
                return recipe


def note_package(module: str, packages: dict[str, str]) -> None:
    name = module.partition(".")[0]
    if name and name not in packages and name not in sys.stdlib_module_names and name != "__main__":
        packages[name] = stamp_of(name)
        for file in own_files(name):
            for imported in imports_in(file):
                note_package(imported, packages)


def stamp_of(package: str) -> str:
    """A library's version, and the text of a package that somebody here may edit."""
    from importlib.metadata import distributions

    if files := own_files(package):
        return digest_files(files)
    return next((one.version for one in distributions(name=package)), "")


def own_files(package: str) -> list[Path]:
    """The source files of a package, unless it is an installed library. The course's own always count."""
    try:
        spec = find_spec(package)
    except ValueError:  # It was made in memory.
        return []
    if spec is None:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    libraries = [*getsitepackages(), getusersitepackages(), sysconfig.get_path("purelib")]
    if package != "rlcourse" and any(places[0].is_relative_to(folder) for folder in libraries):
        return []
    files = (file for place in places for file in (place.rglob("*.py") if place.is_dir() else [place]))
    return sorted(file for file in files if file.suffix == ".py" and ".ipynb_checkpoints" not in file.parts)


def imports_in(file: Path) -> Iterator[str]:
    with suppress(SyntaxError):  # Whoever imports it will say so.
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(module=str(module), level=0):
                    yield module
