"""The little that grading needs from a notebook file.

nbformat is not used: it takes a second to import, and refuses files whose code is perfectly readable.
"""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rlcourse.errors import CourseError

MAX_BYTES = 50 * 2**20
# JSON values, of which each line of output is one. Parsing takes up to 100 bytes for each.
MAX_VALUES = 3_000_000
MAX_CELLS = 5_000
MAX_CODE = 1_000_000  # Characters.
NEWEST_PYTHON = (3, 13)  # The newest that the course supports, and the one on Colab.
DEMONSTRATION = "demonstration"  # The tag of a given cell that grading may skip.
LINK = '<a download="{name}.npz" href="data:application/x-rlcourse-result;base64,{data}">{name}.npz</a>'
EMBEDDED = re.compile(r'download="(\w+)\.npz" href="data:application/x-rlcourse-result;base64,([\w+/=]+)"')
PICTURE_TYPES = ("image/png", "image/jpeg", "image/svg+xml")


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""  # nbgrader's id, or else Jupyter's. Used to find written answers; code is found by name.
    demonstration: bool = False


@dataclass(frozen=True)
class Picture:
    cell: int  # The index of the cell that shows it.
    type: str
    content: str  # As the notebook has it: SVG as text, and the others in base64.


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[Cell, ...]
    # Trained results in the outputs, last first: name and content.
    embedded: tuple[tuple[str, bytes], ...] = ()
    python: tuple[int, int] | None = None  # The version that last ran it.
    pictures: tuple[Picture, ...] = field(default=(), compare=False, repr=False)  # No score depends on them.

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.kind == "code"]

    @classmethod
    def parse(cls, content: bytes, name: str) -> "Notebook":
        clear_outputs = "clear the outputs of cells that print a lot"
        if len(content) > MAX_BYTES:
            raise CourseError(f"{name} is over {MAX_BYTES >> 20} MB: {clear_outputs}.")
        if sum(map(content.count, (b",", b"[", b"{"))) > MAX_VALUES:
            raise CourseError(f"{name} holds millions of printed values: {clear_outputs}.")
        try:
            root = json.loads(content)
            nodes = root["cells"]
            if len(nodes) > MAX_CELLS:
                advice = "delete those that you do not need"
                raise CourseError(f"{name} has more than {MAX_CELLS} cells: {advice}.")
            cells = tuple(map(read_cell, nodes))
        except (ValueError, LookupError, TypeError, RecursionError):
            problem = what_is_wrong(content)
            raise CourseError(f"{name} {problem}: save the notebook again as .ipynb.") from None
        embedded = tuple(dict.fromkeys(found for node in reversed(nodes) for found in embedded_in(node)))
        pictures = tuple(picture for index, node in enumerate(nodes) for picture in pictures_in(node, index))
        notebook = cls(name, cells, embedded, python_of(root), pictures)
        if sum(map(len, notebook.code)) > MAX_CODE:
            raise CourseError(f"{name} has over {MAX_CODE:,} characters of code: delete pasted data from it.")
        return notebook


def text(source: Any) -> str:
    joined = "".join(source).replace("\r\n", "\n")
    return joined.encode(errors="replace").decode()  # JSON allows lone surrogates, but UTF-8 does not.


def lookup(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def cell_id(node: dict[str, Any]) -> str:
    return text(str(lookup(node, "metadata", "nbgrader", "grade_id") or node.get("id") or ""))


def read_cell(node: dict[str, Any]) -> Cell:
    tags = lookup(node, "metadata", "tags")
    demonstration = isinstance(tags, list) and DEMONSTRATION in tags
    return Cell(text(node["cell_type"]), text(node["source"]), cell_id(node), demonstration)


def python_of(root: dict[str, Any]) -> tuple[int, int] | None:
    if found := re.match(r"3\.(\d{1,2})\b", str(lookup(root, "metadata", "language_info", "version"))):
        return min((3, int(found[1])), NEWEST_PYTHON)
    return None if lookup(root, "metadata", "colab") is None else NEWEST_PYTHON  # Colab records no version.


def shown_by(node: dict[str, Any], kind: str) -> list[str]:
    """A cell's outputs and attachments of one media type."""
    outputs, attachments = node.get("outputs"), node.get("attachments")
    bundles = [lookup(output, "data") for output in outputs] if isinstance(outputs, list) else []
    bundles += attachments.values() if isinstance(attachments, dict) else []
    found = (lookup(bundle, kind) for bundle in bundles)
    return ["".join(map(str, one)) if isinstance(one, list) else str(one) for one in found if one]


def embedded_in(node: dict[str, Any]) -> list[tuple[str, bytes]]:
    return [found for page in shown_by(node, "text/html") for found in find_embedded(page)][::-1]


def pictures_in(node: dict[str, Any], index: int) -> list[Picture]:
    return [Picture(index, kind, content) for kind in PICTURE_TYPES for content in shown_by(node, kind)]


def what_is_wrong(content: bytes) -> str:
    if not content.strip():
        return "is empty"
    if content.startswith(b"%PDF"):
        return "is a PDF"
    return "is cut off or damaged" if b'"cells"' in content else "is not a notebook"


def embed(name: str, content: bytes) -> str:
    """A download link that carries the whole file. Every notebook editor keeps HTML output when it saves."""
    return LINK.format(name=name, data=base64.b64encode(content).decode())


def find_embedded(html: str) -> Iterator[tuple[str, bytes]]:
    for name, data in EMBEDDED.findall(html):
        with suppress(ValueError):
            yield name, base64.b64decode(data)
