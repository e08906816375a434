"""What a running kernel can learn of the notebook that it serves."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from rlcourse.notebooks.notebook import Cell, Notebook

COLAB_SECONDS = 10


def on_colab() -> bool:
    return "google.colab" in sys.modules


def colab_notebook() -> bytes | None:
    """The open notebook, fetched from the browser, since Colab keeps no notebook file."""
    if on_colab():
        with suppress(Exception):  # Colab does not document this request, and the tab may be closed.
            request = import_module("google.colab._message").blocking_request
            return json.dumps(request("get_ipynb", timeout_sec=COLAB_SECONDS)["ipynb"]).encode()
    return None


def open_file(namespace: Mapping[str, Any], folder: Path) -> Path | None:
    """The file that JupyterLab or VS Code started this kernel for, unless it has been renamed since."""
    name = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    path = folder / Path(name).name
    return path if path.suffix == ".ipynb" and path.is_file() else None


def history(namespace: Mapping[str, Any], name: str) -> Notebook:
    """The cells that the kernel has run, as a notebook."""
    return Notebook(name, tuple(Cell("code", source) for source in namespace.get("_ih", ())))
