"""What a real kernel makes of a notebook."""

import re

import nbformat

from tests.support.courses import execute


def run_all(path, without=r"ready_to_train|hand_in"):
    """Restart and Run All, going on past errors, without the cells that train. Returns what each check shows."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if not re.search(without, cell.source)]
    nbformat.write(notebook, copy := path.with_suffix(".run"))
    notebook = execute(copy, allow_errors=True)
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output.data for output in outputs if "text/html" in output.get("data", {})]


def passing(shown):
    """The names of the checks that pass at least once."""
    return {found[1] for data in shown if (found := re.search(r"✓ (\w+):", data["text/html"]))}


def text_of(cell):
    return "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "") for output in cell.outputs
    )
