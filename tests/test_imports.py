"""Imports run one way: each package or module uses only those that come before it."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.support.courses import ROOT

ORDER = {
    "rlcourse": "version errors paths storage unattended autodiff experiments notebooks checks training probes"
    " assignments course scoring commands lesson __main__",
    "rlgrader": "edits assignments course sandbox intake grading classroom integrations building mutation demo cli"
    " __main__",
}
LAYERS = [f"{package}.{name}" for package, names in ORDER.items() for name in names.split()]
FILES = {
    ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in (ROOT / "rlcourse", ROOT / "autograder" / "rlgrader")
    for path in folder.rglob("*.py")
    if ".ipynb_checkpoints" not in path.parts
}


def imports_of(module):
    """Ours only, wherever they stand: also in a function, or under `TYPE_CHECKING`."""
    package = module if FILES[module].name == "__init__.py" else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            found |= {name if (name := f"{base}.{alias.name}") in FILES else base for alias in node.names}
    return found & FILES.keys()


def layer_of(module):
    """A package's own `__init__` offers names from all of it, so it comes last."""
    return LAYERS.index(".".join(module.split(".")[:2]) if "." in module else f"{module}.__main__")


@pytest.mark.parametrize("package", ORDER)
def test_no_module_imports_from_a_later_layer(package):
    pairs = ((one, other) for one in FILES if one.startswith(package) for other in imports_of(one))
    assert [pair for pair in pairs if layer_of(pair[1]) > layer_of(pair[0])] == []


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter({module: imports_of(module) for module in FILES}).prepare()
